"""The simulation as a kind of run, and its results."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import TYPE_CHECKING, Any, cast

from tichu_sim.engine.rules import Rules
from tichu_sim.engine.state import SEATS
from tichu_sim.errors import InputError
from tichu_sim.logs.log_files import Found, Parcel, Unread, cut_logs
from tichu_sim.logs.spreading import map_parcels
from tichu_sim.records.vocabulary import Type
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.studies.breakdowns import Sums
from tichu_sim.studies.simulate.counting import LogCounter, SimulationJob
from tichu_sim.studies.simulate.page import flat_rows, page
from tichu_sim.studies.simulate.settings import SimulateSettings
from tichu_sim.studies.simulate.summary import Summary, counts, log_counts
from tichu_sim.workers.counter import deal_counter
from tichu_sim.workers.jobs import Chunk, Job, Series
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.progress import notice
from tichu_sim.workers.shipping import Profile

if TYPE_CHECKING:
    from pandas import DataFrame

LOGGED_IN_A_CHUNK = 100_000  # deals, about
_LARGEST_CHUNK = 1 << 22


class Simulation(RunResult[Summary]):
    """`summary` is what `tichu-sim simulate --json` prints; docs/questions.md describes it."""

    @property
    def rows(self) -> "DataFrame":
        """A row for each source and value of `by`, with intervals in `_low` and `_high`."""
        return self._frame(flat_rows(self.summary))

    def _page(self) -> Page:
        return page(self.summary)

    def _has_failed(self) -> bool:
        logs = self.summary["logs"]
        return super()._has_failed() or bool(logs and (logs["illegal"] or logs["unread"]))


class SimulationRun(Run[SimulateSettings]):
    SETTINGS = SimulateSettings
    CHUNK_SUFFIX = ".npz"

    @classmethod
    def read_inputs(cls, settings: SimulateSettings, progress: bool) -> dict[str, Any]:
        if settings.logs:
            cut_logs(settings.logs)  # refuses a missing one
        return {}

    def admit(self, profiles: Mapping[str, Profile]) -> None:
        if entry := self.settings.strategy:
            self.manifest["name"] = entry.name or profiles["strategy"].name

    def series(self) -> list[Series[bytes]]:
        settings = self.settings
        if settings.strategy is None:
            return []
        seats, name = (settings.strategy.spec,) * SEATS, self.manifest.get("name", "")
        job = SimulationJob(
            seats, settings.rules or Rules(), settings.seed, None, settings.question(), name
        )
        return [Series("deals", job, settings.deals or 0, step=1, largest=_LARGEST_CHUNK)]

    @property
    def _logged(self) -> Series[bytes]:
        """Its numbers count stretches of the logs. How many there are shows only at their end."""
        stop = self.manifest.get("stretches", 1 << 40)
        return Series("logs", cast(Job[bytes], None), stop, step=1)

    def play(self, pool: Pool) -> None:
        super().play(pool)
        if self.settings.logs and self.store.gaps(self._logged):
            self._read_logs(pool)

    def _read_logs(self, pool: Pool) -> None:
        """What was counted before is only skimmed, to see that it has not changed."""
        stored = {
            one.first: Sums.from_bytes(one.value).notes[-1] for one in self.store.read(self._logged)
        }
        logs, work = (
            cut_logs(self.settings.logs),
            LogCounter(self.settings.question(), self.settings.rules),
        )
        with deal_counter("Read", is_shown=pool.shows_progress) as count_one:
            for number in count():
                note = {"checksum": 0, "unread": 0, "items": 0}
                stretch = _stretch(logs, note, count_one)
                parts = iter(()) if number in stored else map_parcels(pool, work, stretch)
                sums = Sums.joined(one for one in parts if isinstance(one, Sums))
                for _ in stretch:
                    pass
                if stored.get(number, note) != note:
                    raise InputError(f"{self.path}: the logs have changed since the run began.")
                if not note["items"]:
                    break
                if number not in stored:
                    left_out = {
                        key: sum(one[key] for one in sums.notes)
                        for key in ("illegal", "incomplete")
                    }
                    sums.notes = [left_out, note]
                    self.store.add(Chunk(self._logged, number, 1, sums.to_bytes()))
        self.folder.save(stretches=number)

    def results(self) -> Simulation:
        settings, question = self.settings, self.settings.question()
        # How far the workers had got when the strategy failed is chance, so none of it counts.
        played = self._sums(*[] if self.manifest.get("fault") else self.series())
        logged = self._sums(self._logged)
        is_read = not settings.logs or self.store.has(self._logged)
        summary: Summary = {
            **self.status(is_read and all(map(self.store.has, self.series()))),
            **counts(played if settings.strategy else logged, question),
            "given": settings.given,
            "by": list(settings.by),
            "rates": [one.text for one in question.measures if one.type is Type.TRUTH],
            "strategy": self.manifest.get("name", settings.strategy and settings.strategy.label),
            "seed": settings.seed,
            "logs": log_counts(logged, question) if settings.logs else None,
        }
        return Simulation(self.path, summary)

    def _sums(self, *series: Series[bytes]) -> Sums:
        chunks = (chunk for one in series for chunk in self.store.read(one))
        return Sums.joined(Sums.from_bytes(chunk.value) for chunk in chunks)


def _stretch(
    logs: Iterator[Found], note: dict[str, int], count_one: Callable[[int], None]
) -> Iterator[Found]:
    """The next part of the logs. `note` comes to hold what tells it from any other."""
    deals = 0
    while deals < LOGGED_IN_A_CHUNK and (found := next(logs, None)) is not None:
        note["items"] += 1
        if isinstance(found, Parcel):
            deals += len(found.texts)
            for deal in found.texts:
                note["checksum"] = zlib.crc32(deal.text.encode(errors="replace"), note["checksum"])
                count_one(1)
            yield found
        elif isinstance(found, Unread):
            note["unread"] += 1
            notice(found.message)


simulate = driver.function_of(SimulationRun)
