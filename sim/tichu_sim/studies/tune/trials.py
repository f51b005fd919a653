"""Play sets of parameter values against the opponents, all on the same cards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rows import A_WON, CAPPED, GAME_GOES_ON
from tichu_sim.runs.pairings import TeamsJob, seats_of
from tichu_sim.workers.jobs import Heartbeat, Series

if TYPE_CHECKING:
    from tichu_sim.plugins.seating import Player
    from tichu_sim.studies.tune.settings import TuneSettings
    from tichu_sim.workers.pool import Pool

Scores: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Trial(TeamsJob[Scores]):
    """For each swapped pair, team a's lead per deal, or its share of the two games."""

    row: int  # the candidate
    column: int  # the opponent

    def run(
        self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int
    ) -> Scores:
        rows = self.rows(self.lineup(players, heartbeat), first, count)
        if self.max_game_deals is None:
            scores = rows["score"][:, 0].astype(np.float64) - rows["score"][:, 1]
        else:
            ends = rows["game_end"][rows["game_end"] != GAME_GOES_ON]
            scores = (ends == A_WON) + 0.5 * (ends == CAPPED)
        return scores.reshape(-1, 2).mean(axis=1)


def play_trials(
    pool: "Pool",
    settings: "TuneSettings",
    candidates: Sequence[Mapping[str, float]],
    purpose: str,
    count: int,
    label: str,
) -> Scores:
    """Scores by candidate, opponent and swapped pair. Each opponent has cards of its own."""
    seed, trials = settings.seed_for(purpose), {}
    for row, values in enumerate(candidates):
        for column, opponent in enumerate(settings.rivals):
            seats = seats_of(settings.with_values(values).team, opponent.team)
            # A pool remembers speeds by name, so names are the same in every generation.
            trial = Trial(seats, settings.rules, seed + column, settings.game_cap, row, column)
            trials[f"{row}-{column}"] = trial
    series = [Series(name, trial, count, largest=trial.at_once) for name, trial in trials.items()]
    scores = np.empty((len(candidates), len(settings.rivals), count // 2))
    for chunk in pool.run(series, label=label, unit=settings.unit):
        trial, pairs = trials[chunk.series.name], len(chunk.value)
        scores[trial.row, trial.column, chunk.first // 2 : chunk.first // 2 + pairs] = chunk.value
    return scores
