"""The simulation as a kind of run, and its results."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.rules import Rules
from tichu_sim.engine.state import SEATS
from tichu_sim.logs.log_files import cut_logs
from tichu_sim.records.vocabulary import Type
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.studies.breakdowns import Sums
from tichu_sim.studies.simulate.counting import SimulationJob
from tichu_sim.studies.simulate.page import flat_rows, page
from tichu_sim.studies.simulate.settings import SimulateSettings
from tichu_sim.studies.simulate.stretches import count_logs, logged_series
from tichu_sim.studies.simulate.summary import Summary, counts, log_counts
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame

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

    def play(self, pool: Pool) -> None:
        super().play(pool)
        if self.settings.logs and self.store.gaps(logged_series(self)):
            count_logs(self, pool)

    def results(self) -> Simulation:
        settings, question = self.settings, self.settings.question()
        # How far the workers had got when the strategy failed is chance, so none of it counts.
        played = self._sums(*[] if self.manifest.get("fault") else self.series())
        logged = self._sums(logged_series(self))
        is_read = not settings.logs or self.store.has(logged_series(self))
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


simulate = driver.function_of(SimulationRun)
