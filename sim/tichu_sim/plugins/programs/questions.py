"""Write what a view shows as a line of JSON. It is compiled, for Python would take ten times as
long as the program needs to answer."""

from typing import Any

import numpy as np

from tichu_sim.engine import state
from tichu_sim.engine.board import seat_at, table_at
from tichu_sim.engine.cards import ACE, Cards, lowest_card
from tichu_sim.engine.keys import KINDS, Key, half_ranks_of, kind_of
from tichu_sim.engine.notation import CARD_NAMES
from tichu_sim.engine.view.numba_type import view_at
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import lowest_bit, record_at, struct

# No play takes 200 bytes, and no event takes 60 beside its cards.
MAX_QUESTION = 200 * state.MAX_PLAYS + 60 * state.MAX_EVENTS + 10_000
TEXT = struct(("size", state.INT), ("bytes", np.uint8, MAX_QUESTION))
_text_at = record_at(TEXT)


def _spellings(words: tuple[str, ...]) -> Any:
    """A row of bytes for each word, padded with zeros."""
    return np.array(words, "S16").view(np.uint8).reshape(-1, 16)


_CARDS, _KINDS, _HOOKS = map(_spellings, (CARD_NAMES, KINDS, state.HOOK_NAMES))
_COMMA, _ZERO = b",0"
_SEEDS = 1 << 31  # as many as any language's int can hold


@kernel
def write_question(address: int, seat_address: int, number: int) -> int:
    """Fill the TEXT at `address` with all but the notes and the last brace. Returns its size."""
    out, seat, view = _text_at(address), seat_at(seat_address), view_at(seat_address)
    table = table_at(seat.table)
    out.size = 0
    _number(out, b'{"id":', number)
    _text(out, b',"ask":', _HOOKS[seat.decision])
    _number(out, b',"seed":', view.random_below(_SEEDS))
    _legal(out, seat)
    _cards(out, b',"hand":', view.hand)
    _put(out, b',"plays":[')
    for index in range(seat.plays.count):
        _play(out, b"{", seat.plays.items[index].cards, seat.plays.items[index].key)
        _put(out, b",")
    _end_list(out)
    _play(out, b',"top":{', table.now.top_cards, table.now.top)
    _number(out, b',"owner":', view.owner)
    _cards(out, b',"trick":', view.trick)
    _number(out, b',"turn":', view.turn)
    _number(out, b',"wish":', view.wish)
    _numbers(out, b',"counts":[', view.counts)
    _numbers(out, b',"calls":[', view.calls)
    _numbers(out, b',"places":[', view.places)
    _numbers(out, b',"points":[', view.points)
    _truth(out, b',"exchanged":', view.exchanged)
    _gifts(out, b',"gave":[', view.gave)
    _gifts(out, b',"received":[', view.received)
    _cards(out, b',"unseen":', view.unseen)
    _truth(out, b',"in_game":', view.in_game)
    _numbers(out, b',"score":[', view.score)
    _rules(out, table.rules)
    _put(out, b',"history":[')
    for index in range(table.now.event_count):
        event = table.events[index]
        _event(out, (event.seat - seat.number) & 3, event.cards, event.key)
    _end_list(out)
    return int(out.size)


@kernel
def _legal(out: Record, seat: Record) -> None:
    decision = seat.decision
    if decision == state.EXCHANGE:
        _cards(out, b',"legal":', seat.hand)
        return
    _put(out, b',"legal":[')
    if decision == state.PLAY or decision == state.BOMB_OFFER:
        for index in range(seat.plays.count):
            _number(out, b"", index)
            _put(out, b",")
    elif decision == state.WISH:
        _put(out, b"0")
        for rank in range(2, ACE + 1):
            _number(out, b",", rank)
    else:
        _put(out, b"1,3" if decision == state.GIFT else b"false,true")
    _end_list(out)


@kernel
def _rules(out: Record, rules: Record) -> None:
    _number(out, b',"rules":{"target_score":', rules.target_score)
    _halves(out, b',"phoenix_lead":', rules.phoenix_lead_half_ranks)
    _put(out, b',"full_house":')
    _put(out, b'"both"' if rules.full_house_both else b'"triple"')
    _put(out, b',"tichu_success":')
    _put(out, b'"before_partner"' if rules.tichu_before_partner else b'"first_out"')
    _put(out, b',"dragon_gift":')
    _put(out, b'"contains"' if rules.gift_if_contains else b'"won_by"')
    _number(out, b',"mahjong_points":', rules.mahjong_points)
    _truth(out, b',"wish":', rules.wish)
    _truth(out, b',"double_win":', rules.double_win)
    _put(out, b"}")


@kernel
def _event(out: Record, seat: int, cards: Cards, key: Key) -> None:
    """As one text: a history of objects would take a program four times as long to parse."""
    _number(out, b'"', seat)
    _word(out, b" ", _KINDS[kind_of(key)])
    _halves(out, b" ", half_ranks_of(key))
    while cards:
        card = lowest_card(cards)
        cards ^= card
        _word(out, b" ", _CARDS[lowest_bit(card)])
    _put(out, b'",')


@kernel
def _play(out: Record, before: bytes, cards: Cards, key: Key) -> None:
    _put(out, before)
    _text(out, b'"kind":', _KINDS[kind_of(key)])
    _halves(out, b',"rank":', half_ranks_of(key))
    _cards(out, b',"cards":', cards)
    _put(out, b"}")


@kernel
def _cards(out: Record, before: bytes, cards: Cards) -> None:
    _put(out, before)
    _put(out, b"[")
    while cards:
        card = lowest_card(cards)
        cards ^= card
        _text(out, b"", _CARDS[lowest_bit(card)])
        _put(out, b",")
    _end_list(out)


@kernel
def _gifts(out: Record, before: bytes, cards: tuple[Cards, ...]) -> None:
    _put(out, before)
    for card in cards:
        if card:
            _text(out, b"", _CARDS[lowest_bit(card)])
        _put(out, b"," if card else b"null,")
    _end_list(out)


@kernel
def _numbers(out: Record, before: bytes, numbers: tuple[int, ...]) -> None:
    _put(out, before)
    for number in numbers:
        _number(out, b"", number)
        _put(out, b",")
    _end_list(out)


@kernel
def _halves(out: Record, before: bytes, halves: int) -> None:
    _number(out, before, halves >> 1)
    _put(out, b".5" if halves & 1 else b"")


@kernel
def _truth(out: Record, before: bytes, is_true: bool) -> None:
    _put(out, before)
    _put(out, b"true" if is_true else b"false")


@inlined
def _number(out: Record, before: bytes, number: int) -> None:
    _put(out, before)
    _put(out, b"-" if number < 0 else b"")
    _digits(out, abs(number))


@inlined
def _digits(out: Record, number: int) -> None:
    if number < 10:
        _byte(out, _ZERO + number)
        return
    unit = 1
    while unit * 10 <= number:
        unit *= 10
    while unit:
        _byte(out, _ZERO + number // unit % 10)
        unit //= 10


@inlined
def _text(out: Record, before: bytes, spelling: Any) -> None:
    _put(out, before)
    _word(out, b'"', spelling)
    _put(out, b'"')


@inlined
def _word(out: Record, before: bytes, spelling: Any) -> None:
    _put(out, before)
    for byte in spelling:
        if not byte:
            break
        _byte(out, byte)


@kernel
def _end_list(out: Record) -> None:
    out.size -= out.bytes[out.size - 1] == _COMMA
    _put(out, b"]")


@inlined
def _put(out: Record, text: bytes) -> None:
    for index in range(len(text)):
        _byte(out, text[index])


@inlined
def _byte(out: Record, byte: int) -> None:
    out.bytes[np.uint64(out.size)] = byte
    out.size += 1
