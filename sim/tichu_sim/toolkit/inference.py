"""Draw layouts in proportion to how well they explain what the other seats have done."""

import math

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import table_at
from tichu_sim.engine.cards import cards_of_rank
from tichu_sim.engine.state import INT, SEATS
from tichu_sim.engine.streams import draw_card, draw_fraction
from tichu_sim.engine.view.numba_type import seat_of
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.dispatcher import Record, allocating, kernel
from tichu_sim.jit.intrinsics import record_on_stack, struct
from tichu_sim.toolkit.hindsight import HINDSIGHT, MOMENTS_KEPT, count_surprises, look_back
from tichu_sim.toolkit.layouts import (
    CLUES,
    HANDS,
    agrees,
    gather_clues,
    place_known_cards,
    sample_layout,
)

# The first layout comes after this many times the swaps that lie between the later ones.
BURN_IN = 4

_CHAIN = struct(
    ("hands", HANDS),
    ("movable", INT),  # the cards whose holder the viewer does not know
    ("surprises", INT, SEATS),
    ("clues", CLUES),
    ("past", HINDSIGHT),
)
_chain_on_stack = record_on_stack(_CHAIN)


@allocating
def likely_layouts(view: View, count: int, doubt: float, swaps: int) -> NDArray[np.int64]:
    """`count` layouts, a row each, that favour hands with which the others' play makes sense.

    A layout's weight is `doubt`, from above 0 to 1, to the power of the turns and calls on which
    the strategy's `player` would have acted otherwise. They come from a Metropolis chain that
    tries `swaps` swaps of two cards between one and the next, so neighbours are alike.
    """
    if not 0 < doubt <= 1:
        raise ValueError("doubt must be above 0 and at most 1")
    seat, chain = seat_of(view), _chain_on_stack()
    layouts = np.empty((count, SEATS), np.int64)
    is_informed = doubt < 1 and swaps > 0 and table_at(seat.table).now.exchanged != 0
    if is_informed:
        begin_chain(chain, view)
    for index in range(count):
        if is_informed:
            for _ in range(swaps if index else BURN_IN * swaps):
                try_swap(chain, seat, math.log(doubt))
            for step in range(SEATS):
                layouts[index, step] = chain.hands.cards[(seat.number + step) & 3]
        else:
            for step, hand in enumerate(sample_layout(view)):
                layouts[index, step] = hand
    return layouts


@kernel
def begin_chain(chain: Record, view: View) -> None:
    seat, layout = seat_of(view), sample_layout(view)
    chain.movable = place_known_cards(chain.hands, seat)
    gather_clues(chain.clues, seat)
    look_back(chain.past, seat, layout)
    for step in range(1, SEATS):
        number = (seat.number + step) & 3
        chain.hands.cards[number], chain.hands.room[number] = layout[step], 0
        if layout[step] & chain.movable:
            chain.surprises[number] = count_surprises(
                chain.past, number, layout[step], MOMENTS_KEPT
            )


@kernel
def try_swap(chain: Record, seat: Record, log_doubt: float) -> None:
    cards, stream = chain.hands.cards, seat.stream
    one = draw_card(stream, chain.movable)
    a = holder_of(chain, one)
    others = chain.movable & ~cards[a]
    if not others:
        return
    both = one | draw_card(stream, others)
    b = holder_of(chain, both ^ one)
    cards[a], cards[b] = cards[a] ^ both, cards[b] ^ both
    # Drawing the verdict first lets the counting stop as soon as the swap is lost.
    tolerated = int(min(math.log(1 - draw_fraction(stream)) / log_doubt, 2 * MOMENTS_KEPT))
    allowed = chain.surprises[a] + chain.surprises[b] + tolerated
    if is_possible(chain, seat):
        of_a = count_surprises(chain.past, a, cards[a], allowed)
        of_b = count_surprises(chain.past, b, cards[b], allowed - of_a) if of_a <= allowed else 0
        if of_a + of_b <= allowed:
            chain.surprises[a], chain.surprises[b] = of_a, of_b
            return
    cards[a], cards[b] = cards[a] ^ both, cards[b] ^ both


@kernel
def holder_of(chain: Record, card: int) -> int:
    for number in range(1, SEATS):
        if chain.hands.cards[number] & card:
            return number
    return 0


@kernel
def is_possible(chain: Record, seat: Record) -> bool:
    wished = cards_of_rank(chain.clues.wish)
    for number in range(SEATS):
        if chain.clues.lacking >> number & 1 and chain.hands.cards[number] & wished:
            return False
    return agrees(chain.hands, chain.clues, table_at(seat.table).rules)
