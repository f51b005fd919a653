"""Advise on a hand or a position, by playing every choice out many times.

Give 8 cards for Grand Tichu, or 14 for Tichu and the exchange. Or give a
position file, or a log or a run with a deal and a move. Seats are named in the
order of play: me, next, partner, previous. It plays in this process unless
--workers or --address is given, and writes nothing without --out.

Examples:
  tichu-sim analyze --hand "Dragon Phoenix A A Q 8 6 2"
  tichu-sim analyze --hand "Dr A K K 9 9 4 3" --score 650 0 --called next=grand
  tichu-sim analyze configs/position.toml
  tichu-sim analyze game.tch --deal 3 --move 17
"""

import argparse
from typing import TYPE_CHECKING, cast

from tichu_sim.cli import options
from tichu_sim.cli.presenting import Stored, present_run
from tichu_sim.errors import InputError

if TYPE_CHECKING:
    from tichu_sim.studies.analyze.run import Analysis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="FILE", help="a position (.toml), a log, or a run's folder"
    )
    _add_hand(parser.add_argument_group("a hand"))
    _add_move(parser.add_argument_group("a move of a log or a run"))
    parser.add_argument(
        "--score",
        nargs=2,
        metavar=("OURS", "THEIRS"),
        help="the game's score: rank by the chance to win the game",
    )
    options.add_playouts(parser, "layouts of the hidden cards (default: up to 3000)")
    options.add_workers(parser, by_default="none")
    parser.add_argument("--out", metavar="DIR", help="keep it as a run, in a new or empty folder")
    options.add_json(parser)


def _add_hand(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--hand", nargs="+", metavar="CARDS", help="8 or 14 cards; suits optional")
    group.add_argument("--exchanged", action="store_true", help="the exchange is already over")
    for flag, metavar, about in (
        ("--called", "SEAT=CALL", "a call that was heard, as partner=grand or next=tichu"),
        ("--known", "SEAT=CARDS", 'cards of another seat, as partner="Dragon A"'),
    ):
        group.add_argument(flag, action="append", metavar=metavar, help=f"{about}; repeatable")


def _add_move(group: argparse._ArgumentGroup) -> None:
    group.add_argument("--deal", type=int, metavar="N", help="the deal's number")
    group.add_argument("--move", type=int, metavar="N", help="plays and passes count, from 1")
    group.add_argument(
        "--decide",
        metavar="WHAT",
        help="grand, exchange, tichu, bomb, wish or gift, instead of the move itself",
    )
    group.add_argument("--seat", type=int, metavar="S", help="whose decision, 0 to 3")
    group.add_argument("--pairing", nargs=2, metavar=("A", "B"), help="if the run has several")


def _by_seat(flag: str, given: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in given or ():
        seat, sign, value = text.replace(":", "=", 1).partition("=")
        seat = seat.strip().casefold()
        if not sign:
            raise InputError(f"{flag}: name the seat first, as in partner={text[:40]!r}.")
        if seat in found:
            raise InputError(f"{flag}: {seat} is given twice.")
        found[seat] = value
    return found


def run(args: argparse.Namespace) -> int:
    from tichu_sim.studies.analyze.page import print_analysis
    from tichu_sim.studies.analyze.run import analyze
    from tichu_sim.workers.jobs import Fault
    from tichu_sim.workers.progress import notice

    passed_on = ("exchanged", "score", "deal", "move", "seat", "decide", "pairing")
    try:
        analysis = analyze(
            args.source,
            hand=args.hand and " ".join(args.hand),
            called=_by_seat("--called", args.called),
            known=_by_seat("--known", args.known),
            **{name: getattr(args, name) for name in passed_on},
            strategy=args.strategy,
            deals=args.deals,
            seed=args.seed,
            rules=args.rules,
            out=args.out,
            **options.pool_options(args),
        )
    except Fault as fault:
        notice(f"tichu-sim: the strategy failed: {fault.reason}")
        return options.STRATEGY_FAILED
    if analysis.folder is not None:
        return present(analysis, args)
    if args.json:
        options.print_json(analysis.summary)
    else:
        print_analysis(analysis.summary)
    return 0


def present(results: "Analysis", args: argparse.Namespace) -> int:
    """A stored analysis."""
    from tichu_sim.reports import page as study_page
    from tichu_sim.studies.analyze.page import print_analysis

    summary = results.summary
    warnings = study_page.warnings(summary)
    present_run(cast(Stored, results), args, lambda: print_analysis(summary, warnings), warnings)
    return options.STRATEGY_FAILED if summary["fault"] else 0
