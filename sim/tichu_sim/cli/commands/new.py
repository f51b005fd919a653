"""Write a short working bot to start from.

It goes to NAME.py. An existing file is never overwritten.

Example:
  tichu-sim new my_bot
"""

import argparse

from tichu_sim.cli.presenting import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the bot's name, or its file's path")


def run(args: argparse.Namespace) -> int:
    from tichu_sim.authoring.new import new, next_steps
    from tichu_sim.text import printable

    path = new(args.name)
    if args.json:
        print_json({"file": str(path)})
    else:
        print(*map(printable, [f"Wrote {path}. Next:", *next_steps(path)]), sep="\n  ")
    return 0
