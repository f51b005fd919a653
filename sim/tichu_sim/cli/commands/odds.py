"""Count the hands with bombs, runs, Aces and special cards, exactly.

The counts are over all hands as dealt, before the exchange.

Example:
  tichu-sim odds --cards 8
"""

import argparse

from tichu_sim.cli.presenting import present


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cards", type=int, choices=(8, 14), default=14, help="the hand's size (default: 14)"
    )


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.odds.counting import odds

    return present(odds(args.cards), args)
