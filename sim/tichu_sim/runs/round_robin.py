"""A tournament or a match in its folder: settings, pairings, faults and chunks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from tichu_sim.errors import InputError
from tichu_sim.runs.config import validate
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.folder import MANIFEST, RunFolder
from tichu_sim.runs.pairings import PairingJob, table_in, totals_in
from tichu_sim.runs.round_robin_settings import MatchSettings, Settings
from tichu_sim.runs.store import ChunkStore, write_atomically
from tichu_sim.stats.totals import Totals
from tichu_sim.workers.jobs import Series

CONFIG = "config.toml"
MODELS: dict[str, type[Settings]] = {"tournament": Settings, "match": MatchSettings}

# Without rows to hold, only the time that a chunk takes bounds it.
_LARGEST_WITHOUT_ROWS = 1 << 24


@dataclass(frozen=True)
class Pairing:
    a: Entry
    b: Entry
    job: PairingJob
    series: Series[bytes]

    @property
    def names(self) -> tuple[str, str]:
        return self.job.names


class StoredRun:
    def __init__(self, folder: RunFolder) -> None:
        if folder.kind not in MODELS:
            raise InputError(f"{folder.path}: holds a run of `{folder.kind}`, not a tournament.")
        self.folder = folder
        self.path = folder.path
        self.store = ChunkStore(folder.path, ".parquet")
        where = str(folder.path / MANIFEST)
        if not isinstance(folder.manifest.get("settings"), dict):
            raise InputError(f"{where}: damaged: it has no settings.")
        self.settings = validate(MODELS[folder.kind], folder.manifest["settings"], where, base=None)

    @property
    def names(self) -> list[str]:
        return [entry.name or entry.source for entry in self.settings.strategies]

    @property
    def faults(self) -> dict[str, dict[str, Any]]:
        """By name: why each disqualified strategy is out."""
        return dict(self.folder.manifest.get("faults", {}))

    @property
    def count(self) -> int:
        """Deals or games per pairing when all is played. A match may stop short of its limit."""
        return int(self.folder.manifest.get("stopped_at", self.settings.count))

    def save(self, settings: Settings, **changes: Any) -> None:
        # The config goes first and comes last, so that it never disagrees with the manifest.
        (self.path / CONFIG).unlink(missing_ok=True)
        self.folder.save(settings=settings.to_json(), **changes)
        self.settings = settings
        write_atomically(self.path / CONFIG, settings.to_toml())

    def pairings(self) -> list[Pairing]:
        """Those that count: between strategies that are not disqualified."""
        standing = [name not in self.faults for name in self.names]
        return [
            self._pairing(a, b) for a, b in self.settings.opponents if standing[a] & standing[b]
        ]

    def _pairing(self, first: int, second: int) -> Pairing:
        settings, names = self.settings, self.names
        a, b = settings.strategies[first], settings.strategies[second]
        job = PairingJob(
            names=(names[first], names[second]),
            seats=tuple(spec for pair in zip(a.team, b.team, strict=True) for spec in pair),
            rules=settings.rules,
            seed=settings.seed,
            max_game_deals=None if settings.games is None else settings.max_game_deals,
            totals_only=settings.totals_only,
        )
        series = Series(
            f"{first:02}-{second:02}",
            job,
            start=settings.start,
            stop=settings.start + self.count,
            largest=_LARGEST_WITHOUT_ROWS if settings.totals_only else job.at_once,
        )
        return Pairing(a, b, job, series)

    def totals(self, series: Series[bytes]) -> Totals:
        return sum((totals_in(chunk.value) for chunk in self.store.read(series)), Totals.empty())

    def tables(self, pairing: Pairing, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """A pairing's rows in playing order, a chunk at a time."""
        return (table_in(chunk.value, columns) for chunk in self.store.read(pairing.series))
