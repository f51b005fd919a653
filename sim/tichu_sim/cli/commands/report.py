"""Write a stored run's summary, tables, figures and report again.

An unfinished run is reported as far as it got.

Example:
  tichu-sim report results/round-robin
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.commands.resume import present_as_its_command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the run's folder")
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.tournament.results import report

    return present_as_its_command(report(args.folder), args)
