"""A tournament or a match in its folder: its pairings, their chunks, and who is disqualified."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.runs.entries import Entry, labelled
from tichu_sim.runs.faults import FaultRecord, disqualification, fault_record
from tichu_sim.runs.folder import read_run
from tichu_sim.runs.pairings import PairingJob, seats_of, table_in
from tichu_sim.runs.round_robin_settings import (
    MatchSettings,
    RoundRobinSettings,
    TournamentSettings,
)
from tichu_sim.runs.run import Run
from tichu_sim.runs.settings import Settings
from tichu_sim.text import notice
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Fault, Series


@dataclass(frozen=True)
class Pairing:
    indices: tuple[int, int]  # into the run's strategies
    job: PairingJob
    series: Series[bytes]

    @property
    def names(self) -> tuple[str, str]:
        return self.job.names


class RoundRobin(Run[RoundRobinSettings]):
    CHUNK_SUFFIX = ".parquet"
    OUTLIVES_FAULTS = True

    @property
    def names(self) -> list[str]:
        return [entry.name or entry.source for entry in self.settings.strategies]

    @property
    def faults(self) -> dict[str, FaultRecord]:
        """By name: why each disqualified strategy is out."""
        return dict(self.manifest.get("faults", {}))

    @property
    def count(self) -> int:
        """Deals or games per pairing when all is played. A match may stop short of its limit."""
        return int(self.manifest.get("stopped_at", self.settings.count))

    def players(self, indices: Container[int] | None = None) -> dict[str, Entry]:
        """By default, all that are not disqualified. A new one may bear such a name."""
        if indices is None:
            entered, faults = len(self.manifest["settings"]["strategies"]), self.faults
            indices = {
                at for at, name in enumerate(self.names) if at >= entered or name not in faults
            }
        return {place: one for place, one in super().players().items() if _index(place) in indices}

    def admit(self, profiles: Mapping[str, Profile]) -> None:
        players = self.players()
        own_names = {players[place].source: one.name for place, one in profiles.items()}
        entered, left_out = self.settings.strategies, self.settings.left_out
        # Those that were left out come last, so that they give way where a name is taken.
        absent = [Entry(source=name, name=name) for name in left_out]
        named = labelled(entered, own_names)
        renamed = (one.label for one in labelled([*named, *absent], {})[len(named) :])
        left_out = dict(zip(renamed, left_out.values(), strict=True))
        self.settings = replace(self.settings, strategies=named, left_out=left_out)

    def pairings(self) -> list[Pairing]:
        """Those that count: between strategies that are not disqualified."""
        names, faults = self.names, self.faults
        return [
            self._pairing((a, b), (names[a], names[b]))
            for a, b in self.settings.opponents
            if names[a] not in faults and names[b] not in faults
        ]

    def _pairing(self, indices: tuple[int, int], names: tuple[str, str]) -> Pairing:
        settings = self.settings
        a, b = (settings.strategies[index] for index in indices)
        cap = settings.game_cap
        seats = seats_of(a.team, b.team)
        job = PairingJob(seats, settings.rules, settings.seed, cap, names, settings.totals_only)
        name = "{:02}-{:02}".format(*indices)
        return Pairing(indices, job, job.series(name, self.count, settings.start))

    def series(self) -> list[Series[bytes]]:
        return [pairing.series for pairing in self.pairings()]

    def tables(
        self, series: Series[bytes], columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """A pairing's rows in playing order, a chunk at a time."""
        return (table_in(chunk.value, columns) for chunk in self.store.read(series))

    def note_fault(self, fault: Fault) -> None:
        """Disqualify it."""
        pairing = next((one for one in self.pairings() if one.series.name == fault.series), None)
        index = pairing.indices[fault.player % 2] if pairing else _index(fault.series)
        entry, name = self.settings.strategies[index], self.names[index]
        record = fault_record(fault, name, entry.source)
        record["pairing"] = list(pairing.names) if pairing else None
        self.folder.save(faults=self.faults | {name: record})
        notice(disqualification(name, record, "is"))

    def faults_by_config(self) -> dict[str, FaultRecord]:
        return {
            f"fault-{self.names.index(name):02}.toml": fault | {"name": name}
            for name, fault in self.faults.items()
        }

    def repeating(self, fault: FaultRecord) -> Settings:
        names = fault["pairing"] or [fault["name"]] * 2
        teams = [self.settings.strategies[self.names.index(name)] for name in names]
        return self.settings.one_pair(teams, fault["deal"])


def _index(place: str) -> int:
    """Of a place such as `strategies[2].partner`."""
    return int(place.partition("[")[2].partition("]")[0])


def read_round_robin(folder: PathArgument) -> RoundRobin:
    """For reading only."""
    opened = read_run(folder)
    for model in (TournamentSettings, MatchSettings):
        if opened.kind == model.KIND:
            return RoundRobin(opened, model)
    raise InputError(f"{opened.path}: holds a run of `{opened.kind}`, not a tournament.")
