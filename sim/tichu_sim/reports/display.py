"""Estimates and tables as people read them, the same in the terminal and on a page."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeAlias

Interval: TypeAlias = Mapping[str, float]  # an estimate as in JSON: value, low, high

NOTHING = "-"
_MOST_DECIMALS = 3


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    is_text: bool = False
    is_detail: bool = False  # a terminal has no room for it


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    note: str = ""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def plus_minus(
    estimates: Iterable[Interval | None], *, percent: bool = False, signed: bool = False
) -> list[str]:
    """Each estimate as `value ±reach`, all with the decimals that their precision deserves.

    The reach is the interval's longer side, rounded up: what is shown is never too narrow.
    """
    scale = 100 if percent else 1
    parts = [one and (scale * one["value"], scale * reach(one)) for one in estimates]
    decimals = _decimals([part[1] for part in parts if part])
    sign = "+" if signed else ""
    return [
        f"{part[0]:{sign}z.{decimals}f} ±{_round_up(part[1], decimals):.{decimals}f}"
        if part
        else NOTHING
        for part in parts
    ]


def points(estimate: Interval) -> str:
    return plus_minus([estimate], signed=True)[0]


def percent(estimate: Interval) -> str:
    """For a sentence, where "100% ±22" would read as nonsense."""
    if estimate["value"] == 1:
        return f"100% (at least {math.floor(1000 * estimate['low']) / 10:g}%)"
    if estimate["value"] == estimate["low"] == 0:
        return f"0% (at most {math.ceil(1000 * estimate['high']) / 10:g}%)"
    return plus_minus([estimate], percent=True)[0].replace(" ", "% ")


def reach(estimate: Interval) -> float:
    return max(estimate["high"] - estimate["value"], estimate["value"] - estimate["low"])


def _decimals(reaches: Sequence[float]) -> int:
    typical = median(reaches) if reaches else 1.0
    if typical <= 0:
        return 1
    # Enough that the typical reach is at least 3 in its last place.
    return min(max(math.ceil(math.log10(3 / typical)), 0), _MOST_DECIMALS)


def _round_up(number: float, decimals: int) -> float:
    return math.ceil(round(number * 10.0**decimals, 6)) / 10.0**decimals
