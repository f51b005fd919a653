"""Play Tichu in the browser, with a bot as your partner and two against you.

It prints the table's address and serves it, to this machine only, until Ctrl-C.
Every move is saved: with the same --out, play goes on where it stopped.

Examples:
  tichu-sim play
  tichu-sim play --against heuristic --partner my_bot.py --rules czech
"""

import argparse
import sys
from pathlib import Path

from tichu_sim.cli import options
from tichu_sim.cli.presenting import print_json
from tichu_sim.play.settings import OPTIONS, PlaySettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_options(parser, PlaySettings, OPTIONS)
    parser.add_argument(
        "--out", metavar="DIR", help="where the games are saved (default: a fresh one in results/)"
    )


def run(args: argparse.Namespace) -> int:
    from tichu_sim.play.server import serve

    def announce(address: str, folder: Path) -> None:
        if args.json:
            print_json({"address": address, "folder": str(folder)})
        else:
            print(address)
        sys.stdout.flush()

    given = options.given(args)
    serve(given.pop("out", None), given, announce)
    return 0
