"""Cut series into chunks that take about a second each, however fast the strategies are."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tichu_sim.workers.jobs import Series

# A chunk that takes this long tells a series' speed, and is worth sending.
SHORTEST_SECONDS = 0.05
_GROWTH = 64


@dataclass(frozen=True)
class Pace:
    """How long the latest chunk of a series took."""

    count: int
    seconds: float
    is_settled: bool


@dataclass(order=True, frozen=True)
class Ticket:
    """A chunk to play. Tickets compare in the order in which one worker would play them."""

    index: int
    first: int
    count: int = field(compare=False)


class Schedule:
    """What is left of some series. Each is timed first, so that the time left is honest."""

    def __init__(
        self, series: Sequence[Series[Any]], gaps: Sequence[list[range]], paces: dict[str, Pace]
    ) -> None:
        self._series = series
        self._gaps = {index: deque(ranges) for index, ranges in enumerate(gaps) if ranges}
        self._paces = paces
        self._again: list[Ticket] = []
        self._unfinished = {index: sum(map(len, left)) for index, left in self._gaps.items()}
        self._horizon: Ticket | None = None
        self.in_flight: set[Ticket] = set()

    @property
    def numbers_left(self) -> int:
        return sum(self._unfinished.values())

    @property
    def is_over(self) -> bool:
        return not (self.in_flight or self._again or self._gaps)

    def seconds_left(self) -> float | None:
        """For one worker; None while a series is yet to be timed."""
        total = 0.0
        for index, left in self._unfinished.items():
            pace = self._paces.get(self._series[index].name)
            if pace is None or not pace.is_settled:
                return None
            total += left * pace.seconds / pace.count
        return total

    def next_ticket(self, seconds: float, workers: int) -> Ticket | None:
        if self._again:
            ticket = self._again.pop()
        elif self._gaps:
            ticket = self._cut(self._next_series(), seconds, workers)
        else:
            return None
        self.in_flight.add(ticket)
        return ticket

    def _next_series(self) -> int:
        busy = {ticket.index for ticket in self.in_flight}
        for index in self._gaps:
            pace = self._paces.get(self._series[index].name)
            if index not in busy and (pace is None or not pace.is_settled):
                return index
        return next(iter(self._gaps))

    def _cut(self, index: int, seconds: float, workers: int) -> Ticket:
        series, gaps = self._series[index], self._gaps[index]
        count = 0
        if pace := self._paces.get(series.name):
            if workers > 1 and (left := self.seconds_left()) is not None:
                # Chunks shrink toward the end, so that the workers finish together.
                seconds = min(seconds, max(left / workers / 2, SHORTEST_SECONDS))
            count = min(int(seconds * pace.count / pace.seconds), pace.count * _GROWTH)
        count = max(min(count, series.largest) // series.step, 1) * series.step
        gap = gaps.popleft()
        if count < len(gap):
            gaps.appendleft(gap[count:])
        if not gaps:
            del self._gaps[index]
        return Ticket(index, gap.start, min(count, len(gap)))

    def finish(self, ticket: Ticket, seconds: float) -> None:
        self.in_flight.remove(ticket)
        self._unfinished[ticket.index] -= ticket.count
        if not self._unfinished[ticket.index]:
            del self._unfinished[ticket.index]
        series = self._series[ticket.index]
        is_telling = seconds >= SHORTEST_SECONDS or 2 * ticket.count > series.largest
        before = self._paces.get(series.name)
        if is_telling or before is None or ticket.count >= before.count or not before.is_settled:
            is_settled = is_telling or (before is not None and before.is_settled)
            self._paces[series.name] = Pace(ticket.count, max(seconds, 1e-6), is_settled)

    def retry(self, ticket: Ticket) -> None:
        self.in_flight.remove(ticket)
        if self._horizon is None or ticket < self._horizon:
            self._again.append(ticket)

    def stop_at(self, ticket: Ticket) -> None:
        """Give up this ticket and all after it. Those before it may yet hold an earlier fault."""
        self.in_flight.remove(ticket)
        self._horizon = horizon = min(ticket, self._horizon or ticket)
        self._again = [again for again in self._again if again < horizon]
        self._gaps = {
            index: before
            for index, gaps in self._gaps.items()
            if (before := deque(gap for gap in gaps if Ticket(index, gap.start, 0) < horizon))
        }
