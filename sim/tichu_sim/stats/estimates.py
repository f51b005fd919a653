"""A value with its interval, and the ways to get one.

`alpha` is the chance that an interval misses the truth. A function returns None where there is
nothing to estimate, and never NaN or infinity.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

ALPHA = 0.05
# A variance that rests on this many groups needs no allowance for what the sample missed.
_GROUPS_TO_TRUST = 15


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    def covers(self, truth: float) -> bool:
        return self.low <= truth <= self.high

    def side_of(self, mark: float) -> int:
        """1 if the whole interval is above the mark, -1 if below, else 0."""
        return (self.low > mark) - (self.high < mark)

    def clipped(self, lowest: float, highest: float) -> "Estimate":
        return Estimate(self.value, max(self.low, lowest), min(self.high, highest))

    def to_json(self) -> dict[str, float]:
        return {"value": float(self.value), "low": float(self.low), "high": float(self.high)}


def to_json(estimate: Estimate | None) -> dict[str, float] | None:
    return None if estimate is None else estimate.to_json()


def critical_value(freedom: float = math.inf, alpha: float = ALPHA) -> float:
    """How many standard errors an interval reaches each way: Student's t."""
    return -float(ndtri(alpha / 2) if math.isinf(freedom) else stdtrit(freedom, alpha / 2))


def unseen_share(units: float, alpha: float = ALPHA) -> float:
    """The largest share of a population that so many independent draws may well have missed.

    A sample without any spread has a standard error of zero, yet this share may still differ.
    """
    return -math.expm1(math.log(alpha / 2) / units)


def doubt(errors: NDArray[np.float64]) -> float:
    """How much of the unseen share to allow for: 1 without any spread, falling to 0.

    Between near twins almost every pair is level, and the few others understate the spread.
    """
    squares = np.square(errors)
    if not squares.any():
        return 1.0
    groups_that_matter = float(squares.sum() ** 2 / np.square(squares).sum())
    return max(1 - groups_that_matter / _GROUPS_TO_TRUST, 0.0)


def around(
    value: float, variance: float, freedom: float, *, at_least: float = 0.0, alpha: float = ALPHA
) -> Estimate:
    """Student's interval from the variance of the value, reaching `at_least` so far each way."""
    reach = max(critical_value(freedom, alpha) * math.sqrt(max(variance, 0.0)), at_least)
    return Estimate(value, value - reach, value + reach)


def rate(
    value: float,
    variance: float,
    freedom: float,
    *,
    units: float,
    doubt: float = 0.0,
    alpha: float = ALPHA,
) -> Estimate:
    """An interval within 0 to 1 for a rate whose trials come in `units` independent groups.

    It is Wilson's, for as many independent trials as would give this variance. Without any
    spread it rests on the unseen share, which for 0 of n and n of n is Clopper and Pearson's.
    """
    if freedom < 1:
        return Estimate(value, 0.0, 1.0)
    unseen = unseen_share(units, alpha)
    if variance <= 0 or not 0 < value < 1:
        return Estimate(value, value * (1 - unseen), value + (1 - value) * unseen).clipped(0.0, 1.0)
    weight = critical_value(freedom, alpha) ** 2 * variance / (value * (1 - value))
    centre = (value + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * value * (1 - value) + weight**2 / 4) / (1 + weight)
    at_least = doubt * unseen * min(value, 1 - value)
    low, high = min(centre - reach, value - at_least), max(centre + reach, value + at_least)
    return Estimate(value, low, high).clipped(0.0, 1.0)


def as_rate_difference(estimate: Estimate) -> Estimate:
    """One rate minus another lies between -1 and 1, however far a few groups let it reach."""
    return estimate.clipped(-1.0, 1.0)


def proportion(successes: int, trials: int) -> Estimate | None:
    """The chance of success, from independent trials."""
    if trials == 0:
        return None
    value = successes / trials
    return rate(value, value * (1 - value) / trials, math.inf, units=trials)


def grouped_proportion(
    successes: ArrayLike, trials: ArrayLike, *, units: int = 0
) -> Estimate | None:
    """The chance of success, from counts by group: only the groups are independent.

    If the groups are buckets of independent `units`, say how many, for the case without any spread.
    """
    groups = int(np.count_nonzero(trials))
    if groups == 0:
        return None
    value, errors = ratio_errors(successes, trials)
    variance = float(np.square(errors).sum())
    units = max(units, groups)
    return rate(value, variance, groups - 1, units=units, doubt=doubt(errors))


def mean(values: ArrayLike) -> Estimate | None:
    """The mean of independent values. For a paired comparison, pass the differences."""
    return ratio(values, np.ones(np.shape(values)))


def ratio(
    tops: ArrayLike, bottoms: ArrayLike, *, unseen: float = 0.0, alpha: float = ALPHA
) -> Estimate | None:
    """sum(tops) / sum(bottoms), where each top and its bottom come from one independent group.

    `unseen` is how far the interval reaches if the groups show no spread.
    """
    groups = int(np.count_nonzero(bottoms))
    if groups < 2:
        return None
    value, errors = ratio_errors(tops, bottoms)
    variance = float(np.square(errors).sum())
    return around(value, variance, groups - 1, at_least=doubt(errors) * unseen, alpha=alpha)


def ratio_errors(tops: ArrayLike, bottoms: ArrayLike) -> tuple[float, NDArray[np.float64]]:
    """A ratio of sums, and each group's part in its error: their squares sum to its variance."""
    top, bottom = np.asarray(tops, float), np.asarray(bottoms, float)
    groups = int(np.count_nonzero(bottom))
    # Multiplied out, so that groups that all have the same ratio give errors of exactly zero.
    errors = (top * bottom.sum() - bottom * top.sum()) / bottom.sum() ** 2
    return float(top.sum() / bottom.sum()), errors * math.sqrt(groups / max(groups - 1, 1))
