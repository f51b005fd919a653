"""From the deals kept for fitting: the chance to make a call, and a count for the table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from tichu_sim.studies.calls.design import FEATURES, Columns
from tichu_sim.studies.calls.hand_sums import HandSums

FEWEST_HANDS = 200
# Eight cards say little about how fourteen will split.
_NEED_FOURTEEN = ("plays", "low_singles")
# As if each coefficient had been seen to be 0 ± 3: it keeps a rare feature's finite.
_RIDGE = 1 / 9
_LARGEST_POINTS = range(2, 9)
# A count in smaller numbers is preferred while it keeps this share of the best one's gain.
_GOOD_ENOUGH = 0.98


@dataclass(frozen=True)
class Chances:
    """A logistic fit: the log-odds of making the call are `bias` plus the weighted features."""

    bias: float
    weights: Mapping[str, float]

    def of(self, hands: Columns) -> NDArray[np.float64]:
        return expit(self.bias + _weighted_sum(self.weights, hands))


@dataclass(frozen=True)
class TableRule:
    """Call when the points add up to `threshold`, but never over the partner's call."""

    points: Mapping[str, int]
    threshold: int

    def count(self, hands: Columns) -> NDArray[np.int64]:
        return _weighted_sum(self.points, hands).astype(np.int64)

    def calls(self, hands: Columns) -> NDArray[np.bool_]:
        return (self.count(hands) >= self.threshold) & (hands["partner_called"] == 0)


def _weighted_sum(weights: Mapping[str, float], hands: Columns) -> NDArray[np.float64]:
    total = np.zeros(len(hands["aces"]))
    for name, weight in weights.items():
        total += float(weight) * hands[name]
    return total


def fit_chances(sums: HandSums, hand_size: int) -> Chances | None:
    """Weighted maximum likelihood, so that the fit suits the hands of a fair shuffle."""
    from scipy.optimize import minimize

    if sums.hands < FEWEST_HANDS:
        return None
    names = [name for name in FEATURES if hand_size == 14 or name not in _NEED_FOURTEEN]
    inputs = np.array([np.ones(len(sums["hands"])), *(sums[name] for name in names)])
    weight = sums["weight"] / (sums["weight"] * sums["hands"]).sum()
    made, hands = weight * sums["made"], weight * sums["hands"]
    ridge = _RIDGE / sums.effective_hands

    def loss(beta: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        logits = beta @ inputs
        value = hands @ np.logaddexp(0, logits) - made @ logits + ridge * beta @ beta / 2
        return value, inputs @ (hands * expit(logits) - made) + ridge * beta

    def curvature(beta: NDArray[Any]) -> NDArray[Any]:
        chances = expit(beta @ inputs)
        return (inputs * (hands * chances * (1 - chances))) @ inputs.T + ridge * np.eye(len(beta))

    start, options = np.zeros(len(inputs)), {"gtol": 1e-8}
    fit = minimize(loss, start, jac=True, hess=curvature, method="trust-exact", options=options)
    # Rounded, since the last digits of a matrix product depend on the machine's threads.
    bias, *weights = np.round(fit.x, 4).tolist()
    return Chances(bias, dict(zip(names, weights, strict=True)))


def derive_rule(sums: HandSums, chances: Chances) -> TableRule | None:
    """The fit in small whole numbers, with the threshold that gains most; None if none gains."""
    weights = {name: one for name, one in chances.weights.items() if name != "partner_called"}
    largest = max(map(abs, weights.values()))
    free = sums.where(sums["partner_called"] == 0)
    if not largest or not free.hands:
        return None
    candidates = []
    for most in _LARGEST_POINTS:
        points = {name: round(most * weight / largest) for name, weight in weights.items()}
        candidates.append(_best_threshold(free, {name: n for name, n in points.items() if n}))
    best = max(gain for _, gain in candidates)
    return next((rule for rule, gain in candidates if gain > max(_GOOD_ENOUGH * best, 0)), None)


def _best_threshold(sums: HandSums, points: Mapping[str, int]) -> tuple[TableRule, float]:
    counts = TableRule(points, 0).count(sums.cells)
    highest = int(counts.max())
    gains = np.bincount(highest - counts, sums["weight"] * sums["gain"]).cumsum()
    return TableRule(points, highest - int(gains.argmax())), float(gains.max())
