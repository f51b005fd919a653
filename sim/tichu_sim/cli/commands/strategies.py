"""List the strategies, how each plays, and their parameters.

Examples:
  tichu-sim strategies
  tichu-sim strategies heuristic my_bot.py
"""

import argparse

from tichu_sim.cli.presenting import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="*", metavar="NAME", help="names or .py files to describe in full"
    )
    parser.add_argument("--params", action="store_true", help="describe all of them in full")


def run(args: argparse.Namespace) -> int:
    from tichu_sim.authoring.catalogue import describe_strategies, print_strategies

    listed = describe_strategies(args.sources)
    if args.json:
        print_json({"strategies": listed})
    else:
        print_strategies(listed, in_full=args.params or bool(args.sources))
    return 0
