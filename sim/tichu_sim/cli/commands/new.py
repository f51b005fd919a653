"""Write a short working bot to start from.

It goes to NAME.py. An existing file is never overwritten.

Example:
  tichu-sim new my_bot
"""

import argparse

from tichu_sim.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the bot's name, or its file's path")
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.authoring.new import new, next_steps
    from tichu_sim.reports.text import printable

    path = new(args.name)
    if args.json:
        options.print_json({"file": str(path)})
    else:
        print(*map(printable, [f"Wrote {path}. Next:", *next_steps(path)]), sep="\n  ")
    return 0
