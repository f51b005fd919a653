"""A run in its folder. Each kind of run is a subclass, which says only what is its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Generic

from tichu_sim.engine.rules import described_rules
from tichu_sim.files import write_atomically
from tichu_sim.reports.files import write_report
from tichu_sim.reports.page import Facts, in_report
from tichu_sim.runs.entries import Entry, entries_in
from tichu_sim.runs.faults import FaultRecord, fault_record, sentence
from tichu_sim.runs.folder import CONFIG, RunFolder, command_on
from tichu_sim.runs.migrations import upgrade
from tichu_sim.runs.result import RunResult, Status
from tichu_sim.runs.settings import Settings, SettingsT
from tichu_sim.runs.store import ChunkStore
from tichu_sim.text import notice
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Chunk, Fault, Job, Series
from tichu_sim.workers.pool import Pool

KINDS: dict[str, type["Run[Any]"]] = {}  # those that have been imported
_FAULT_CONFIG = "fault.toml"


class Run(Generic[SettingsT]):
    """A kind needs `SETTINGS`, `results`, and `series` or `play`. The rest has defaults."""

    SETTINGS: ClassVar[type[Any]]
    CHUNK_SUFFIX: ClassVar[str] = ".bin"
    OUTLIVES_FAULTS: ClassVar[bool] = False  # the others play on without the one that failed

    settings: SettingsT

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "SETTINGS" in vars(cls):
            KINDS[cls.SETTINGS.KIND] = cls

    def __init__(self, folder: RunFolder, model: type[SettingsT] | None = None) -> None:
        self.folder, self.manifest = folder, folder.manifest
        self.store = ChunkStore(folder.path, self.CHUNK_SUFFIX)
        with folder.reading():
            self.settings, self.moved = upgrade(folder, model or self.SETTINGS)

    @property
    def path(self) -> Path:
        return self.folder.path

    @classmethod
    def read_inputs(cls, settings: SettingsT, progress: bool) -> dict[str, Any]:
        """What a new run copies into its manifest, so as not to depend on the user's files."""
        return {}

    def players(self) -> dict[str, Entry]:
        """Those that must load, with the code that the run began with, by their places."""
        return entries_in(self.settings)

    def admit(self, profiles: Mapping[str, Profile]) -> None:
        """Note, in the manifest or the settings, what loading the players showed."""

    def series(self) -> list[Series[bytes]]:
        """All that is to be played, if that is known beforehand."""
        return []

    def first_job(self) -> Job[Any] | None:
        """One like the first to be played, whose code can be compiled while the players load."""
        return next((series.job for series in self.series()), None)

    def play(self, pool: Pool) -> None:
        """Play and store whatever is missing."""
        self.fill(pool, self.series(), unit=self.settings.unit)

    def results(self) -> RunResult[Any]:
        """From what is stored, however much that is. It plays nothing."""
        raise NotImplementedError

    def write_files(self, results: Any, pool: Pool | None) -> None:
        """Those beside the report. Only after playing is there a pool."""

    def about(self) -> dict[str, Any]:
        """For the foot of the report."""
        entries = entries_in(self.settings).items()
        return {place: one.description for place, one in entries if ".partner" not in place}

    def locate(self, fault: Fault, record: FaultRecord) -> str:
        """Say when a fault in play happened, and add to its record what `repeating` needs."""
        return f"in deal {fault.deal}"

    def repeating(self, fault: FaultRecord) -> Settings:
        """Those of a run that meets the same fault, as soon as may be."""
        return self.settings

    def save(self, **changes: Any) -> None:
        # The config goes first and comes last, so that it never disagrees with the manifest.
        (self.path / CONFIG).unlink(missing_ok=True)
        self.folder.save(settings=self.settings.to_json(), **changes)
        if self.settings.TAKES_CONFIG:
            write_atomically(self.path / CONFIG, self.settings.to_toml())

    def fill(self, pool: Pool, series: Sequence[Series[bytes]], **progress: Any) -> None:
        """Play and store what is missing of some series. The keywords are those of `Pool.run`."""
        for chunk in pool.run(series, gaps=[self.store.gaps(one) for one in series], **progress):
            self.store.add(chunk)

    def counted(self, series: Series[bytes]) -> Iterator[Chunk[bytes]]:
        """Its chunks; but none after a fault, since how far the workers had got is chance."""
        return iter(()) if self.manifest.get("fault") else self.store.read(series)

    def note_code(self, loaded: Mapping[str, Mapping[str, str]]) -> None:
        """Record the modules that a bot first imported while it played."""
        code = self.manifest.get("code", {})
        if any(files.keys() - code.get(source, {}).keys() for source, files in loaded.items()):
            more = {source: {**files, **code.get(source, {})} for source, files in loaded.items()}
            self.folder.save(code=code | more)

    def status(self, is_complete: bool | None = None) -> Status:
        """By default, a run is complete when all of its series are."""
        if is_complete is None:
            is_complete = all(map(self.store.has, self.series()))
        fault = self.manifest.get("fault")
        fault = fault and {"command": self.command_for(fault, _FAULT_CONFIG)} | fault
        return {"format": 1, "complete": is_complete and not fault, "fault": fault}

    def note_fault(self, fault: Fault) -> None:
        """One in loading has the player's place for its series."""
        players = self.players()
        if fault.job is None:
            record = fault_record(fault, players[fault.series].label, players[fault.series].source)
        else:
            source = fault.job.specs[fault.player].source
            named = (one for one in players.values() if one.spec.source == source)
            record = fault_record(fault, next(named, Entry(source=source)).label, source)
        when = "" if fault.deal is None else f" failed {self.locate(fault, record)}:"
        record["reason"] = sentence(record["name"] + when, record["reason"])
        self.folder.save(fault=record)
        notice(record["reason"])

    def faults_by_config(self) -> dict[str, FaultRecord]:
        """The faults so far, each under the name of the config that is to repeat it."""
        fault = self.manifest.get("fault")
        return {_FAULT_CONFIG: fault} if fault and "command" not in fault else {}

    def command_for(self, fault: FaultRecord, config: str) -> str:
        again = self.repeating(fault)
        if not again.TAKES_CONFIG:
            # Format 1 did not keep the question as it was typed, and going on meets the fault too.
            return again.to_command() if "name" in fault else command_on(self.path, "resume")
        flag = [] if "config" in again.POSITIONAL else ["--config"]
        return command_on(self.path / config, again.KIND, *flag)

    def report(self, pool: Pool | None = None) -> RunResult[Any]:
        """Write the summary, the tables, the figures and report.html."""
        results = self.results()
        if self.folder.is_kept:
            for config, fault in self.faults_by_config().items():
                if (again := self.repeating(fault)).TAKES_CONFIG:
                    write_atomically(self.path / config, again.to_toml())
            self.write_files(results, pool)
            page = results._page()
            blocks = [*page.blocks, in_report("This run", self._facts())]
            write_report(self.path, results.summary, replace(page, blocks=blocks))
        return results

    def _facts(self) -> Facts:
        seed, rules = str(self.settings.seed), self.settings.rules
        version = self.manifest.get("begun_by") or self.manifest.get("version")
        shared = {"seed": seed, "rules": rules and described_rules(rules)}
        return Facts({**shared, **self.about(), "tichu-sim": version})
