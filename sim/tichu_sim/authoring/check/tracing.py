"""Play a deal while writing down every answer, and what kind of position each was asked in."""

import numpy as np

from tichu_sim.engine import state
from tichu_sim.engine.board import answer_question, ask, has_hook, pose_question, reset_seats
from tichu_sim.engine.cards import (
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    SUITED,
    Cards,
    bomb_cards,
    cards_of_rank,
    count_cards,
    flush_cards,
    rank_of,
)
from tichu_sim.engine.deal import is_call, pack_gifts, start
from tichu_sim.engine.keys import PASS
from tichu_sim.engine.streams import STUDY, draw_below, draw_card, open_stream, stream_on_stack
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import struct

# In the order of the tuple in `_situations`.
SITUATIONS = (
    "a bomb out of turn",
    "a wish that binds",
    "a play with the Phoenix",
    "the Phoenix on top",
    "the Dog among the last three cards",
    "the Dragon among the last three cards",
    "a straight flush of seven or more",
    "fifty plays or more",
    "Tichu before the exchange",
    "another seat has called",
    "the partner is out",
    "an opponent is out",
    "a game that this deal may end",
    "house rules",
)
# A play or a pass brings at most a call, itself, and four offers to bomb.
MAX_ANSWERS = 7 * state.MAX_EVENTS

TRACE = struct(
    ("asked", np.int32, state.OVER),  # by decision: questions for the strategy, or its defaults
    ("met", np.int32, len(SITUATIONS)),  # by situation: questions that reached a hook
    ("count", np.int32),
    ("answers", np.int32, MAX_ANSWERS),
)

_CALLS_ONCE_IN = 16
_DEALS_WORTH = 300


@kernel
def play_traced(
    board: Record, trace: Record, seed: int, number: int, starter: int, seating: int, rigged: Cards
) -> None:
    """Play the cards on the board. Seats that are not in `seating` act at random."""
    deal, stream = board.deal, stream_on_stack()
    open_stream(stream, seed, number, STUDY)
    start(deal, starter)
    reset_seats(board, seed, number)
    while deal.decision != state.OVER:
        seat = pose_question(board)
        if seating >> seat.number & 1:
            _tally(board, seat, trace)
            answer = ask(board, seat)
        else:
            answer = _random_answer(deal, seat, stream, rigged)
        trace.answers[trace.count] = answer
        trace.count += 1
        answer_question(board, seat, answer)


@kernel
def play_alone(
    board: Record, trace: Record, before: Record, seed: int, number: int, starter: int, alone: int
) -> None:
    """Play a traced deal again, asking only one seat, until that answers otherwise."""
    start(board.deal, starter)
    reset_seats(board, seed, number)
    while trace.count < before.count:
        seat, earlier = pose_question(board), before.answers[trace.count]
        answer = ask(board, seat) if seat.number == alone else earlier
        trace.answers[trace.count] = answer
        trace.count += 1
        if answer != earlier:
            return
        answer_question(board, seat, answer)


@kernel
def _tally(board: Record, seat: Record, trace: Record) -> None:
    if seat.decision == state.PLAY and seat.plays.count == 1:
        return  # nobody is asked about a forced play
    trace.asked[seat.decision] += 1
    if has_hook(board, seat.number, seat.decision):
        for index, holds in enumerate(_situations(board.deal.table, seat)):
            trace.met[index] += holds


@kernel
def _situations(table: Record, seat: Record) -> tuple[bool, ...]:
    now, me, hand = table.now, seat.number, seat.hand
    after, partner, before = (me + 1) & 3, (me + 2) & 3, (me + 3) & 3
    playable = longest_flush = 0
    for index in range(seat.plays.count):
        cards = seat.plays.items[index].cards
        playable |= cards
        longest_flush = max(longest_flush, count_cards(flush_cards(cards)))
    is_on_turn = seat.decision == state.PLAY
    is_ending = count_cards(hand) <= 3
    best_score = max(table.game_score[0], table.game_score[1])
    return (
        seat.decision == state.BOMB_OFFER,
        is_on_turn and playable & cards_of_rank(now.wish) != 0,
        playable & PHOENIX != 0,
        now.top != PASS and now.top_cards & PHOENIX != 0,
        is_ending and hand & DOG != 0,
        is_ending and hand & DRAGON != 0,
        longest_flush >= 7,
        seat.plays.count >= 50,
        seat.decision == state.EARLY_TICHU,
        now.calls[after] | now.calls[partner] | now.calls[before] != 0,
        now.places[partner] != 0,
        now.places[after] | now.places[before] != 0,
        table.in_game != 0 and best_score + _DEALS_WORTH >= table.rules.target_score,
        _has_house_rules(table.rules),
    )


@kernel
def _has_house_rules(rules: Record) -> bool:
    is_official = rules.wish and rules.double_win and rules.phoenix_lead_half_ranks == 3
    return bool(rules.full_house_both or not is_official)


@kernel
def _random_answer(deal: Record, seat: Record, stream: Record, rigged: Cards) -> int:
    if is_call(seat.decision):
        return int(draw_below(stream, _CALLS_ONCE_IN) == 0)
    if seat.decision == state.EXCHANGE:
        spare = seat.hand & ~rigged if count_cards(seat.hand & ~rigged) >= 3 else seat.hand
        first = draw_card(stream, spare)
        second = draw_card(stream, spare ^ first)
        return pack_gifts(first, second, draw_card(stream, spare ^ first ^ second))
    if seat.decision == state.WISH:
        # It peeks, so that its wish binds the next seat, and in a bomb leaves it a choice.
        held = deal.hands[(seat.number + 1) & 3] & SUITED
        held = bomb_cards(held) if bomb_cards(held) else held
        return rank_of(draw_card(stream, held)) if held else 2 + draw_below(stream, 13)
    if seat.decision == state.GIFT:
        return 1 + 2 * draw_below(stream, 2)
    for index in range(seat.plays.count):
        if seat.plays.items[index].cards == MAHJONG and draw_below(stream, 4):
            return index  # an early wish finds full hands
    return draw_below(stream, seat.plays.count)
