"""Make new weights for the neural player.

The network imitates a teacher, then improves in rounds against itself, its
earlier versions and other bots. A round's result is accepted only if it beats
the last accepted one on fresh cards. Flags override the config. It needs
PyTorch, which the extra `train` installs.

Examples:
  tichu-sim train --rounds 3 --deals 100k
  tichu-sim train --teacher neural --rules greek
  tichu-sim train configs/train-neural.toml
"""

import argparse
from typing import TYPE_CHECKING

from tichu_sim.cli import options

if TYPE_CHECKING:
    from tichu_sim.studies.train.results import Training

_PASSED_ON = ("teacher", "imitation", "rounds", "deals", "match", "seed", "rules", "out")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", nargs="?", metavar="CONFIG", help="a TOML file")
    add("--teacher", metavar="A", help="a strategy or a weights file (default: heuristic)")
    add("--imitation", metavar="N", help="the teacher's deals (default: 40k)")
    add("--rounds", metavar="N", help="default: 5")
    add("--deals", type=options.count, metavar="N", help="in each round (default: 100k)")
    add("--match", type=options.count, metavar="N", help="deals to judge a round (default: 10k)")
    options.add_seed(parser)
    options.add_rules(parser)
    options.add_workers(parser)
    options.add_out(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.train.run import train

    chosen = {name: getattr(args, name) for name in _PASSED_ON} | options.pool_options(args)
    return present(train(args.config, **chosen), args)


def present(training: "Training", args: argparse.Namespace) -> int:
    from tichu_sim.studies.train.page import print_training

    if args.json:
        options.print_json(training.summary | {"folder": str(training.folder)})
    else:
        print_training(training)
    return options.STRATEGY_FAILED if training.summary["fault"] else 0
