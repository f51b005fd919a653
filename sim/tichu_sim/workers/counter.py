"""Progress on standard error while deals are read or written, their total being unknown."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console

from tichu_sim.jit.cache import on_compile
from tichu_sim.text import notice

_SECONDS_BETWEEN_UPDATES = {"terminal": 0.25, "pipe": 15.0}


@contextmanager
def deal_counter(done: str, *, is_shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to tell of deals as they are done. `done` is a word such as "Replayed"."""
    is_live = is_shown and Console(stderr=True).is_interactive
    pause = _SECONDS_BETWEEN_UPDATES["terminal" if is_live else "pipe"]
    count, shown_at = 0, time.monotonic()

    def add(deals: int) -> None:
        nonlocal count, shown_at
        count += deals
        if is_shown and time.monotonic() - shown_at > pause:
            shown_at = time.monotonic()
            print(f"{done} {count:,} deals", end="\r" if is_live else "\n", file=sys.stderr)

    @cache
    def announce_compiling() -> None:
        if is_shown:
            notice("Compiling. This happens once, and takes up to a minute...")

    try:
        with on_compile(announce_compiling):
            yield add
    finally:
        if is_live:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
