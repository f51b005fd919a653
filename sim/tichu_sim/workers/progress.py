"""Progress on standard error: a bar in a terminal, an occasional plain line in a pipe."""

import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from tichu_sim.text import notice, printable

_SECONDS_BETWEEN_LINES = 15


class Meter:
    def __init__(self, is_shown: bool) -> None:
        self._is_shown = is_shown
        self._bar: Progress | None = None
        self._said: set[str] = set()
        self._line_at = 0.0  # on the clock of `_seconds`
        self._unit = ""
        self._done = self._total = self._played = 0
        self._seconds = 0.0
        self._counted_at: float | None = None

    def start(self) -> None:
        console = Console(stderr=True)
        if self._is_shown and console.is_interactive:
            self._bar = Progress(
                TextColumn("{task.description}", markup=False),
                BarColumn(bar_width=None),
                TextColumn("{task.fields[figures]}", markup=False),
                console=console,
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._task = self._bar.add_task("", total=None, figures="")
            self._bar.start()

    def wait_for(self, what: str) -> None:
        """Say what the wait is for, until the next chunk is done."""
        if self._bar:
            self._bar.update(self._task, description=printable(what))
        elif self._is_shown and what not in self._said:
            self._said.add(what)
            notice(f"{what}...")

    def begin(self, done: int, total: int, unit: str) -> None:
        self._done, self._total, self._unit = done, total, unit
        self._counted_at = None

    def advance(self, count: int, took: float, seconds_left: float | None, label: str) -> None:
        now = time.monotonic()
        # The clock starts with the first chunk, so that the rate leaves out starting and compiling.
        self._seconds += took if self._counted_at is None else now - self._counted_at
        self._counted_at = now
        self._done += count
        self._played += count
        if self._bar:
            figures = self._figures(seconds_left)
            self._bar.update(
                self._task,
                description=label,
                completed=self._done,
                total=self._total,
                figures=figures,
            )
        elif self._is_shown and self._seconds - self._line_at > _SECONDS_BETWEEN_LINES:
            self._line_at = self._seconds
            notice(f"{label}: {self._figures(seconds_left)}")

    def _figures(self, seconds_left: float | None) -> str:
        figures = f"{self._done / self._total:.0%} of {self._total:,}, {self._rate()}"
        if seconds_left is None:
            return figures
        return f"{figures}, {timedelta(seconds=round(min(seconds_left, 1e12)))} left"

    def _rate(self) -> str:
        rate = self._played / max(self._seconds, 1e-6)
        return f"{rate:,.{0 if rate >= 10 else 2}f} {self._unit}/s"

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        if self._is_shown and self._played:
            notice(
                f"Played {self._played:,} {self._unit} in {self._seconds:,.1f} s ({self._rate()})."
            )
