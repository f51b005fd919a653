"""Play two strategies until it is clear which is better.

A sequential test looks at fixed points and stops the match as soon as it can
tell, so a clear difference takes few deals. The limit is 1M deals unless given.
To learn how large a lead is, play a tournament of the two instead.

Examples:
  tichu-sim match my_bot.py greedy
  tichu-sim match caller greedy --games 20k --precision 0.01
"""

import argparse

from tichu_sim.cli import options
from tichu_sim.cli.commands.tournament import present


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in "ab":
        parser.add_argument(
            name, nargs="?", metavar=name.upper(), help="a name, or a .py, .toml or .npz file"
        )
    parser.add_argument("--config", metavar="FILE", help="a TOML file, which may name A and B")
    options.add_deals_or_games(parser, "at most")
    parser.add_argument(
        "--precision",
        type=float,
        metavar="X",
        help="also stop once the result is known to within X points per deal, "
        "or to within a share X of the games",
    )
    parser.add_argument(
        "--alpha",
        type=float,
        metavar="P",
        help="the chance of naming a winner between equals (default: 0.05)",
    )
    options.add_seed(parser)
    options.add_rules(parser)
    options.add_workers(parser)
    options.add_out(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.runs.matches import match

    results = match(
        args.a,
        args.b,
        config=args.config,
        deals=args.deals,
        games=args.games,
        precision=args.precision,
        alpha=args.alpha,
        seed=args.seed,
        rules=args.rules,
        out=args.out,
        **options.pool_options(args),
    )
    return present(results, args)
