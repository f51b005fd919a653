"""How much work `solve_endgame` is, by the number of cards left, and what it gains.

Endgames are taken from `neural@1`'s self-play, at the first decision after two seats are out.

    python benchmarks/endgames.py [--deals N] [--seed S]
"""

import argparse
import time
from dataclasses import replace

import numpy as np
from numba import njit

from tichu_sim import Rules, Strategy, View, solve_endgame, suggest, suggest_exchange
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player

BUDGETS = (1_000, 10_000, 100_000, 1_000_000)
BANDS = ((2, 4), (5, 8), (9, 12), (13, 16), (17, 20), (21, 28))


@njit
def as_usual(view: View) -> int:
    return suggest(view)


@njit
def exchange(view: View) -> tuple[int, int, int]:
    return suggest_exchange(view)


@njit
def solving(view: View) -> int:
    solution = solve_endgame(view, 100_000)
    return solution.choice if solution.solved else suggest(view)


SOLVER = Strategy(
    "solver",
    exchange=exchange,
    **dict.fromkeys(("grand", "tichu"), as_usual),
    **dict.fromkeys(("play", "bomb", "wish", "gift"), solving),
)


def measure_work(neural: Player, deals: int, seed: int) -> None:
    found: dict[int, list[float]] = {}

    def play(view: View) -> int:
        if view.counts.count(0) == 2 and number not in found:
            solved = [solve_endgame(view, budget).solved for budget in BUDGETS[:-1]]
            start = time.thread_time()
            solved.append(solve_endgame(view, BUDGETS[-1]).solved)
            found[number] = [sum(view.counts), 1e6 * (time.thread_time() - start), *solved]
        return suggest(view)

    watcher = replace(SOLVER, play=play, bomb=as_usual, wish=as_usual, gift=as_usual)
    lineup = Lineup([Player(watcher, model=neural)] * 4, Rules(), seed)
    for number in range(0, 2 * deals, 2):  # an odd deal repeats the cards before it
        lineup.play_deals(number, 1)
    rows = np.array(list(found.values()))
    print(f"{len(rows) / deals:.0%} of deals have a choice with two seats left")
    print(f"cards, endgames, microseconds (median, mean, most), solved within {BUDGETS}")
    for low, high in BANDS:
        if len(band := rows[(low <= rows[:, 0]) & (rows[:, 0] <= high)]):
            times = ", ".join(f"{f(band[:, 1]):,.0f}" for f in (np.median, np.mean, np.max))
            shares = ", ".join(f"{share:.1%}" for share in band[:, 2:].mean(axis=0))
            print(f"{low} to {high}, {len(band)}, ({times}), {shares}")


def measure_gain(neural: Player, deals: int, seed: int) -> None:
    rows = Lineup([Player(SOLVER, model=neural), neural] * 2, Rules(), seed).play_deals(0, deals)
    pairs = (rows["score"].astype(int) @ (1, -1)).reshape(-1, 2).mean(axis=1)
    margin = 1.96 * pairs.std(ddof=1) / np.sqrt(len(pairs))
    print(f"with the solver, neural@1 leads itself by {pairs.mean():.2f} ±{margin:.2f} a deal")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--deals", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    neural = build_player(PlayerSpec("neural@1"))
    measure_work(neural, args.deals, args.seed)
    measure_gain(neural, 4 * args.deals, args.seed)


if __name__ == "__main__":
    main()
