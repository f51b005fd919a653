"""How a command ends: its results as tables or as JSON, and its exit status."""

import argparse
import json
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tichu_sim.runs.result import Result

FAILED = 1  # a strategy did, or a log breaks the rules


def present(results: "Result[Any]", args: argparse.Namespace) -> int:
    from tichu_sim.reports.files import REPORT
    from tichu_sim.reports.page import Alert, printed
    from tichu_sim.reports.terminal import print_page
    from tichu_sim.text import notice, printable

    folder, page = getattr(results, "folder", None), results._page()
    where = [f"Report: {printable(folder / REPORT)}"] if folder else []
    if args.json:
        print_json(results._json())
        alerts = [block for block in printed(page.blocks) if isinstance(block, Alert)]
        for line in (*(part for alert in alerts for part in alert if part), *where):
            notice(printable(line))
    else:
        print_page(page)
        for line in where:
            print_encodable(f"\n{line}")
    return FAILED if results._has_failed() else 0


def print_json(value: Mapping[str, Any]) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_encodable(text: str) -> None:
    """A name that the terminal's encoding lacks is spelled out."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
