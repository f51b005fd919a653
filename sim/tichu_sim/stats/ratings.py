"""Ratings in points per deal, fitted to all pairings by least squares.

The difference of two ratings predicts the margin between the two strategies. Unlike a scale built
on win rates, this one stays finite when a strategy wins every deal. Every pairing weighs the same
however many deals it has, so more deals sharpen the ratings without changing their meaning.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from tichu_sim.stats.estimates import ALPHA, Estimate, around
from tichu_sim.stats.pairings import least_reach, points_errors
from tichu_sim.stats.totals import Array, Totals

SCALE = "points per deal"
ANCHOR = "the mean rating is 0"


class Ratings:
    """The ratings of strategies that are all linked by pairings, with a mean of zero."""

    def __init__(
        self, names: Sequence[str], pairings: Mapping[tuple[str, str], Totals], alpha: float
    ) -> None:
        design = np.array([[(name == a) - (name == b) for name in names] for a, b in pairings])
        # Adding 1/n everywhere pins the mean, the one thing that margins leave open.
        weights = np.linalg.solve(design.T @ design + 1 / len(names), design.T)
        played = list(pairings.values())
        self._weights = dict(zip(names, weights, strict=True))  # of each pairing's margin
        self._margins = np.array([totals["margin"] / totals.deals for totals in played])
        self._errors = np.array([points_errors(totals) for totals in played])
        self._least_reach = np.array([least_reach(totals, alpha) for totals in played])
        self._buckets = np.array([_buckets_used(totals) for totals in played])
        self._alpha = alpha
        # Rounded, so that rounding errors cannot reorder strategies that are exactly level.
        self.ranking = sorted(names, key=lambda name: -round(self.rating(name).value, 9))

    def rating(self, name: str) -> Estimate:
        return self._combine(self._weights[name])

    def difference(self, one: str, other: str) -> Estimate:
        """Not to be read off the two ratings' intervals, whose errors are not independent."""
        return self._combine(self._weights[one] - self._weights[other])

    def _combine(self, weights: Array) -> Estimate:
        variance = float(np.square(weights @ self._errors).sum())
        freedom = int(self._buckets[np.abs(weights) > 1e-9].min()) - 1
        at_least = float(np.linalg.norm(weights * self._least_reach))
        value = float(weights @ self._margins)
        return around(value, variance, freedom, at_least=at_least, alpha=self._alpha)


def fit_ratings(
    names: Sequence[str], pairings: Mapping[tuple[str, str], Totals], alpha: float = ALPHA
) -> list[Ratings]:
    """Ratings for each group of strategies that pairings link. Groups cannot be compared.

    Self-play says nothing about strength, and a single pair nothing about its own error, so
    those link nobody. A strategy without a link is in no group.
    """
    links = {
        (a, b): totals
        for (a, b), totals in pairings.items()
        if a != b and _buckets_used(totals) > 1
    }
    group_of = {name: {name} for name in names}
    for a, b in links:
        joined = group_of[a] | group_of[b]
        group_of.update(dict.fromkeys(joined, joined))
    groups = dict.fromkeys(tuple(n for n in names if n in group) for group in group_of.values())
    return [
        Ratings(group, {key: totals for key, totals in links.items() if key[0] in group}, alpha)
        for group in groups
        if len(group) > 1
    ]


def _buckets_used(totals: Totals) -> int:
    return int(np.count_nonzero(totals.by_bucket("pairs")))
