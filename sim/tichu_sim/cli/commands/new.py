"""Write a short working bot to start from.

It goes to NAME.py, or to NAME.js with a NAME.toml that says how to start it.
An existing file is never overwritten.

Examples:
  tichu-sim new my_bot
  tichu-sim new my_bot --language js
"""

import argparse

from tichu_sim.cli.presenting import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the bot's name, or its file's path")
    parser.add_argument("--language", help="python (the default) or js")


def run(args: argparse.Namespace) -> int:
    from tichu_sim.authoring.new import files_of, new, next_steps
    from tichu_sim.text import printable

    path = new(args.name, language=args.language)
    files = list(map(str, files_of(path)))
    if args.json:
        print_json({"file": str(path)} | ({"files": files} if files[1:] else {}))
    else:
        wrote = f"Wrote {' and '.join(files)}. Next:"
        print(*map(printable, [wrote, *next_steps(path)]), sep="\n  ")
    return 0
