"""How every command that writes a run's folder ends."""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Protocol

from tichu_sim.cli import options


class Stored(Protocol):
    @property
    def folder(self) -> Path: ...

    @property
    def summary(self) -> dict[str, Any]: ...


def present_run(
    results: Stored,
    args: argparse.Namespace,
    print_tables: Callable[[], None],
    warnings: Iterable[str] = (),
) -> None:
    """With --json, the warnings that the tables would hold go to standard error."""
    from tichu_sim.reports.text import printable
    from tichu_sim.workers.progress import notice

    where = f"Report: {results.folder / 'report.html'}"
    if args.json:
        options.print_json(results.summary)
        for line in (*warnings, where):
            notice(printable(line))
    else:
        print_tables()
        print_encodable(f"\n{printable(where)}")


def print_encodable(text: str) -> None:
    """A name that the terminal's encoding lacks is spelled out."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
