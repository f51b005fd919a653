"""Put a log's moves to the engine one by one, in compiled code, until it refuses one.

The engine asks many questions that a log answers by silence: no wish, no bomb, no Tichu. Such a
question stays open until a later move shows that it was declined.

A move is one int:

    bits   62..7                                 6        5      4..3  2..0
           cards, packed gifts or a wish's rank  is high  twice  seat  verb
"""

from typing import get_args

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import deal as machine, keys, state
from tichu_sim.engine.cards import MAHJONG, Cards
from tichu_sim.engine.keys import Key
from tichu_sim.engine.plays import can_meet_wish, list_plays, wish_allows
from tichu_sim.engine.rows import TICHU_CALL
from tichu_sim.engine.state import INT, SEATS
from tichu_sim.engine.tricks import first_seat_with_cards, may_call_tichu, take_turn
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import clear_record, copy_record, record_on_stack, struct
from tichu_sim.logs.logged_deal import Verb

VERBS: tuple[Verb, ...] = get_args(Verb)
GRAND, TICHU, GIVE, PLAY, PASS, WISH, DRAGON = range(len(VERBS))
SEAT_SHIFT, CARDS_SHIFT = 3, 7
NAMES_A_CARD_TWICE = 1 << 5
READS_HIGH = 1 << 6  # of a play with two readings, the higher is the likelier

# Why a move is refused; `refusals.py` puts it in words.
ACCEPTED, NOT_NOW, NOT_HELD, NOT_ALLOWED, WISH_UNMET = range(5)

_NOBODY = -1
_DECLINABLE = 1 << state.WISH | 1 << state.BOMB_OFFER | 1 << state.TICHU | 1 << state.BOMB_TICHU

_REPLAY = struct(
    ("taker", INT),  # the seat that has just won a trick, and may log a pass of its own to take it
    ("last_played", INT),
    ("receiver", INT),  # of the Dragon's trick, while the line that names it is yet to come
    ("ways", INT),
    ("forks", INT),
    ("plays", state.PLAY_LIST),
)
_replay_on_stack = record_on_stack(_REPLAY)


@kernel
def replay_moves(
    deals: NDArray[np.void],
    rules: Record,
    hands: tuple[Cards, ...],
    starter: int,
    grands: int,
    moves: NDArray[np.int64],
    ways: int,
) -> tuple[int, int, int]:
    """Play into `deals[0]`. `hands` has the four first eights, then the four hands of fourteen.

    `grands` has a bit for each caller. `ways` has one for each fork, a move that can be understood
    in two ways: it is set to take the less likely one. Returns the refusal, the index of its move,
    and the number of forks that were met.
    """
    deal, replay = deals[0], _replay_on_stack()
    _deal_cards(deal, rules, hands, starter, grands)
    gift_at, replay.receiver = _first_gift(moves)
    replay.taker, replay.last_played, replay.ways, replay.forks = _NOBODY, 0, ways, 0
    for index in range(len(moves)):
        move = moves[index]
        if index == gift_at and replay.receiver == _NOBODY:
            continue
        refusal = _apply(deal, replay, move)
        if refusal == NOT_NOW and _leads_before_gift(deal, replay, move):
            # The server sometimes logs the Dragon's gift after the play has gone on.
            refusal = _give_trick(deal, replay, replay.receiver)
            if refusal:
                return refusal, gift_at, replay.forks
            refusal = _apply(deal, replay, move)
        if refusal:
            return refusal, index, replay.forks
    return ACCEPTED, len(moves), replay.forks


@kernel
def _deal_cards(
    deal: Record, rules: Record, hands: tuple[Cards, ...], starter: int, grands: int
) -> None:
    clear_record(deal)
    copy_record(deal.table.rules, rules)
    for seat in range(SEATS):
        deal.first_eight[seat], deal.dealt[seat] = hands[seat], hands[SEATS + seat]
    machine.start(deal, starter)
    while deal.decision == state.GRAND:
        machine.apply_answer(deal, grands >> deal.actor & 1)


@kernel
def _first_gift(moves: NDArray[np.int64]) -> tuple[int, int]:
    """Where the Dragon's trick is given away, and to whom."""
    for index in range(len(moves)):
        if _verb_of(moves[index]) == DRAGON:
            return index, _seat_of(moves[index])
    return -1, _NOBODY


@kernel
def _verb_of(move: int) -> int:
    return move & (1 << SEAT_SHIFT) - 1


@kernel
def _seat_of(move: int) -> int:
    return move >> SEAT_SHIFT & 3


@kernel
def _leads_before_gift(deal: Record, replay: Record, move: int) -> bool:
    now = deal.table.now
    if deal.decision != state.GIFT or replay.receiver == _NOBODY or now.seats_out == 3:
        return False
    return _verb_of(move) == PLAY and _seat_of(move) == first_seat_with_cards(deal, now.owner)


@kernel
def _apply(deal: Record, replay: Record, move: int) -> int:
    verb, seat = _verb_of(move), _seat_of(move)
    if verb == PASS:
        return _pass(deal, replay, seat)
    if verb == PLAY:
        return _play(deal, replay, move)
    if verb == TICHU:
        return _call_tichu(deal, seat)
    if verb == WISH:
        return _wish(deal, replay, move >> CARDS_SHIFT)
    if verb == DRAGON:
        return _give_trick(deal, replay, seat)
    while deal.decision == state.EARLY_TICHU:
        machine.apply_answer(deal, 0)
    if verb == GIVE and deal.decision == state.EXCHANGE:
        return _answer(deal, replay, move >> CARDS_SHIFT)
    return NOT_NOW


@kernel
def _answer(deal: Record, replay: Record, answer: int) -> int:
    if not machine.is_legal(deal, replay.plays, answer):
        return NOT_ALLOWED
    machine.apply_answer(deal, answer)
    return ACCEPTED


@kernel
def _decline(deal: Record, until_bomb_of: int) -> None:
    while _DECLINABLE >> deal.decision & 1:
        if deal.decision != state.BOMB_OFFER:
            machine.apply_answer(deal, 0)
        elif deal.actor == until_bomb_of:
            return
        else:
            machine.choose_bomb(deal, 0, keys.PASS)


@kernel
def _takes_other_way(replay: Record) -> bool:
    replay.forks += 1
    return bool(replay.ways >> replay.forks - 1 & 1)


@kernel
def _call_tichu(deal: Record, seat: int) -> int:
    """A seat's first call is the one that counts."""
    if deal.table.now.calls[seat]:
        return ACCEPTED
    if deal.decision == state.OVER or not may_call_tichu(deal, seat):
        return NOT_NOW
    if seat == deal.actor and machine.is_call(deal.decision):
        machine.apply_answer(deal, 1)
    else:
        machine.call(deal, seat, TICHU_CALL)
    return ACCEPTED


@kernel
def _pass(deal: Record, replay: Record, seat: int) -> int:
    _decline(deal, _NOBODY)
    now, taker = deal.table.now, replay.taker
    owner, replay.taker = now.owner, _NOBODY
    # The last trick needs no passes, but the server may log those that would have closed it.
    if seat == taker or (now.seats_out == 3 and (deal.hands[seat] != 0 or seat == owner)):
        return ACCEPTED
    if deal.decision != state.PLAY or deal.actor != seat:
        return NOT_NOW
    machine.list_choices(deal, replay.plays)
    if replay.plays.items[0].key != keys.PASS:
        return WISH_UNMET if now.top else NOT_ALLOWED
    _take_turn(deal, 0, keys.PASS)
    if now.turn == owner and deal.hands[owner]:
        replay.taker = owner
    return ACCEPTED


@kernel
def _play(deal: Record, replay: Record, move: int) -> int:
    seat, cards = _seat_of(move), move >> CARDS_SHIFT
    if move & NAMES_A_CARD_TWICE or cards & ~deal.hands[seat]:
        return NOT_HELD
    replay.taker, replay.last_played = _NOBODY, cards
    _decline(deal, seat)
    if deal.decision == state.BOMB_OFFER:
        machine.list_choices(deal, replay.plays)
        bomb, _ = _readings(replay.plays, cards)
        if bomb and not (_may_be_the_next_lead(deal, replay) and _takes_other_way(replay)):
            machine.choose_bomb(deal, cards, bomb)
            if deal.decision == state.BOMB_TICHU:
                machine.apply_answer(deal, 0)
            return ACCEPTED
    return _play_on_turn(deal, replay, move)


@kernel
def _may_be_the_next_lead(deal: Record, replay: Record) -> bool:
    """No pass takes a finished seat's trick, and a gift may be logged late. So a bomb may lead."""
    now = deal.table.now
    is_to_be_given = now.top == keys.DRAGON_KEY and replay.receiver != _NOBODY
    return bool(now.turn == now.owner and (is_to_be_given or not deal.hands[now.owner]))


@kernel
def _play_on_turn(deal: Record, replay: Record, move: int) -> int:
    _decline(deal, _NOBODY)
    now, plays, cards = deal.table.now, replay.plays, move >> CARDS_SHIFT
    if deal.decision != state.PLAY or deal.actor != _seat_of(move):
        return NOT_NOW
    # A hand's own list has only one choice of suits for each play.
    list_plays(plays, cards, now.top, 0, deal.table.rules)
    low, high = _readings(plays, cards)
    if not high:
        return NOT_ALLOWED
    if now.wish and not wish_allows(cards, high, now.top, now.wish):
        machine.list_choices(deal, plays)
        if can_meet_wish(plays, now.wish):
            return WISH_UNMET
    is_high = (move & READS_HIGH != 0) != (low != high and _takes_other_way(replay))
    _take_turn(deal, cards, high if is_high else low)
    return ACCEPTED


@kernel
def _take_turn(deal: Record, cards: Cards, key: Key) -> None:
    """Compiled once, for passes and plays alike."""
    take_turn(deal, cards, key)


@kernel
def _readings(plays: Record, cards: Cards) -> tuple[Key, Key]:
    """The lowest and the highest key with which these cards are listed, or 0. None has three."""
    low = high = 0
    for index in range(plays.count):
        play = plays.items[index]
        if play.cards == cards:
            low, high = min(low or play.key, play.key), max(high, play.key)
    return low, high


@kernel
def _wish(deal: Record, replay: Record, rank: int) -> int:
    if deal.decision == state.WISH:
        return _answer(deal, replay, rank)
    # If the deal ends on the Mahjong the engine asks for no wish, but making one does no harm.
    is_harmless = deal.decision == state.OVER and replay.last_played & MAHJONG != 0
    return ACCEPTED if deal.table.rules.wish and is_harmless else NOT_NOW


@kernel
def _give_trick(deal: Record, replay: Record, seat: int) -> int:
    _decline(deal, _NOBODY)
    replay.taker = replay.receiver = _NOBODY
    if deal.decision != state.GIFT:
        return NOT_NOW
    return _answer(deal, replay, (seat - deal.actor) % SEATS)
