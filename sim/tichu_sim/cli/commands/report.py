"""Write a stored run's summary, tables, figures and report again.

An unfinished run is reported as far as it got.

Example:
  tichu-sim report results/round-robin
"""

import argparse

from tichu_sim.cli.presenting import present
from tichu_sim.studies.kinds import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the run's folder")


def run(args: argparse.Namespace) -> int:
    return present(report(args.folder), args)
