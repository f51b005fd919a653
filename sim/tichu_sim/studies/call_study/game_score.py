"""The chance to win the game from each score, and the chance that a call needs there.

A game is finished by drawing played deals at random. For a call, its first deal is a forked one:
once as called and once as not, with the same deals after it. If a made call then adds `up` to the
chance of winning and a failed one takes `down`, the call needs down / (up + down).

The deals are split into independent batches, each of which gives the whole table. Their spread
holds both the luck of the deals and that of the drawing.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.jit import kernel
from tichu_sim.engine.rows import A_WON, GAME_GOES_ON
from tichu_sim.engine.scoring import game_result
from tichu_sim.stats.estimates import Estimate, mean, ratio, to_json, unseen_share
from tichu_sim.studies.call_study.stored import Columns
from tichu_sim.studies.call_study.table_rule import Chances

BATCHES = 20
CLOSE_CALLS = (0.35, 0.75)  # fitted chances
HIGHEST_TARGET = 10_000
_FEWEST_IN_A_BATCH = 10
_MOST_CLOSE_CALLS = 400_000
_FEWEST_GAMES, _MOST_GAMES = 500, 10_000  # in a batch, for each score
_STRIDE = 16  # drawn deals from one game's first to the next game's
_WIDEST_USEFUL = 0.25


def close_calls(chunks: Iterable[Columns], chances: Chances | None) -> Columns:
    """The first so many forks in which the call was a real question."""
    parts: list[Columns] = []
    names, found = ("made", "weight", "gain", "score_called", "score_uncalled"), 0
    for rows in chunks:
        fitted = chances.of(rows) if chances else np.zeros(len(rows["deal"]))
        is_close = (CLOSE_CALLS[0] <= fitted) & (fitted <= CLOSE_CALLS[1])
        chosen = np.flatnonzero(is_close & (rows["partner_called"] == 0))
        parts.append({name: rows[name][chosen[: _MOST_CLOSE_CALLS - found]] for name in names})
        found += len(parts[-1]["made"])
        if found == _MOST_CLOSE_CALLS:
            break
    return {name: np.concatenate([part[name] for part in parts]) for name in names}


def break_even(close: Columns) -> Estimate | None:
    """The chance at which a call gains no points."""
    if not (batches := _batches(close)):
        return None
    gains = [
        [np.average(close["gain"][rows], weights=close["weight"][rows]) for rows in batch]
        for batch in batches
    ]
    return _needed(np.array(gains))


def score_table(
    plain: NDArray[np.int16], close: Columns, target: int, seed: int
) -> list[dict[str, Any]]:
    """A record for each pair of scores, in tenths of the target. Empty if deals are too few."""
    if len(plain) < BATCHES * _FEWEST_IN_A_BATCH or target > HIGHEST_TARGET:
        return []
    scores = np.unique(np.arange(10) * target // 50 * 5)
    games = int(np.clip(len(plain) // BATCHES, _FEWEST_GAMES, _MOST_GAMES))
    batches = _batches(close)
    wins, swings = [], []
    for batch in range(BATCHES):
        generator = np.random.default_rng([seed, batch])
        future = _Future(generator, plain[batch::BATCHES], games, scores, target)
        plainly = future.wins_after(np.zeros((games, 2), np.int16))
        wins.append((plainly + 1 - plainly.T) / 2)
        if batches:
            swings.append([future.swing(close, rows) for rows in batches[batch]])
    won, swung = np.array(wins), np.array(swings)
    return [
        {
            "own": int(scores[own]),
            "other": int(scores[other]),
            "win": to_json(_win_chance(won[:, own, other], min(len(plain), BATCHES * games))),
            "needed": to_json(_needed(swung[:, :, own, other]) if batches else None),
        }
        for own, other in np.ndindex(len(scores), len(scores))
    ]


def _batches(close: Columns) -> list[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """For each batch, the indices of its made calls and of its failed ones."""
    made, failed = np.flatnonzero(close["made"]), np.flatnonzero(close["made"] == 0)
    if min(len(made), len(failed)) < BATCHES * _FEWEST_IN_A_BATCH:
        return []
    return [(made[batch::BATCHES], failed[batch::BATCHES]) for batch in range(BATCHES)]


def _win_chance(by_batch: NDArray[np.float64], games: int) -> Estimate | None:
    found = mean(by_batch)
    assert found is not None
    reach = max(found.half_width, unseen_share(games))
    return Estimate(found.value, found.value - reach, found.value + reach).clipped(0.0, 1.0)


def _needed(swings: NDArray[np.float64]) -> Estimate | None:
    """From each batch's swings by a made and by a failed call; None where they tell too little."""
    made, failed = swings.T
    difference = mean(made - failed)
    if difference is None or difference.side_of(0) <= 0:
        return None
    found = ratio(-failed, made - failed)
    if found is None or found.half_width > _WIDEST_USEFUL:
        return None
    return Estimate(*np.clip([found.value, found.low, found.high], 0.0, 1.0).tolist())


class _Future:
    """One batch's games: the same drawn deals follow every score and every first deal."""

    def __init__(
        self,
        generator: np.random.Generator,
        plain: NDArray[np.int16],
        games: int,
        scores: NDArray[np.int64],
        target: int,
    ) -> None:
        self._generator, self._games, self._scores, self._target = generator, games, scores, target
        self._longest = 100 + target // 10
        either_way = np.concatenate([plain, plain[:, ::-1]])
        self._deals = generator.choice(either_way, games * _STRIDE + self._longest)

    def wins_after(self, first_deals: NDArray[np.int16]) -> NDArray[np.float64]:
        wins = np.zeros((len(self._scores), len(self._scores)))
        _count_wins(first_deals, self._deals, self._scores, self._target, self._longest, wins)
        return wins / self._games

    def swing(self, close: Columns, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """What calling adds to the chance of winning, in these forks."""
        weights = close["weight"][rows]
        drawn = self._generator.choice(rows, self._games, p=weights / weights.sum())
        called, uncalled = close["score_called"][drawn], close["score_uncalled"][drawn]
        return self.wins_after(called) - self.wins_after(uncalled)


@kernel
def _count_wins(
    first_deals: NDArray[np.int16],
    deals: NDArray[np.int16],
    scores: NDArray[np.int64],
    target: int,
    longest: int,
    wins: NDArray[np.float64],
) -> None:
    for game in range(len(first_deals)):
        for row in range(len(scores)):
            for column in range(len(scores)):
                own = scores[row] + first_deals[game, 0]
                other = scores[column] + first_deals[game, 1]
                wins[row, column] += _finish(own, other, deals, game * _STRIDE, target, longest)


@kernel
def _finish(
    own: int, other: int, deals: NDArray[np.int16], first: int, target: int, longest: int
) -> float:
    """1 for a win and 0 for a loss. A game that reaches its cap counts as half a win."""
    for index in range(first, first + longest):
        result = game_result(own, other, target)
        if result != GAME_GOES_ON:
            return 1.0 if result == A_WON else 0.0
        own, other = own + deals[index, 0], other + deals[index, 1]
    return 0.5
