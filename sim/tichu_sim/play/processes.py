"""The child processes in which strategies run, so that none can hang or end the server."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Self

from tichu_sim.workers.jobs import Job, Series, T
from tichu_sim.workers.pool import Pool

_SECONDS_TO_FINISH = 0.5


class ChildProcess:
    """One thread with a pool of one process, which starts with the first task.

    The thread is a daemon, unlike an executor's: Ctrl-C must not wait for a bot that thinks.
    """

    def __init__(self, time_limit: float) -> None:
        self._time_limit = time_limit
        self._tasks: SimpleQueue[tuple[Callable[[Pool], Any], Future[Any]] | None] = SimpleQueue()
        self._is_open = True
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, task: Callable[[Pool], T]) -> Future[T]:
        future: Future[T] = Future()
        self._tasks.put((task, future))
        return future

    def play(self, job: Job[T]) -> Future[T]:
        return self.submit(lambda pool: pool.values([Series("table", job, stop=1, step=1)])[0])

    def close(self) -> None:
        self._is_open = False
        self._tasks.put(None)
        self._thread.join(_SECONDS_TO_FINISH)

    def _work(self) -> None:
        # A failure ends its pool, so that a bot which has been mended is loaded anew.
        while self._is_open:
            pool = Pool(0, time_limit=self._time_limit, progress=False, in_child=True)
            with suppress(Exception), pool:
                while (item := self._tasks.get()) and self._is_open:
                    _carry_out(*item, pool)


def _carry_out(task: Callable[[Pool], T], future: Future[T], pool: Pool) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(task(pool))
        except Exception as error:
            future.set_exception(error)
            raise


class Processes:
    """Three, so that neither a hint nor a bot's go at the person's cards holds up a turn."""

    def __init__(self, time_limit: float) -> None:
        self.turns, self.twins, self.hints = (ChildProcess(time_limit) for _ in range(3))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in (self.turns, self.twins, self.hints):
            process.close()
