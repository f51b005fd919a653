"""The process in which strategies play. It takes orders from its parent and dies with it."""

import ctypes
import mmap
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection

from tichu_sim.workers.watchdog import STATE_BYTES, WorkerState

_PR_SET_PDEATHSIG = 1


def main(parent: int, line_descriptor: int, state_descriptor: int) -> None:
    _die_with(parent)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C never gets here: this would be a death
    from tichu_sim.workers.executor import Executor

    line = Connection(line_descriptor)
    executor = Executor(WorkerState(memoryview(mmap.mmap(state_descriptor, STATE_BYTES))))
    briefing = None
    try:
        while True:
            order, news = line.recv()
            briefing = news or briefing
            assert briefing is not None
            line.send(executor.carry_out(order, briefing))
            if not order.count:  # it was started only to compile
                os._exit(0)
    except (EOFError, ConnectionError):
        os._exit(0)


def _die_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    # The kernel can end even a hang that holds the interpreter's lock; the thread cannot.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
