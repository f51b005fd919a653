"""Deals a second in self-play on one core, rows stored, and their ratio to a baseline program.

    python benchmarks/speed.py [--baseline PROGRAM] [--rounds 5] [--seconds 3] [STRATEGY ...]

The baseline is run as `PROGRAM DEALS`, and prints JSON with "deals_per_second". It takes turns with
the strategies, so that both see the same machine. Each figure is a median, with its range.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path

from scaling import spread, timed_fill

from tichu_sim import Rules
from tichu_sim.fanout.jobs import Series
from tichu_sim.fanout.pool import Pool
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.runs.chunks import PairingJob

PLAIN_PYTHON = str(Path(__file__).with_name("plain_python.py"))
STRATEGIES = ["random", "greedy", "heuristic", "search", PLAIN_PYTHON]
BASELINE_DEALS = 400_000


def baseline_rate(program: Path) -> float:
    output = subprocess.check_output([program.absolute(), str(BASELINE_DEALS)])
    return float(json.loads(output)["deals_per_second"])


def self_play_rate(pool: Pool, strategy: str, deals: int) -> float:
    job = PairingJob(("a", "b"), (PlayerSpec(strategy),) * 4, Rules(), 0, None, False)
    return deals / timed_fill(pool, Series(Path(strategy).stem, job, deals))[0]


def deals_for(pool: Pool, strategy: str, seconds: float) -> int:
    """How many deals take about that long. Finding out also compiles the strategy."""
    deals = 2
    self_play_rate(pool, strategy, deals)
    while (rate := self_play_rate(pool, strategy, deals)) * seconds > 8 * deals:
        deals *= 4
    return 2 * max(1, round(rate * seconds / 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strategies", nargs="*", default=STRATEGIES)
    parser.add_argument("--baseline", type=Path, metavar="PROGRAM")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=3, help="for each round of a strategy")
    args = parser.parse_args()
    baselines = []
    for strategy in args.strategies:
        rates, ratios = [], []
        with Pool(0, progress=False) as pool:
            deals = deals_for(pool, strategy, args.seconds)
            for _ in range(args.rounds):
                rates.append(self_play_rate(pool, strategy, deals))
                if args.baseline:
                    baselines.append(baseline_rate(args.baseline))
                    ratios.append(rates[-1] / baselines[-1])
        line = f"{Path(strategy).stem}: {spread(rates, int(max(rates) < 100))} deals/s"
        if ratios:
            digits = 3 if statistics.median(ratios) > 0.005 else 6
            line += f", {spread(ratios, digits)} times the baseline"
        print(line, flush=True)
    if baselines:
        print(f"baseline: {spread(baselines)} deals/s")


if __name__ == "__main__":
    main()
