"""How a strategy's failure is told."""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tichu_sim.plugins.libraries import OUR_CODE


class StrategyFault(Exception):
    """A strategy raised an exception or gave an illegal answer."""

    def __init__(self, seat: int, deal: int, hook: str, reason: str) -> None:
        super().__init__(seat, deal, hook, reason)
        self.seat, self.deal, self.hook, self.reason = seat, deal, hook, reason

    def __str__(self) -> str:
        return f"seat {self.seat}, deal {self.deal}: {self.reason}"


class ProgramError(Exception):
    """Another program broke the protocol. Its text is a deed, as in "exited with status 1"."""

    def __init__(self, deed: str, last_words: str = "") -> None:
        super().__init__(deed + last_words)
        self.deed, self.last_words = deed, last_words


class _Watcher(threading.local):
    """Whoever times this thread's hooks. It cannot see into another program, so it is told."""

    def __init__(self) -> None:
        self.leave_last_words: Callable[[str], None] = lambda _: None
        self.count_compilers: Callable[[int], None] = lambda _: None

    @contextmanager
    def compiling(self) -> Iterator[None]:
        self.count_compilers(+1)
        try:
            yield
        finally:
            self.count_compilers(-1)


watcher = _Watcher()


def describe_exception(error: BaseException) -> str:
    """The exception on one line, with the last place in a user's code that it passed through."""
    if isinstance(error, SyntaxError) and error.filename:
        place = f"{Path(error.filename).name}, line {error.lineno}"
        return f"{type(error).__name__}: {error.msg} ({place})"
    text = " ".join(traceback.format_exception_only(error)[0].split())[:500]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<") and OUR_CODE not in Path(frame.filename).parents
    ]
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    return f"{text} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else text
