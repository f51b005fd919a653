"""The settings of a call study: docs/calls.md describes each key."""

from argparse import BooleanOptionalAction
from collections.abc import Iterable, Set
from dataclasses import replace
from os import PathLike, fspath
from typing import Annotated, Any, Literal, Self, TypeAlias

from tichu_sim.errors import InputError
from tichu_sim.runs.entries import LoneEntry, Name
from tichu_sim.runs.schema import Count, Read
from tichu_sim.runs.settings import SEVERAL, Settings, option
from tichu_sim.studies.shared_settings import DEFAULT_STRATEGY, Score

Moment: TypeAlias = Literal["eight_cards", "before_exchange", "first_turn"]
HIGHEST_TARGET = 10_000  # of the games that are finished by drawing deals
_LOWEST_SCORE = -2000


def _word(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    return given.strip().casefold().replace("-", "_").replace(" ", "_")


def _paths(given: Any) -> list[Any]:
    several = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return [fspath(one) if isinstance(one, PathLike) else one for one in several]


def _check_score(score: tuple[int, int], target: int) -> None:
    if max(score) >= target and score[0] != score[1]:
        raise InputError(f"score: the game is over, for it is played to {target:,}.")
    if min(score) < _LOWEST_SCORE:
        raise InputError(f"score: the lowest that can be studied is {_LOWEST_SCORE:,}.")
    if target > HIGHEST_TARGET:
        raise InputError(f"score: games to more than {HIGHEST_TARGET:,} cannot be studied.")


class CallSettings(Settings):
    """Find out with which hands a Tichu or a Grand Tichu pays.

    Each deal is played twice on the same cards: with the call and without. The
    report has the chance to make it and the points it gains, a rule to count at
    the table, and the count to call from at each score. Flags override the config.

    Examples:
      tichu-sim calls --call grand --deals 200k
      tichu-sim calls --call grand --score 300 700 --strategy heuristic
      tichu-sim calls --call tichu --when before-exchange --logs my-games/
    """

    KIND = "calls"
    NOT_STORED = (*Settings.NOT_STORED, "logs")

    title: Name | None = None
    call: Annotated[Literal["grand", "tichu"], Read(_word)] | None = option(
        None, "which call (default: grand)", choices=("grand", "tichu"), type=str.lower
    )
    when: Annotated[Literal["before_exchange", "first_turn"], Read(_word)] | None = option(
        None, "for Tichu: first-turn (the default) or before-exchange", "MOMENT"
    )
    later_tichu: bool | None = option(
        None,
        "whether a seat that declines may call Tichu later "
        "(default: yes, but not after declining at the first turn)",
        action=BooleanOptionalAction,
    )
    strategy: LoneEntry = option(
        LoneEntry(source=DEFAULT_STRATEGY), "who plays all four seats", "A"
    )
    deals: Count = option(200_000, "deals to play both ways", "N")
    score: Score | None = option(
        None,
        "the game's score: also find the count to call from there",
        ("OURS", "THEIRS"),
        nargs=2,
    )
    logs: Annotated[tuple[str, ...], Read(_paths)] | None = option(
        None,
        "BrettspielWelt logs, whose calls are shown beside the simulation",
        "FILE_OR_DIR",
        **SEVERAL,
    )

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        if "logs" in written:
            raise InputError("logs: give them with --logs, not in a config.")
        if self.score:
            _check_score(self.score, self.rules.target_score)
        if self.call != "grand" or self.when is None:
            return self
        # An option that overrides one of the two keys makes the config's other key moot.
        if ("call" in chosen) == ("when" in chosen):
            raise InputError("when is for Tichu only: Grand Tichu is always called on eight cards.")
        return replace(self, when=None) if "call" in chosen else replace(self, call=None)

    @property
    def folder_name(self) -> str:
        return f"calls-{'grand' if self.is_grand else 'tichu'}"

    @property
    def moment(self) -> Moment:
        if self.call == "tichu":
            return self.when or "first_turn"
        return self.when or "eight_cards"

    @property
    def is_grand(self) -> bool:
        return self.moment == "eight_cards"

    @property
    def hand_size(self) -> int:
        return 8 if self.is_grand else 14

    @property
    def stake(self) -> int:
        return 200 if self.is_grand else 100

    @property
    def may_call_later(self) -> bool:
        """Before the play, declining only puts the question off; at the first turn it is final."""
        return self.moment != "first_turn" if self.later_tichu is None else self.later_tichu
