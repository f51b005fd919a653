"""What `neural` loses when `heuristic` takes one kind of decision over.

    python benchmarks/ablation.py [--deals N] [--seed S]

Each figure has a 95% interval.
"""

import argparse
from dataclasses import replace

from tichu_sim import Rules
from tichu_sim.cli.options import count
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.loading import load_strategy
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import HOOKS
from tichu_sim.reports.display import plus_minus
from tichu_sim.stats import estimates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=count, default=40_000, help="an even number")
    parser.add_argument("--seed", type=int, default=2030)
    args = parser.parse_args()
    neural, heuristic = load_strategy("neural"), load_strategy("heuristic")
    for hook in HOOKS:
        mixed = replace(neural, params=heuristic.params, **{hook: getattr(heuristic, hook)})
        lineup = Lineup([Player(neural), Player(mixed)] * 2, Rules(), args.seed)
        margins = lineup.play_deals(0, args.deals)["score"] @ [1, -1]
        loss = estimates.mean(margins.reshape(-1, 2).mean(axis=1))
        print(f"{hook}: {plus_minus([estimates.to_json(loss)])[0]} points per deal", flush=True)


if __name__ == "__main__":
    main()
