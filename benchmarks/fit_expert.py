"""Three of `expert`'s parameters, from what rollouts find where the network doubts.

    python benchmarks/fit_expert.py [FILE] [--deals N] [--seed S]

FILE has other weights for `neural`. The parameters depend on how sharply those choose.
"""

import argparse

import numpy as np

from tichu_sim import Rules, Strategy, View, believed_layouts, rollout
from tichu_sim.cli.options import count
from tichu_sim.plugins.bases import inheriting
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player
from tichu_strategies.expert.racing import ALL_CARDS, LATE_CARDS
from tichu_strategies.neural.questions import PLAY, Question
from tichu_strategies.neural_2.network import option_scores

LAYOUTS, RIVALS = 32, 4
EARLY_PLAYED = 8  # the cards that may be gone at a decision that counts for `early_error`
MOST_COST = 25  # points: choices that are expected to lose more are seldom tried


def fit(neural: Player, deals: int, seed: int) -> None:
    rows = []

    def play(view: View) -> int:
        scores = option_scores(view, Question(PLAY, 0, 0))
        best, *rivals = np.argsort(-scores, kind="stable")[: 1 + RIVALS].tolist()
        layouts = believed_layouts(view, LAYOUTS)
        usual = np.array([rollout(view, layout, best, 0) for layout in layouts])
        for rival in rivals:
            losses = usual - [rollout(view, layout, rival, 0) for layout in layouts]
            gap, noise = scores[best] - scores[rival], losses.var(ddof=1) / LAYOUTS
            rows.append((gap, losses.mean(), noise, sum(view.counts)))
        return best

    strategy = inheriting(Strategy("watcher", play=play, base="neural"), neural.strategy)
    watcher = Player(strategy, weights=neural.weights, base=neural)
    Lineup([watcher, neural] * 2, Rules(), seed).play_deals(0, deals)
    gaps, losses, noise, cards = np.array(rows).T
    near = np.ones(len(rows), bool)
    for _ in range(5):
        slope = gaps[near] @ losses[near] / (gaps[near] @ gaps[near])
        near = slope * gaps <= MOST_COST
    squares = (losses - slope * gaps) ** 2 - noise
    stages = cards <= LATE_CARDS, cards >= ALL_CARDS - EARLY_PLAYED
    error, early = (np.sqrt(max(squares[near & stage].mean(), 0)) for stage in stages)
    print(f"score_points = {slope:.2f}, error = {error:.0f}, early_error = {early:.0f}")
    print(f"from {near.sum():,} choices")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", nargs="?")
    parser.add_argument("--deals", type=count, default=200)
    parser.add_argument("--seed", type=int, default=2051)
    args = parser.parse_args()
    fit(build_player(PlayerSpec("neural@2", weights=args.file)), args.deals, args.seed)


if __name__ == "__main__":
    main()
