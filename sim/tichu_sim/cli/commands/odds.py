"""Count the hands with bombs, runs, Aces and special cards, exactly.

The counts are over all hands as dealt, before the exchange.

Example:
  tichu-sim odds --cards 8
"""

import argparse

from tichu_sim.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cards", type=int, choices=(8, 14), default=14, help="the hand's size (default: 14)"
    )
    parser.add_argument("--json", action="store_true", help="print the counts as one JSON object")


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.odds.counting import odds
    from tichu_sim.studies.odds.page import print_odds

    counts = odds(args.cards).summary
    if args.json:
        options.print_json(counts)
    else:
        print_odds(counts)
    return 0
