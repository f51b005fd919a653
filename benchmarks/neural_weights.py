"""How `neural`, or other weights for it, compare with `neural@1`.

    python benchmarks/neural_weights.py [FILE] [--deals N] [--games N] [--seed S]

Each lead has a 95% interval. Beside and against a stranger, both play the same cards.
"""

import argparse
import time

import numpy as np
from measuring import spread

from tichu_sim.cli.options import count
from tichu_sim.engine.rows import A_WON, GAME_GOES_ON
from tichu_sim.engine.rules import PRESETS
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.reports.display import plus_minus
from tichu_sim.stats import estimates

# Those that neither version trained with, and the share of the deals that each plays.
STRANGERS = {"caller@1": 1, "search@1": 0.025}


def show(what: str, values: np.ndarray) -> None:
    """`values` are by deal or by game, of which each two are a swapped pair."""
    mean = estimates.mean(values.reshape(-1, 2).mean(axis=1))
    print(f"{what}: {plus_minus([estimates.to_json(mean)])[0]}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--deals", type=count, default=200_000, help="an even number")
    parser.add_argument("--games", type=count, default=10_000, help="an even number")
    parser.add_argument("--seed", type=int, default=2061)
    args = parser.parse_args()
    new = build_player(PlayerSpec("neural", weights=args.file))
    old = build_player(PlayerSpec("neural@1"))

    def margins(*seats, rules="official", deals=args.deals):
        return Lineup(seats, PRESETS[rules], args.seed).play_deals(0, deals)["score"] @ [1, -1]

    for rules in PRESETS:
        show(f"Points per deal, {rules} rules", margins(new, old, new, old, rules=rules))
    rows = Lineup([new, old] * 2, PRESETS["official"], args.seed).play_games(0, args.games, 100)
    ends = rows["game_end"][rows["game_end"] != GAME_GOES_ON]
    show("Games won, %", 100.0 * (ends == A_WON))
    for name, share in STRANGERS.items():
        stranger = build_player(PlayerSpec(name))
        deals = 2 * max(round(share * args.deals / 2), 2)
        against = [margins(one, stranger, one, stranger, deals=deals) for one in (new, old)]
        show(f"More points per deal against {name}", against[0] - against[1])
        beside = [margins(one, old, stranger, old, deals=deals) for one in (new, old)]
        show(f"More points per deal beside {name}, against neural@1", beside[0] - beside[1])

    def seconds(player):
        started = time.thread_time()
        margins(*[player] * 4, deals=min(args.deals, 1000))
        return time.thread_time() - started

    ratios = [seconds(old) / seconds(new) for _ in range(9)]
    print(f"Speed, as a share of neural@1's: {spread(ratios, 2)}")


if __name__ == "__main__":
    main()
