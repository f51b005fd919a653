"""Believed layouts, with cards swapped between the hands until they explain the play.

The beliefs judge each rank by itself, and so miss what makes a whole hand fit a call or a lead. A
search on their layouts alone overrules the network where it was right. So each layout starts a
Metropolis chain, whose target is the likelihood that `reading` gives.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim import MAHJONG, View, allocating, believed_layouts, inlined, kernel
from tichu_strategies.cards import DECK, NEXT, PARTNER, PREVIOUS
from tichu_strategies.expert.reading import Reading, log_likelihood, reading_of
from tichu_strategies.neural.hands import DECK_SIZE

BURN_IN = 3  # steps
_CACHE_BITS, _SCRAMBLE = 12, np.uint64(0x2545F4914F6CDD1D)


class Chains(NamedTuple):
    layouts: NDArray[np.int64]
    swaps: int  # tried in each step
    movable: NDArray[np.int64]  # the cards whose holder is not known, one in each item
    readings: tuple[Reading, Reading, Reading]
    # Hands that were read before, and their log likelihoods. Late in a deal, few are new.
    cached_keys: NDArray[np.int64]
    cached_values: NDArray[np.float64]


@allocating
def begin_chains(view: View, count: int, swaps: int) -> Chains:
    free = view.unseen & ~(MAHJONG | sum(view.gave)) if swaps and has_whole_history(view) else 0
    chains = Chains(
        believed_layouts(view, count),
        swaps,
        np.array([1 << bit for bit in range(DECK_SIZE) if free >> bit & 1]),
        (reading_of(view, NEXT), reading_of(view, PARTNER), reading_of(view, PREVIOUS)),
        np.zeros(1 << _CACHE_BITS, np.int64),
        np.empty(1 << _CACHE_BITS),
    )
    for _ in range(BURN_IN):
        next_layouts(view, chains)
    return chains


@kernel
def has_whole_history(view: View) -> bool:
    """A typed position lacks the gifts, or the tricks before the open one."""
    cards = view.unseen | view.hand
    for event in view.history:
        cards |= event.cards
    return cards == DECK and view.received[NEXT] != 0


@allocating
def next_layouts(view: View, chains: Chains) -> NDArray[np.int64]:
    """One from each chain, valid until the next call. With nothing to swap, they are new ones."""
    if not len(chains.movable):
        return believed_layouts(view, len(chains.layouts))
    for hands in chains.layouts:
        try_swaps(view, chains, hands)
    return chains.layouts


@kernel
def try_swaps(view: View, chains: Chains, hands: NDArray[np.int64]) -> None:
    movable = chains.movable
    for _ in range(chains.swaps):
        one = movable[view.random_below(len(movable))]
        other = movable[view.random_below(len(movable))]
        a, b, both = holder_of(hands, one), holder_of(hands, other), one | other
        if a == b:
            continue
        gain = read_hand(chains, a, hands[a] ^ both) - read_hand(chains, a, hands[a])
        gain += read_hand(chains, b, hands[b] ^ both) - read_hand(chains, b, hands[b])
        if gain >= math.log(1 - view.random()):
            hands[a], hands[b] = hands[a] ^ both, hands[b] ^ both


@inlined
def holder_of(hands: NDArray[np.int64], card: int) -> int:
    return NEXT if hands[NEXT] & card else PARTNER if hands[PARTNER] & card else PREVIOUS


@kernel
def read_hand(chains: Chains, seat: int, hand: int) -> float:
    """`log_likelihood`, through the cache."""
    reading, key = chains.readings[seat - 1], hand << 2 | seat
    slot = (np.uint64(key) * _SCRAMBLE) >> np.uint64(64 - _CACHE_BITS)
    if chains.cached_keys[slot] != key:
        chains.cached_keys[slot], chains.cached_values[slot] = key, log_likelihood(reading, hand)
    return chains.cached_values[slot]
