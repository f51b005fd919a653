"""Random streams, each a function of the seed, a deal's number and its purpose alone.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Stored runs are played again from their
seeds, so nothing here may change what it draws.
"""

from typing import Any

import numpy as np

from tichu_sim.engine.cards import DECK_SIZE, Cards, count_cards
from tichu_sim.engine.state import SEATS
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import record_on_stack, struct

STREAM = struct(("state", np.uint64))
stream_on_stack = record_on_stack(STREAM)
_pile_on_stack = record_on_stack(struct(("cards", np.uint8, DECK_SIZE)))

# Purposes 0 to 3 are the seats' own streams.
SHUFFLE, STUDY = 4, 5

_STEP = np.uint64(0x9E3779B97F4A7C15)


@kernel
def mix(number: int) -> Any:
    bits = np.uint64(number)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@kernel
def open_stream(stream: Record, seed: int, number: int, purpose: int) -> None:
    key = mix(mix(mix(np.uint64(seed) + _STEP) + np.uint64(number)) + np.uint64(purpose))  # type: ignore[arg-type]
    # Mixing alone can be undone, which would lead from a seat's draws back to the shuffle.
    stream.state = key + mix(key)


@inlined
def draw_bits(stream: Record) -> Any:
    stream.state += _STEP
    return mix(stream.state)


@inlined
def draw_below(stream: Record, bound: int) -> int:
    """A number from 0 to `bound` - 1, for bounds up to 2**32; uniform to within bound / 2**32."""
    return int(np.int64((draw_bits(stream) >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32)))


@kernel
def draw_fraction(stream: Record) -> float:
    return float(draw_bits(stream) >> np.uint64(11)) * 2.0**-53


@kernel
def draw_card(stream: Record, cards: Cards) -> Cards:
    """One of the cards, at random."""
    for _ in range(draw_below(stream, count_cards(cards))):
        cards &= cards - 1
    return cards & -cards


@kernel
def shuffle(deal: Record, seed: int, number: int, first_seat: int) -> None:
    """Fill in the `first_eight` and `dealt` cards of shuffle `number`, from `first_seat` round."""
    stream, pile = stream_on_stack(), _pile_on_stack()
    open_stream(stream, seed, number, SHUFFLE)
    for card in range(DECK_SIZE):
        pile.cards[card] = card
    left = DECK_SIZE
    for step in range(SEATS):
        seat, hand = (first_seat + step) & 3, 0
        for count in range(14):
            if count == 8:
                deal.first_eight[seat] = hand
            pick = draw_below(stream, left)
            left -= 1
            hand |= 1 << np.int64(pile.cards[pick])  # type: ignore[assignment]
            pile.cards[pick] = pile.cards[left]
        deal.dealt[seat] = hand
