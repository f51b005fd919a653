"""Tuning as a kind of run, and its results."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w

from tichu_sim.files import write_atomically
from tichu_sim.plugins.loading import is_path, load
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.entries import Entry, labelled
from tichu_sim.runs.faults import FaultRecord
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.schema import plain
from tichu_sim.runs.settings import Settings
from tichu_sim.studies.tune.evolution import check_winner, evolve
from tichu_sim.studies.tune.page import Summary, page, progress_rows
from tichu_sim.studies.tune.settings import TuneSettings
from tichu_sim.studies.tune.space import choose_axes
from tichu_sim.studies.tune.stored import StoredTuning
from tichu_sim.studies.tune.trials import Trial
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame

_UNCHECKED = "# From an unfinished run, and not checked.\n"


class Tuning(RunResult[Summary]):
    """A tuning run, as far as it got.

    `params` holds every parameter's value, and `file` is where a config can load them from.
    `summary` is what `--json` prints; its "check" compares the winner with the start values.
    """

    def __init__(self, run: StoredTuning) -> None:
        manifest, settings = run.manifest, run.settings
        self._axes, self._generations = run.axes, run.generations()
        winner = run.winner(self._generations)
        check = manifest.get("check") if len(self._generations) == settings.generations else None
        status = run.status(bool(check))
        summary: Summary = {
            "format": status["format"],
            "complete": status["complete"],
            "fault": status["fault"],
            "strategy": manifest.get("name", settings.subject.label),
            "opponents": manifest.get("opponents", []),
            "objective": "game_win_rate" if settings.games else "points_per_deal",
            "population": run.population,
            "generations": len(self._generations),
            "params": [asdict(axis) | {"tuned": winner[axis.name]} for axis in self._axes],
            "check": check,
        }
        summary["games" if settings.games else "deals"] = settings.count
        super().__init__(run.path, summary)
        self._is_outdone = bool(manifest.get("check")) and not check  # by its own earlier files
        self.params: dict[str, float] = manifest.get("start", {}) | winner

    @property
    def file(self) -> Path:
        return self.folder / "tuned.toml"

    @property
    def changes(self) -> "DataFrame":
        """Each tuned parameter's start, low, high and tuned value."""
        columns = ["name", "start", "low", "high", "tuned"]
        return self._frame(self.summary["params"], columns).set_index("name")

    @property
    def progress(self) -> "DataFrame":
        """By generation, the gain of the search's mean over the start values, and its interval."""
        columns = ["generation", "gain", "gain_low", "gain_high"]
        return self._frame(progress_rows(self._generations), columns).set_index("generation")

    def _page(self) -> Page:
        return page(
            self.summary, self._axes, self._generations, None if self._is_outdone else self.file
        )

    def _json(self) -> Mapping[str, Any]:
        return {**self.summary, "folder": str(self.folder)}

    def _topic(self) -> str:
        return f" of {self.summary['strategy']} in {self.folder}"


class TuningRun(StoredTuning):
    SETTINGS = TuneSettings

    def players(self) -> dict[str, Entry]:
        return {} if self.is_finished() else super().players()

    def admit(self, profiles: Mapping[str, Profile]) -> None:
        """Settle what is to be tuned."""
        if self.axes:
            return
        settings, subject, players = self.settings, profiles["strategy"], self.players()
        spec = settings.subject.spec
        strategy = load(spec.source, spec.borrows, spec.weights).strategy
        own_names = {players[place].source: one.name for place, one in profiles.items()}
        self.manifest |= {
            "name": subject.name,
            "opponents": [one.name for one in labelled(settings.opponents, own_names)]
            or ["its start"],
            "start": subject.params,
            "axes": list(map(asdict, choose_axes(strategy, subject.params, settings.params))),
        }

    def play(self, pool: Pool) -> None:
        self.drop_orphans()
        evolve(self, pool)
        self.folder.save(check=check_winner(self, pool))

    def results(self) -> Tuning:
        return Tuning(self)

    def report(self, pool: Pool | None = None) -> RunResult[Any]:
        """The files of a run that was checked never give way to those of what is left of it."""
        results = self.results()
        return results if results._is_outdone else super().report(pool)

    def write_files(self, results: Tuning, pool: Pool | None) -> None:
        if results.summary["generations"]:
            subject = plain(self.settings.subject.changed(self._relative), ["params_file"])
            table = {"format": 1, "strategy": subject["source"], "params": results.params}
            table |= {key: subject[key] for key in ("weights", "player") if key in subject}
            note = "" if results.summary["complete"] else _UNCHECKED
            write_atomically(results.file, (note + tomli_w.dumps(table)).encode())

    def _relative(self, part: Entry) -> dict[str, str]:
        paths = {"source": is_path(part.source) and part.source, "weights": part.weights}
        return {
            key: os.path.relpath(path, self.path.resolve()) for key, path in paths.items() if path
        }

    def locate(self, fault: Fault, record: FaultRecord) -> str:
        job = fault.job
        assert isinstance(job, Trial)
        record["trial"] = {"values": job.seats[0].params, "opponent": job.column, "seed": job.seed}
        return super().locate(fault, record)

    def repeating(self, fault: FaultRecord) -> Settings:
        if not (trial := fault.get("trial")):
            return self.settings
        teams = self.settings.with_values(trial["values"]), self.settings.rivals[trial["opponent"]]
        return self.settings.one_pair(teams, fault["deal"], seed=trial["seed"])


tune = driver.function_of(TuningRun)
