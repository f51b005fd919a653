"""What a playing process shows of itself in shared memory, and what a watcher reads from it."""

from dataclasses import dataclass

import numpy as np

from tichu_sim.engine import heartbeat
from tichu_sim.workers.jobs import Heartbeat
from tichu_sim.workers.limits import LEAST_TIME_LIMIT

POLL_SECONDS = 0.1
# Importing a large library or compiling a large strategy is slow but no fault.
LOADING_SECONDS = 10.0, 60.0  # at least and at most
COMPILING_SECONDS = 1800.0

NOBODY = heartbeat.NOBODY
_LOADING, _COMPILING, _QUEUING = range(heartbeat.SIZE, heartbeat.SIZE + 3)
_CELLS, _LAST_WORDS_BYTES = _QUEUING + 1, 6000
STATE_BYTES = 8 * _CELLS + _LAST_WORDS_BYTES


@dataclass(frozen=True)
class Activity:
    """Whose code was running: a seat's, in a deal; or a player's, being loaded (`deal` is None)."""

    seat: int
    deal: int | None
    decision: int | None


class WorkerState:
    """The engine's heartbeat, then what is being loaded and whether the compiler is at work."""

    def __init__(self, buffer: memoryview | None = None) -> None:
        buffer = buffer or memoryview(bytearray(STATE_BYTES))
        self._cells = np.frombuffer(buffer, np.int64, _CELLS)
        self._last_words = np.frombuffer(buffer, f"S{_LAST_WORDS_BYTES}", 1, 8 * _CELLS)
        self.heartbeat: Heartbeat = self._cells[: heartbeat.SIZE]

    def reset(self) -> None:
        self._cells[:] = 0
        self._cells[[heartbeat.SEAT, _LOADING]] = NOBODY
        self.leave_last_words("")

    def leave_last_words(self, text: str) -> None:
        """What to add to the complaint, should the program that is being asked never answer."""
        self._last_words[0] = text.encode()

    @property
    def last_words(self) -> str:
        return self._last_words[0].decode(errors="replace")

    def loading(self, player: int) -> None:
        self._cells[_LOADING] = player

    def compiling(self, change: int) -> None:
        self._cells[_COMPILING] += change

    def queuing(self, is_queuing: bool) -> None:
        self._cells[_QUEUING] = is_queuing

    @property
    def is_compiling(self) -> bool:
        return bool(self._cells[_COMPILING])

    @property
    def is_queuing(self) -> bool:
        return bool(self._cells[_QUEUING])

    @property
    def questions(self) -> int:
        return int(self._cells[heartbeat.QUESTIONS])

    def activity(self) -> Activity | None:
        """Whose code is running now, if it is a strategy's."""
        cells = self._cells.tolist()
        if cells[_LOADING] != NOBODY:
            return Activity(cells[_LOADING], None, None)
        if cells[heartbeat.SEAT] != NOBODY:
            return Activity(cells[heartbeat.SEAT], cells[heartbeat.DEAL], cells[heartbeat.DECISION])
        return None


class Watchdog:
    """Times the current question poll by poll, so that a suspended machine blames nobody."""

    def __init__(self, state: WorkerState, time_limit: float) -> None:
        self._state = state
        self._time_limit = max(time_limit, LEAST_TIME_LIMIT)
        self.interval = min(POLL_SECONDS, self._time_limit / 10)
        self._watched: tuple[int, Activity | None] | None = None
        self._running = self._compiling = 0.0

    def poll(self, seconds: float = POLL_SECONDS) -> tuple[Activity, str] | None:
        """Count a poll that took so long. If a strategy has overrun, say where and how."""
        seconds = min(seconds, 3 * self.interval)
        activity = self._state.activity()
        watched = (self._state.questions, activity)
        if activity is None or watched != self._watched:
            self._watched = watched
            self._running = self._compiling = 0.0
            return None
        if self._state.is_compiling:
            self._compiling += seconds
        else:
            self._running += seconds
        if self._compiling > COMPILING_SECONDS:
            return (
                activity,
                f"hung in the compiler for {COMPILING_SECONDS:g} s{self._state.last_words}",
            )
        if activity.deal is None:
            least, most = LOADING_SECONDS
            limit = max(self._time_limit, least, min(most, 10 * self._time_limit))
            complaint = f"hung for {limit:g} s"
        else:
            limit = self._time_limit
            complaint = f"hung: no answer within the time limit of {limit:g} s"
        return (activity, complaint + self._state.last_words) if self._running > limit else None
