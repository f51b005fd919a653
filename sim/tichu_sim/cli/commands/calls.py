"""Find out with which hands a Tichu or a Grand Tichu pays.

Each deal is played twice on the same cards: with the call and without. The
report has the chance to make it and the points it gains, a rule to count at
the table, and the chance needed at each game score. Flags override the config.

Examples:
  tichu-sim calls --call grand --deals 200k
  tichu-sim calls --call tichu --when before-exchange --logs my-games/
"""

import argparse
from typing import TYPE_CHECKING

from tichu_sim.cli import options
from tichu_sim.cli.presenting import present_run

if TYPE_CHECKING:
    from tichu_sim.studies.calls.results import CallResults


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", metavar="CONFIG", help="a TOML file")
    parser.add_argument(
        "--call", type=str.lower, choices=("grand", "tichu"), help="which call (default: grand)"
    )
    parser.add_argument(
        "--when", metavar="MOMENT", help="for Tichu: first-turn (the default) or before-exchange"
    )
    parser.add_argument(
        "--later-tichu",
        action=argparse.BooleanOptionalAction,
        help="whether a seat that declines may call Tichu later "
        "(default: yes, but not after declining at the first turn)",
    )
    parser.add_argument(
        "--strategy", metavar="A", help="who plays all four seats (default: heuristic)"
    )
    parser.add_argument(
        "--deals", type=options.count, metavar="N", help="deals to fork (default: 200k)"
    )
    options.add_seed(parser)
    options.add_rules(parser)
    parser.add_argument(
        "--logs",
        nargs="+",
        action="extend",
        metavar="FILE_OR_DIR",
        help="BrettspielWelt logs, whose calls are shown beside the simulation",
    )
    options.add_workers(parser)
    options.add_out(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.calls.run import calls

    names = ("call", "when", "later_tichu", "strategy", "deals", "seed", "rules", "logs", "out")
    chosen = {name: getattr(args, name) for name in names} | options.pool_options(args)
    return present(calls(args.config, **chosen), args)


def present(results: "CallResults", args: argparse.Namespace) -> int:
    from tichu_sim.studies.calls.page import print_study
    from tichu_sim.studies.calls.wording import warnings

    summary = results.summary
    present_run(results, args, lambda: print_study(summary), warnings(summary))
    has_illegal_deal = summary["logs"] and summary["logs"]["illegal"]
    return options.STRATEGY_FAILED if summary["fault"] or has_illegal_deal else 0
