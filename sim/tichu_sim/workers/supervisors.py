"""Workers: each has one order carried out at a time, and watches it for hangs and deaths."""

import mmap
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from multiprocessing.connection import Connection

from tichu_sim.plugins.output import STDERR
from tichu_sim.workers.memory import MemoryWatch, NodeMemory
from tichu_sim.workers.messages import Briefing, Busy, Died, Hung, Order, Outcome, Surroundings
from tichu_sim.workers.watchdog import STATE_BYTES, Watchdog, WorkerState

_SIGNALS_OF_A_CRASH = {"SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGTRAP"}
# Waiting for a lock only counts as compiling once it lasts longer than loading a cache does.
_SECONDS_IN_QUEUE = 4.0


class Worker(ABC):
    _briefing: Briefing
    _state: WorkerState

    def take(self, order: Order, briefing: Briefing | None = None) -> Outcome:
        """Begin an order, and wait as `wait` does."""
        self.begin(order, briefing)
        return self.wait()

    def begin(self, order: Order, briefing: Briefing | None) -> None:
        """Start on an order, after a briefing if there is news."""
        self._briefing = briefing or self._briefing
        self._start(order, is_briefed=briefing is None)
        self._watchdog = Watchdog(self._state, self._briefing.time_limit)
        self._said_compiling = False

    def wait(self) -> Outcome:
        """Wait until the order ends, or until there is a Busy to tell."""
        queued, polled_at = 0.0, time.monotonic()
        while (outcome := self._poll(self._watchdog.interval)) is None:
            seconds = time.monotonic() - polled_at
            polled_at += seconds
            if overrun := self._watchdog.poll(seconds):
                self.close()
                return Hung(*overrun)
            queued = queued + seconds if self._state.is_queuing else 0.0
            is_compiling = self._state.is_compiling or queued > _SECONDS_IN_QUEUE
            if is_compiling and not self._said_compiling:
                self._said_compiling = True
                activity = self._state.activity()
                return Busy(
                    None if activity is None or activity.deal is not None else activity.seat
                )
        return outcome

    @abstractmethod
    def _start(self, order: Order, is_briefed: bool) -> None: ...

    @abstractmethod
    def _poll(self, seconds: float) -> Outcome | None:
        """The order's outcome, if it comes within so long."""

    @abstractmethod
    def close(self) -> None:
        """Stop whatever is being played. The worker can take orders again afterwards."""


class ProcessWorker(Worker):
    """Plays in a child process, which it replaces after a death or a hang."""

    def __init__(self, surroundings: Surroundings | None) -> None:
        self._surroundings = surroundings
        self._child: subprocess.Popen[bytes] | None = None

    def get_ready(self) -> None:
        if self._child is not None and self._child.poll() is None:
            return
        self.close()
        ours, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as shared:
            shared.truncate(STATE_BYTES)
            self._state = WorkerState(memoryview(mmap.mmap(shared.fileno(), STATE_BYTES)))
            self._child = self._spawn(theirs.fileno(), shared.fileno())
        self._line = Connection(ours.detach())
        self._is_new = True

    def _spawn(self, *descriptors: int) -> subprocess.Popen[bytes]:
        around = self._surroundings
        environment = dict(around.environment if around else os.environ)
        if around:
            environment["PYTHONPATH"] = os.pathsep.join(around.import_path)
        # A worker has one core: a numerical library's own threads would only fight over it.
        environment.setdefault("OMP_NUM_THREADS", "1")
        arguments = map(str, (os.getpid(), *descriptors))
        return subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "tichu_sim.workers.child", *arguments],
            cwd=around.folder if around else None,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=STDERR,
            pass_fds=descriptors,
            # Ctrl-C is for the driver alone, and a strategy that signals its group hits itself.
            start_new_session=True,
        )

    def _start(self, order: Order, is_briefed: bool) -> None:
        self.get_ready()
        self._state.reset()
        with suppress(OSError):  # The next poll finds the child dead.
            self._line.send((order, None if is_briefed and not self._is_new else self._briefing))
        self._is_new = False

    def _poll(self, seconds: float) -> Outcome | None:
        assert self._child is not None
        try:
            if self._line.poll(seconds):
                outcome: Outcome = self._line.recv()
                return outcome
            if self._child.poll() is None:
                return None
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(timeout=5)
        child = self._child
        self.close()
        return self._death(child.returncode)

    def _death(self, status: int) -> Died:
        if status >= 0:
            return Died(self._state.activity(), f"exit status {status}", by_itself=True)
        names = {int(known): known.name for known in signal.Signals}
        name = names.get(-status, f"signal {-status}")
        return Died(self._state.activity(), name, by_itself=name in _SIGNALS_OF_A_CRASH)

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            self._line.close()


class NodeWorker(ProcessWorker):
    """A Ray actor. It also ends a child that is about to use up the node's memory."""

    def __init__(self, surroundings: Surroundings | None) -> None:
        super().__init__(surroundings)
        self._node = NodeMemory.of_this_node()
        self._job = b""
        self._memory_watch: MemoryWatch | None = None

    def _start(self, order: Order, is_briefed: bool) -> None:
        watched = self._child, self._job
        super()._start(order, is_briefed)
        assert self._child is not None
        # Another job has other strategies in its seats.
        if self._node and watched != (self._child, order.job):
            self._job = order.job
            self._memory_watch = MemoryWatch(self._node, self._child.pid, self._state)

    def _poll(self, seconds: float) -> Outcome | None:
        outcome = super()._poll(seconds)
        if outcome is None and self._memory_watch and (activity := self._memory_watch.poll()):
            self.close()
            return Died(activity, "it used up the memory", by_itself=True)
        return outcome
