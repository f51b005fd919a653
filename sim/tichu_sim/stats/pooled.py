"""A strategy's rates over all its pairings.

The pairings play the same cards, so their errors go together: adding up their variances would
give intervals that are far too narrow. The buckets of `Totals` are the independent groups.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tichu_sim.stats.estimates import ALPHA, Estimate, doubt, rate
from tichu_sim.stats.totals import TEAMS, Array, Totals, none_if_unknown

# Each rate's successes and trials, which are sums of `Totals` or worked out by Side.
RATES = {
    "deal_win_rate": ("deals_won", "deals"),
    "game_win_rate": ("games_won", "games"),
    "tichu_rate": ("tichu", "hands"),
    "tichu_success": ("tichu_made", "tichu"),
    "grand_rate": ("grand", "hands"),
    "grand_success": ("grand_made", "grand"),
    "double_win_rate": ("double_wins", "deals"),
}
_SHARED = ("pairs", "deals", "games", "deal_halves", "game_halves")  # by both teams
_MOST_TRIALS_IN_A_DEAL = {"deals": 1, "hands": 2, "tichu": 2, "grand": 2}


def strategy_rates(
    name: str, pairings: Mapping[tuple[str, str], Totals], alpha: float = ALPHA
) -> dict[str, Estimate | None]:
    """Every rate in RATES. In self-play both teams count."""
    sides = sides_of(name, pairings)
    return {key: _pooled_rate(sides, *counted, alpha) for key, counted in RATES.items()}


def sides_of(name: str, pairings: Mapping[tuple[str, str], Totals]) -> list["Side"]:
    return [
        Side(totals, team)
        for players, totals in pairings.items()
        for team, player in zip(TEAMS, players, strict=True)
        if player == name and totals.pairs
    ]


@dataclass(frozen=True)
class Side:
    """One team's counts in one pairing, by bucket."""

    totals: Totals
    team: str

    def __getitem__(self, name: str) -> Array:
        if name == "hands":
            return 2 * self["deals"]
        if name in ("deals_won", "games_won"):
            unit = name.removesuffix("s_won")
            won_by_a = self[f"{unit}_halves"] / 2
            return won_by_a if self.team == "a" else self[f"{unit}s"] - won_by_a
        return self.totals.by_bucket(name if name in _SHARED else f"{self.team}_{name}")


@none_if_unknown
def _pooled_rate(sides: list[Side], successes: str, trials: str, alpha: float) -> Estimate | None:
    pooled_trials = np.sum([side[trials] for side in sides], axis=0)
    buckets = int(np.count_nonzero(pooled_trials))
    if buckets == 0:
        return None
    value = float(sum(side[successes].sum() for side in sides) / pooled_trials.sum())
    surplus = np.sum([surplus_of(side, successes, trials, value) for side in sides], axis=0)
    errors = surplus.round(9) / pooled_trials.sum()  # a rounding error must not pass for spread
    variance = float(np.square(errors).sum()) * buckets / max(buckets - 1, 1)
    units = max(buckets, *(_pairs_with_trials(side, trials) for side in sides))
    return rate(value, variance, buckets - 1, units=units, doubt=doubt(errors), alpha=alpha)


def surplus_of(side: Side, successes: str, trials: str, pooled_rate: float) -> Array:
    """Successes beyond the pooled rate, by bucket, less what is usual in this pairing.

    Pairings of unequal size fill the buckets unequally, and how they differ is not noise.
    """
    surplus: Array = side[successes] - pooled_rate * side[trials]
    surplus -= side["pairs"] * (surplus.sum() / side["pairs"].sum())
    return surplus


def _pairs_with_trials(side: Side, trials: str) -> int:
    """The fewest pairs of the usual length that could hold this many trials."""
    pairs = int(side["pairs"].sum())
    if trials == "games":
        return pairs
    most = _MOST_TRIALS_IN_A_DEAL[trials] * int(side["deals"].sum())
    return math.ceil(pairs * int(side[trials].sum()) / most)
