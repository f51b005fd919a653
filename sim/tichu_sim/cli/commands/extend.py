"""Add deals or strategies to a tournament, and play only what is new.

Examples:
  tichu-sim extend results/round-robin --deals 2M
  tichu-sim extend results/round-robin --add my_bot.py
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.commands.tournament import present


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the run's folder")
    options.add_deals_or_games(parser, "per pairing in all")
    parser.add_argument(
        "--add", nargs="+", action="extend", default=[], metavar="A", help="strategies to enter"
    )
    options.add_workers(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.tournament.run import extend

    results = extend(
        args.folder, deals=args.deals, games=args.games, add=args.add, **options.pool_options(args)
    )
    return present(results, args)
