"""Play a deal on from a view, with imagined hands and the strategy's `player` in every seat."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.answers import encode_wish
from tichu_sim.engine.board import (
    answer_question,
    board_on_stack,
    play_out,
    player_at,
    pose_question,
    reset_seats,
    table_at,
    wire,
)
from tichu_sim.engine.cards import DECK, count_cards
from tichu_sim.engine.deal import is_legal
from tichu_sim.engine.scoring import team_of
from tichu_sim.engine.state import BOMB_TICHU, EXCHANGE, GRAND, SEATS
from tichu_sim.engine.streams import STUDY, draw_card, open_stream, stream_on_stack
from tichu_sim.engine.tricks import note_holders
from tichu_sim.engine.view.numba_type import seat_of
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import copy_record
from tichu_sim.toolkit.layouts import Layout


@kernel
def rollout(view: View, layout: Layout | NDArray[np.int64], choice: Any, seed: int) -> int:
    """Make a choice, play the deal out, and return the own team's score minus the other's.

    `choice` is what the hook that is being asked could return, gifts as a tuple or an array.
    All chance from then on follows from `seed`: give every candidate the same layouts and seeds.
    """
    return points_after(seat_of(view), four_hands(layout), encode_wish(choice), seed)


@kernel
def four_hands(layout: Layout | NDArray[np.int64]) -> Layout:
    if len(layout) != SEATS:
        raise ValueError("a layout has four hands")
    return layout[0], layout[1], layout[2], layout[3]


@kernel
def points_after(seat: Record, layout: Layout, answer: int, seed: int) -> int:
    board = board_on_stack()
    begin_rollout(board, seat, layout, answer, seed)
    play_out(board)
    team = team_of(seat.number)
    return board.deal.score[team] - board.deal.score[1 - team]


@kernel
def begin_rollout(board: Record, seat: Record, layout: Layout, answer: int, seed: int) -> None:
    """Set a new board to the imagined deal, just after the seat's answer."""
    imagine(board, seat, layout, model_of(seat), seed)
    actor = pose_question(board)
    copy_plays(actor.plays, seat.plays)  # `shortlist` may have struck some off
    if not is_legal(board.deal, actor.plays, answer):
        raise ValueError("the choice given to rollout is not a legal answer to this question")
    answer_question(board, actor, answer)


@kernel
def copy_plays(copy: Record, plays: Record) -> None:
    copy.count = plays.count
    for index in range(plays.count):
        copy.items[index] = plays.items[index]


@kernel
def model_of(seat: Record) -> int:
    model = player_at(seat.player).model
    if not model:
        raise ValueError("this strategy has no player for its rollouts: set Strategy(player=...)")
    return model


@kernel
def imagine(board: Record, seat: Record, layout: Layout, player: int, seed: int) -> None:
    """Set a new board to the question that `seat` faces, with these hands and one player for all.

    What the other seats gave each other is not known, and they see it as no card.
    """
    deal, me = board.deal, seat.number
    check_layout(seat, layout)
    wire(board)
    copy_record(deal.table, table_at(seat.table))
    deal.decision, deal.actor = seat.decision, me
    for step in range(SEATS):
        number = (me + step) & 3
        board.seats[number].player = player
        deal.hands[number] = deal.first_eight[number] = deal.dealt[number] = layout[step]
        for gift in range(3):
            deal.gifts[number, gift] = 0
    for gift in range(3):
        deal.gifts[me, gift] = seat.gave[gift]
        deal.gifts[(me + 1 + gift) & 3, 2 - gift] = seat.received[gift]
    if seat.decision == GRAND:
        draw_last_six(deal, seed)
    elif seat.decision == EXCHANGE:
        deal.table.starter = me  # so that those who have already chosen, unseen, choose again
    elif seat.decision == BOMB_TICHU:
        bomb = seat.plays.items[0]
        deal.chosen_bomb_cards, deal.chosen_bomb_key = bomb.cards, bomb.key
    note_holders(deal)
    reset_seats(board, seed, 0)


@kernel
def check_layout(seat: Record, layout: Layout) -> None:
    now = table_at(seat.table).now
    free = DECK ^ (now.played[0] | now.played[1] | now.played[2] | now.played[3])
    fits = layout[0] == seat.hand
    for step in range(SEATS):
        hand = layout[step]
        fits &= not hand & ~free and count_cards(hand) == now.counts[(seat.number + step) & 3]
        free ^= hand
    if not fits:
        raise ValueError("a layout is view.hand and three unseen hands of the right sizes")


@kernel
def draw_last_six(deal: Record, seed: int) -> None:
    stream = stream_on_stack()
    open_stream(stream, seed, deal.hands[(deal.actor + 1) & 3], STUDY)
    undealt = DECK ^ (deal.hands[0] | deal.hands[1] | deal.hands[2] | deal.hands[3])
    for number in range(SEATS):
        for _ in range(6):
            card = draw_card(stream, undealt)
            undealt ^= card
            deal.dealt[number] |= card
