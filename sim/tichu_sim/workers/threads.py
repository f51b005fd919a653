"""A worker in the calling process, and what lets a bot behave there as in a process of its own."""

import ctypes
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any

from tichu_sim.plugins.importer import abandon_imports
from tichu_sim.workers.messages import Briefing, Order, Outcome
from tichu_sim.workers.supervisors import Worker
from tichu_sim.workers.watchdog import WorkerState


class ThreadWorker(Worker):
    """Plays in a daemon thread, because compiled code on the main one would ignore Ctrl-C."""

    def __init__(self) -> None:
        self._thread: _PlayingThread | None = None
        self._is_playing = False

    def _start(self, order: Order, is_briefed: bool) -> None:
        if self._thread is None:
            self._state = WorkerState()
            self._thread = _PlayingThread(self._state)
            self._thread.start()
        self._state.reset()
        self._is_playing = True
        self._thread.orders.put((order, self._briefing))

    def _poll(self, seconds: float) -> Outcome | None:
        assert self._thread is not None
        deadline = time.monotonic() + seconds
        with suppress(Empty):
            while (left := deadline - time.monotonic()) > 0:
                news = self._thread.news.get(timeout=left)
                if not callable(news):
                    self._is_playing = False
                    return news
                news()
        return None

    def close(self) -> None:
        thread, self._thread = self._thread, None
        if thread is None:
            return
        thread.orders.put(None)
        thread.restore_signals()
        if self._is_playing and thread.is_alive():
            thread.join(0.05)  # It may just have delivered its outcome.
        if self._is_playing and thread.ident is not None and thread.is_alive():
            # This ends Python code. Compiled code, and a call that blocks, can only be left behind.
            thread.interrupt(SystemExit)
            abandon_imports(thread.ident)
            thread.executor.abandon()
        thread.executor.close()


class _PlayingThread(threading.Thread):
    """One thread both imports and plays: an sqlite connection serves only its own thread."""

    def __init__(self, state: WorkerState) -> None:
        from tichu_sim.workers.executor import Executor

        super().__init__(daemon=True)
        self.executor = Executor(state)
        self.orders: SimpleQueue[tuple[Order, Briefing] | None] = SimpleQueue()
        # Outcomes, and before them errands for the thread that waits.
        self.news: SimpleQueue[Outcome | Callable[[], None]] = SimpleQueue()
        self._handlers: dict[int, Any] = {}
        self._replaced: dict[int, Any] = {}
        _wrap_signal()

    def run(self) -> None:
        while task := self.orders.get():
            self.news.put(self.executor.carry_out(*task))

    def interrupt(self, error: type[BaseException]) -> None:
        ident = ctypes.c_ulong(self.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(error))

    def set_handler(self, number: int, handler: Any) -> Any:
        """`signal.signal` for a bot. Only the main thread may call the real one."""
        before = self._handlers.get(number, signal.getsignal(number))
        self._handlers[number] = handler
        if number not in (signal.SIGINT, signal.SIGTERM):  # these are for stopping the run
            done = threading.Event()
            self.news.put(partial(self._install, number, handler, done))
            done.wait()
        return before

    def _install(self, number: int, handler: Any, done: threading.Event) -> None:
        def relay(number: int, frame: FrameType | None) -> None:
            try:
                handler(number, frame)
            except BaseException as error:  # as from an alarm, it is meant for the bot's own code
                self.interrupt(type(error))

        with suppress(ValueError, OSError, TypeError):  # the waiting thread may not be the main one
            replaced = signal.signal(number, relay if callable(handler) else handler)
            self._replaced.setdefault(number, replaced)
        done.set()

    def restore_signals(self) -> None:
        if signal.SIGALRM in self._replaced:
            signal.setitimer(signal.ITIMER_REAL, 0)  # without its handler it would end the program
        for number, handler in self._replaced.items():
            with suppress(ValueError):
                signal.signal(number, signal.SIG_DFL if handler is None else handler)


@cache
def _wrap_signal() -> None:
    usual = signal.signal

    def set_handler(signalnum: int, handler: Any) -> Any:
        thread = threading.current_thread()
        setter = thread.set_handler if isinstance(thread, _PlayingThread) else usual
        return setter(signalnum, handler)

    signal.signal = set_handler
