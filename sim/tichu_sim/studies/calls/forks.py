"""The experiment: play up to seat 0's decision, then finish the deal with the call and without."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import (
    answer_question,
    ask,
    board_on_stack,
    fork,
    play_out,
    pose_question,
    reset_seats,
)
from tichu_sim.engine.cards import (
    ACE,
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    SUITED,
    cards_of_rank,
    count_cards,
    has_bomb,
    up_to_rank,
)
from tichu_sim.engine.deal import apply_answer, is_call, start
from tichu_sim.engine.rows import GRAND_CALL, TICHU_CALL
from tichu_sim.engine.scoring import would_make_call
from tichu_sim.engine.state import BOMB_TICHU, EARLY_TICHU, GRAND, OVER, SEATS, TICHU
from tichu_sim.engine.streams import STUDY, draw_below, open_stream, stream_on_stack
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.studies.calls.sampling import deal_around, draw_hand
from tichu_sim.studies.playouts.silencing import player_on_stack, silenced
from tichu_sim.toolkit.planner import plan_hand

# A bit for each of the engine's decisions that is the moment. A seat that bombs before its first
# turn is asked then, for it will have no other chance.
DECISIONS = {
    "eight_cards": 1 << GRAND,
    "before_exchange": 1 << EARLY_TICHU,
    "first_turn": 1 << TICHU | 1 << BOMB_TICHU,
}
JACK, KING = 11, 13


@kernel
def fork_deals(
    board: Record,
    seed: int,
    first: int,
    decisions: int,
    may_call_later: bool,
    running_tickets: NDArray[np.int64],
    hand_size: int,
    bomb_boost: int,
    rows: NDArray[Any],
) -> None:
    stream = stream_on_stack()
    for index in range(len(rows)):
        open_stream(stream, seed, first + index, STUDY)
        hand, rows[index].stratum = draw_hand(stream, running_tickets, hand_size, bomb_boost)
        deal_around(board.deal, stream, hand)
        start(board.deal, draw_below(stream, SEATS))
        reset_seats(board, seed, first + index)
        play_to_decision(board, decisions)
        if board.deal.decision != OVER:
            note_features(rows[index], board.deal)
            play_both_ways(rows[index], board, may_call_later)


@kernel
def play_to_decision(board: Record, decisions: int) -> None:
    """Seat 0 declines every earlier call, so that strong hands get here too."""
    deal = board.deal
    while deal.decision != OVER and not (deal.actor == 0 and decisions >> deal.decision & 1):
        if deal.actor == 0 and is_call(deal.decision):
            apply_answer(deal, 0)
        else:
            seat = pose_question(board)
            answer_question(board, seat, ask(board, seat))


@kernel
def note_features(row: Record, deal: Record) -> None:
    hand, calls = deal.hands[0], deal.table.now.calls
    plan = plan_hand(hand)
    row.reached, row.hand = 1, hand
    row.aces = count_cards(hand & cards_of_rank(ACE))
    row.kings = count_cards(hand & cards_of_rank(KING))
    row.dragon, row.phoenix = hand & DRAGON != 0, hand & PHOENIX != 0
    row.dog, row.mahjong = hand & DOG != 0, hand & MAHJONG != 0
    row.bomb = has_bomb(hand)
    row.plays = plan.plays
    row.low_singles = count_cards(plan.singles & SUITED & up_to_rank(JACK))
    row.opponent_called, row.partner_called = calls[1] + calls[3] != 0, calls[2] != 0


@kernel
def play_both_ways(row: Record, board: Record, may_call_later: bool) -> None:
    call = GRAND_CALL if board.deal.decision == GRAND else TICHU_CALL
    uncalled, silent = board_on_stack(), player_on_stack()
    fork(uncalled, board)
    if not may_call_later:
        uncalled.seats[0].player = silenced(board.seats[0].player, silent)
    row.made = finish(board, 1, call)
    row.made_uncalled = finish(uncalled, 0, call)
    row.called_later = uncalled.deal.table.now.calls[0] != 0
    for team in range(2):
        row.score_called[team] = board.deal.score[team]
        row.score_uncalled[team] = uncalled.deal.score[team]


@kernel
def finish(board: Record, answer: int, call: int) -> bool:
    apply_answer(board.deal, answer)
    play_out(board)
    return would_make_call(board.deal.table, 0, call)
