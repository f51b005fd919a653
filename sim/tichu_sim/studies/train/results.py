"""What a training run made, and the files that it leaves."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.reports.about import described_entry
from tichu_sim.reports.csv_files import flatten, write_csv
from tichu_sim.reports.files import write_summary
from tichu_sim.reports.notebook import Printable
from tichu_sim.runs.store import write_atomically
from tichu_sim.studies.train.stored import StoredTraining

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

WEIGHTS_FILE = "trained.npz"
PLOT = "progress.png"


class Training(Printable):
    """A training run, as far as it got.

    `file` holds the weights of the last accepted version, and a config or a flag can name it
    as a strategy. `summary` is what `--json` prints.
    """

    def __init__(self, run: StoredTraining) -> None:
        self.folder: Path = run.path
        self.file: Path = run.path / WEIGHTS_FILE
        self.summary: dict[str, Any] = {
            "format": 1,
            "teacher": described_entry(run.settings.teacher),
            "method": run.settings.method,
            "match": run.settings.match,
            "complete": run.is_complete,
            "rounds": [one.model_dump() for one in run.rounds],
            "fault": run.folder.manifest.get("fault"),
        }

    def _print(self) -> None:
        from tichu_sim.studies.train.page import print_training

        print_training(self)

    def __repr__(self) -> str:
        return f"<Training in {self.folder}>"

    @property
    def progress(self) -> "pd.DataFrame":
        """By round, the deals and CPU hours so far, and the candidate's leads with intervals."""
        import pandas as pd

        rows = self._progress_rows()
        return pd.DataFrame(rows).set_index("round") if rows else pd.DataFrame()

    def figures(self) -> dict[str, "Figure"]:
        """`progress`, once a round is played: strength against CPU hours."""
        from tichu_sim.studies.train.figure import progress_figure

        return {"progress": progress_figure(self.summary)} if self.summary["rounds"] else {}

    def _progress_rows(self) -> list[dict[str, Any]]:
        return [
            {"round": one["number"]}
            | {key: one[key] for key in ("deals", "cpu_hours", "accepted")}
            | flatten(one, ["over_teacher", "over_champion"])
            for one in self.summary["rounds"]
        ]


def write_outputs(run: StoredTraining) -> Training:
    from tichu_sim.reports.style import png

    training = Training(run)
    write_summary(run.path, training.summary)
    if run.versions:
        write_atomically(training.file, run.champion())
        write_atomically(run.path / PLOT, png(training.figures()["progress"]))
        write_csv(run.path / "progress.csv", training._progress_rows())
    return training
