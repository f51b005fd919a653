"""Check BrettspielWelt logs against the rules, and score them.

Every deal that is illegal, incomplete or scored wrongly is listed with its
line. With --strategy it also counts how often a strategy picks the play that
was made, in this process unless --workers or --address is given. The exit
status is 1 if a deal is illegal, a file cannot be read or a strategy fails.

Examples:
  tichu-sim replay game.tch more-logs/ archive.zip
  tichu-sim replay more-logs/ --strategy greedy heuristic my_bot.py
"""

import argparse
import textwrap
from typing import Any

from tichu_sim.cli import options

_REASON_WIDTH = 76

_WORDS = {
    "ok": "ok",
    "score_differs": "scored wrongly",
    "illegal": "illegal",
    "incomplete": "incomplete",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="+", metavar="FILE_OR_DIR", help=".tch files, folders, zip, gzip or tar"
    )
    parser.add_argument(
        "--rules",
        type=options.house_rules,
        metavar="NAME",
        help="official, czech or greek (default: those that the log states, else official)",
    )
    parser.add_argument(
        "--strategy",
        "--strategies",
        dest="strategies",
        nargs="+",
        action="extend",
        metavar="A",
        help="names, .py files or parameter files to compare with the players",
    )
    options.add_seed(parser, "decides the strategies' random choices")
    options.add_workers(parser, by_default="none")
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from tichu_sim.reports.text import printable
    from tichu_sim.studies.replay.run import replay
    from tichu_sim.workers.progress import notice

    given = {name: getattr(args, name) for name in ("rules", "strategies", "seed")}
    summary = replay(args.logs, **given, **options.pool_options(args)).summary
    failed = [row for row in summary["agreement"] if row["fault"]]
    if args.json:
        options.print_json(summary)
    else:
        _print_findings(summary)
        _print_agreement([row for row in summary["agreement"] if not row["fault"]])
    for row in failed:
        notice(printable(f"tichu-sim: {row['name']} failed: {row['fault']['reason']}."))
    if failed:
        return options.STRATEGY_FAILED
    return options.FAULTY_LOG if summary["counts"]["illegal"] or summary["unread"] else 0


def _print_findings(summary: dict[str, Any]) -> None:
    from tichu_sim.reports.display import counted
    from tichu_sim.reports.terminal import Printer

    printer = Printer()
    faulty = [deal for deal in summary["deals"] if deal["status"] != "ok"]
    for deal in faulty:
        place = f"{deal['file']}:{deal['line']}"
        # Unbroken, so that an editor can jump to the place and grep can find it.
        printer.command(f"{place}: deal {deal['deal']} is {_WORDS[deal['status']]}:")
        for line in textwrap.wrap(deal["reason"], _REASON_WIDTH):
            printer.command(f"  {line}")
    for unread in summary["unread"]:
        printer.command(unread["message"])
    if faulty or summary["unread"]:
        printer.say()
    files = len({deal["file"] for deal in summary["deals"]})
    counts = [f"{n:,} {_WORDS[status]}" for status, n in summary["counts"].items() if n]
    whole = f"{counted(len(summary['deals']), 'deal')} in {counted(files, 'file')}"
    printer.say(f"{whole}: {', '.join(counts)}." if counts else "No deals.", style="bold")
    for count, thing, what in (
        (len(summary["unread"]), "file", "could not be read to the end"),
        (len(summary["empty"]), "empty file", "passed over"),
        (summary["restarts"], "start", "abandoned before the exchange, and not counted"),
    ):
        if count:
            printer.say(f"{counted(count, thing)} {what}.")


def _print_agreement(rows: list[dict[str, Any]]) -> None:
    from tichu_sim.reports.display import Column, Table, plus_minus
    from tichu_sim.reports.terminal import Printer
    from tichu_sim.studies.replay.run import KINDS_OF_PLAY

    if not rows:
        return
    columns = [Column("strategy", [row["name"] for row in rows], is_text=True)]
    for kind in KINDS_OF_PLAY:
        shares = plus_minus((row[f"{kind}_agreed"] for row in rows), percent=True)
        columns.append(Column(f"of {rows[0][kind]:,} {kind}", shares))
    note = "Forced plays are left out, and suits do not count. ± gives the 95% interval."
    Printer().table(Table("Picks the play that was made, %", columns, note))
