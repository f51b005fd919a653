"""Every speed ratio of docs/speed.md, from one run. Each figure is a median, with its range.

    python benchmarks/speed.py [--baseline PROGRAM] [--release CHECKOUT] [--only PART ...]

The baseline is run as `PROGRAM DEALS`, and prints JSON with "deals_per_second". The release is
a checkout of another version, installed in its own .venv.
"""

import argparse
from pathlib import Path

import scaling
import self_play
import starting

PARTS = ["self-play", "workers", "start", "waits"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, metavar="PROGRAM")
    parser.add_argument("--release", type=Path, metavar="CHECKOUT")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--strategies", nargs="+", default=self_play.STRATEGIES)
    parser.add_argument("--rounds", type=int, default=5, help="workers and waits get half as many")
    parser.add_argument("--seconds", type=float, default=2, help="for each round of a strategy")
    args = parser.parse_args()
    if "self-play" in args.only:
        self_play.report(args.strategies, args.baseline, args.release, args.rounds, args.seconds)
    if "workers" in args.only:
        scaling.report((args.rounds + 1) // 2, 5 * args.seconds)
    if "start" in args.only:
        starting.report(args.rounds)
    if "waits" in args.only:
        starting.report_long_waits(args.release, (args.rounds + 1) // 2)


if __name__ == "__main__":
    main()
