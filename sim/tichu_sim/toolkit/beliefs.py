"""Who probably holds each unseen card, by all that a seat has seen of the deal."""

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import table_at
from tichu_sim.engine.cards import DECK_SIZE, Cards
from tichu_sim.engine.state import GRAND, SEATS
from tichu_sim.engine.view.numba_type import seat_of
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.dispatcher import Record, allocating, kernel
from tichu_sim.jit.intrinsics import clear_record, record_on_stack, struct
from tichu_sim.toolkit.belief_network import find_log_odds
from tichu_sim.toolkit.evidence import EVIDENCE, gather_evidence
from tichu_sim.toolkit.layouts import (
    CLUES,
    HANDS,
    MAX_TRIES,
    NO_LAYOUT,
    Layout,
    agrees,
    gather_clues,
    place_known_cards,
    sample_layout,
)
from tichu_sim.toolkit.shares import (
    BY_SIZE,
    OTHERS,
    SHARES,
    SIZES,
    bound_wished_cards,
    count_in,
    draw_shares,
    find_chances,
    group_of,
    set_bounds,
    weigh_layouts,
)

# If so many layouts in a row would have met a wish, the beliefs are wrong, and are given up.
_TRUSTING_TRIES = 1000

BELIEFS = struct(("known", HANDS), ("clues", CLUES), ("shares", SHARES))
_beliefs_on_stack, _evidence_on_stack = record_on_stack(BELIEFS), record_on_stack(EVIDENCE)
_by_size_on_stack, _hands_on_stack = record_on_stack(BY_SIZE), record_on_stack(HANDS)


@allocating
def card_chances(view: View) -> NDArray[np.float64]:
    """The chance that each seat holds each card: `chances[seat, n]` is for the card `1 << n`."""
    seat, chances = seat_of(view), np.zeros((SEATS, DECK_SIZE))
    if seat.decision == GRAND:
        write_even_chances(chances, view)
    else:
        beliefs = _beliefs_on_stack()
        believe_own_eyes(beliefs, seat)
        write_chances(chances, beliefs, seat.hand)
    return chances


@allocating
def believed_layouts(view: View, count: int) -> NDArray[np.int64]:
    """`count` independent layouts, a row each, drawn by the beliefs behind `card_chances`.

    Each agrees with every fact that `sample_layout` heeds.
    """
    seat, beliefs = seat_of(view), _beliefs_on_stack()
    layouts = np.empty((count, SEATS), np.int64)
    if seat.decision != GRAND:
        believe_own_eyes(beliefs, seat)
    for index in range(count):
        layout = sample_layout(view) if seat.decision == GRAND else draw_believed(beliefs, seat)
        for step in range(SEATS):
            layouts[index, step] = layout[step]
    return layouts


@kernel
def believe_own_eyes(beliefs: Record, seat: Record) -> None:
    free = place_known_cards(beliefs.known, seat)
    gather_clues(beliefs.clues, seat)
    form_beliefs(beliefs, seat, free)


@kernel
def form_beliefs(beliefs: Record, seat: Record, free: Cards) -> None:
    """Weigh the layouts of the `free` cards, once `known` and `clues` are filled in."""
    bounds, evidence, log_odds = beliefs.shares.bounds, _evidence_on_stack(), _by_size_on_stack()
    set_bounds(bounds, seat.number, beliefs.known, free, beliefs.clues)
    bound_wished_cards(bounds, seat.number, beliefs.clues, table_at(seat.table).rules)
    gather_evidence(evidence, seat, bounds)
    find_log_odds(log_odds, evidence, bounds)
    if not weigh_layouts(beliefs.shares, log_odds):
        raise ValueError(NO_LAYOUT)


@kernel
def write_chances(chances: NDArray[np.float64], beliefs: Record, hand: Cards) -> None:
    """Free cards of one rank are alike, so each has its share of the number that a seat expects."""
    bounds, by_size = beliefs.shares.bounds, _by_size_on_stack()
    find_chances(by_size, beliefs.shares)
    for bit in range(DECK_SIZE):
        chances[0, bit], group = hand >> bit & 1, group_of(1 << bit)
        for other in range(OTHERS):
            chances[1 + other, bit] = bounds.known[other] >> bit & 1
        if bounds.free >> bit & 1:
            total = 0.0
            for other in range(OTHERS):
                known = count_in(bounds.known[other], group)
                for size in range(known, SIZES):
                    chances[1 + other, bit] += (size - known) * by_size.values[other, group, size]
                total += chances[1 + other, bit]
            for other in range(OTHERS):
                chances[1 + other, bit] /= total


@kernel
def write_even_chances(chances: NDArray[np.float64], view: View) -> None:
    """On eight cards, half of the unseen ones are not yet dealt."""
    for bit in range(DECK_SIZE):
        chances[0, bit] = view.hand >> bit & 1
        for step in range(1, SEATS):
            chances[step, bit] = (view.unseen >> bit & 1) * 8 / (DECK_SIZE - 8)


@kernel
def draw_believed(beliefs: Record, seat: Record) -> Layout:
    """One layout, from the seat's own random stream."""
    hands, me = _hands_on_stack(), seat.number
    clear_record(hands)
    for tries in range(MAX_TRIES):
        if tries == _TRUSTING_TRIES:
            even_odds = _by_size_on_stack()
            clear_record(even_odds)
            weigh_layouts(beliefs.shares, even_odds)
        draw_shares(hands, me, beliefs.shares, seat.stream)
        if agrees(hands, beliefs.clues, table_at(seat.table).rules):
            cards = hands.cards
            return seat.hand, cards[(me + 1) & 3], cards[(me + 2) & 3], cards[(me + 3) & 3]
    raise ValueError(NO_LAYOUT)
