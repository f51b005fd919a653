"""From the outcomes of choices on common layouts to a ranking that does not trust luck."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tichu_sim.stats.estimates import (
    ALPHA,
    Estimate,
    around,
    as_rate_difference,
    doubt,
    unseen_share,
)
from tichu_sim.studies.playouts.choices import Choice
from tichu_sim.studies.playouts.kernels import GAME_ENDINGS, POINTS, WINS
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.studies.playouts.sampling import Outcomes, Sample

_LEAST_IN_A_ROUND = 16
_EXACT_DECIMALS = 9  # so that choices which tie are not told apart by rounding errors


@dataclass(frozen=True)
class Measure:
    """What choices are ranked by."""

    name: str
    column: int
    unit: float
    swing: float  # a kind of layout that the sample missed is taken to go so far the other way
    per_point: float  # about what a point is worth in an open game

    def of(self, outcomes: Outcomes) -> NDArray[np.float64]:
        return outcomes[..., self.column].astype(np.float64) * self.unit


BY_POINTS = Measure("points", POINTS, 1.0, 200.0, 1.0)
BY_GAME = Measure("game_win", WINS, 1 / (2 * GAME_ENDINGS), 1.0, 0.001)


def measure_for(question: Question) -> Measure:
    return BY_POINTS if question.score is None else BY_GAME


@dataclass(frozen=True)
class Mean:
    """A sample's mean, from which an interval of any level can be drawn."""

    count: int
    value: float
    variance: float
    doubt: float

    @classmethod
    def of(cls, values: ArrayLike, weights: Sequence[float] = ()) -> "Mean":
        """With `weights` the values are no sample, but all that there are."""
        sample = np.asarray(values, float)
        if weights:
            return cls(len(sample), round(float(sample @ weights), _EXACT_DECIMALS), 0.0, 0.0)
        errors, count = sample - sample.mean(), len(sample)
        variance = float(np.square(errors).sum()) / (count * (count - 1))
        return cls(count, float(sample.mean()), variance, doubt(errors))

    def estimate(self, measure: Measure, alpha: float = ALPHA) -> Estimate:
        """Where choices differ on only a few layouts, the spread seen is too small to go by."""
        if not self.variance and not self.doubt:
            return Estimate(self.value, self.value, self.value)
        distance = abs(self.value) + measure.swing
        at_least = self.doubt * unseen_share(self.count, alpha) * distance
        found = around(self.value, self.variance, self.count - 1, at_least=at_least, alpha=alpha)
        return as_rate_difference(found) if measure == BY_GAME else found


def lead_of_best(differences: ArrayLike, choices: int, measure: Measure) -> Estimate:
    """Its interval allows for the best being the luckiest of so many choices."""
    return Mean.of(differences).estimate(measure, ALPHA / (choices - 1))


def narrow(
    sample: Sample,
    measure: Measure,
    anchor: Choice,
    others: Sequence[Choice],
    *,
    keep: int,
    playouts: int,
) -> dict[Choice, float]:
    """Halve the others until `keep` are left. Return all, the best first, with their leads.

    Those are over the anchor, and flattered by the selection: a report needs a fresh sample.
    """
    rounds = max(math.ceil(math.log2(max(len(others), 1) / keep)), 1)
    leads, layouts, dropped = dict.fromkeys(others, 0.0), 0, dict[Choice, float]()
    for number in range(rounds):
        count = max(playouts // (rounds * (len(leads) + 1)), _LEAST_IN_A_ROUND)
        totals = measure.of(sample(f"round {number}", [anchor, *leads], count)).sum(axis=0)
        for choice, total in zip(leads, totals[1:], strict=True):
            leads[choice] += total - totals[0]
        layouts += count
        ranked = sorted(leads, key=leads.__getitem__, reverse=True)
        left = max(-(-len(ranked) // 2), keep)
        dropped = {choice: leads[choice] / layouts for choice in ranked[left:]} | dropped
        leads = {choice: leads[choice] for choice in ranked[:left]}
    return {choice: lead / layouts for choice, lead in leads.items()} | dropped
