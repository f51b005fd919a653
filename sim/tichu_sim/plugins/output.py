"""Keep what strategies print off standard output, which may be promised to `--json`."""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress

STDOUT, STDERR = 1, 2
_diverted = threading.Lock()


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """The descriptor too is diverted, for child processes and C libraries write to that.

    Only the outermost use does anything: an inner one may be left behind in a thread that hangs.
    """
    with ExitStack() as stack:
        if _diverted.acquire(blocking=False):
            stack.callback(_diverted.release)
            _flush()
            with suppress(OSError):  # either may be closed
                stack.callback(os.close, saved := os.dup(STDOUT))
                os.dup2(STDERR, STDOUT)
                stack.callback(os.dup2, saved, STDOUT)
            stack.callback(_flush)
            stack.enter_context(redirect_stdout(sys.stderr))
        yield


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.__stdout__)):
        with suppress(OSError, ValueError):
            stream.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)
