"""List each player's costliest decisions in a logged game.

Every decision with a choice is tried on layouts of the cards that the player
could not see. A mistake is reported only if a fresh sample confirms it.

Example:
  tichu-sim review game.tch --player Anna
"""

import argparse
from typing import TYPE_CHECKING

from tichu_sim.cli import options
from tichu_sim.cli.presenting import present_run

if TYPE_CHECKING:
    from tichu_sim.studies.review.run import Review


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="FILE", help="a BrettspielWelt log")
    parser.add_argument("--deal", type=int, metavar="N", help="only this deal, counted from 1")
    parser.add_argument("--player", metavar="NAME", help="only this player's decisions")
    options.add_playouts(parser, "layouts that confirm a mistake (default: 2000)")
    options.add_workers(parser)
    options.add_out(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.review.run import review

    passed_on = ("deal", "player", "strategy", "deals", "seed", "rules", "out")
    given = {name: getattr(args, name) for name in passed_on}
    return present(review(args.log, **given, **options.pool_options(args)), args)


def present(results: "Review", args: argparse.Namespace) -> int:
    from tichu_sim.reports.page import print_page
    from tichu_sim.studies.review import findings as review_findings

    summary = results.summary
    page = review_findings.page(summary)
    present_run(results, args, lambda: print_page(page), page.warnings)
    if summary["fault"]:
        return options.STRATEGY_FAILED
    return (
        options.FAULTY_LOG if any(one["status"] == "illegal" for one in summary["skipped"]) else 0
    )
