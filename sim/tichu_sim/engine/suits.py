"""Suits matter only to a hand that holds a straight flush. List its real choices of them."""

from tichu_sim.engine.cards import (
    ALL_RANKS,
    ALL_SUITS,
    Cards,
    RankSet,
    count_cards,
    flush_cards,
    flush_starts,
    ranks_in,
)
from tichu_sim.engine.combinations import add
from tichu_sim.engine.keys import STRAIGHT, Key, kind_of
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import lowest_bit


@kernel
def vary_suits(plays: Record, hand: Cards) -> None:
    """Replace each play by one for every set of straight flushes that it can leave in the hand."""
    originals = plays.count
    for index in range(originals):
        add_variants(plays, hand, plays.items[index].cards, plays.items[index].key)
    plays.count -= originals
    for index in range(plays.count):
        plays.items[index] = plays.items[originals + index]


@kernel
def add_variants(plays: Record, hand: Cards, lowest_suits: Cards, key: Key) -> None:
    ranks = ranks_in(lowest_suits) & ranks_in(flush_cards(hand))
    first, cards = plays.count, lowest_suits
    while True:
        is_new = not (kind_of(key) == STRAIGHT and is_one_suit(cards))  # that is a bomb
        for index in range(first, plays.count):
            if flush_starts(hand ^ plays.items[index].cards) == flush_starts(hand ^ cards):
                is_new = False
        if is_new:
            add(plays, cards, key)
        cards = next_suits(cards, lowest_suits, hand, ranks)
        if cards == lowest_suits:
            return


@kernel
def is_one_suit(cards: Cards) -> bool:
    """Whether the cards share a suit, which no special card has."""
    return not cards & ~(ALL_RANKS << (lowest_bit(cards) & 3))


@kernel
def next_suits(cards: Cards, lowest_suits: Cards, hand: Cards, ranks: RankSet) -> Cards:
    """Count through the choices of suits like an odometer, with a wheel for each of the ranks."""
    while ranks:
        bit = lowest_bit(ranks)
        ranks &= ranks - 1
        rank = ALL_SUITS << bit
        chosen, held = (cards & rank) >> bit, (hand & rank) >> bit
        for suits in range(chosen + 1, ALL_SUITS):
            if not suits & ~held and count_cards(suits) == count_cards(chosen):
                return cards & ~rank | suits << bit
        cards = cards & ~rank | lowest_suits & rank
    return cards
