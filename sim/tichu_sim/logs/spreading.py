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
_BATCHES_PER_ROUND = 24  # workers wait for each other at the end of a round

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
        pass

    def run(self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int) -> T:
        return self.work(self.parcels)


def map_parcels(
    pool: Pool, work: Work[T], logs: Iterable[Found]
) -> Iterator[T | Unread | EmptyLog]:
    """What `work` makes of each batch of parcels, followed by the notes on files among them.

    `logs` comes from `cut_logs`, and `work` must be picklable. Batches do not depend on the number
    of workers. Two rounds of them are held at most: the next is read while the workers have one.
    """
    batches = _batches(logs)
    coming = list(islice(batches, 1))  # alone, so that whoever wants few deals waits for few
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
            if batch.parcels:
                yield early.pop(index)
            yield from batch.notes
        coming += islice(batches, min(4 * len(current), _BATCHES_PER_ROUND) - len(coming))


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
