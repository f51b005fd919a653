"""Play strategies against each other and write a report.

Every deal is played twice, with the teams' cards swapped. Flags override the
config. With neither, the built-in strategies play a round robin.

Examples:
  tichu-sim tournament --strategies random greedy my_bot.py --deals 100k
  tichu-sim tournament configs/quick.toml --rules greek --workers 0
"""

import argparse
from typing import TYPE_CHECKING

from tichu_sim.cli import options
from tichu_sim.cli.presenting import present_run

if TYPE_CHECKING:
    from tichu_sim.studies.tournament.results import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", metavar="CONFIG", help="a TOML file")
    parser.add_argument(
        "--strategies",
        nargs="+",
        action="extend",
        metavar="A",
        help="names, .py files, .toml parameters or .npz weights",
    )
    options.add_deals_or_games(parser, "per pairing")
    options.add_seed(parser)
    options.add_rules(parser)
    parser.add_argument(
        "--gauntlet",
        action="store_true",
        default=None,
        help="play only the first strategy against each of the others",
    )
    parser.add_argument(
        "--totals-only", action="store_true", default=None, help="keep no row for each deal"
    )
    options.add_workers(parser)
    options.add_out(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.tournament.run import tournament

    results = tournament(
        args.config,
        strategies=args.strategies,
        deals=args.deals,
        games=args.games,
        seed=args.seed,
        rules=args.rules,
        gauntlet=args.gauntlet,
        totals_only=args.totals_only,
        out=args.out,
        **options.pool_options(args),
    )
    return present(results, args)


def present(results: "Results", args: argparse.Namespace) -> int:
    from tichu_sim.reports.terminal import print_summary

    present_run(results, args, lambda: print_summary(results.summary))
    failed = any(one["status"] != "ok" for one in results.summary["strategies"])
    return options.STRATEGY_FAILED if failed else 0
