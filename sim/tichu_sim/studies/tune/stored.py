"""A tuning run on disk, and the winner that follows from it."""

import json
import math
from dataclasses import asdict, dataclass
from typing import cast

import numpy as np

from tichu_sim.reports.display import Interval
from tichu_sim.runs.run import Run
from tichu_sim.studies.tune.settings import TuneSettings
from tichu_sim.studies.tune.space import Axis, values_at
from tichu_sim.workers.jobs import Chunk, Job, Series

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


class StoredTuning(Run[TuneSettings]):
    """Its manifest, and a checksummed file for each finished generation."""

    CHUNK_SUFFIX = ".json"

    @property
    def _series(self) -> Series[bytes]:
        # It is never played: the store reads only its name and its range.
        return Series("generations", cast(Job[bytes], None), self.settings.generations, step=1)

    @property
    def axes(self) -> list[Axis]:
        """Empty until the strategy has been loaded."""
        with self.folder.reading():
            return [Axis(**axis) for axis in self.manifest.get("axes", ())]

    @property
    def population(self) -> int:
        """Twice Hansen's default, because every score is noisy."""
        usual = 4 + int(3 * math.log(len(self.axes) or 1))
        return self.settings.population or 2 * usual

    def add(self, number: int, generation: Generation) -> None:
        self.store.add(Chunk(self._series, number, 1, json.dumps(asdict(generation)).encode()))

    def generations(self) -> list[Generation]:
        """Those up to the first that is missing."""
        chunks = enumerate(self.store.read(self._series))
        return [Generation(**json.loads(one.value)) for at, one in chunks if one.first == at]

    def is_finished(self) -> bool:
        """This deletes damaged generations."""
        return not self.store.gaps(self._series) and bool(self.manifest.get("check"))

    def drop_orphans(self) -> None:
        """Delete the generations that grew out of one that is lost."""
        for chunk in self.store.chunks(self._series)[len(self.generations()) :]:
            chunk.path.unlink()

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
