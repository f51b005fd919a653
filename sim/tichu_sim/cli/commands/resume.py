"""Go on with a run that was stopped, killed or damaged.

The result is that of an unbroken run, on any number of workers.

Example:
  tichu-sim resume results/round-robin
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.presenting import present
from tichu_sim.runs.settings import Settings
from tichu_sim.studies.kinds import resume


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the run's folder")
    options.add_options(parser, Settings, options.WORKERS)


def run(args: argparse.Namespace) -> int:
    return present(resume(**options.given(args)), args)
