"""The call study as a kind of run, and its results."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tichu_sim.errors import InputError
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.folder import RunFolder
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.studies.calls import design
from tichu_sim.studies.calls.design import FEATURES, FORMAT, Columns
from tichu_sim.studies.calls.jobs import ForkJob, PlainJob, columns_in
from tichu_sim.studies.calls.logged_calls import count_logged_calls
from tichu_sim.studies.calls.page import page
from tichu_sim.studies.calls.settings import CallSettings
from tichu_sim.studies.calls.summary import Sample, Summary, summarize
from tichu_sim.studies.calls.tables import flat_tables
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Series

if TYPE_CHECKING:
    from pandas import DataFrame

_FORKS_PER_PLAIN_DEAL = 4
_MOST_PLAIN_DEALS = 500_000
_OUTCOMES = ("made", "made_uncalled", "called_later")
_COUNTS = ("aces", "kings", "plays", "low_singles")


class CallResults(RunResult[Summary]):
    """A call study. `load` opens one; docs/calls.md describes the tables."""

    def __init__(self, study: "CallStudy") -> None:
        super().__init__(study.path, study.summary())
        self._study = study

    @cached_property
    def tables(self) -> dict[str, "DataFrame"]:
        """By name, with each estimate's interval in `_low` and `_high` columns."""
        return {name: self._frame(rows) for name, rows in flat_tables(self.summary).items()}

    @cached_property
    def deals(self) -> "DataFrame":
        """A row for each forked deal. Strong hands are too common in it: average with `weight`."""
        import pandas as pd

        names = ("deal", "weight", "fresh", "hand", *FEATURES, *_OUTCOMES, "gain")
        chunks = [[rows[name] for name in names] for rows in self._study.rows()]
        frame = pd.DataFrame(dict(zip(names, map(np.concatenate, zip(*chunks)))))  # noqa: B905
        flags = [name for name in (*FEATURES, *_OUTCOMES) if name not in _COUNTS]
        return frame.astype(dict.fromkeys(flags, bool) | dict.fromkeys((*_COUNTS, "gain"), "int32"))

    def _page(self) -> Page:
        return page(self.summary, self._study.settings.title)

    def _has_failed(self) -> bool:
        logs = self.summary["logs"]
        return super()._has_failed() or bool(logs and logs["illegal"])

    def _topic(self) -> str:
        summary = self.summary
        deals = f"{summary['deals']:,} deals"
        return f" of {deals}, {summary['call']} by {summary['strategy']}, in {self.folder}"


class CallStudy(Run[CallSettings]):
    SETTINGS = CallSettings
    CHUNK_SUFFIX = ".npz"

    def __init__(self, folder: RunFolder) -> None:
        if not isinstance(version := folder.manifest.get("calls_format"), int):
            raise InputError(f"{folder.path}: damaged: the format of its rows is missing.")
        if version > FORMAT:
            raise InputError(
                f"{folder.path}: a call study of format {version}, and this tichu-sim reads format "
                f"{FORMAT}. Upgrade tichu-sim."
            )
        super().__init__(folder)

    @classmethod
    def read_inputs(cls, settings: CallSettings, progress: bool) -> dict[str, Any]:
        inputs: dict[str, Any] = {"calls_format": FORMAT}
        if settings.logs is not None:
            inputs["logs"] = count_logged_calls(settings, progress=progress)
        return inputs

    def admit(self, profiles: Mapping[str, Profile]) -> None:
        self.manifest["name"] = profiles["strategy"].name

    def series(self) -> list[Series[bytes]]:
        settings = self.settings
        table = (settings.strategy.spec, settings.rules, settings.seed)
        job = ForkJob(*table, settings.moment, settings.hand_size, settings.may_call_later)
        plain_deals = min(settings.deals // _FORKS_PER_PLAIN_DEAL, _MOST_PLAIN_DEALS)
        return [
            Series("forks", job, settings.deals, step=1),
            Series("plain", PlainJob(*table), plain_deals, step=1),
        ]

    def results(self) -> CallResults:
        return CallResults(self)

    def summary(self) -> Summary:
        (forks, plain), entry = self.series(), self.settings.strategy
        scores = [np.zeros((0, 2), np.int16), *(one["score"] for _, one in self._chunks(plain))]
        forked = 0 if self.manifest.get("fault") else self.store.count(forks)
        sample = Sample(self.rows, forked, np.concatenate(scores), self.manifest.get("logs"))
        name = entry.name or self.manifest.get("name") or entry.label
        return summarize(self.settings, name, sample, self.status())

    def rows(self) -> Iterator[Columns]:
        """The forked deals that reached the decision, in order, a chunk at a time."""
        empty = np.zeros(0, design.FORK)
        yield self._completed(0, {name: empty[name] for name in design.FORK.names or ()})
        yield from (self._completed(*chunk) for chunk in self._chunks(self.series()[0]))

    def _chunks(self, series: Series[bytes]) -> Iterator[tuple[int, Columns]]:
        for chunk in self.counted(series):
            yield chunk.first, columns_in(chunk.value)

    def _completed(self, first: int, stored: Columns) -> Columns:
        reached = np.flatnonzero(stored.pop("reached"))
        rows = {name: column[reached] for name, column in stored.items()}
        margins = rows["score_called"] - rows["score_uncalled"]
        return rows | {
            "deal": first + reached,
            "fresh": (first + reached) % 2 == 1,
            "weight": design.stratum_weights(self.settings.hand_size)[rows["stratum"]],
            "gain": margins[:, 0] - margins[:, 1],
        }


calls = driver.function_of(CallStudy)
