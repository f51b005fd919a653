"""What a deal is worth in a game: the change that it makes to the chance of winning.

Judging each deal by the game's actual end would add the luck of all later deals. The chance comes
instead from a table, worked out for deals that end about as those of good players do.

A team's need is the points that it lacks to reach the target.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rows import A_WON, GAME_GOES_ON
from tichu_sim.engine.scoring import game_result
from tichu_sim.engine.streams import draw_below, draw_fraction
from tichu_sim.jit.dispatcher import Record, kernel

# The table's row n stands for the needs from 25n - 20 to 25n.
_GRID, _ROWS, _MIDDLE = 25, 80, 10
# How a deal ends for the team that goes out first, and for the other: points, and their chances.
_CARDS = {(200, 0): 0.25} | {
    (points, 100 - points): chance
    for points, chance in {0: 0.04, 25: 0.14, 50: 0.23, 75: 0.21, 100: 0.11, 125: 0.02}.items()
}
_WINNERS_CALLS = {0: 0.35, 100: 0.40, 200: 0.22, -100: 0.03}
_LOSERS_CALLS = {0: 0.76, -100: 0.12, -200: 0.12}

# Where the game is all but decided, a deal moves the chance so little that points must guide play.
_LEAST_SPREAD, _POINTS_SHARE = 0.05, 0.1
_MOST_DEALS_BEFORE, _FIRST_NEED = 12, 1000


class GameModel(NamedTuple):
    """Tables by the needs of the two teams, and the outcomes of a deal from which they follow."""

    chances: NDArray[np.float64]  # that the first team wins
    rates: NDArray[np.float64]  # points for a whole win: they make all deals vary alike
    outcomes: NDArray[np.int64]
    cumulative: NDArray[np.float64]


@cache
def game_model() -> GameModel:
    outcomes, weights = _outcomes()
    margin = int(np.abs(outcomes).max()) // _GRID
    needs = np.arange(1 - margin, _ROWS + margin + 1)
    ended = (1 + np.sign(needs[None, :] - needs[:, None])) / 2
    playing = slice(margin, margin + _ROWS)
    # Needs beyond the table count as ended games too, which the leader wins.
    after = [
        ended[margin - own :, margin - other :][:_ROWS, :_ROWS] for own, other in outcomes // _GRID
    ]
    for _ in range(60):
        ended[playing, playing] = np.tensordot(weights, after, 1)
    chances = ended[playing, playing].copy()
    spreads = np.sqrt(np.tensordot(weights, (after - chances) ** 2, 1))
    points_spread = np.sqrt(weights @ (outcomes[:, 0] - outcomes[:, 1]) ** 2)
    rates = points_spread / np.maximum(spreads, _LEAST_SPREAD)
    # Rounded, so that no machine's order of summing changes a training deal.
    return GameModel(chances.round(6), rates.round(1), outcomes, weights.cumsum().round(9))


def _outcomes() -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    found: dict[tuple[int, int], float] = {}
    parts = product(_CARDS.items(), _WINNERS_CALLS.items(), _LOSERS_CALLS.items())
    for ((won, left), of_cards), (made, of_made), (lost, of_lost) in parts:
        for outcome in ((won + made, left + lost), (left + lost, won + made)):
            found[outcome] = found.get(outcome, 0) + of_cards * of_made * of_lost / 2
    return np.array(list(found)), np.array(list(found.values()))


@kernel
def draw_score(table: Record, model: GameModel, stream: Record) -> None:
    """Set the score to one from the course of a game. A game that ends gives its last score."""
    target, score = table.rules.target_score, table.game_score
    score[0] = score[1] = max(target - _FIRST_NEED, 0)
    for _ in range(draw_below(stream, _MOST_DEALS_BEFORE)):
        drawn, index = draw_fraction(stream), 0
        while model.cumulative[index] < drawn:
            index += 1
        shift = 5 * draw_below(stream, 5) - 10  # off the grid
        first = score[0] + model.outcomes[index, 0] + shift
        second = score[1] + model.outcomes[index, 1] - shift
        if game_result(first, second, target) != GAME_GOES_ON:
            return
        score[0], score[1] = first, second


@kernel
def worth_of(deal: Record, model: GameModel) -> float:
    """What a finished deal is worth to the first team, in points."""
    table, lead = deal.table, deal.score[0] - deal.score[1]
    if not table.in_game:
        return float(lead)
    target, first, second = table.rules.target_score, table.game_score[0], table.game_score[1]
    after = win_chance(model, first + deal.score[0], second + deal.score[1], target)
    gain = after - win_chance(model, first, second, target)
    rate = _look_up(model.rates, target - first, target - second)
    return (1 - _POINTS_SHARE) * rate * gain + _POINTS_SHARE * lead


@kernel
def win_chance(model: GameModel, first: int, second: int, target: int) -> float:
    result = game_result(first, second, target)
    if result != GAME_GOES_ON:
        return 1.0 if result == A_WON else 0.0
    return _look_up(model.chances, target - first, target - second)


@kernel
def _look_up(table: NDArray[np.float64], own_need: int, other_need: int) -> float:
    row, down = _place_of(own_need)
    column, across = _place_of(other_need)
    upper = (1 - across) * table[row, column] + across * table[row, column + 1]
    lower = (1 - across) * table[row + 1, column] + across * table[row + 1, column + 1]
    return (1 - down) * upper + down * lower


@kernel
def _place_of(need: int) -> tuple[int, float]:
    place = min(max((need + _MIDDLE) / _GRID - 1, 0.0), _ROWS - 2.0)
    return int(place), place - int(place)
