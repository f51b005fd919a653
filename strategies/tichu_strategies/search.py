"""Monte Carlo search: tries its player's best few choices on sampled layouts of the hidden cards.

All candidates are rolled out on the same layouts, and those that fall clearly behind are dropped.
The player's own choice is the anchor: another must beat it by a margin in standard errors, since
the best of several noisy means is usually just the luckiest.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from tichu_sim import (
    Param,
    Params,
    Strategy,
    View,
    rollout,
    sample_layout,
    shortlist,
    suggest,
    suggest_exchange,
)

P = Params(
    rollouts=Param(200, 0, 1_000_000, "the most rollouts for one play", tune=False),
    candidates=Param(4, 1, 16, "how many of its player's best plays it tries", tune=False),
    margin=Param(0.7, 0, 3, "standard errors by which a choice must beat its player's"),
    drop=Param(1.5, 0.5, 4, "standard errors behind the best at which a choice is dropped"),
    call_rollouts=Param(100, 0, 1_000_000, "the most rollouts for a Tichu call", tune=False),
)

LAYOUTS_PER_ROUND = 8


@njit(error_model="numpy")
def lead_in_errors(
    sums: NDArray[np.float64], products: NDArray[np.float64], n: int, a: int, b: int
) -> float:
    """By how many paired standard errors candidate `a` leads `b` after `n` layouts."""
    mean = (sums[a] - sums[b]) / n
    spread = (products[a, a] - 2 * products[a, b] + products[b, b]) / n - mean * mean
    return mean / np.sqrt((spread + 2000.0 / n) / n)


@njit(error_model="numpy")
def race(view: View, choices: NDArray[np.int64], budget: int) -> int:
    """The best of the choices, of which the first is the anchor."""
    size = len(choices)
    sums, points, products = np.zeros(size), np.zeros(size), np.zeros((size, size))
    racing, alive, layouts, best = np.ones(size, np.bool_), size, 0, 0
    while alive > 1 and budget >= alive:
        layout, seed = sample_layout(view), view.random_below(1 << 32)
        for a in range(size):
            if racing[a]:
                points[a] = rollout(view, layout, choices[a], seed)
                sums[a] += points[a]
        for a in range(size):
            for b in range(size):
                products[a, b] += points[a] * points[b]
        layouts, budget, best = layouts + 1, budget - alive, 0
        for a in range(1, size):
            if racing[a] and sums[a] > sums[best]:
                best = a
        if layouts % LAYOUTS_PER_ROUND == 0:
            for a in range(1, size):
                if (
                    racing[a]
                    and a != best
                    and lead_in_errors(sums, products, layouts, best, a) > view.params[P.drop]
                ):
                    racing[a], alive = False, alive - 1
    if best and lead_in_errors(sums, products, layouts, best, 0) > view.params[P.margin]:
        return choices[best]
    return choices[0]


@njit
def play(view: View) -> int:
    return race(view, shortlist(view, int(view.params[P.candidates])), int(view.params[P.rollouts]))


@njit
def follow_player(view: View) -> int:
    return suggest(view)


@njit
def exchange(view: View) -> tuple[int, int, int]:
    return suggest_exchange(view)


strategy = Strategy(
    name="search",
    grand=follow_player,
    exchange=exchange,
    tichu=follow_player,
    play=play,
    bomb=follow_player,
    wish=follow_player,
    gift=follow_player,
    params=P,
    player="heuristic",
)
