"""What rollouts find where the network doubts, and what `expert` gains by them.

    python benchmarks/fit_expert.py [FILE] [--deals N] [--match N] [--seed S]

FILE has weights for version 2 of `neural`. The first two figures are for `expert`'s parameters of
those names, which depend on how sharply the weights were trained to choose.
"""

import argparse
import time

import numpy as np
from neural_weights import CHECKPOINT, show

from tichu_sim import Rules, Strategy, View, believed_layouts, rollout
from tichu_sim.cli.options import count
from tichu_sim.plugins.bases import inheriting
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player
from tichu_strategies import expert
from tichu_strategies.neural.questions import PLAY, Question
from tichu_strategies.neural_2.network import option_scores

LAYOUTS, RIVALS = 32, 4
MOST_COST = 25  # points: choices that are expected to lose more are seldom tried


def on_top_of(neural: Player, strategy: Strategy) -> Player:
    return Player(inheriting(strategy, neural.strategy), weights=neural.weights, base=neural)


def fit(neural: Player, deals: int, seed: int) -> None:
    rows = []

    def play(view: View) -> int:
        scores = option_scores(view, Question(PLAY, 0, 0))
        best, *rivals = np.argsort(-scores, kind="stable")[: 1 + RIVALS].tolist()
        layouts = believed_layouts(view, LAYOUTS)
        usual = np.array([rollout(view, layout, best, 0) for layout in layouts])
        for rival in rivals:
            losses = usual - [rollout(view, layout, rival, 0) for layout in layouts]
            rows.append((scores[best] - scores[rival], losses.mean(), losses.var(ddof=1) / LAYOUTS))
        return best

    watcher = on_top_of(neural, Strategy("watcher", play=play, base="neural"))
    Lineup([watcher, neural] * 2, Rules(), seed).play_deals(0, deals)
    gaps, losses, noise = np.array(rows).T
    near = np.ones(len(rows), bool)
    for _ in range(5):
        slope = gaps[near] @ losses[near] / (gaps[near] @ gaps[near])
        near = slope * gaps <= MOST_COST
    error = np.sqrt(max(np.mean((losses - slope * gaps)[near] ** 2) - noise[near].mean(), 0))
    print(f"score_points = {slope:.2f}, error = {error:.0f}, from {near.sum():,} choices")


def measure(neural: Player, deals: int, seed: int) -> None:
    searcher = on_top_of(neural, expert.strategy)
    for name, opponent in (
        ("its base", neural),
        ("neural@1", build_player(PlayerSpec("neural@1"))),
    ):
        lineup = Lineup([searcher, opponent] * 2, Rules(), seed)
        started = time.thread_time()
        show(f"Points per deal against {name}", lineup.play_deals(0, deals)["score"] @ [1, -1])
        print(f"  {deals / (time.thread_time() - started):.1f} deals a second", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", nargs="?", default=str(CHECKPOINT))
    parser.add_argument("--deals", type=count, default=200, help="to fit the parameters")
    parser.add_argument("--match", type=count, default=1000, help="for each opponent; even")
    parser.add_argument(
        "--seed", type=int, default=2050, help="of the matches; the fit has the next"
    )
    args = parser.parse_args()
    neural = build_player(PlayerSpec("neural", weights=args.file))
    fit(neural, args.deals, args.seed + 1)
    measure(neural, args.match, args.seed)


if __name__ == "__main__":
    main()
