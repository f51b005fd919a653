"""The search: its generations, and the check of its winner on cards that it never saw."""

import json
import math
import time
from dataclasses import asdict, dataclass
from typing import Any, cast

import numpy as np
from cmaes import CMA

from tichu_sim.reports.display import Interval, plus_minus
from tichu_sim.runs.run import Run
from tichu_sim.stats import estimates
from tichu_sim.studies.tune.settings import TuneSettings
from tichu_sim.studies.tune.space import Axis, values_at
from tichu_sim.studies.tune.trials import Scores, play_trials
from tichu_sim.workers.jobs import Chunk, Job, Series
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.progress import notice

_SECONDS_BETWEEN_NOTICES = 5
# About the most by which a single decision moves a swapped pair's lead per deal.
_LARGE_SWING = 200.0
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
    """A tuning run on disk: its manifest, and a checksummed file for each finished generation."""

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


def evolve(run: StoredTuning, pool: Pool) -> None:
    """Play the generations that are missing."""
    settings, done = run.settings, run.generations()
    limits = np.array([axis.limits for axis in run.axes])
    search = CMA(np.zeros(len(limits)), settings.step, limits, population_size=run.population)
    # The search's whole state follows from what it was told, so none of it is stored.
    for generation in done:
        _tell(search, generation.points, generation.scores)
    told_at = time.monotonic()
    for number in range(len(done), settings.generations):
        label = f"Generation {number + 1} of {settings.generations}"
        generation = _play_generation(run, pool, search, number, label)
        run.add(number, generation)
        if pool.shows_progress and time.monotonic() - told_at > _SECONDS_BETWEEN_NOTICES:
            told_at = time.monotonic()
            [gain] = plus_minus([generation.gain], percent=bool(settings.games), signed=True)
            unit = "points of win rate" if settings.games else "points per deal"
            notice(f"{label}: {gain} {unit} over the start.")


def _play_generation(
    run: StoredTuning, pool: Pool, search: CMA, number: int, label: str
) -> Generation:
    settings, axes = run.settings, run.axes
    search.reseed_rng(settings.seed_for(f"candidates {number}") % 2**32)
    points = [search.ask().tolist() for _ in range(run.population)]
    # The mean and the start values play too, only so that progress can be seen.
    entrants = [values_at(axes, at) for at in (*points, search.mean.tolist(), [0.0] * len(axes))]
    played = play_trials(pool, settings, entrants, f"generation {number}", settings.count, label)
    scores = played[:-2].mean(axis=(1, 2)).tolist()
    _tell(search, points, scores)
    gain = _estimate((played[-2] - played[-1]).mean(axis=0), bool(settings.games))
    return Generation(points, scores, gain, search.mean.tolist())


def _tell(search: CMA, points: list[list[float]], scores: list[float]) -> None:
    search.tell([(np.array(point), -score) for point, score in zip(points, scores, strict=True)])


def check_winner(run: StoredTuning, pool: Pool) -> dict[str, Any]:
    """The winner and the start values on the same fresh cards, overall and by opponent."""
    settings, in_games = run.settings, bool(run.settings.games)
    entrants = [run.winner([]), run.winner(run.generations())]
    start, tuned = play_trials(
        pool, settings, entrants, "check", settings.check_count, "Checking the winner"
    )
    seed, names = settings.seed_for("check"), run.manifest["opponents"]
    return {
        settings.unit: settings.check_count,
        **_compare(start.mean(axis=0), tuned.mean(axis=0), in_games),
        "opponents": [
            {"name": name, "seed": seed + at, **_compare(start[at], tuned[at], in_games)}
            for at, name in enumerate(names)
        ],
    }


def _compare(start: Scores, tuned: Scores, in_games: bool) -> dict[str, Interval]:
    return {
        "start": _estimate(start, in_games, least=0.0),
        "tuned": _estimate(tuned, in_games, least=0.0),
        "gain": _estimate(tuned - start, in_games),
    }


def _estimate(pairs: Scores, in_games: bool, least: float = -1.0) -> Interval:
    """A mean over swapped pairs. Between near twins, allow for swings that the sample missed."""
    value, count = float(pairs.mean()), len(pairs)
    missed = estimates.doubt(pairs - value) * estimates.unseen_share(count)
    at_least = missed * (1.0 if in_games else _LARGE_SWING)
    found = estimates.around(value, float(pairs.var(ddof=1)) / count, count - 1, at_least=at_least)
    return (found.clipped(least, 1.0) if in_games else found).to_json()
