"""What an agent is shown: its seat's record, as in a view, and its own partial action.

Trained policies depend on the layout, so it may never change. docs/environments.md describes it.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import table_at
from tichu_sim.engine.cards import ACE, DECK, DECK_SIZE, DRAGON_RANK, Cards
from tichu_sim.engine.keys import PLAY_KINDS, Key, half_ranks_of, kind_of, length_of
from tichu_sim.engine.legal import HAND_SIZE
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.scoring import points_in
from tichu_sim.engine.state import BOMB_TICHU, HOOK_NAMES, OVER, SEATS
from tichu_sim.environments.actions import ACTION_COUNT
from tichu_sim.environments.partial_actions import MASK_WORDS
from tichu_sim.jit.dispatcher import Record, inlined
from tichu_sim.jit.instructions import start_of, store_32_bits
from tichu_sim.jit.intrinsics import clear_record, lowest_bit, record_at, struct

QUESTIONS = (
    *("grand", "tichu", "exchange with 1", "exchange with 2", "exchange with 3"),
    *("play", "bomb", "wish", "gift", "card"),
)
_CARD_QUESTION = QUESTIONS.index("card")
_FIRST_QUESTIONS = np.array(
    [[question.split()[0] for question in QUESTIONS].index(hook) for hook in HOOK_NAMES]
)

# Size, lowest and highest value.
_FIELDS = {
    "hand": (DECK_SIZE, 0, 1),
    "unseen": (DECK_SIZE, 0, 1),
    "played": (SEATS * DECK_SIZE, 0, 1),
    "trick": (DECK_SIZE, 0, 1),
    "top": (DECK_SIZE, 0, 1),
    "chosen": (DECK_SIZE, 0, 1),
    "gave": (DECK_SIZE, 0, 3),
    "received": (DECK_SIZE, 0, 3),
    "question": (len(QUESTIONS), 0, 1),
    "top_kind": (len(PLAY_KINDS) - 1, 0, 1),
    "top_size": (2, 0, max(HAND_SIZE, 2 * DRAGON_RANK)),
    "chosen_kind": (len(PLAY_KINDS) - 1, 0, 1),
    "chosen_size": (2, 0, max(HAND_SIZE, 2 * DRAGON_RANK)),
    "wish": (ACE - 1, 0, 1),
    "owner": (SEATS, 0, 1),
    "turn": (SEATS, 0, 1),
    "counts": (SEATS, 0, HAND_SIZE),
    "calls": (SEATS, 0, 2),
    "places": (SEATS, 0, SEATS),
    "points": (SEATS, -25, 126),
    "rules": (7, 0, 1),
}
_OBSERVATION = struct(*((name, np.int8, (size,)) for name, (size, _, _) in _FIELDS.items()))
_observation_at = record_at(_OBSERVATION)
_OFFICIAL_PHOENIX_LEAD = int(2 * Rules().phoenix_lead)

OBSERVATION_SIZE = _OBSERVATION.itemsize
_SIZES, _LOWS, _HIGHS = np.array(list(_FIELDS.values())).T
LOWEST, HIGHEST = (np.repeat(bounds, _SIZES).astype(np.int8) for bounds in (_LOWS, _HIGHS))
OBSERVATION_FIELDS: Mapping[str, slice] = MappingProxyType(
    {
        name: slice(int(end - size), int(end))
        for name, size, end in zip(_FIELDS, _SIZES, _SIZES.cumsum(), strict=True)
    }
)


@inlined
def _write_bits(target: NDArray[Any], start: int, bits: int, count: int) -> None:
    """Write from 32 to 64 bits as bytes, in two stores that may overlap."""
    address = start_of(target) + start
    store_32_bits(address, bits)
    store_32_bits(address + count - 32, bits >> count - 32)


@inlined
def _write_cards(target: NDArray[Any], cards: Cards) -> None:
    _write_bits(target, 0, cards, DECK_SIZE)


@inlined
def write_mask(row: NDArray[Any], partial: Record) -> None:
    """Fill a contiguous row of ACTION_COUNT bytes."""
    for word in range(MASK_WORDS):
        _write_bits(row, 64 * word, partial.legal[word], min(64, ACTION_COUNT - 64 * word))


@inlined
def write_observation(row: NDArray[Any], seat: Record, partial: Record) -> None:
    """Fill a contiguous row of OBSERVATION_SIZE bytes. A seat that is not asked has OVER posed."""
    out, table = _observation_at(start_of(row)), table_at(seat.table)
    clear_record(out)
    _write_seats(out, seat, table)
    _write_trick(out, seat.number, table.now)
    _write_rules(out.rules, table.rules)
    if seat.decision != OVER:
        _write_question(out, seat, partial)


@inlined
def _write_seats(out: Record, seat: Record, table: Record) -> None:
    now, seen = table.now, seat.hand
    for step in range(SEATS):
        other = (seat.number + step) & 3
        seen |= now.played[other]
        _write_bits(out.played, step * DECK_SIZE, now.played[other], DECK_SIZE)
        out.counts[step], out.calls[step] = now.counts[other], now.calls[other]
        out.places[step] = now.places[other]
        out.points[step] = points_in(now.taken[other], table.rules)
    _write_cards(out.hand, seat.hand)
    _write_cards(out.unseen, DECK ^ seen)
    _write_gifts(out.gave, seat.gave)
    _write_gifts(out.received, seat.received)


@inlined
def _write_gifts(target: NDArray[Any], gifts: NDArray[Any]) -> None:
    for gift in range(3):
        if gifts[gift]:
            target[lowest_bit(gifts[gift])] = gift + 1


@inlined
def _write_trick(out: Record, viewer: int, now: Record) -> None:
    _write_cards(out.trick, now.trick)
    _write_cards(out.top, now.top_cards)
    out.turn[(now.turn - viewer) & 3] = now.exchanged
    if now.top:
        out.owner[(now.owner - viewer) & 3] = 1
        _write_key(out.top_kind, out.top_size, now.top)
    if now.wish:
        out.wish[now.wish - 2] = 1


@inlined
def _write_key(kinds: NDArray[Any], size: NDArray[Any], key: Key) -> None:
    kinds[kind_of(key) - 1] = 1
    size[0], size[1] = length_of(key), half_ranks_of(key)


@inlined
def _write_rules(changed: NDArray[Any], rules: Record) -> None:
    changed[0] = rules.phoenix_lead_half_ranks != _OFFICIAL_PHOENIX_LEAD
    changed[1], changed[2] = rules.full_house_both, rules.tichu_before_partner
    changed[3], changed[4] = rules.gift_if_contains, rules.mahjong_points
    changed[5], changed[6] = not rules.wish, not rules.double_win


@inlined
def _write_question(out: Record, seat: Record, partial: Record) -> None:
    first = _CARD_QUESTION if partial.shape else _FIRST_QUESTIONS[seat.decision]
    out.question[first + partial.gift_count] = 1
    if partial.gift_count:
        _write_gifts(out.gave, partial.gifts)
    cards, key = partial.cards, partial.key
    if seat.decision == BOMB_TICHU:
        cards, key = seat.plays.items[0].cards, seat.plays.items[0].key
    if key:
        _write_cards(out.chosen, cards)
        _write_key(out.chosen_kind, out.chosen_size, key)
