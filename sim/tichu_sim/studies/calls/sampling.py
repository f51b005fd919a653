"""Deal the cards so that seat 0 holds strong hands more often, as `design` lays down."""

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.cards import (
    ACE,
    DECK,
    DRAGON,
    PHOENIX,
    Cards,
    cards_of_rank,
    count_cards,
    has_bomb,
)
from tichu_sim.engine.state import SEATS
from tichu_sim.engine.streams import draw_below, draw_card
from tichu_sim.jit.dispatcher import Record, kernel


@kernel
def draw_cards(stream: Record, cards: Cards, count: int) -> Cards:
    drawn = 0
    for _ in range(count):
        drawn |= draw_card(stream, cards ^ drawn)
    return drawn


@kernel
def draw_group(stream: Record, running_tickets: NDArray[np.int64]) -> int:
    ticket, group = draw_below(stream, running_tickets[-1]), 0
    while running_tickets[group] <= ticket:
        group += 1
    return group


@kernel
def draw_hand(
    stream: Record, running_tickets: NDArray[np.int64], size: int, bomb_boost: int
) -> tuple[Cards, int]:
    """A hand and its stratum. Within a stratum all hands are equally likely."""
    aces = cards_of_rank(ACE)
    while True:
        # A refused hand's group is drawn anew, or the weights would need each group's bombs.
        group = draw_group(stream, running_tickets)
        hand = draw_cards(stream, aces, group >> 2)
        hand |= (DRAGON if group & 1 else 0) | (PHOENIX if group & 2 else 0)
        hand |= draw_cards(stream, DECK ^ aces ^ DRAGON ^ PHOENIX, size - count_cards(hand))
        if has_bomb(hand) and hand & aces != aces:
            return hand, 2 * group + 1
        if draw_below(stream, bomb_boost) == 0:
            return hand, 2 * group


@kernel
def deal_around(deal: Record, stream: Record, hand: Cards) -> None:
    """Fill in a fair deal in which seat 0 gets these eight cards first, or these fourteen."""
    left = DECK ^ hand
    deal.first_eight[0] = draw_cards(stream, hand, 8)
    deal.dealt[0] = hand | draw_cards(stream, left, 14 - count_cards(hand))
    for seat in range(1, SEATS):
        left &= ~deal.dealt[seat - 1]
        first_eight = draw_cards(stream, left, 8)
        deal.first_eight[seat] = first_eight
        deal.dealt[seat] = first_eight | draw_cards(stream, left ^ first_eight, 6)
