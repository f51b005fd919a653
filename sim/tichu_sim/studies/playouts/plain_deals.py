"""Ordinary deals of self-play, from whose scores the rest of a game is drawn."""

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import play_out
from tichu_sim.engine.loops import begin_deal
from tichu_sim.jit.dispatcher import Record, kernel


@kernel
def play_plain_deals(board: Record, seed: int, first: int, scores: NDArray[np.int16]) -> None:
    """Fill in `scores[deal, team]` from one deal of each swapped pair: its twin mirrors it."""
    board.deal.table.game_score[0] = board.deal.table.game_score[1] = 0
    for index in range(len(scores)):
        begin_deal(board, seed, 2 * (first + index), False)
        play_out(board)
        scores[index, 0], scores[index, 1] = board.deal.score[0], board.deal.score[1]
