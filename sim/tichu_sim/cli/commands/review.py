"""List each player's costliest decisions in a logged game.

Every decision with a choice is tried on layouts of the cards that the player
could not see. A mistake is reported only if a fresh sample confirms it.

Example:
  tichu-sim review game.tch --player Anna
"""

import argparse
from typing import TYPE_CHECKING

from tichu_sim.cli import options
from tichu_sim.cli.commands.analyze import add_method

if TYPE_CHECKING:
    from tichu_sim.studies.analysis.reviewing import Review
    from tichu_sim.studies.folders import Page
    from tichu_sim.studies.sweeping.conduct import Sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="FILE", help="a BrettspielWelt log")
    parser.add_argument("--deal", type=int, metavar="N", help="only this deal, counted from 1")
    parser.add_argument("--player", metavar="NAME", help="only this player's decisions")
    add_method(parser, "layouts that confirm a mistake (default: 2000)")
    options.add_out(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.analysis.reviewing import review

    passed_on = ("deal", "player", "strategy", "deals", "seed", "rules", "out")
    given = {name: getattr(args, name) for name in passed_on}
    return present(review(args.log, **given, **options.pool_options(args)), args)


def present(results: "Review", args: argparse.Namespace) -> int:
    from tichu_sim.studies.analysis.review_findings import page

    return present_page(results, page(results.summary), args)


def present_page(results: "Review | Sweep", page: "Page", args: argparse.Namespace) -> int:
    from tichu_sim.fanout.progress import notice
    from tichu_sim.reports.text import printable
    from tichu_sim.studies.folders import print_page

    where = printable(f"Report: {results.folder / 'report.html'}")
    if args.json:
        options.print_json(results.summary)
        notice("\n".join([*page.warnings, where]))
    else:
        print_page(page)
        print(f"\n{where}")
    return options.STRATEGY_FAILED if results.summary["fault"] else 0
