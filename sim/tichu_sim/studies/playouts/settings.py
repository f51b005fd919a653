"""What the settings of `analyze` and `review` share."""

from collections.abc import Set
from dataclasses import replace
from os import PathLike, fspath
from typing import Annotated, ClassVar, Self

from tichu_sim.plugins.versions import unversioned
from tichu_sim.runs.counts import MAX_COUNT
from tichu_sim.runs.entries import LoneEntry
from tichu_sim.runs.schema import HouseRules, Read, Seed, whole_number
from tichu_sim.runs.settings import RULES_HELP, SWITCH, Settings, option
from tichu_sim.studies.shared_settings import DEFAULT_STRATEGY

DealNumber = Annotated[int, whole_number(0, 100 * MAX_COUNT)]
FileName = Annotated[
    str, Read(lambda given: fspath(given) if isinstance(given, PathLike) else given)
]


class PlayoutSettings(Settings):
    """How the choices of a position are played out."""

    TAKES_CONFIG = False
    RIVALS: ClassVar[tuple[tuple[str, ...], ...]] = (("second", "alone"),)

    strategy: LoneEntry = option(LoneEntry(source=DEFAULT_STRATEGY), "plays all seats", "A")
    second: LoneEntry | None = option(
        None, "gives a second opinion (default: heuristic, or neural beside that)", "B"
    )
    alone: bool = option(False, "ask for no second opinion", **SWITCH)
    uniform: bool = option(
        False, "deal the hidden cards evenly, whatever plays and passes have shown", **SWITCH
    )
    seed: Seed = option(0, "decides the layouts", "S")
    # None: those of the file.
    rules: HouseRules | None = option(None, RULES_HELP, "NAME")  # type: ignore[assignment]

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        if self.alone or self.second:
            return self
        first = unversioned((self.strategy.player or self.strategy).source)
        other = DEFAULT_STRATEGY if first in ("heuristic", "search") else "heuristic"
        return replace(self, second=LoneEntry(source=other))

    def up_to(self, name: str | None) -> Self:
        """Without the second opinion, unless it is the one named."""
        is_needed = self.second and self.second.label == name
        return self if is_needed else replace(self, second=None, alone=True)

    @property
    def advisers(self) -> dict[str, LoneEntry]:
        """The strategy and then the second, by what the names of their series begin with."""
        return {"": self.strategy} | ({"second-": self.second} if self.second else {})

    @property
    def adviser_names(self) -> list[str]:
        first, *second = (one.label for one in self.advisers.values())
        return [first, *(f"{name}-2" if name == first else name for name in second)]
