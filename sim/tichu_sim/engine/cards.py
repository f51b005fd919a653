"""Sets of cards as 56-bit ints.

    bit    55..52  51..48  ...  11..8  7..4  3       2        1        0
    cards  Aces    Kings   ...  3s     2s    Dragon  Phoenix  Mahjong  Dog

A rank's four bits are the suits r, g, b, s, from the lowest up. A `RankSet` has the lowest bit
of each rank that is in it; bit 0 then stands for the Mahjong.
"""

from typing import TypeAlias

from tichu_sim.jit.dispatcher import kernel
from tichu_sim.jit.intrinsics import leading_zeros, lowest_bit, popcount

Cards: TypeAlias = int
RankSet: TypeAlias = int

DOG, MAHJONG, PHOENIX, DRAGON = 1, 2, 4, 8
BITS_PER_RANK = 4
ALL_SUITS = 0b1111
DECK_SIZE = 56
DECK = (1 << DECK_SIZE) - 1
SUITED = DECK & ~ALL_SUITS
ALL_RANKS = SUITED // ALL_SUITS
ACE, DRAGON_RANK = 14, 15
SHORTEST_STRAIGHT = 5


@kernel
def count_cards(cards: Cards) -> int:
    """How many cards there are."""
    count: int = popcount(cards)
    return count


@kernel
def cards_of_rank(rank: float) -> Cards:
    """The four cards of a rank from 2 to 14; no cards for any other number."""
    is_suited_rank = 2 <= rank <= ACE and rank == int(rank)
    return ALL_SUITS << BITS_PER_RANK * (int(rank) - 1) if is_suited_rank else 0


@kernel
def lowest_card(cards: Cards) -> Cards:
    """The weakest card in the order Dog, Mahjong, 2 to Ace, Phoenix, Dragon; 0 if there is none."""
    below_phoenix = cards & ~(PHOENIX | DRAGON)
    pool = below_phoenix if below_phoenix else cards
    return pool & -pool


@kernel
def highest_card(cards: Cards) -> Cards:
    """The strongest card, in the order of `lowest_card`; 0 if there is none."""
    above_ace = cards & (PHOENIX | DRAGON)
    pool = above_ace if above_ace else cards
    return 1 << 63 - leading_zeros(pool) if pool else 0


@kernel
def rank_of(card: Cards) -> int:
    """A card's rank: Dog 0, Mahjong 1, 2 to 14, and 15 for the Phoenix and the Dragon."""
    if card & SUITED:
        return rank_at(lowest_bit(card & SUITED))
    return DRAGON_RANK if card & (PHOENIX | DRAGON) else card >> 1


@kernel
def card_points(cards: Cards) -> int:
    """What cards count under the official rules."""
    fives = count_cards(cards & cards_of_rank(5))
    tens = count_cards(cards & (cards_of_rank(10) | cards_of_rank(13)))
    return 5 * fives + 10 * tens + (25 if cards & DRAGON else 0) - (25 if cards & PHOENIX else 0)


@kernel
def bomb_cards(cards: Cards) -> Cards:
    """Those of the cards that are part of a bomb."""
    return four_of_a_kind_ranks(cards) * ALL_SUITS | flush_cards(cards)


@kernel
def rank_at(bit: int) -> int:
    return (bit >> 2) + 1


@kernel
def up_to_rank(rank: int) -> Cards:
    """All bits up to the last of this rank; also the bits of that many ranks."""
    return (1 << BITS_PER_RANK * rank) - 1


@kernel
def ranks_in(cards: Cards) -> RankSet:
    return (cards | cards >> 1 | cards >> 2 | cards >> 3) & ALL_RANKS


@kernel
def one_per_rank(cards: Cards) -> Cards:
    """The lowest suit of each rank among suited cards."""
    after_first = (cards << 1) & ALL_RANKS * 0b1110
    after_second = (cards << 2) & ALL_RANKS * 0b1100
    after_third = (cards << 3) & ALL_RANKS * 0b1000
    return cards & ~(after_first | after_second | after_third)


@kernel
def four_of_a_kind_ranks(cards: Cards) -> RankSet:
    return cards & cards >> 1 & cards >> 2 & cards >> 3 & ALL_RANKS


@kernel
def flush_starts(cards: Cards) -> Cards:
    """The lowest card of every straight flush of five."""
    suited = cards & SUITED
    return suited & suited >> 4 & suited >> 8 & suited >> 12 & suited >> 16


@kernel
def flush_cards(cards: Cards) -> Cards:
    starts = flush_starts(cards)
    return starts | starts << 4 | starts << 8 | starts << 12 | starts << 16


@kernel
def has_bomb(cards: Cards) -> bool:
    return (four_of_a_kind_ranks(cards) | flush_starts(cards)) != 0
