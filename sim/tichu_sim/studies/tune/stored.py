"""A tuning run on disk: its manifest, and a checksummed file for each finished generation."""

import json
import math
from dataclasses import asdict, dataclass

import numpy as np

from tichu_sim.errors import InputError
from tichu_sim.reports.display import Interval
from tichu_sim.runs.config import validate
from tichu_sim.runs.folder import MANIFEST, RunFolder
from tichu_sim.runs.store import ChunkStore
from tichu_sim.studies.tune.settings import TuneSettings
from tichu_sim.studies.tune.space import Axis, values_at
from tichu_sim.workers.jobs import Chunk, Job, Series
from tichu_sim.workers.shipping import Inspection

_SHARE_AVERAGED = 0.25


@dataclass(frozen=True)
class Generation:
    """Points are in the coordinates of `space.Axis`."""

    points: list[list[float]]
    scores: list[float]
    """Of the candidates, in the order of `points`."""
    gain: Interval
    """Of the mean that the candidates were drawn around, over the start values."""
    next_mean: list[float]


class StoredTuning:
    def __init__(self, folder: RunFolder) -> None:
        self.folder, self.path = folder, folder.path
        where = str(self.path / MANIFEST)
        self.settings = validate(TuneSettings, folder.manifest.get("settings", 0), where, base=None)
        self._store = ChunkStore(self.path, ".json")
        # The store asks for a series, but reads only its name and its range.
        job: Job[bytes] = Inspection(self.settings.subject.spec)  # type: ignore[assignment]
        self._series = Series("generations", job, self.settings.generations, step=1)

    @property
    def axes(self) -> list[Axis]:
        """Empty until the strategy has been loaded."""
        try:
            return [Axis(**axis) for axis in self.folder.manifest.get("axes", ())]
        except TypeError as error:
            raise InputError(f"{self.path / MANIFEST}: damaged ({error}).") from None

    @property
    def population(self) -> int:
        """Twice Hansen's default, because every score is noisy."""
        usual = 4 + int(3 * math.log(len(self.axes) or 1))
        return self.settings.population or 2 * usual

    def add(self, number: int, generation: Generation) -> None:
        self._store.add(Chunk(self._series, number, 1, json.dumps(asdict(generation)).encode()))

    def generations(self) -> list[Generation]:
        """Those up to the first that is missing."""
        chunks = enumerate(self._store.read(self._series))
        return [Generation(**json.loads(one.value)) for at, one in chunks if one.first == at]

    def drop_damaged(self) -> None:
        """Delete damaged generations, and the later ones that grew out of them."""
        if gaps := self._store.gaps(self._series):
            for chunk in self._store.chunks(self._series)[gaps[0].start :]:
                chunk.path.unlink()
            self.folder.save(check=None)

    def winner(self, generations: list[Generation]) -> dict[str, float]:
        """The search's mean, averaged over the last generations to take out some of its jitter."""
        axes = self.axes
        if not generations:
            return {axis.name: axis.start for axis in axes}
        last = self.settings.average or math.ceil(_SHARE_AVERAGED * len(generations))
        means = [values_at(axes, one.next_mean) for one in generations[-last:]]
        return {
            axis.name: axis.rounded(float(np.mean([mean[axis.name] for mean in means])))
            for axis in axes
        }
