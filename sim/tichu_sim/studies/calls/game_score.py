"""The chance to win the game from each score, and the chance that a call needs there.

A game is finished by drawing played deals at random. For a call, its first deal is a forked one:
once as called and once as not, with the same deals after it. The deals are split into independent
batches, each of which gives the whole table: their spread holds the luck of deals and draws alike.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rows import A_WON, GAME_GOES_ON
from tichu_sim.engine.scoring import game_result
from tichu_sim.jit.dispatcher import kernel
from tichu_sim.stats.estimates import Estimate, around, to_json, unseen_share
from tichu_sim.studies.calls.bands import BATCHES, FEWEST_DEALS, batch_of, chance_needed
from tichu_sim.studies.calls.design import Columns
from tichu_sim.studies.calls.settings import HIGHEST_TARGET

_FEWEST_GAMES, _MOST_GAMES = 200, 6_000  # in a batch, for each score and band
_STRIDE = 16  # drawn deals from one game's first to the next game's


def score_table(
    plain: NDArray[np.int16],
    bands: Sequence[Columns],
    target: int,
    seed: int,
    among: Sequence[int] = (),
) -> list[dict[str, Any]]:
    """A record for each pair `among` some scores, or else among the tenths of the target.

    Empty if deals are too few. A pair's record does not depend on the other scores.
    """
    if len(plain) < FEWEST_DEALS or target > HIGHEST_TARGET:
        return []
    scores = np.unique(among or np.arange(10) * target // 50 * 5)
    games = int(np.clip(len(plain) // BATCHES, _FEWEST_GAMES, _MOST_GAMES))
    wins = np.zeros((BATCHES, len(scores), len(scores)))
    swings = np.zeros((BATCHES, len(bands), len(scores), len(scores)))
    for batch in range(BATCHES):
        generator = np.random.default_rng([seed, batch])
        future = _Future(generator, plain[batch::BATCHES], games, scores, target)
        plainly = future.wins_after(np.zeros((games, 2), np.int16))
        wins[batch] = (plainly + 1 - plainly.T) / 2
        for index, band in enumerate(bands):
            swings[batch, index] = future.swing(batch_of(band, batch))
    return [
        {
            "own": int(scores[own]),
            "other": int(scores[other]),
            "win": to_json(_win_chance(wins[:, own, other], min(len(plain), BATCHES * games))),
            "needed": to_json(chance_needed(bands, swings[:, :, own, other])),
        }
        for own, other in np.ndindex(len(scores), len(scores))
    ]


def _win_chance(by_batch: NDArray[np.float64], games: int) -> Estimate:
    value, variance = float(by_batch.mean()), float(by_batch.var(ddof=1)) / BATCHES
    return around(value, variance, BATCHES - 1, at_least=unseen_share(games)).clipped(0.0, 1.0)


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

    def swing(self, forks: Columns) -> NDArray[np.float64]:
        """What calling adds to the chance of winning, in these forks."""
        chances = forks["weight"] / forks["weight"].sum()
        drawn = self._generator.choice(len(chances), self._games, p=chances)
        called, uncalled = forks["score_called"][drawn], forks["score_uncalled"][drawn]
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
