"""Roll choices out on the same layouts, and drop those that fall clearly behind."""

import numpy as np
from numpy.typing import NDArray

from tichu_sim import View, allocating, kernel, likely_layouts, rollout
from tichu_strategies.search.params import P

LAYOUTS_PER_ROUND = 8
# Added to the squared differences, so that a few layouts that happen to agree prove little.
PRIOR_SQUARES = 2000.0


@kernel
def lead_of(points: NDArray[np.float64], a: int, b: int) -> tuple[float, float]:
    """The mean lead of choice `a` over `b`, and its variance; `points` has a row per layout."""
    count, total, squares = len(points), 0.0, PRIOR_SQUARES
    for layout in range(count):
        difference = points[layout, a] - points[layout, b]
        total += difference
        squares += difference * difference
    return total / count, (squares - total * total / count) / (count * count)


@allocating
def race(view: View, choices: NDArray[np.int64], budget: int) -> int:
    """The index of the best choice. The first is the anchor, and stays in the race to the end."""
    p, size = view.params, len(choices)
    points, totals = np.zeros((budget // 2, size)), np.zeros(size)
    racing, alive, done, best = np.ones(size, np.bool_), size, 0, 0
    while 1 < alive <= budget:
        count = min(LAYOUTS_PER_ROUND, budget // alive)
        budget -= count * alive
        for layout in likely_layouts(view, count, p[P.doubt], int(p[P.swaps])):
            seed = view.random_below(1 << 32)
            for index in range(size):
                if racing[index]:
                    points[done, index] = rollout(view, layout, choices[index], seed)
                    totals[index] += points[done, index]
            done += 1
        best = 0
        for index in range(1, size):
            if racing[index] and totals[index] > totals[best]:
                best = index
        for index in range(1, size):
            if racing[index]:
                lead, variance = lead_of(points[:done], best, index)
                if lead > p[P.drop] * np.sqrt(variance):
                    racing[index] = False
                    alive -= 1
    # The player's choice is better on average, and the noisier a lead, the more that weighs.
    lead, variance = lead_of(points[:done], best, 0) if best else (0.0, 0.0)
    return best if lead > p[P.trust] * variance else 0
