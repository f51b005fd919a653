"""Plot the effect of one parameter of a strategy, or of one house rule.

Every value plays the same cards, and is compared with the value that the
strategy or the rules have anyway.

Examples:
  tichu-sim sweep --param tichu_needs --values 0.4 0.5 0.7 0.8
  tichu-sim sweep --rule double_win
  tichu-sim sweep configs/sweep-tichu-needs.toml
"""

import argparse
from typing import TYPE_CHECKING

from tichu_sim.cli import options
from tichu_sim.cli.presenting import present_run

if TYPE_CHECKING:
    from tichu_sim.studies.sweep.run import Sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config", nargs="?", metavar="CONFIG", help="a TOML file; flags override it"
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--param", metavar="NAME", help="a parameter of the strategy")
    what.add_argument("--rule", metavar="NAME", help="a house rule, such as wish")
    parser.add_argument(
        "--values", nargs="+", metavar="X", help="those to try (default for a rule: both)"
    )
    parser.add_argument("--strategy", metavar="A", help="the one to study (default: heuristic)")
    parser.add_argument("--opponent", metavar="B", help="default: the strategy as it stands")
    options.add_deals_or_games(parser, "for each value")
    options.add_seed(parser)
    options.add_rules(parser)
    options.add_workers(parser)
    options.add_out(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.sweep.run import sweep

    names = ("param", "rule", "values", "strategy", "opponent", "deals", "games", "seed", "rules")
    given = {name: getattr(args, name) for name in names}
    return present(sweep(args.config, **given, out=args.out, **options.pool_options(args)), args)


def present(results: "Sweep", args: argparse.Namespace) -> int:
    from tichu_sim.reports.page import print_page
    from tichu_sim.studies.sweep import findings

    page = findings.page(results.summary)
    present_run(results, args, lambda: print_page(page), page.warnings)
    return options.STRATEGY_FAILED if results.summary["fault"] else 0
