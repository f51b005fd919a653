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
from tichu_sim.studies.playouts.sampling import Outcomes, Sample

_LEAST_IN_A_ROUND = 16


@dataclass(frozen=True)
class Measure:
    """What choices are ranked by."""

    name: str
    column: int
    unit: float
    swing: float  # a kind of layout that the sample missed is taken to go so far the other way

    def of(self, outcomes: Outcomes) -> NDArray[np.float64]:
        return outcomes[..., self.column].astype(np.float64) * self.unit


BY_POINTS = Measure("points", POINTS, 1.0, 200.0)
BY_GAME = Measure("game_win", WINS, 1 / (2 * GAME_ENDINGS), 1.0)


@dataclass(frozen=True)
class Mean:
    """A sample's mean, from which an interval of any level can be drawn."""

    count: int
    value: float
    variance: float
    doubt: float

    @classmethod
    def of(cls, values: ArrayLike) -> "Mean":
        sample = np.asarray(values, float)
        errors, count = sample - sample.mean(), len(sample)
        variance = float(np.square(errors).sum()) / (count * (count - 1))
        return cls(count, float(sample.mean()), variance, doubt(errors))

    def estimate(self, measure: Measure, alpha: float = ALPHA) -> Estimate:
        """Where choices differ on only a few layouts, the spread seen is too small to go by."""
        distance = abs(self.value) + measure.swing
        at_least = self.doubt * unseen_share(self.count, alpha) * distance
        found = around(self.value, self.variance, self.count - 1, at_least=at_least, alpha=alpha)
        return as_rate_difference(found) if measure == BY_GAME else found


def rivals_of(best: int, values: NDArray[np.float64], measure: Measure) -> list[int]:
    """The choices that the best is not shown to beat, allowing for its being the best of many."""
    others = [column for column in range(values.shape[1]) if column != best]
    leads = {other: Mean.of(values[:, best] - values[:, other]) for other in others}
    return [one for one in others if leads[one].estimate(measure, ALPHA / len(others)).low <= 0]


def narrow(
    sample: Sample,
    measure: Measure,
    anchor: Choice,
    others: Sequence[Choice],
    *,
    keep: int,
    playouts: int,
) -> dict[Choice, float]:
    """Halve the others round by round; return the best, with their leads over the anchor.

    The leads are flattered by the selection: whatever is reported needs a fresh sample.
    """
    rounds = max(math.ceil(math.log2(max(len(others), 1) / keep)), 1)
    leads, layouts = dict.fromkeys(others, 0.0), 0
    for number in range(rounds):
        count = max(playouts // (rounds * (len(leads) + 1)), _LEAST_IN_A_ROUND)
        totals = measure.of(sample(f"round {number}", [anchor, *leads], count)).sum(axis=0)
        for choice, total in zip(leads, totals[1:], strict=True):
            leads[choice] += total - totals[0]
        ranked = sorted(leads, key=leads.__getitem__, reverse=True)
        leads = {choice: leads[choice] for choice in ranked[: max(-(-len(ranked) // 2), keep)]}
        layouts += count
    return {choice: lead / layouts for choice, lead in leads.items()}
