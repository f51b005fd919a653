"""The settings of a simulation: docs/questions.md describes each key."""

from collections.abc import Set
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, NamedTuple, Self

from annotated_types import MaxLen

from tichu_sim.runs.entries import LoneEntry
from tichu_sim.runs.schema import ONE_OR_MORE, Count, FilePath, HouseRules
from tichu_sim.runs.settings import RULES_HELP, SEVERAL, Settings, option
from tichu_sim.studies.question_settings import Breakdowns, by_option, parsed, parsed_by
from tichu_sim.studies.shared_settings import DEFAULT_STRATEGY

if TYPE_CHECKING:
    from tichu_sim.records.expressions import Expression

MAX_MEASURES = 16
DEFAULT_DEALS = 100_000


class Question(NamedTuple):
    given: "Expression"
    by: list["Expression"]
    measures: list["Expression"]
    names: list[str]  # of the players that it mentions


class SimulateSettings(Settings):
    """Count how often something happens, in simulated deals or in people's logs.

    Every seat of every deal is a hand, and is called `me` in turn. With --logs
    alone nothing is simulated; with --strategy or --deals too, both stand side by
    side. docs/questions.md describes the conditions.

    Examples:
      tichu-sim simulate --given me.call --measure me.made --by me.held.bombs
      tichu-sim simulate --measure "me.held.bombs > 0" --logs my-games/ --deals 10k
    """

    KIND = "simulate"

    given: str = option("True", "count only the hands that meet this", "EXPR")
    measure: Annotated[tuple[str, ...], MaxLen(MAX_MEASURES), ONE_OR_MORE] = option(
        (), "how often these are true, or their means", "EXPR", **SEVERAL
    )
    by: Breakdowns = by_option()
    strategy: LoneEntry | None = option(None, f"plays all seats (default: {DEFAULT_STRATEGY})", "A")
    deals: Count | None = option(None, f"deals to deal (default: {DEFAULT_DEALS:,})", "N")
    logs: Annotated[tuple[FilePath, ...], ONE_OR_MORE] = option(
        (), "BrettspielWelt logs: files, folders or archives", "PATH", **SEVERAL
    )
    # None: the official ones, and for a log those that it states.
    rules: HouseRules | None = option(None, RULES_HELP, "NAME")  # type: ignore[assignment]

    def question(self) -> Question:
        from tichu_sim.records.language import Scope

        names: list[str] = []
        given = parsed("given", self.given, Scope(), names, use="condition")
        measures = [parsed("measure", text, Scope(), names, use="measure") for text in self.measure]
        return Question(given, parsed_by(self.by, Scope(), names), measures, names)

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        self.question()
        settings = replace(self, measure=tuple(dict.fromkeys(self.measure)))
        if self.logs and not self.strategy and not self.deals:
            return settings
        strategy = self.strategy or LoneEntry(source=DEFAULT_STRATEGY)
        return replace(settings, strategy=strategy, deals=self.deals or DEFAULT_DEALS)
