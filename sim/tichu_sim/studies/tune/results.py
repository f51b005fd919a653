"""What a tuning run found, and the files that it leaves."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w

from tichu_sim.plugins.loading import is_path
from tichu_sim.reports.csv_files import flatten, write_csv
from tichu_sim.reports.files import write_summary
from tichu_sim.reports.notebook import Printable
from tichu_sim.runs.store import write_atomically
from tichu_sim.studies.tune.space import values_at
from tichu_sim.studies.tune.stored import StoredTuning

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

PARAMETER_FILE = "tuned.toml"
PLOT = "progress.png"


class Tuning(Printable):
    """A tuning run, as far as it got.

    `params` holds every parameter's value, and `file` is where a config can load them from.
    `summary` is what `--json` prints; its "check" compares the winner with the start values.
    """

    def __init__(self, run: StoredTuning) -> None:
        manifest, settings, generations = run.folder.manifest, run.settings, run.generations()
        winner = run.winner(generations)
        self.folder: Path = run.path
        self.file: Path = run.path / PARAMETER_FILE
        self.params: dict[str, float] = manifest.get("start", {}) | winner
        self.summary: dict[str, Any] = {
            "format": 1,
            "strategy": manifest.get("name", Path(settings.subject.source).stem),
            "opponents": manifest.get("opponents", []),
            "objective": "game_win_rate" if settings.games else "points_per_deal",
            settings.unit: settings.count,
            "population": run.population,
            "generations": len(generations),
            "complete": bool(manifest.get("check")),
            "params": [asdict(axis) | {"tuned": winner[axis.name]} for axis in run.axes],
            "check": manifest.get("check"),
            "fault": manifest.get("fault"),
        }
        self._axes = run.axes
        self._gains = [one.gain for one in generations]
        self._means = [values_at(self._axes, one.next_mean) for one in generations]

    def _print(self) -> None:
        from tichu_sim.studies.tune.page import print_tuning

        print_tuning(self)

    def __repr__(self) -> str:
        return f"<Tuning of {self.summary['strategy']} in {self.folder}>"

    @property
    def changes(self) -> "pd.DataFrame":
        """Each tuned parameter's start, low, high and tuned value."""
        import pandas as pd

        columns = ["name", "start", "low", "high", "tuned"]
        return pd.DataFrame(self.summary["params"], columns=columns).set_index("name")

    @property
    def progress(self) -> "pd.DataFrame":
        """By generation, the gain of the search's mean over the start values, and its interval."""
        import pandas as pd

        columns = ["generation", "gain", "gain_low", "gain_high"]
        return pd.DataFrame(self._progress_rows(), columns=columns).set_index("generation")

    def figures(self) -> dict[str, "Figure"]:
        """`progress`, once a generation is played: the gain and the parameters over time."""
        from tichu_sim.studies.tune.figure import progress_figure

        if not self._gains:
            return {}
        return {"progress": progress_figure(self.summary, self._gains, self._axes, self._means)}

    def _progress_rows(self) -> list[dict[str, Any]]:
        numbered = enumerate(self._gains, 1)
        return [{"generation": at, **flatten({"gain": gain}, ["gain"])} for at, gain in numbered]


def write_outputs(run: StoredTuning) -> Tuning:
    from tichu_sim.reports.style import png

    tuning = Tuning(run)
    write_summary(run.path, tuning.summary)
    if tuning.summary["generations"]:
        write_atomically(tuning.file, _parameter_file(run, tuning))
        write_atomically(run.path / PLOT, png(tuning.figures()["progress"]))
        write_csv(run.path / "progress.csv", tuning._progress_rows())
    return tuning


def _parameter_file(run: StoredTuning, tuning: Tuning) -> bytes:
    source = run.settings.subject.source
    if is_path(source):
        source = os.path.relpath(source, run.path.resolve())
    note = "" if tuning.summary["complete"] else "# From an unfinished run, and not checked.\n"
    table = {"format": 1, "strategy": source, "params": tuning.params}
    if weights := run.settings.subject.weights:
        table["weights"] = os.path.relpath(weights, run.path.resolve())
    return (note + tomli_w.dumps(table)).encode()
