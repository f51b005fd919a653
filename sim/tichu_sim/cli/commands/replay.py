"""Check BrettspielWelt logs against the rules, and score them.

Every deal that is illegal, incomplete or scored wrongly is listed with its
line. With --strategy it also counts how often a strategy picks the play that
was made. All runs in this process unless --workers or --address is given. The
exit status is 1 if a deal is illegal, a file is unreadable or a strategy fails.

Examples:
  tichu-sim replay game.tch more-logs/ archive.zip --workers 4
  tichu-sim replay more-logs/ --strategy greedy heuristic my_bot.py
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.presenting import present
from tichu_sim.runs.schema import house_rules
from tichu_sim.studies.analyze.settings import AnalyzeSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="+", metavar="FILE_OR_DIR", help=".tch files, folders, zip, gzip or tar"
    )
    parser.add_argument(
        "--rules",
        metavar="NAME",
        help="official, czech or greek (default: those that the log states, else official)",
    )
    parser.add_argument(
        "--strategy",
        "--strategies",
        dest="strategies",
        nargs="+",
        action="extend",
        metavar="A",
        help="names, .py files or parameter files to compare with the players",
    )
    parser.add_argument("--seed", metavar="S", help="decides the strategies' random choices")
    options.add_options(parser, AnalyzeSettings, options.WORKERS)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.replay.run import replay

    args.rules = args.rules and house_rules(args.rules)
    return present(replay(**options.given(args)), args)
