"""Spread work on the parcels of logs over a pool, in order and with bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from tichu_sim.logs.log_files import EmptyLog, Found, Parcel, Unread
from tichu_sim.workers.jobs import Heartbeat, Job, Series, T
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from tichu_sim.plugins.players import PlayerSpec
    from tichu_sim.plugins.seating import Player

_BATCH_SIZE = 2**20  # characters: about 400 deals, beside which sending them costs little
_LEAST_SIZE = 1024  # what a deal or a note counts for, however short it is
_ROUND = 24  # batches; workers wait for each other at the end of a round

Work: TypeAlias = Callable[[Sequence[Parcel]], T]


@dataclass
class _Batch:
    parcels: list[Parcel] = field(default_factory=list)
    notes: list[Unread | EmptyLog] = field(default_factory=list)


@dataclass(frozen=True)
class _BatchJob(Job[T]):
    work: Work[T]
    parcels: Sequence[Parcel]

    @property
    def specs(self) -> Sequence["PlayerSpec"]:
        return ()

    def warm_up(self) -> None:
        """No deal is played here, so the loops that play them need not be compiled."""

    def run(self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int) -> T:
        return self.work(self.parcels)


def map_parcels(
    pool: Pool, work: Work[T], logs: Iterable[Found]
) -> Iterator[T | Unread | EmptyLog]:
    """What `work` makes of each batch of parcels, followed by the notes on files among them.

    `logs` comes from `cut_logs`, and `work` must be a function that workers can import, or a
    `partial` of one. Batches do not depend on the number of workers. About one round of them is
    held: as each is done, one of the next is read.
    The pool can run nothing else until the last result is taken, or the rest is given up.
    """
    batches = _batches(logs)
    # The first is done here: a short log then starts no Ray, and the workers find compiled code.
    for batch in islice(batches, 1):
        yield from [work(batch.parcels)] if batch.parcels else []
        yield from batch.notes
    coming = list(islice(batches, _ROUND))
    while current := coming:
        series = [
            Series(f"logs, batch {index}", _BatchJob(work, batch.parcels), index + 1, index, 1)
            for index, batch in enumerate(current)
            if batch.parcels
        ]
        chunks, coming = pool.run(series, counted=False), []
        early: dict[int, T] = {}
        for index, batch in enumerate(current):
            while batch.parcels and index not in early:
                chunk = next(chunks)
                early[chunk.first] = chunk.value
                coming += islice(batches, 1)
            yield from [early.pop(index)] if batch.parcels else []
            yield from batch.notes
            batch.parcels.clear()  # its job lives as long as the round
        coming += islice(batches, _ROUND - len(coming))


def _batches(logs: Iterable[Found]) -> Iterator[_Batch]:
    batch, size = _Batch(), 0
    for found in logs:
        if isinstance(found, Parcel):
            batch.parcels.append(found)
            size += max(found.size, _LEAST_SIZE * len(found.texts))
        else:
            batch.notes.append(found)
            size += _LEAST_SIZE
        if size >= _BATCH_SIZE:
            yield batch
            batch, size = _Batch(), 0
    if size:
        yield batch
