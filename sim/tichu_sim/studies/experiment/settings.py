"""The settings of an experiment: docs/questions.md describes each key."""

import re
from collections.abc import Set
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self, get_args

from tichu_sim.errors import InputError
from tichu_sim.runs import settings
from tichu_sim.runs.entries import LoneEntry
from tichu_sim.runs.schema import BY_NAME, Count, Read
from tichu_sim.studies.question_settings import Breakdowns, by_option, parsed, parsed_by
from tichu_sim.studies.shared_settings import DEFAULT_STRATEGY

if TYPE_CHECKING:
    from tichu_sim.records.expressions import Expression

Decision = Literal["grand", "tichu", "exchange", "play", "bomb", "wish", "gift"]
MAX_OPTIONS = 8
_NAME = re.compile(r"\w[\w '+-]{0,59}")
_LOWER_CASE = Read(lambda given: given.strip().lower() if isinstance(given, str) else given)
_LISTED = Read(
    lambda given: (
        [given] if isinstance(given, str) else list(given) if isinstance(given, tuple) else given
    )
)


class Question(NamedTuple):
    when: "Expression"
    by: list["Expression"]
    options: dict[str, "Expression"]
    names: list[str]  # of the players that it mentions


class ExperimentSettings(settings.Settings):
    """Find out what a choice is worth, against what a strategy does anyway.

    Each deal is forked wherever a seat faces the decision. Every option is forced
    in turn and played on with the same cards and chance. An option is a condition
    that the answer must meet; docs/questions.md describes them.

    Examples:
      tichu-sim experiment --at wish --option ace="choice.wish == 14" --by next.call
      tichu-sim experiment --at tichu --option never="not choice.call" --always
    """

    KIND = "experiment"

    at: Annotated[Decision, _LOWER_CASE] | None = settings.option(
        None, "the kind of decision", choices=get_args(Decision), type=str.lower
    )
    when: str = settings.option("True", "only the decisions that meet this", "EXPR")
    option: Annotated[dict[str, str], BY_NAME, _LISTED] = settings.option(
        {}, "a name, and the condition that its answer must meet", "NAME=EXPR", **settings.SEVERAL
    )
    always: bool = settings.option(
        False, "a team keeps the option as a habit for the whole deal", **settings.SWITCH
    )
    once: bool = settings.option(
        False, "only the first such decision of each seat in a deal", **settings.SWITCH
    )
    by: Breakdowns = by_option()
    strategy: LoneEntry = settings.option(
        LoneEntry(source=DEFAULT_STRATEGY), "plays all seats", "A"
    )
    deals: Count = settings.option(20_000, "deals to deal", "N")

    def question(self) -> Question:
        from tichu_sim.records.language import Scope

        names: list[str] = []
        when = parsed("when", self.when, Scope(self.at, sees_hidden=False), names, use="condition")
        scope = Scope(self.at, has_choice=True, sees_hidden=False)
        options = {
            name: parsed(f"option {name}", text, scope, names, use="condition")
            for name, text in self.option.items()
        }
        return Question(when, parsed_by(self.by, Scope(self.at), names), options, names)

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        if self.at is None:
            raise InputError(f"at: name the decision, one of {', '.join(get_args(Decision))}.")
        if not 0 < len(self.option) <= MAX_OPTIONS:
            raise InputError(f"option: give 1 to {MAX_OPTIONS}, as in --option call=choice.call.")
        if self.once and self.always:
            raise InputError("once: a habit is kept at every decision. Leave out once or always.")
        for name, text in self.option.items():
            if not _NAME.fullmatch(name) or text.startswith("="):
                raise InputError(
                    f"option: {name!r:.60} is no name. Put a few words before the condition, "
                    'as in none="choice.wish == 0".'
                )
        self.question()
        return self
