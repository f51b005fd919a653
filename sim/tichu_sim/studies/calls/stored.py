"""A call study in its folder: settings, series and rows."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.errors import InputError
from tichu_sim.runs.config import validate
from tichu_sim.runs.folder import MANIFEST, RunFolder
from tichu_sim.runs.store import ChunkStore
from tichu_sim.studies.calls import design
from tichu_sim.studies.calls.jobs import ForkJob, PlainJob, columns_in
from tichu_sim.studies.calls.settings import CallSettings
from tichu_sim.workers.jobs import Series

FORMAT = 1  # of the rows, their weights and the summary
_FORKS_PER_PLAIN_DEAL = 4
_MOST_PLAIN_DEALS = 500_000

Columns: TypeAlias = dict[str, NDArray[Any]]


class StoredStudy:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.path = folder, folder.path
        manifest, where = folder.manifest, str(folder.path / MANIFEST)
        version = manifest.get("calls_format")
        if not isinstance(manifest.get("settings"), dict) or not isinstance(version, int):
            raise InputError(f"{where}: damaged: its settings or their format are missing.")
        if version > FORMAT:
            raise InputError(
                f"{self.path}: a call study of format {version}, and this tichu-sim reads format "
                f"{FORMAT}. Upgrade tichu-sim."
            )
        self.settings = settings = validate(CallSettings, manifest["settings"], where, base=None)
        self.store = ChunkStore(folder.path, ".npz")
        table = (settings.strategy.spec, settings.rules, settings.seed)
        job = ForkJob(*table, settings.moment, settings.hand_size, settings.may_call_later)
        plain_deals = min(settings.deals // _FORKS_PER_PLAIN_DEAL, _MOST_PLAIN_DEALS)
        self.forks = Series("forks", job, settings.deals, step=1)
        self.plain = Series("plain", PlainJob(*table), plain_deals, step=1)

    @property
    def name(self) -> str:
        """The strategy's."""
        entry = self.settings.strategy
        return str(entry.name or self.folder.manifest.get("name") or entry.label)

    @property
    def fault(self) -> dict[str, Any] | None:
        return self.folder.manifest.get("fault")

    def played(self, series: Series[bytes]) -> int:
        # How far the workers had got when the strategy failed is chance, so none of it counts.
        return 0 if self.fault else sum(chunk.count for chunk in self.store.chunks(series))

    def rows(self) -> Iterator[Columns]:
        """The forked deals that reached the decision, in order, a chunk at a time."""
        empty = np.zeros(0, design.FORK)
        yield self._completed({name: empty[name] for name in design.FORK.names or ()}, 0)
        for chunk in () if self.fault else self.store.read(self.forks):
            yield self._completed(columns_in(chunk.value), chunk.first)

    def _completed(self, stored: Columns, first: int) -> Columns:
        reached = np.flatnonzero(stored.pop("reached"))
        rows = {name: column[reached] for name, column in stored.items()}
        margins = rows["score_called"] - rows["score_uncalled"]
        return rows | {
            "deal": first + reached,
            "fresh": (first + reached) % 2 == 1,
            "weight": design.stratum_weights(self.settings.hand_size)[rows["stratum"]],
            "gain": margins[:, 0] - margins[:, 1],
        }

    def plain_scores(self) -> NDArray[np.int16]:
        chunks = () if self.fault else self.store.read(self.plain)
        scores = [columns_in(chunk.value)["score"] for chunk in chunks]
        return np.concatenate([np.zeros((0, 2), np.int16), *scores])
