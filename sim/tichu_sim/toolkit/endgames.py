"""Exact endgames. With two seats left, each knows the other's cards by counting."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.answers import encode_wish
from tichu_sim.engine.board import answer_question, ask, board_on_stack, pose_question
from tichu_sim.engine.scoring import team_of
from tichu_sim.engine.state import OVER, SEATS
from tichu_sim.engine.view.numba_type import seat_of
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import record_on_stack
from tichu_sim.toolkit.layouts import Layout
from tichu_sim.toolkit.minimax import SEARCH, solve
from tichu_sim.toolkit.outcomes import UNSOLVED
from tichu_sim.toolkit.rollouts import begin_rollout, four_hands, imagine

_search_on_stack = record_on_stack(SEARCH)


class Solution(NamedTuple):
    """How an endgame goes if both seats play their best."""

    solved: bool
    """False while cards are hidden, or if the budget ran out. The other fields are then 0."""
    choice: int
    """A best answer to the question being asked."""
    points: int
    """The own team's score for the whole deal, minus the other's."""


@kernel
def solve_endgame(view: View, budget: int) -> Solution:
    """Solve the deal if only one other seat holds cards, trying at most `budget` choices."""
    seat, counts, unseen = seat_of(view), view.counts, view.unseen
    if (counts[1] > 0) + (counts[2] > 0) + (counts[3] > 0) > 1:
        return Solution(False, 0, 0)
    layout = seat.hand, unseen * (counts[1] > 0), unseen * (counts[2] > 0), unseen * (counts[3] > 0)
    board = board_on_stack()
    imagine(board, seat, layout, seat.player, 0)
    choice, points = solve(_search_on_stack(), board.deal, seat.plays, budget)
    return Solution(False, 0, 0) if points == UNSOLVED else Solution(True, choice, points)


@kernel
def solved_rollout(
    view: View, layout: Layout | NDArray[np.int64], choice: Any, seed: int, budget: int
) -> int:
    """Like `rollout`, but once two seats are left, both play their best.

    Where `budget` choices do not solve the rest, the strategy's `player` makes one more decision,
    and the search begins again.
    """
    return solved_points(seat_of(view), four_hands(layout), encode_wish(choice), seed, budget)


@kernel
def knows_all_cards(deal: Record) -> bool:
    """A seat that has just gone out may still wish or give, and cannot tell two hands apart."""
    return SEATS - deal.table.now.seats_out - (deal.hands[deal.actor] != 0) <= 1


@kernel
def solved_points(seat: Record, layout: Layout, answer: int, seed: int, budget: int) -> int:
    board, team = board_on_stack(), team_of(seat.number)
    begin_rollout(board, seat, layout, answer, seed)
    deal = board.deal
    while deal.decision != OVER:
        actor = pose_question(board)
        if knows_all_cards(deal):
            _, points = solve(_search_on_stack(), deal, actor.plays, budget)
            if points != UNSOLVED:
                return points if team_of(actor.number) == team else -points
        answer_question(board, actor, ask(board, actor))
    return deal.score[team] - deal.score[1 - team]
