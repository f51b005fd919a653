"""Which parameters are tuned, and how a point of the search stands for their values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.plugins.strategy import Param, Strategy, declared_params

# What stands in for the range of a parameter that has none, and how many of them it may move.
_SPAN_PER_START = 4.0
_MOST_SPANS = 5.0
# Spans by which the search may look into a mirror. Much farther, and it would see copies of the
# optimum everywhere, and its step would grow until it lost them all.
_MIRROR_DEPTH = 0.2
_DIGITS_OF_SPAN = 4


@dataclass(frozen=True)
class Axis:
    """One parameter. Coordinate 0 is its start value, and 1 is a whole span above that."""

    name: str
    start: float
    low: float | None
    high: float | None

    @property
    def span(self) -> float:
        if self.low is not None and self.high is not None:
            return self.high - self.low
        return _SPAN_PER_START * (abs(self.start) or 1.0)

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest coordinate that the search may try."""
        low, high = (
            side * _MOST_SPANS if end is None else (end - self.start) / self.span
            for side, end in ((-1, self.low), (1, self.high))
        )
        return low - _MIRROR_DEPTH, high + _MIRROR_DEPTH

    def value_at(self, coordinate: float) -> float:
        """Bounds are mirrors. Clipping would leave the search a plateau to get lost on."""
        value = self.start + coordinate * self.span
        return self._clipped(2 * self._clipped(value) - value)

    def rounded(self, value: float) -> float:
        """Without the digits that are only noise."""
        return self._clipped(round(value, _DIGITS_OF_SPAN - math.ceil(math.log10(self.span))))

    def _clipped(self, value: float) -> float:
        value = value if self.low is None else max(value, self.low)
        return value if self.high is None else min(value, self.high)


def values_at(axes: Sequence[Axis], point: Sequence[float]) -> dict[str, float]:
    return {axis.name: axis.value_at(x) for axis, x in zip(axes, point, strict=True)}


def choose_axes(
    strategy: Strategy, start: Mapping[str, float], wanted: Sequence[str]
) -> list[Axis]:
    """The parameters that `wanted` names or matches; if it is empty, all that may be tuned."""
    declared = declared_params(strategy)
    free = [name for name, param in declared.items() if param.tune and param.low < param.high]
    chosen = {name for word in wanted for name in _matches(word, strategy, free)} or set(free)
    if not chosen:
        raise InputError(
            f"{strategy.name} has no parameters to tune. Declare some with "
            "`P = Params(name=Param(default, low, high))` and `Strategy(..., params=P)`."
        )
    return [_axis(name, start[name], param) for name, param in declared.items() if name in chosen]


def _matches(word: str, strategy: Strategy, free: Sequence[str]) -> list[str]:
    declared, folded = declared_params(strategy), word.strip().casefold()
    named = [word] if word in declared else [one for one in declared if one.casefold() == folded]
    if named and declared[named[0]].low == declared[named[0]].high:
        raise InputError(f"params: {named[0]} has only one possible value.")
    if found := named or [name for name in free if fnmatchcase(name.casefold(), folded)]:
        return found
    raise InputError(
        f"params: {strategy.name} has no tunable parameter {word!r}. {did_you_mean(word, declared)}"
    )


def _axis(name: str, start: float, param: Param) -> Axis:
    low, high = (float(end) if math.isfinite(end) else None for end in (param.low, param.high))
    return Axis(name, start, low, high)
