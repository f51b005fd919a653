"""A hand as inputs: its cards without their suits, and how well it will play against others."""

from typing import NamedTuple

from tichu_sim import (
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    count_cards,
    highest_card,
    inlined,
    kernel,
    lowest_card,
    plan_hand,
    rank_of,
)
from tichu_strategies.cards import SPECIALS, ranks_in, repeated_ranks
from tichu_strategies.neural.rows import Columns, Row, flag, put

DECK_SIZE = 56
BELOW_EIGHT, BELOW_JACK, BELOW_KING, BELOW_ACE = ((1 << 4 * (r - 1)) - 1 for r in (8, 11, 13, 14))

_columns = Columns()
PLAYS, FEW_PLAYS, LOSERS, FEW_LOSERS = (_columns.take(count) for count in (1, 7, 1, 4))
SINGLES, PAIRS, TRIPLES, RUNS, BOMBS = (_columns.take(count) for count in (3, 2, 1, 1, 1))
WINNERS, SPARE_LEADS, LOWEST, BEST_BEATEN_BY = (_columns.take(count) for count in (2, 1, 2, 1))
ACES, HELD_SPECIALS = _columns.take(), _columns.take(4)
QUALITY_WIDTH = _columns.used


class Threats(NamedTuple):
    """What may be played against a hand. `pairs` and `triples` have a bit for each rank."""

    cards: int
    pairs: int
    triples: int


@inlined
def without_suits(cards: int) -> int:
    """The same number of cards of each rank, in the lowest suits."""
    two, three, four = repeated_ranks(cards)
    return cards & SPECIALS | ranks_in(cards) | two << 1 | three << 2 | four << 3


@inlined
def threats_in(cards: int) -> Threats:
    pairs, triples, _ = repeated_ranks(cards)
    return Threats(cards, pairs, triples)


@inlined
def above(rank: int) -> int:
    """The bits of all suited ranks above this one."""
    return -1 << 4 * max(rank, 1)


@inlined
def unbeaten(ranks: int) -> int:
    """The bits of the highest of these ranks, and of all above it."""
    return above(rank_of(highest_card(ranks)) - 1)


@inlined
def single_beaters(threats: Threats, rank: int) -> int:
    beaters = threats.cards & (above(rank) | PHOENIX | DRAGON)
    return count_cards(beaters) if rank < 15 else 0


@kernel
def describe_quality(row: Row, at: int, hand: int, threats: Threats) -> int:
    """Fill `QUALITY_WIDTH` columns from `at`, and return how many plays the hand needs."""
    plan = plan_hand(hand)
    singles, pairs, triples = plan.singles & ~SPECIALS, ranks_in(plan.pairs), ranks_in(plan.triples)
    top_cards = unbeaten(ranks_in(threats.cards))
    top_pairs = pairs & unbeaten(threats.pairs)
    top_triples = triples & unbeaten(threats.triples)
    losers = count_cards(singles & ~top_cards | plan.singles & (DOG | MAHJONG))
    losers += count_cards(pairs ^ top_pairs | triples ^ top_triples)
    winners = count_cards(hand & (top_cards | PHOENIX | DRAGON))
    put(row, at + PLAYS, 3 * plan.plays)
    flag(row, at + FEW_PLAYS + min(plan.plays, 6))
    put(row, at + LOSERS, 4 * losers)
    flag(row, at + FEW_LOSERS + min(losers, 3))
    put(row, at + SINGLES, 8 * count_cards(singles & BELOW_EIGHT))
    put(row, at + SINGLES + 1, 8 * count_cards(singles & BELOW_JACK))
    put(row, at + SINGLES + 2, 8 * count_cards(singles & BELOW_KING))
    put(row, at + PAIRS, 8 * count_cards(pairs & BELOW_JACK))
    put(row, at + PAIRS + 1, 8 * count_cards(pairs & ~BELOW_JACK))
    put(row, at + TRIPLES, 16 * count_cards(triples))
    put(row, at + RUNS, 16 * plan.run_count)
    put(row, at + BOMBS, 16 * plan.bomb_count)
    put(row, at + WINNERS, 8 * winners)
    put(row, at + WINNERS + 1, 16 * count_cards(top_pairs | top_triples))
    put(row, at + SPARE_LEADS, 8 * max(winners + plan.bomb_count + 2 - losers, 0))
    lowest = lowest_card(singles)
    put(row, at + LOWEST, 2 * (15 - rank_of(lowest)) if lowest else 0)
    second = lowest_card(singles ^ lowest)
    put(row, at + LOWEST + 1, 2 * (15 - rank_of(second)) if second else 0)
    best = rank_of(highest_card(hand))
    put(row, at + BEST_BEATEN_BY, 4 * min(single_beaters(threats, best), 8) if hand else 0)
    put(row, at + ACES, 12 * count_cards(hand & ~BELOW_ACE))
    for special in range(4):
        flag(row, at + HELD_SPECIALS + special, hand >> special & 1 == 1)
    return plan.plays
