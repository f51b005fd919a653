"""Stop a match as soon as it is decided, without the looking making the verdict wrong.

The interval is a confidence sequence (Robbins' normal mixture, with the variance estimated): the
chance that it *ever* misses the truth, however often it is looked at, is at most alpha.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal

from tichu_sim.errors import InputError
from tichu_sim.stats.estimates import ALPHA, Estimate, to_json
from tichu_sim.stats.pairings import game_win_rate, points_per_deal
from tichu_sim.stats.totals import Totals

Verdict = Literal["a_better", "b_better", "a_no_worse", "a_worse", "precision_reached", "undecided"]

# Student's quantile needs a finite tail. A first look reaches this one at an alpha of 3e-10.
_LEAST_TAIL = 1e-30
LEAST_ALPHA = 1e-9


@dataclass(frozen=True)
class _Plan:
    measure: str
    level: float  # what the measure is between equals
    first_look: int  # in pairs: enough to know their spread
    mixture: int  # in pairs: the sequence is at its tightest near ten times this


_FOR_DEALS = _Plan("points_per_deal", level=0.0, first_look=250, mixture=500)
_FOR_GAMES = _Plan("game_win_rate", level=0.5, first_look=50, mixture=100)


@dataclass(frozen=True)
class Decision:
    """What a look found. `estimate` is the always-valid interval of `measure`."""

    verdict: Verdict
    measure: str
    estimate: Estimate | None
    precision: float | None
    alpha: float
    look_alpha: float  # an ordinary interval at this level is the always-valid one at this look
    tolerance: float | None = None

    @property
    def stops(self) -> bool:
        return self.verdict != "undecided"

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "measure": self.measure,
            "estimate": to_json(self.estimate),
            "precision": self.precision,
            "alpha": self.alpha,
            "tolerance": self.tolerance,
        }


def look_points(limit: int, *, games: bool = False) -> list[int]:
    """After how many deals (or games) to look: a quarter more each time, and last at `limit`.

    They are fixed in advance, so where a match stops depends on its seed alone.
    """
    looks = []
    pairs = (_FOR_GAMES if games else _FOR_DEALS).first_look
    while 2 * pairs < limit:
        looks.append(2 * pairs)
        pairs += pairs // 4
    return [*looks, limit]


def decide(
    totals: Totals,
    *,
    precision: float | None = None,
    alpha: float = ALPHA,
    tolerance: float | None = None,
) -> Decision:
    """Judge the totals of all the pairs up to a look.

    Deals are judged by points per deal and games by the game win rate. `precision` is the half
    width of the interval, in that measure, at which to stop even without a winner. With a
    `tolerance`, the question is not who is better, but whether a is behind by more than that.
    """
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha!r}.")
    if precision is not None and not 0 < precision < math.inf:
        raise InputError(f"precision must be a number above 0, not {precision!r}.")
    plan, measure = (_FOR_GAMES, game_win_rate) if totals.games else (_FOR_DEALS, points_per_deal)
    boundary = mixture_boundary(max(totals.pairs, 1), plan.mixture, alpha)
    look_alpha = max(math.erfc(boundary / math.sqrt(2)), _LEAST_TAIL)
    estimate = measure(totals, look_alpha)
    verdict = _verdict(estimate, plan.level, precision, tolerance)
    return Decision(verdict, plan.measure, estimate, precision, alpha, look_alpha, tolerance)


def mixture_boundary(pairs: int, mixture: int, alpha: float) -> float:
    """How many standard errors a mean may stray, so that it ever does so with chance alpha."""
    return math.sqrt((1 + mixture / pairs) * (math.log1p(pairs / mixture) - 2 * math.log(alpha)))


def _verdict(
    estimate: Estimate | None, level: float, precision: float | None, tolerance: float | None
) -> Verdict:
    if estimate is None:
        return "undecided"
    if side := estimate.side_of(level - (tolerance or 0.0)):
        if tolerance is not None:
            return "a_no_worse" if side > 0 else "a_worse"
        return "a_better" if side > 0 else "b_better"
    if precision is not None and estimate.half_width <= precision:
        return "precision_reached"
    return "undecided"
