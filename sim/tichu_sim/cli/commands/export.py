"""Write a run's deals as a BrettspielWelt log.

The deals are played again from their numbers, so the run's strategies must
still be there, unchanged. They are written pairing by pairing, in order.

Example:
  tichu-sim export results/round-robin --format tch --limit 100 --out deals.tch
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.presenting import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the run's folder")
    parser.add_argument(
        "--out", required=True, metavar="FILE", help="the log to write; .gz compresses it"
    )
    parser.add_argument("--format", default="tch", help="tch, the default, is the only one")
    parser.add_argument(
        "--limit", type=options.count, metavar="N", help="the most deals to write (default: 1000)"
    )
    parser.add_argument(
        "--pairing", nargs=2, metavar=("A", "B"), help="write only these strategies' deals"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(args: argparse.Namespace) -> int:
    from tichu_sim.records.export import DEFAULT_LIMIT, export
    from tichu_sim.reports.terminal import Printer
    from tichu_sim.text import counted

    count = export(**options.given(args))
    if args.json:
        print_json({"file": args.out, "deals": count})
        return 0
    printer = Printer()
    printer.say(f"Wrote {counted(count, 'deal')} to")
    printer.command(args.out)
    if args.limit is None and count == DEFAULT_LIMIT:
        printer.say("That is the default limit; --limit raises it.")
    return 0
