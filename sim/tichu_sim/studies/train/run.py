"""Training as a kind of run, and its results."""

from collections.abc import Mapping
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.errors import InputError
from tichu_sim.files import write_atomically
from tichu_sim.plugins.versions import unversioned
from tichu_sim.reports.display import points
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.result import RunResult
from tichu_sim.studies.train.page import Summary, page, progress_rows
from tichu_sim.studies.train.settings import TrainSettings
from tichu_sim.studies.train.stored import CHECKPOINT, WEIGHTS_FILE, StoredTraining
from tichu_sim.text import notice
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame


class Training(RunResult[Summary]):
    """A training run, as far as it got. `summary` is what `--json` prints."""

    @property
    def file(self) -> Path:
        """The weights of the last accepted version. Name this file as a strategy."""
        return self.folder / WEIGHTS_FILE

    @property
    def progress(self) -> "DataFrame":
        """By round, the deals and CPU hours so far, and the candidate's leads with intervals."""
        frame = self._frame(progress_rows(self.summary))
        return frame if frame.empty else frame.set_index("round")

    def _page(self) -> Page:
        return page(self.summary, self.file)

    def _json(self) -> Mapping[str, Any]:
        return {**self.summary, "folder": str(self.folder)}


class TrainingRun(StoredTraining):
    SETTINGS = TrainSettings

    def players(self) -> dict[str, Entry]:
        if self.is_complete:
            return {}
        if find_spec("torch") is None:
            raise InputError("training needs PyTorch: pip install torch (the extra `train`).")
        return super().players()

    def play(self, pool: Pool) -> None:
        from tichu_sim.studies.train.rounds import Coach

        for done in Coach(self, pool).rounds():
            if not self.is_complete:
                self.report()
            if pool.shows_progress:
                verdict = "accepted" if done.accepted else "not accepted"
                notice(
                    f"Round {done.number} of {self.settings.rounds}: {points(done.over_teacher)} "
                    f"points per deal over the teacher; {verdict}."
                )

    def results(self) -> Training:
        teacher = self.settings.teacher.changed(lambda part: {"source": unversioned(part.source)})
        summary: Summary = {
            **self.status(self.is_complete),
            "teacher": teacher.description,
            "method": self.settings.method,
            "match": self.settings.match,
            "rounds": [asdict(one) for one in self.rounds],
        }
        return Training(self.path, summary)

    def write_files(self, results: Training, pool: Pool | None) -> None:
        if self.versions:
            write_atomically(results.file, self.champion())
            if (checkpoint := self.checkpoint(self.rounds[-1].number)).is_file():
                write_atomically(self.path / CHECKPOINT, checkpoint.read_bytes())


train = driver.function_of(TrainingRun)
