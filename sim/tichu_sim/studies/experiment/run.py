"""The experiment as a kind of run, and its results."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from tichu_sim.engine.state import SEATS
from tichu_sim.records.named_deal import NamedDeal, record_from_json
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.studies.breakdowns import Sums
from tichu_sim.studies.examples import write_twins
from tichu_sim.studies.experiment.forks import ExperimentJob
from tichu_sim.studies.experiment.page import flat_options, flat_rows, page, path_of
from tichu_sim.studies.experiment.settings import ExperimentSettings
from tichu_sim.studies.experiment.summary import Summary, first_examples, summarize
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame


class Experiment(RunResult[Summary]):
    """`summary` is what `tichu-sim experiment --json` prints; docs/questions.md describes it."""

    @property
    def options(self) -> "DataFrame":
        """A row for each option, with intervals in `_low` and `_high`."""
        return self._frame(flat_options(self.summary["options"]))

    @property
    def rows(self) -> "DataFrame":
        """A row for each value of `by` and option."""
        return self._frame(flat_rows(self.summary))

    def _page(self) -> Page:
        return page(self.summary)


class ExperimentRun(Run[ExperimentSettings]):
    SETTINGS = ExperimentSettings
    CHUNK_SUFFIX = ".npz"

    @property
    def _name(self) -> str:
        return self.manifest.get("name", self.settings.strategy.label)

    def admit(self, profiles: Mapping[str, Profile]) -> None:
        self.manifest["name"] = self.settings.strategy.name or profiles["strategy"].name

    def series(self) -> list[Series[bytes]]:
        settings = self.settings
        table = (settings.strategy.spec,) * SEATS, settings.rules, settings.seed, None
        asked = settings.question(), str(settings.at), settings.always, settings.once
        job = ExperimentJob(*table, *asked, self._name)
        return [Series("deals", job, settings.deals, step=1)]

    def _sums(self) -> Sums:
        chunks = self.counted(*self.series())
        return Sums.joined(Sums.from_bytes(chunk.value) for chunk in chunks)

    def results(self) -> Experiment:
        summary = summarize(self._sums(), self.settings, self._name, self.status())
        return Experiment(self.path, summary)

    def write_files(self, results: Experiment, pool: Pool | None) -> None:
        summary, notes = results.summary, first_examples(self._sums(), self.settings)
        for example, note in zip(summary["examples"], notes, strict=True):
            twins = {
                path_of(example, summary, line): NamedDeal(
                    f'Deal {example["deal"]}, {word} "{example["option"]}"',
                    record_from_json(note[line]),
                    (self._name,) * SEATS,
                )
                for line, word in (("tried", "with"), ("usual", "without"))
            }
            write_twins(self.path, twins)


experiment = driver.function_of(ExperimentRun)
