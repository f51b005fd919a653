"""The search: its generations, and the check of its winner on cards that it never saw."""

import time
from typing import Any

import numpy as np
from cmaes import CMA

from tichu_sim.reports.display import Interval, plus_minus
from tichu_sim.stats import estimates
from tichu_sim.studies.tune.space import values_at
from tichu_sim.studies.tune.stored import Generation, StoredTuning
from tichu_sim.studies.tune.trials import Scores, play_trials
from tichu_sim.text import notice
from tichu_sim.workers.pool import Pool

_SECONDS_BETWEEN_NOTICES = 5
# About the most by which a single decision moves a swapped pair's lead per deal.
_LARGE_SWING = 200.0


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
