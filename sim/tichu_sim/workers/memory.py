"""Catch a strategy that eats a node's memory, before Ray or the kernel kills at random for it.

Ray would kill supervisors, the only witnesses. Growth is charged to a seat only between two
readings within one of its questions, so a slow neighbour is never blamed for a quick one's leak.
"""

import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tichu_sim.workers.watchdog import POLL_SECONDS, Activity, WorkerState

_RAYS_THRESHOLD = 0.95  # its default
_LEAST_BYTES = 50_000_000
_BRISK_BYTES = 1_000_000  # in one poll
_SAMPLE_SECONDS = 0.0002
_LEAST_EVIDENCE = 0.1  # of the growth; the rest fell between questions, or between readings


@dataclass(frozen=True)
class NodeMemory:
    usable: float
    used: Callable[[], float]
    cores: int

    @property
    def spare(self) -> float:
        return self.usable - self.used()

    @property
    def short(self) -> float:
        """With more than this to spare, nobody is watched. It outlasts some polls at any pace."""
        return max(0.15 * self.usable, min(1e9, self.usable / 2))

    @classmethod
    def of_this_node(cls) -> "NodeMemory":
        """As Ray's monitor sees it. A Ray worker has the variables that its node started with."""
        from ray._common.utils import get_system_memory
        from ray._private.utils import get_used_memory

        is_watched = os.environ.get("RAY_memory_monitor_refresh_ms") != "0"  # noqa: SIM112
        threshold = float(os.environ.get("RAY_memory_usage_threshold", _RAYS_THRESHOLD))  # noqa: SIM112
        usable = get_system_memory() * (threshold if is_watched else 1.0)
        return cls(usable, get_used_memory, os.cpu_count() or 1)


class Appetite:
    """How much a playing process, with its own children, has grown since memory became short."""

    def __init__(self, node: NodeMemory, process: int, state: WorkerState) -> None:
        self._node, self._process, self._state = node, process, state
        self._forget()

    def _forget(self) -> None:
        self._at_first: int | None = None
        self._size, self._question = 0, (0, self._state.activity())
        self._eaten: Counter[int] = Counter()
        self._last_bite: dict[int, Activity] = {}

    def poll(self) -> Activity | None:
        """Where a strategy was, if it has now taken more than the node has left."""
        node, activity = self._node, self._state.activity()
        is_loading = self._state.is_compiling or (activity is not None and activity.deal is None)
        if is_loading or node.spare > node.short:
            self._forget()
        elif activity is not None or self._at_first is not None:
            with suppress(psutil.Error):  # one of them has just ended
                process = psutil.Process(self._process)
                self._watch([process, *process.children(recursive=True)])
                return self._glutton()
        return None

    def _watch(self, family: list[psutil.Process]) -> None:
        growth = self._weigh(family)
        deadline = time.monotonic() + POLL_SECONDS / 2
        while growth > _BRISK_BYTES and time.monotonic() < deadline:
            time.sleep(_SAMPLE_SECONDS)
            self._weigh(family)

    def _weigh(self, family: list[psutil.Process]) -> int:
        state = self._state
        before = state.questions, state.activity()
        size = sum(process.memory_info().rss for process in family)
        activity = state.activity()
        if self._at_first is None:
            self._at_first = self._size = size
        growth = size - self._size
        if activity is not None and (state.questions, activity) == self._question:
            self._eaten[activity.seat] += growth
            if growth > 0:
                self._last_bite[activity.seat] = activity
        self._size, self._question = size, before
        return growth

    def _glutton(self) -> Activity | None:
        node, growth = self._node, self._size - (self._at_first or 0)
        # Even with a glutton on every core, each gets twice this far.
        least = max(node.short / node.cores / 2, _LEAST_BYTES)
        for seat, eaten in self._eaten.most_common(1):
            if growth > max(least, node.spare) and eaten > _LEAST_EVIDENCE * growth:
                return self._last_bite[seat]
        return None
