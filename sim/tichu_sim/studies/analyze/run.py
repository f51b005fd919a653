"""The analysis of a hand or a position as a kind of run, and its results."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.rules import described_rules
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.page import Page, Rows
from tichu_sim.runs import driver
from tichu_sim.runs.faults import FaultRecord
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.studies.analyze.page import PLAIN, flat_rows, page
from tichu_sim.studies.analyze.ranking import ESTIMATES
from tichu_sim.studies.analyze.settings import AnalyzeSettings
from tichu_sim.studies.analyze.steps import GROUNDWORK, Effort, Steps, effort_for
from tichu_sim.studies.analyze.subjects import (
    Subject,
    subject_from_json,
    subject_of,
    subject_to_json,
)
from tichu_sim.studies.analyze.summary import Summary, summarize
from tichu_sim.studies.playouts.jobs import GroundworkJob
from tichu_sim.workers.jobs import Fault, Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame


class Analysis(RunResult[Summary]):
    """`summary` is what `tichu-sim analyze --json` prints; docs/analysis.md describes it."""

    def __init__(self, summary: Summary, folder: Path | None = None) -> None:
        super().__init__(folder, summary)

    @property
    def advice(self) -> str:
        return self.summary["advice"]

    @property
    def choices(self) -> "DataFrame":
        """A row for each legal choice, the best first, with intervals in `_low` and `_high`."""
        return self._ranked(self.summary["choices"])

    @property
    def exchanges(self) -> "DataFrame":
        """The best exchanges, in the same columns. It is empty unless an exchange is ahead."""
        return self._ranked(self.summary["exchanges"])

    def _ranked(self, rows: Rows) -> "DataFrame":
        numbers = list(flatten(dict.fromkeys(ESTIMATES), ESTIMATES))
        return self._frame(flat_rows(rows), [*PLAIN, *numbers]).astype(
            dict.fromkeys(numbers, float)
        )

    def _page(self) -> Page:
        return page(self.summary)

    def _topic(self) -> str:
        return f": {self.advice}"


class _Unfinished(Exception):
    """A step lacks some of its chunks."""


class AnalysisRun(Run[AnalyzeSettings]):
    SETTINGS = AnalyzeSettings

    @classmethod
    def read_inputs(cls, settings: AnalyzeSettings, progress: bool) -> dict[str, Any]:
        return {"subject": subject_to_json(subject_of(settings))}

    @cached_property
    def subject(self) -> Subject:
        with self.folder.reading():
            return subject_from_json(self.manifest["subject"])

    @cached_property
    def _effort(self) -> Effort:
        if "effort" not in self.manifest:
            return effort_for(self.subject.question, self.settings.uniform)
        with self.folder.reading():
            return Effort(**self.manifest["effort"])

    def first_job(self) -> GroundworkJob:
        settings, question = self.settings, self.subject.question
        later_deals = int(question.score is not None)
        return GroundworkJob(settings.strategy.spec, 0, question, later_deals, settings.uniform)

    def play(self, pool: Pool) -> None:
        def played(series: Series[bytes]) -> bytes:
            self.folder.save()  # the effort and the list of its columns, before any of its chunks
            counted = not series.name.endswith(GROUNDWORK)
            self.fill(pool, [series], label="Playing out", unit="layouts", counted=counted)
            return self._stored(series)

        columns = self.manifest.setdefault("columns", {})
        self.manifest["effort"] = self._effort._asdict()
        Steps(self.subject, self.settings, self._effort, played, columns).opinions()

    def _stored(self, series: Series[bytes]) -> bytes:
        if not self.store.has(series):
            raise _Unfinished
        return b"".join(chunk.value for chunk in self.store.read(series))

    def results(self) -> Analysis:
        settings, columns = self.settings, dict(self.manifest.get("columns", {}))
        steps = Steps(self.subject, settings, self._effort, self._stored, columns)
        opinions = []
        with suppress(_Unfinished):
            opinions = steps.opinions()
        summary = summarize(self.subject, settings, self.status(bool(opinions)), opinions)
        return Analysis(summary, self.path if self.folder.is_kept else None)

    def locate(self, fault: Fault, record: FaultRecord) -> str:
        record["deal"] = None
        return "on a layout of the hidden cards"

    def repeating(self, fault: FaultRecord) -> AnalyzeSettings:
        return self.settings.up_to(fault.get("name"))

    def about(self) -> dict[str, Any]:
        return super().about() | {"rules": described_rules(self.subject.question.rules)}


analyze = driver.function_of(AnalysisRun)
