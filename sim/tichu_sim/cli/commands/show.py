"""See a deal of a run or of a log, as text or as a page.

A run's deal is played again from its number, so the run's strategies must
still be there, unchanged. Moves are numbered as `analyze` takes them.

Example:
  tichu-sim show results/round-robin --pairing heuristic greedy --deal 17
  tichu-sim show game.tch --deal 3 --seat 2 --out deal.html
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.presenting import FAILED, print_encodable, print_json
from tichu_sim.runs.schema import house_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="DIR_OR_LOG", help="a run's folder, or a .tch log")
    parser.add_argument(
        "--deal",
        type=int,
        metavar="N",
        help="from 0 in a run, from 1 in a log (default: the first)",
    )
    parser.add_argument(
        "--pairing", nargs=2, metavar=("A", "B"), help="whose deal, where a run has several"
    )
    parser.add_argument(
        "--seat", type=int, metavar="S", help="show only what this seat, 0 to 3, knew"
    )
    parser.add_argument(
        "--rules",
        metavar="NAME",
        help="for a log: official, czech, greek, or as in wish=false",
    )
    parser.add_argument("--out", metavar="FILE", help="write a page to step through, as deal.html")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(args: argparse.Namespace) -> int:
    from tichu_sim.reports.terminal import Printer
    from tichu_sim.viewer.show import show

    args.rules = args.rules and house_rules(args.rules)
    shown = show(**options.given(args))
    status = shown.summary["status"]
    if args.json:
        print_json(shown.summary)
    elif args.out is None:
        print_encodable(shown.text)
    else:
        printer = Printer()
        printer.say(f"{shown.summary['title']}. Open this in a browser:")
        printer.command(args.out)
        if status != "ok":
            printer.say("Something is wrong with this deal in the log. The page says what.")
    return FAILED if status == "illegal" else 0
