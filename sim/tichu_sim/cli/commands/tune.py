"""Fit a strategy's parameters against given opponents.

CMA-ES plays all candidates of a generation on the same cards. The winner is
checked against the start values on fresh cards, and written as a parameter file
that --strategies and configs load. Flags override the config.

Examples:
  tichu-sim tune my_bot.py --opponents greedy caller
  tichu-sim tune heuristic --params 'single_*' --deals 10k --generations 60
  tichu-sim tune --config configs/tune-heuristic.toml
"""

import argparse
from typing import TYPE_CHECKING, Any

from tichu_sim.cli import options

if TYPE_CHECKING:
    from tichu_sim.studies.tune.results import Tuning

_PASSED_ON = (
    *("config", "opponents", "params", "deals", "games", "generations", "population"),
    *("step", "average", "check", "seed", "rules", "out"),
)


def _setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=NUMBER") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    several: dict[str, Any] = {"nargs": "+", "action": "extend"}
    add("strategy", nargs="?", metavar="STRATEGY", help="a name, or a .py, .toml or .npz file")
    add("--config", metavar="FILE", help="a TOML file, which may name the strategy")
    add("--opponents", **several, metavar="A", help="default: the strategy at its start values")
    add("--params", **several, metavar="NAME", help="names or patterns (default: all tunable)")
    add("--start", **several, type=_setting, metavar="NAME=X", help="other start values")
    options.add_deals_or_games(parser, "per candidate and opponent")
    add("--generations", type=options.count, metavar="N", help="default: 40")
    add("--population", type=options.count, metavar="N", help="candidates in a generation")
    add("--step", type=float, metavar="X", help="first spread, as a share of each range (0.15)")
    add("--average", type=options.count, metavar="N", help="last generations in the winner")
    add("--check", type=options.count, metavar="N", help="deals or games of the final check")
    options.add_seed(parser)
    options.add_rules(parser)
    options.add_workers(parser)
    options.add_out(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.tune.run import tune

    chosen = {name: getattr(args, name) for name in _PASSED_ON} | options.pool_options(args)
    return present(tune(args.strategy, start=args.start and dict(args.start), **chosen), args)


def present(tuning: "Tuning", args: argparse.Namespace) -> int:
    from tichu_sim.studies.tune.page import print_tuning

    if args.json:
        options.print_json(tuning.summary | {"folder": str(tuning.folder)})
    else:
        print_tuning(tuning)
    return options.STRATEGY_FAILED if tuning.summary["fault"] else 0
