"""Count in logs a stretch at a time, so that a long archive can be resumed."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import count
from typing import cast

from tichu_sim.errors import InputError
from tichu_sim.logs.log_files import Found, Parcel, Unread, cut_logs
from tichu_sim.logs.spreading import map_parcels
from tichu_sim.runs.run import Run
from tichu_sim.studies.breakdowns import Sums
from tichu_sim.studies.simulate.counting import LEFT_OUT, LogCounter
from tichu_sim.studies.simulate.settings import SimulateSettings
from tichu_sim.text import notice
from tichu_sim.workers.counter import deal_counter
from tichu_sim.workers.jobs import Chunk, Job, Series
from tichu_sim.workers.pool import Pool

DEALS_IN_A_STRETCH = 100_000  # about


@dataclass
class _Stretch:
    """What tells a stretch from any other."""

    checksum: int = 0
    unread: int = 0  # files
    items: int = 0

    def read(self, logs: Iterator[Found], add_deals: Callable[[int], None]) -> Iterator[Found]:
        deals = 0
        while deals < DEALS_IN_A_STRETCH and (found := next(logs, None)) is not None:
            self.items += 1
            if isinstance(found, Parcel):
                deals += len(found.texts)
                add_deals(len(found.texts))
                for deal in found.texts:
                    self.checksum = zlib.crc32(deal.text.encode(errors="replace"), self.checksum)
                yield found
            elif isinstance(found, Unread):
                self.unread += 1
                notice(found.message)


def logged_series(run: Run[SimulateSettings]) -> Series[bytes]:
    """It only names chunks, so it has no job. How many there are shows at the logs' end."""
    return Series("logs", cast(Job[bytes], None), run.manifest.get("stretches", 1 << 40), step=1)


def count_logs(run: Run[SimulateSettings], pool: Pool) -> None:
    """What was counted before is only skimmed, to see that it has not changed."""
    series, settings = logged_series(run), run.settings
    stored = {one.first: Sums.from_bytes(one.value).notes[-1] for one in run.store.read(series)}
    logs, work = cut_logs(settings.logs), LogCounter(settings.question(), settings.rules)
    with deal_counter("Read", is_shown=pool.shows_progress) as add_deals:
        for number in count():
            stretch = _Stretch()
            found = stretch.read(logs, add_deals)
            parts = found if number in stored else map_parcels(pool, work, found)
            sums = Sums.joined(one for one in parts if isinstance(one, Sums))
            if number in stored and stored[number] != asdict(stretch):
                raise InputError(f"{run.path}: the logs have changed since the run began.")
            if not stretch.items:
                break
            if number not in stored:
                left_out = {key: sum(note[key] for note in sums.notes) for key in LEFT_OUT}
                sums.notes = [left_out, asdict(stretch)]
                run.store.add(Chunk(series, number, 1, sums.to_bytes()))
    run.folder.save(stretches=number)
