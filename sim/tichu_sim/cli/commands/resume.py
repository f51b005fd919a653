"""Go on with a run that was stopped, killed or damaged.

The result is that of an unbroken run, on any number of workers.

Example:
  tichu-sim resume results/round-robin
"""

import argparse
from importlib import import_module

from tichu_sim.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the run's folder")
    options.add_workers(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.tournament.run import resume

    return present_as_its_command(resume(args.folder, **options.pool_options(args)), args)


def present_as_its_command(results: object, args: argparse.Namespace) -> int:
    from tichu_sim.studies.kinds import kind_of

    command = import_module(f"{__package__}.{kind_of(args.folder)}")
    return int(command.present(results, args))
