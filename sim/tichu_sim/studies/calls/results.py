"""The results of a stored call study, as DataFrames and figures, and as the files of its report."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tichu_sim.reports.files import write_summary
from tichu_sim.reports.notebook import Printable
from tichu_sim.studies.calls.design import FEATURES
from tichu_sim.studies.calls.stored import StoredStudy

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_OUTCOMES = ("made", "made_uncalled", "called_later")
_COUNTS = ("aces", "kings", "plays", "low_singles")


class CallResults(Printable):
    """A call study. `load` opens one; docs/calls.md describes the tables.

    `folder` is where it is stored, and `summary` is what summary.json holds.
    """

    def __init__(self, study: StoredStudy) -> None:
        from tichu_sim.studies.calls.summary import summarize

        self._study = study
        self.folder: Path = study.path
        self.summary: dict[str, Any] = summarize(study)

    @cached_property
    def tables(self) -> dict[str, "DataFrame"]:
        """By name, with each estimate's interval in `_low` and `_high` columns."""
        import pandas as pd

        from tichu_sim.studies.calls.tables import flat_tables

        return {name: pd.DataFrame(rows) for name, rows in flat_tables(self.summary).items()}

    @cached_property
    def deals(self) -> "DataFrame":
        """A row for each forked deal. Strong hands are too common in it: average with `weight`."""
        import pandas as pd

        names = ("deal", "weight", "fresh", "hand", *FEATURES, *_OUTCOMES, "gain")
        chunks = [[rows[name] for name in names] for rows in self._study.rows()]
        frame = pd.DataFrame(dict(zip(names, map(np.concatenate, zip(*chunks)))))  # noqa: B905
        flags = [name for name in (*FEATURES, *_OUTCOMES) if name not in _COUNTS]
        return frame.astype(dict.fromkeys(flags, bool) | dict.fromkeys((*_COUNTS, "gain"), "int32"))

    def figures(self) -> dict[str, "Figure"]:
        """The report's figures, by name."""
        from tichu_sim.studies.calls.figures import call_figures

        return call_figures(self.summary)

    def _print(self) -> None:
        from tichu_sim.studies.calls.page import print_study

        print_study(self.summary)

    def __repr__(self) -> str:
        call, strategy, deals = (self.summary[key] for key in ("call", "strategy", "deals"))
        return f"<CallResults of {deals:,} deals, {call} by {strategy}, in {self.folder}>"


def write_outputs(study: StoredStudy) -> CallResults:
    from tichu_sim.studies.calls.page import write_report

    results = CallResults(study)
    write_summary(study.path, results.summary)
    write_report(study, results.summary)
    return results
