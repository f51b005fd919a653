"""Add deals or strategies to a tournament, and play only what is new.

Examples:
  tichu-sim extend results/round-robin --deals 2M
  tichu-sim extend results/round-robin --add my_bot.py
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.presenting import present
from tichu_sim.runs.round_robin_settings import Extension


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the run's folder")
    options.add_options(parser, Extension, ["deals", "games", "add", *options.WORKERS])


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.tournament.run import extend

    return present(extend(**options.given(args)), args)
