"""Catch a strategy that eats a node's memory, before Ray kills at random for it.

Ray would kill supervisors, the only witnesses. Growth is charged to a seat only between two
readings within one of its questions, so a slow neighbour is not blamed for a quick one's leak.
Memory is given back between readings too, so a seat that is seen to do that starts each question
afresh: its scratch space would otherwise add up.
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
_LEAST_EVIDENCE_IN_ONE_QUESTION = 0.5
_POLLS_OF_WARNING = 6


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
    def of_this_node(cls) -> "NodeMemory | None":
        """As Ray's monitor sees it. Without one there is swap, and the kernel kills the right one.

        A Ray worker has the variables that its node started with.
        """
        from ray._common.utils import get_system_memory
        from ray._private.utils import get_used_memory

        if os.environ.get("RAY_memory_monitor_refresh_ms") == "0":  # noqa: SIM112
            return None
        threshold = float(os.environ.get("RAY_memory_usage_threshold", _RAYS_THRESHOLD))  # noqa: SIM112
        return cls(get_system_memory() * threshold, get_used_memory, os.cpu_count() or 1)


class MemoryWatch:
    """How much a playing process, with its own children, has grown since memory became short."""

    def __init__(self, node: NodeMemory, process: int, state: WorkerState) -> None:
        self._node, self._process, self._state = node, process, state
        self._spare = node.spare
        self._forget()

    def _forget(self) -> None:
        self._at_first: int | None = None
        self._size, self._question = 0, (0, self._state.activity())
        self._grown: Counter[int] = Counter()
        self._last_growth: dict[int, Activity] = {}
        self._giving_back: set[int] = set()
        self._steepest_fall = 0.0  # of the node's spare memory, from one poll to the next

    def poll(self) -> Activity | None:
        """Where a strategy was, if it has taken more than is left, and that is about to run out."""
        node, activity = self._node, self._state.activity()
        is_loading = self._state.is_compiling or (activity is not None and activity.deal is None)
        before, self._spare = self._spare, node.spare
        self._steepest_fall = max(self._steepest_fall, before - self._spare)
        if is_loading or self._spare > node.short:
            self._forget()
        elif activity is not None or self._at_first is not None:
            with suppress(psutil.Error):  # one of them has just ended
                process = psutil.Process(self._process)
                self._watch([process, *process.children(recursive=True)])
                return self._culprit()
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
        if (asked := self._question[1]) is not None:
            if growth < -_BRISK_BYTES:
                self._giving_back.add(asked.seat)
            if (state.questions, activity) == self._question:
                self._grown[asked.seat] += growth
                if growth > 0:
                    self._last_growth[asked.seat] = asked
            elif asked.seat in self._giving_back:
                del self._grown[asked.seat]
        self._size, self._question = size, before
        return growth

    def _culprit(self) -> Activity | None:
        node, growth = self._node, self._size - (self._at_first or 0)
        # Even with a culprit on every core, each gets twice this far.
        least = max(node.short / node.cores / 2, _LEAST_BYTES)
        spare, reserve = node.spare, max(node.short / 8, _POLLS_OF_WARNING * self._steepest_fall)
        if growth <= max(least, spare) or spare > reserve:
            return None
        for seat, grown in self._grown.most_common():
            is_afresh = seat in self._giving_back
            if grown > growth * (_LEAST_EVIDENCE_IN_ONE_QUESTION if is_afresh else _LEAST_EVIDENCE):
                return self._last_growth[seat]
        return None
