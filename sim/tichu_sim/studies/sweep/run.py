"""The sweep as a kind of run: the same deals at each value of one parameter or one house rule."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.rules import CHOICES
from tichu_sim.errors import InputError
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.faults import FaultRecord
from tichu_sim.runs.pairings import PairingJob, seats_of, totals_in
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.runs.schema import folded
from tichu_sim.runs.settings import Settings
from tichu_sim.studies.sweep.page import flat_rows, page
from tichu_sim.studies.sweep.settings import SweepSettings
from tichu_sim.studies.sweep.summary import Summary, label, summarize, swept
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Fault, Series

if TYPE_CHECKING:
    from pandas import DataFrame


class Sweep(RunResult[Summary]):
    """`summary` is what `tichu-sim sweep --json` prints; docs/sweep.md describes it."""

    @property
    def effects(self) -> "DataFrame":
        """A row for each value: every measure, and its paired `_change` from the baseline."""
        return self._frame(flat_rows(self.summary))

    def _page(self) -> Page:
        return page(self.summary)

    def _topic(self) -> str:
        return f" of {swept(self.summary)} in {self.folder}"


class SweepRun(Run[SweepSettings]):
    SETTINGS = SweepSettings
    CHUNK_SUFFIX = ".parquet"

    def players(self) -> dict[str, Entry]:
        """Each value's too, so that one out of range is refused before any play."""
        values = enumerate(self.settings.values if self.settings.param else ())
        return super().players() | {f"values[{i}]": self.settings.at(v).strategy for i, v in values}

    def admit(self, profiles: Mapping[str, Profile]) -> None:
        settings = self.settings
        current = folded(profiles["strategy"].params if settings.param else asdict(settings.rules))
        baseline = current[str(settings.param or settings.rule).casefold()]
        if set(settings.values) == {baseline}:
            raise InputError(
                f"values: {baseline} is the baseline. Give another to compare with it."
            )
        self.manifest["baseline"] = baseline

    @property
    def values(self) -> list[Any]:
        """Numbers in order; a rule's two settings with the baseline first."""
        if "baseline" not in self.manifest:
            return []
        values = list(dict.fromkeys([self.manifest["baseline"], *self.settings.values]))
        return values if self.settings.rule in CHOICES else sorted(values)

    def series(self) -> list[Series[bytes]]:
        def of(index: int, at: SweepSettings) -> Series[bytes]:
            seats = seats_of(*(entry.team for entry in at.teams))
            job = PairingJob(seats, at.rules, at.seed, at.game_cap, ("a", "b"), totals_only=True)
            return job.series(f"value-{index:03}", at.count)

        return [of(index, self.settings.at(value)) for index, value in enumerate(self.values)]

    def results(self) -> Sweep:
        finished = {
            value: totals_in(self.store.read(series))
            for value, series in zip(self.values, self.series(), strict=True)
            if self.store.has(series)  # a part could not be paired with the baseline
        }
        status = self.status(0 < len(finished) == len(self.values))
        baseline = self.manifest.get("baseline")
        return Sweep(self.path, summarize(finished, baseline, self.settings, status))

    def locate(self, fault: Fault, record: FaultRecord) -> str:
        value = self.values[int(fault.series.removeprefix("value-"))]
        record["name"] = self.settings.teams[fault.player % 2].label
        record["trial"] = {"value": value}
        swept = self.settings.param or self.settings.rule
        return f"in deal {fault.deal}, with {swept} = {label(value)}"

    def repeating(self, fault: FaultRecord) -> Settings:
        if "trial" not in fault:
            return self.settings
        at = self.settings.at(fault["trial"]["value"])
        return at.one_pair(at.teams, fault["deal"])


sweep = driver.function_of(SweepRun)
