"""A hand as inputs: version 1's measures of it, and how its plays stand among the unseen cards."""

from typing import NamedTuple

from tichu_sim import (
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    Plan,
    count_cards,
    highest_card,
    inlined,
    lowest_card,
    rank_of,
)
from tichu_strategies.cards import SPECIALS, ranks_in
from tichu_strategies.neural import hands as first
from tichu_strategies.neural.hands import (
    BELOW_ACE,
    BELOW_EIGHT,
    BELOW_JACK,
    BELOW_KING,
    Threats,
    single_beaters,
    unbeaten,
)
from tichu_strategies.neural.rows import Columns, Row, flag, put

_columns = Columns()
SINGLES, PAIRS, TRIPLES, RUNS = (_columns.take(count) for count in (4, 3, 2, 3))
FEW_CARDS, LOOSE_PHOENIX, NEAR_WINNERS = _columns.take(3), _columns.take(), _columns.take()
STANDING_WIDTH = _columns.used


class Ladder(NamedTuple):
    """The ranks that few threats beat, as the bits of all their cards. Each holds the one before.

    A rank's worth changes as the cards above it are played, and these follow it.
    """

    threats: Threats
    top_cards: int  # no suited card beats them
    high_cards: int  # only the highest rank of the threats does
    fair_cards: int  # only the three highest do
    top_pairs: int
    high_pairs: int
    top_triples: int


@inlined
def ladder_of(threats: Threats) -> Ladder:
    ranks = ranks_in(threats.cards)
    top_cards, top_pairs = unbeaten(ranks), unbeaten(threats.pairs)
    high_cards = unbeaten(ranks & ~top_cards)
    fair_cards = unbeaten(ranks & ~unbeaten(ranks & ~high_cards))
    high_pairs, top_triples = unbeaten(threats.pairs & ~top_pairs), unbeaten(threats.triples)
    return Ladder(threats, top_cards, high_cards, fair_cards, top_pairs, high_pairs, top_triples)


@inlined
def describe_hand(
    row: Row, quality: int, standing: int, hand: int, plan: Plan, ladder: Ladder
) -> None:
    """Fill `QUALITY_WIDTH` columns from `quality`, and `STANDING_WIDTH` from `standing`."""
    describe_quality(row, quality, hand, plan, ladder)
    describe_standing(row, standing, hand, plan, ladder)


@inlined
def describe_quality(row: Row, at: int, hand: int, plan: Plan, ladder: Ladder) -> None:
    """Version 1's columns."""
    singles, pairs, triples = plan.singles & ~SPECIALS, ranks_in(plan.pairs), ranks_in(plan.triples)
    top_groups = pairs & ladder.top_pairs | triples & ladder.top_triples
    losers = count_cards(singles & ~ladder.top_cards | plan.singles & (DOG | MAHJONG))
    losers += count_cards((pairs | triples) ^ top_groups)
    winners = count_cards(hand & (ladder.top_cards | PHOENIX | DRAGON))
    put(row, at + first.PLAYS, 3 * plan.plays)
    flag(row, at + first.FEW_PLAYS + min(plan.plays, 6))
    put(row, at + first.LOSERS, 4 * losers)
    flag(row, at + first.FEW_LOSERS + min(losers, 3))
    put(row, at + first.SINGLES, 8 * count_cards(singles & BELOW_EIGHT))
    put(row, at + first.SINGLES + 1, 8 * count_cards(singles & BELOW_JACK))
    put(row, at + first.SINGLES + 2, 8 * count_cards(singles & BELOW_KING))
    put(row, at + first.PAIRS, 8 * count_cards(pairs & BELOW_JACK))
    put(row, at + first.PAIRS + 1, 8 * count_cards(pairs & ~BELOW_JACK))
    put(row, at + first.TRIPLES, 16 * count_cards(triples))
    put(row, at + first.RUNS, 16 * plan.run_count)
    put(row, at + first.BOMBS, 16 * plan.bomb_count)
    put(row, at + first.WINNERS, 8 * winners)
    put(row, at + first.WINNERS + 1, 16 * count_cards(top_groups))
    put(row, at + first.SPARE_LEADS, 8 * max(winners + plan.bomb_count + 2 - losers, 0))
    lowest = lowest_card(singles)
    put(row, at + first.LOWEST, 2 * (15 - rank_of(lowest)) if lowest else 0)
    second = lowest_card(singles ^ lowest)
    put(row, at + first.LOWEST + 1, 2 * (15 - rank_of(second)) if second else 0)
    beaters = single_beaters(ladder.threats, rank_of(highest_card(hand)))
    put(row, at + first.BEST_BEATEN_BY, 4 * min(beaters, 8) if hand else 0)
    put(row, at + first.ACES, 12 * count_cards(hand & ~BELOW_ACE))
    for special in range(4):
        flag(row, at + first.HELD_SPECIALS + special, hand >> special & 1 == 1)


@inlined
def describe_standing(row: Row, at: int, hand: int, plan: Plan, ladder: Ladder) -> None:
    singles, pairs, triples = plan.singles & ~SPECIALS, ranks_in(plan.pairs), ranks_in(plan.triples)
    put(row, at + SINGLES, 12 * count_cards(singles & ladder.top_cards))
    put(row, at + SINGLES + 1, 12 * count_cards(singles & ladder.high_cards & ~ladder.top_cards))
    put(row, at + SINGLES + 2, 12 * count_cards(singles & ladder.fair_cards & ~ladder.high_cards))
    put(row, at + SINGLES + 3, 8 * count_cards(singles & ~ladder.fair_cards))
    put(row, at + PAIRS, 12 * count_cards(pairs & ladder.high_pairs & ~ladder.top_pairs))
    put(row, at + PAIRS + 1, 2 * (15 - rank_of(lowest_card(pairs))) if pairs else 0)
    put(row, at + PAIRS + 2, 2 * rank_of(highest_card(pairs)))
    put(row, at + TRIPLES, 2 * rank_of(highest_card(triples)))
    put(row, at + TRIPLES + 1, 8 * count_cards(plan.riders))
    put(row, at + RUNS, 3 * count_cards(plan.runs))
    put(row, at + RUNS + 1, 2 * rank_of(highest_card(plan.runs & ~SPECIALS)))
    flag(row, at + RUNS + 2, plan.runs & MAHJONG != 0)
    for count in range(1, 4):
        flag(row, at + FEW_CARDS + count - 1, count_cards(hand) == count)
    flag(row, at + LOOSE_PHOENIX, plan.singles & PHOENIX != 0)
    put(row, at + NEAR_WINNERS, 8 * count_cards(hand & ladder.high_cards & ~ladder.top_cards))
