"""Estimates and tables as people read them, the same in the terminal and on a page."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeAlias

Interval: TypeAlias = Mapping[str, float]  # an estimate as in JSON: value, low, high

NOTHING = "-"
ZERO: Interval = {"value": 0.0, "low": 0.0, "high": 0.0}  # how a thing differs from itself
_MOST_DECIMALS, _FINEST = 3, 6
_PARTS = ("value", "low", "high")
_CELL = re.compile(r"([+-]?[\d.]+) ([±(].*)")
# How much longer one side may be than the other. A rate's interval always leans a little; any
# other leans only where it was cut off at a bound, which ± would cross.
_LOPSIDED_RATE, _LOPSIDED_OTHERWISE = 2.01, 1.01


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    is_text: bool = False
    is_detail: bool = False  # a terminal has no room for it, and a phone may have to scroll to it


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

    The reach is the interval's longer side, rounded up: what is shown is never too narrow. Where
    that would mislead, the estimate is `value (low to high)`, or `value (too few)` if its interval
    is all that a percentage can be.
    """
    scale = 100 if percent else 1
    scaled = [one and {key: round(scale * one[key], 12) for key in _PARTS} for one in estimates]
    decimals = _decimals([reach(one) for one in scaled if one])
    sign = "+" if signed else ""
    return [_cell(one, decimals, sign, percent) if one else NOTHING for one in scaled]


def value_and_interval(cell: str) -> tuple[str, str]:
    """The two parts of a cell of `plus_minus`. Any other text is all value."""
    parts = _CELL.fullmatch(cell)
    return (parts[1], parts[2]) if parts else (cell, "")


def points(estimate: Interval) -> str:
    return plus_minus([estimate], signed=True)[0]


def against_zero(estimate: Interval) -> str:
    """`value ±reach`, with enough decimals that an interval clear of 0 is shown clear of it."""
    margin = abs(estimate["value"]) - reach(estimate)
    decimals = max(_decimals([reach(estimate)]), _decimals([2 * margin]) if margin > 0 else 0)
    return _cell(estimate, decimals, "", is_percent=False)


def percent(estimate: Interval) -> str:
    """For a sentence, where "100% ±22" would read as nonsense."""
    if estimate["value"] == 1:
        return f"100% (at least {math.floor(1000 * estimate['low']) / 10:g}%)"
    if estimate["value"] == estimate["low"] == 0:
        return f"0% (at most {math.ceil(1000 * estimate['high']) / 10:g}%)"
    value, interval = value_and_interval(plus_minus([estimate], percent=True)[0])
    return f"{value}% {re.sub(r'(?<=[0-9])[)]', '%)', interval)}"


def reach(estimate: Interval) -> float:
    return max(estimate["high"] - estimate["value"], estimate["value"] - estimate["low"])


def _cell(estimate: Interval, decimals: int, sign: str, is_percent: bool) -> str:
    value, low, high = (estimate[key] for key in _PARTS)
    shown, longer = round(value, decimals), _round_up(reach(estimate), decimals)
    shorter = min(value - low, high - value)
    if is_percent:
        least = -100 if sign or low < 0 else 0
        if low <= least and high >= 100:
            return f"{value:{sign}z.0f} (too few)"
        is_fair = least <= shown - longer and round(shown + longer, decimals) <= 100
        is_fair &= reach(estimate) <= _LOPSIDED_RATE * shorter
    else:
        is_fair = reach(estimate) <= _LOPSIDED_OTHERWISE * shorter
    if is_fair and 0 < longer >= abs(shown) and not low <= 0 <= high and decimals < _FINEST:
        return _cell(estimate, decimals + 1, sign, is_percent)  # rounded, it would span zero
    if is_fair:
        return f"{value:{sign}z.{decimals}f} ±{longer:.{decimals}f}"
    places = min(decimals, _decimals([high - low])) if is_percent else _decimals([high - low])
    ends = (round(value, places), -_round_up(-low, places), _round_up(high, places))
    return "{} ({} to {})".format(*(f"{number:{sign}z.10g}" for number in ends))


def _decimals(reaches: Sequence[float]) -> int:
    typical = median(reaches) if reaches else 1.0
    if typical <= 0:
        return 1
    # Enough that the typical reach is at least 3 in its last place.
    return min(max(math.ceil(math.log10(3 / typical)), 0), _MOST_DECIMALS)


def _round_up(number: float, decimals: int) -> float:
    return math.ceil(round(number * 10.0**decimals, 6)) / 10.0**decimals
