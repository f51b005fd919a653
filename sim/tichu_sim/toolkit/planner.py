"""Split a hand into few and good plays.

Bombs stay whole. Every way to take one or two straights from the rest is tried, and what remains
falls into groups by rank, which a few population counts price without a loop.
"""

from typing import NamedTuple

from tichu_sim.engine.cards import (
    ALL_RANKS,
    ALL_SUITS,
    BITS_PER_RANK,
    MAHJONG,
    PHOENIX,
    SHORTEST_STRAIGHT,
    SUITED,
    Cards,
    RankSet,
    count_cards,
    flush_starts,
    four_of_a_kind_ranks,
    has_bomb,
    one_per_rank,
    ranks_in,
    up_to_rank,
)
from tichu_sim.engine.combinations import ONES, count_ahead
from tichu_sim.jit.dispatcher import inlined, kernel

# What a play costs its holder, in tenths of a lead: a low one needs a lead, a high one wins one.
BELOW_EIGHT, BELOW_JACK, BELOW_QUEEN, BELOW_KING, BELOW_ACE = (
    (1 << 4 * (rank - 1)) - 1 for rank in (8, 11, 12, 13, 14)
)
RUN_COST, RIDER_SAVING, MAHJONG_COST, PHOENIX_WORTH = 5, 8, 4, 7


class Plan(NamedTuple):
    """A way to play a hand. Each card is in exactly one of the sets."""

    plays: int
    """How many plays it takes."""
    singles: Cards
    """With the Dog, the Dragon, and a Mahjong or Phoenix that is in no combination."""
    pairs: Cards
    triples: Cards
    riders: Cards
    """The pairs that make full houses of triples."""
    runs: Cards
    """Straights and stairs."""
    bombs: Cards
    run_count: int
    bomb_count: int


@kernel
def plan_hand(hand: Cards) -> Plan:
    """Split a hand into few and good plays. Bombs stay whole, and Aces out of stairs."""
    bombs, bomb_count = take_bombs(hand) if has_bomb(hand) else (0, 0)
    straights, straight_count = best_straights(hand ^ bombs)
    rest = hand ^ bombs ^ straights
    stand_in = best_stand_in(rest) if rest & PHOENIX else 0
    grouped = rest | stand_in
    singles, pairs, triples, stairs = group_ranks(grouped)
    riders = choose_riders(pairs, triples)
    run_count = straight_count + count_runs(stairs)
    loose = rest & ~SUITED & ~(PHOENIX if stand_in else 0) | rest & singles * ALL_SUITS
    return Plan(
        count_cards(loose) + count_cards(pairs ^ riders | triples) + run_count + bomb_count,
        loose,
        cards_in(pairs ^ riders, rest, stand_in),
        cards_in(triples, rest, stand_in),
        cards_in(riders, rest, stand_in),
        cards_in(stairs, rest, stand_in) | straights,
        bombs,
        run_count,
        bomb_count,
    )


@inlined
def cards_in(ranks: RankSet, cards: Cards, stand_in: Cards) -> Cards:
    return cards & ranks * ALL_SUITS | (PHOENIX if stand_in & ranks * ALL_SUITS else 0)


@kernel
def take_bombs(hand: Cards) -> tuple[Cards, int]:
    bombs = count = 0
    while flush_starts(hand ^ bombs):
        starts = flush_starts(hand ^ bombs)
        card = starts & -starts
        while card & hand & ~bombs:
            bombs |= card
            card <<= BITS_PER_RANK
        count += 1
    fours = four_of_a_kind_ranks(hand ^ bombs)
    return bombs | fours * ALL_SUITS, count + count_cards(fours)


@inlined
def group_ranks(cards: Cards) -> tuple[RankSet, RankSet, RankSet, RankSet]:
    """The ranks of singles, lone pairs, triples and stairs, among cards with no four of a kind."""
    either, both = cards | cards >> 1, cards & cards >> 1  # of the suits 0 and 1, or 2 and 3
    one = (either | either >> 2) & ALL_RANKS
    two = (both | both >> 2 | either & either >> 2) & ALL_RANKS
    three = (both & either >> 2 | either & both >> 2) & ALL_RANKS
    pairs = two ^ three
    low = pairs & BELOW_ACE
    stairs = low & (low << BITS_PER_RANK | low >> BITS_PER_RANK)
    return one ^ two, pairs ^ stairs, three, stairs


@inlined
def count_runs(ranks: RankSet) -> int:
    return count_cards(ranks & ~(ranks << BITS_PER_RANK))


@inlined
def choose_riders(pairs: RankSet, triples: RankSet) -> RankSet:
    left = low = pairs & BELOW_KING
    for _ in range(count_cards(triples & BELOW_ACE)):
        left &= left - 1
    return low ^ left


@inlined
def cost_of_groups(cards: Cards) -> int:
    singles, pairs, triples, stairs = group_ranks(cards)
    groups = singles | pairs | triples
    riders = min(count_cards(pairs & BELOW_KING), count_cards(triples & BELOW_ACE))
    return (
        3 * count_cards(groups & BELOW_EIGHT)
        + 4 * count_cards(groups & BELOW_QUEEN)
        + 3 * count_cards(groups & BELOW_KING)
        + 2 * count_cards(groups & BELOW_ACE)
        - 5 * count_cards(cards & ~BELOW_ACE)
        - 2 * count_cards(pairs)
        - 4 * count_cards(triples)
        + RUN_COST * count_runs(stairs)
        - RIDER_SAVING * riders
        + (MAHJONG_COST if cards & MAHJONG else 0)
        - (PHOENIX_WORTH if cards & PHOENIX else 0)
    )


@kernel
def best_stand_in(cards: Cards) -> Cards:
    """The card that the Phoenix best stands for in stairs or a full house; 0 if it stays single."""
    singles, pairs, _, stairs = group_ranks(cards)
    paired = pairs | stairs
    ranks = singles & (paired << BITS_PER_RANK | paired >> BITS_PER_RANK)
    ranks |= pairs if count_cards(pairs) > 1 else 0
    options = one_per_rank(ranks * ALL_SUITS & ~cards)
    best, least = 0, cost_of_groups(cards)
    while options:
        card = options & -options
        options ^= card
        cost = cost_of_groups(cards ^ PHOENIX | card)
        if cost < least:
            best, least = card, cost
    return best


@inlined
def straight_starts(cards: Cards) -> RankSet:
    """The lowest rank of every straight of five, with the Phoenix for a gap if it is there."""
    held = ranks_in(cards) | (1 if cards & MAHJONG else 0)
    counts = count_ahead(held, SHORTEST_STRAIGHT) + (ONES if cards & PHOENIX else 0)
    fives = counts + (8 - SHORTEST_STRAIGHT) * ONES >> 3  # a count of five or more reaches bit 3
    return fives & (ALL_RANKS & BELOW_JACK | held & 1)  # the Phoenix is no Mahjong


@inlined
def straight_over(cards: Cards, start: RankSet, length: int) -> Cards:
    """The cards of a straight of this length from a rank that begins one of five; else 0."""
    window = up_to_rank(length) * start if start < 1 << BITS_PER_RANK * (15 - length) else 0
    found = (one_per_rank(cards & SUITED) | cards & MAHJONG) & window
    missing = length - count_cards(found)
    return found if missing == 0 else found | PHOENIX if missing == 1 and cards & PHOENIX else 0


@inlined
def best_straights(cards: Cards) -> tuple[Cards, int]:
    starts = straight_starts(cards)
    return search_straights(cards, starts) if starts else (0, 0)


@kernel
def search_straights(cards: Cards, starts: RankSet) -> tuple[Cards, int]:
    best, count, least = 0, 0, cost_of_groups(cards)
    while starts:
        start = starts & -starts
        # Each further card of a straight ends another straight of five.
        for length in range(SHORTEST_STRAIGHT, SHORTEST_STRAIGHT + count_cards(starts)):
            straight = straight_over(cards, start, length)
            if not straight:
                break
            rest = cards ^ straight
            second, cost = 0, cost_of_groups(rest)
            if straight_starts(rest) >= start:
                second, cost = best_last_straight(rest, cost)
            if RUN_COST + cost < least:
                best, count, least = straight | second, 2 if second else 1, RUN_COST + cost
        starts ^= start
    return best, count


@kernel
def best_last_straight(cards: Cards, least: int) -> tuple[Cards, int]:
    best, starts = 0, straight_starts(cards)
    while starts:
        start = starts & -starts
        starts ^= start
        for length in range(SHORTEST_STRAIGHT, 10):
            straight = straight_over(cards, start, length)
            if not straight:
                break
            cost = RUN_COST + cost_of_groups(cards ^ straight)
            if cost < least:
                best, least = straight, cost
    return best, least
