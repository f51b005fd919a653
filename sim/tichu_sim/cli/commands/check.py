"""Try a strategy's hooks on rare positions, and report what goes wrong.

It finds compile errors, exceptions, illegal answers, hangs, crashes, answers
that do not repeat and notes that leak between seats or deals, and measures
speed. The exit status is 1 if it finds any.

Examples:
  tichu-sim check my_bot.py
  tichu-sim check my_bot.py --deals 20k --seed 1
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.presenting import FAILED, print_json
from tichu_sim.runs.entries import ENTRY_HELP
from tichu_sim.runs.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("strategy", metavar="STRATEGY", help=ENTRY_HELP)
    parser.add_argument(
        "--deals", type=options.count, metavar="N", help="default: 2000, or a few seconds' worth"
    )
    options.add_options(parser, Settings, ["seed"])
    parser.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="for one decision (default: 10)"
    )


def run(args: argparse.Namespace) -> int:
    from tichu_sim.authoring.check.results import page
    from tichu_sim.authoring.check.run import check
    from tichu_sim.reports.terminal import print_page

    found = check(**options.given(args))
    if args.json:
        print_json(found.summary)
    else:
        print_page(page(found))
    return 0 if found.passed else FAILED
