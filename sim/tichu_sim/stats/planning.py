"""How many deals or games it takes to show a difference of a given size."""

import math
from collections.abc import Iterable

from scipy.special import ndtri

from tichu_sim.stats.estimates import critical_value
from tichu_sim.stats.pairings import PAIRS_TO_JUDGE_SPREAD, game_variance, points_variance
from tichu_sim.stats.totals import Totals

POWER = 0.8
POINT_DIFFERENCES = (20.0, 10.0, 5.0, 2.0, 1.0, 0.5)
WIN_RATE_DIFFERENCES = (0.1, 0.05, 0.02, 0.01, 0.005)


def count_needed(variance_of_one: float, difference: float) -> int:
    """The count at which a 95% interval shows a true difference with the chance POWER.

    It is rounded up to two digits, as the variance is itself an estimate, and to whole pairs.
    """
    count = variance_of_one * ((critical_value() + float(ndtri(POWER))) / difference) ** 2
    step = max(int(10 ** (len(str(int(count))) - 2)), 2)
    return step * math.ceil(count / step)


def deals_needed(pairings: Iterable[Totals]) -> list[dict[str, float]]:
    """Deals by difference in points per deal, for the noisiest of these pairings."""
    variances = [points_variance(totals) * totals.deals for totals in _large_enough(pairings)]
    return _table(variances, POINT_DIFFERENCES, "deals")


def games_needed(pairings: Iterable[Totals]) -> list[dict[str, float]]:
    """Games by distance of the win rate from a half, for the noisiest of these pairings."""
    variances = [game_variance(totals) * totals.games for totals in _large_enough(pairings)]
    return _table(variances, WIN_RATE_DIFFERENCES, "games")


def _large_enough(pairings: Iterable[Totals]) -> list[Totals]:
    return [totals for totals in pairings if totals.pairs >= PAIRS_TO_JUDGE_SPREAD]


def _table(
    variances: list[float], differences: Iterable[float], unit: str
) -> list[dict[str, float]]:
    if not any(variances):
        return []
    return [{"difference": size, unit: count_needed(max(variances), size)} for size in differences]
