"""Roll the network's best choices out on the same layouts, until no other can hope to lead.

Before any rollout, a choice is expected to lose what its score is below the network's best. Each
round of rollouts outweighs that expectation further, and the sooner the less they vary.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tichu_sim import View, allocating, kernel, solved_rollout
from tichu_strategies.expert.layouts import begin_chains, next_layouts
from tichu_strategies.expert.params import P
from tichu_strategies.neural.questions import Question, option_at
from tichu_strategies.neural_2.network import highest, option_scores

Numbers = NDArray[np.float64]

LAYOUTS_PER_ROUND = 4
# Added to the squared differences, so that a few layouts that happen to agree prove little.
PRIOR_SQUARES = 40_000.0
# With more cards than this in the hands, much is still hidden, and choices differ less in worth.
LATE_CARDS, ALL_CARDS = 30, 56


@allocating
def candidates(view: View, question: Question) -> tuple[NDArray[np.int64], Numbers]:
    """The network's best choices, best first, and the points that each is expected to lose."""
    scores = option_scores(view, question)
    size, top = min(int(view.params[P.candidates]), len(scores)), scores[highest(scores)]
    choices, costs = np.empty(size, np.int64), np.empty(size)
    for place in range(size):
        index = highest(scores)
        choices[place] = option_at(view, question, index)
        costs[place] = view.params[P.score_points] * (top - scores[index])
        scores[index] = -np.inf
    return choices, costs


@kernel
def lead_of(points: Numbers, costs: Numbers, error: float, a: int, b: int) -> tuple[float, float]:
    """The expected lead of choice `a` over `b`, and its standard deviation.

    `points` has a row for each layout so far.
    """
    count, total, squares = len(points), 0.0, PRIOR_SQUARES
    for layout in range(count):
        difference = points[layout, a] - points[layout, b]
        total += difference
        squares += difference * difference
    variance = (squares - total * total / max(count, 1)) / max(count, 1)
    before = variance / (error * error)  # the network's word is worth so many layouts
    lead = (total + before * (costs[b] - costs[a])) / (count + before)
    return lead, math.sqrt(variance / (count + before))


@kernel
def error_at(view: View) -> float:
    earliness = max(sum(view.counts) - LATE_CARDS, 0) / (ALL_CARDS - LATE_CARDS)
    return view.params[P.error] + earliness * (view.params[P.early_error] - view.params[P.error])


@kernel
def drop_hopeless(view: View, points: Numbers, costs: Numbers, racing: NDArray[np.int64]) -> int:
    """Move the best choice to the front of `racing`, and those with hope after it. Count them."""
    p, error = view.params, error_at(view)
    for place in range(1, len(racing)):
        if lead_of(points, costs, error, racing[place], racing[0])[0] > 0:
            racing[0], racing[place] = racing[place], racing[0]
    alive = 1
    for place in range(1, len(racing)):
        lead, deviation = lead_of(points, costs, error, racing[place], racing[0])
        if lead + p[P.hope] * deviation > p[P.indifference]:
            racing[alive] = racing[place]
            alive += 1
    return alive


@allocating
def race(view: View, choices: NDArray[np.int64], costs: Numbers) -> int:
    """The index of the best choice. Late in a deal rollouts are short, so there are more."""
    budget, depth = int(view.params[P.effort]) // sum(view.counts), view.params[P.rollout_endgame]
    points, done = np.empty((budget // 2, len(choices))), 0
    racing = np.arange(len(choices))
    alive = drop_hopeless(view, points[:done], costs, racing)
    if not 1 < alive <= budget:  # which saves starting the chains
        return racing[0]
    chains = begin_chains(view, LAYOUTS_PER_ROUND, int(view.params[P.swaps]))
    while 1 < alive <= budget:
        count = min(LAYOUTS_PER_ROUND, budget // alive)
        budget -= count * alive
        for layout in next_layouts(view, chains)[:count]:
            seed = view.random_below(1 << 32)
            for index in racing[:alive]:
                points[done, index] = solved_rollout(view, layout, choices[index], seed, int(depth))
            done += 1
        alive = drop_hopeless(view, points[:done], costs, racing[:alive])
    return racing[0]
