"""Play sets of parameter values against the opponents, all on the same cards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rows import A_WON, CAPPED, GAME_GOES_ON
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.workers.jobs import Fault, Heartbeat, Job, Series

if TYPE_CHECKING:
    from tichu_sim.plugins.seating import Player
    from tichu_sim.runs.entries import Entry
    from tichu_sim.studies.tune.settings import TuneSettings
    from tichu_sim.workers.pool import Pool

Scores: TypeAlias = NDArray[np.float64]

_GAMES_AT_ONCE = 2048


@dataclass(frozen=True)
class Trial(Job[Scores]):
    """For each swapped pair, team a's lead per deal, or its share of the two games."""

    seats: tuple[PlayerSpec, ...]
    rules: Rules
    seed: int
    max_game_deals: int | None  # None: single deals

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return self.seats

    def run(
        self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int
    ) -> Scores:
        from tichu_sim.plugins.lineup import Lineup

        lineup = Lineup(players, self.rules, self.seed, heartbeat)
        if self.max_game_deals is None:
            points = lineup.play_deals(first, count)["score"].astype(np.float64)
            scores = points[:, 0] - points[:, 1]
        else:
            ends = lineup.play_games(first, count, self.max_game_deals)["game_end"]
            ends = ends[ends != GAME_GOES_ON]
            scores = (ends == A_WON) + 0.5 * (ends == CAPPED)
        return scores.reshape(-1, 2).mean(axis=1)


@dataclass(eq=False)
class TrialFailed(Exception):
    """A strategy failed. `trial` has everything that it takes to see that again."""

    fault: Fault
    trial: Trial


def trial_of(
    settings: "TuneSettings", values: Mapping[str, float], opponent: "Entry", seed: int
) -> Trial:
    subject = settings.subject
    ours = replace(subject.spec, params=subject.params | dict(values))
    partner = subject.partner.spec if subject.partner else ours
    seats = (ours, opponent.team[0], partner, opponent.team[1])
    return Trial(seats, settings.rules, seed, settings.max_game_deals if settings.games else None)


def play_trials(
    pool: "Pool",
    settings: "TuneSettings",
    candidates: Sequence[Mapping[str, float]],
    purpose: str,
    count: int,
    label: str,
) -> Scores:
    """Scores by candidate, opponent and swapped pair. Each opponent has cards of its own."""
    seed, places, series = settings.seed_for(purpose), {}, {}
    for row, values in enumerate(candidates):
        for column, opponent in enumerate(settings.rivals):
            # A pool remembers speeds by name, so names are the same in every generation.
            name, trial = f"{row}-{column}", trial_of(settings, values, opponent, seed + column)
            places[name], series[name] = (row, column, trial), Series(name, trial, count)
            if settings.games:
                series[name] = replace(series[name], largest=_GAMES_AT_ONCE)
    scores = np.empty((len(candidates), len(settings.rivals), count // 2))
    try:
        for chunk in pool.run(list(series.values()), label=label, unit=settings.unit):
            row, column, _ = places[chunk.series.name]
            scores[row, column, chunk.first // 2 : (chunk.first + chunk.count) // 2] = chunk.value
    except Fault as fault:
        raise TrialFailed(fault, places[fault.series][2]) from None
    return scores
