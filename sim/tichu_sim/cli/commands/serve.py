"""Answer another program's questions with a strategy.

It speaks the bot's side of the protocol in docs/protocol.md, on standard input
and output, until its input ends.

Example:
  tichu-sim serve greedy
"""

import argparse

from tichu_sim.runs.entries import ENTRY_HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("strategy", metavar="STRATEGY", help=ENTRY_HELP)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.authoring.serve.server import serve

    serve(args.strategy)
    return 0
