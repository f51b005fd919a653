"""Add a hand's plays of each kind to a list, taking the lowest suits wherever there is a choice.

Each function gets the rank that must be beaten, 0 for a lead.
"""

import numpy as np

from tichu_sim.engine.cards import (
    ALL_RANKS,
    ALL_SUITS,
    BITS_PER_RANK,
    DRAGON,
    MAHJONG,
    PHOENIX,
    SHORTEST_STRAIGHT,
    SUITED,
    Cards,
    RankSet,
    flush_starts,
    four_of_a_kind_ranks,
    highest_card,
    one_per_rank,
    rank_at,
    rank_of,
    ranks_in,
    up_to_rank,
)
from tichu_sim.engine.keys import (
    BOMB,
    DRAGON_KEY,
    FULL_HOUSE,
    HALF_RANK,
    PAIR,
    SINGLE,
    STAIRS,
    STRAIGHT,
    TRIPLE,
    Key,
    half_ranks_of,
    make_key,
    whole_rank_of,
)
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import lowest_bit

ONES = ALL_RANKS | 1  # the ranks from the Mahjong up


@inlined
def add(plays: Record, cards: Cards, key: Key) -> None:
    add_if(True, plays, cards, key)


@inlined
def add_if(is_legal: bool, plays: Record, cards: Cards, key: Key) -> None:
    """The play is written in any case, past the end: a branch would often be mispredicted."""
    count = plays.count
    play = plays.items[np.uint64(count)]  # unsigned, or Numba would allow for a negative index
    play.cards, play.key = cards, key
    plays.count = count + is_legal


@inlined
def add_singles(plays: Record, hand: Cards, top: Key, phoenix_lead_half_ranks: int) -> None:
    if top == DRAGON_KEY:
        return
    if top < make_key(SINGLE, 1, 1):
        add_if(hand & MAHJONG != 0, plays, MAHJONG, make_key(SINGLE, 1, 1))
    higher = one_per_rank(hand & SUITED) & ~up_to_rank(whole_rank_of(top))
    while higher:
        for _ in range(3):  # so that the loop seldom runs twice, which is hard to predict
            key = make_key(SINGLE, 1, rank_at(lowest_bit(higher)))
            add_if(higher != 0, plays, higher & -higher, key)
            higher &= higher - 1
    half_ranks = half_ranks_of(top) + 1 if top else phoenix_lead_half_ranks
    add_if(hand & PHOENIX != 0, plays, PHOENIX, make_key(SINGLE, 1, 0) + half_ranks * HALF_RANK)
    add_if(hand & DRAGON != 0, plays, DRAGON, DRAGON_KEY)


@inlined
def layers(hand: Cards) -> tuple[Cards, Cards, Cards]:
    """The first, second and third card of each rank."""
    suited = hand & SUITED
    first = one_per_rank(suited)
    second = one_per_rank(suited ^ first)
    return first, second, one_per_rank(suited ^ first ^ second)


@inlined
def add_groups(
    plays: Record, ranks: RankSet, cards: Cards, extra: Cards, key: Key, rank_weight: int
) -> None:
    """For each of the ranks: its share of `cards` plus `extra`, with the rank added to the key."""
    while ranks:
        bit = lowest_bit(ranks)
        add(plays, cards & ALL_SUITS << bit | extra, key + rank_at(bit) * rank_weight)
        ranks &= ranks - 1


@inlined
def add_pairs(plays: Record, hand: Cards, above: int) -> None:
    first, second, _ = layers(hand & ~up_to_rank(above))
    key = make_key(PAIR, 2, 0)
    add_groups(plays, ranks_in(second), first | second, 0, key, 2 * HALF_RANK)
    if hand & PHOENIX:
        add_groups(plays, ranks_in(first), first, PHOENIX, key, 2 * HALF_RANK)


@inlined
def add_triples(plays: Record, hand: Cards, above: int) -> None:
    first, second, third = layers(hand & ~up_to_rank(above))
    key = make_key(TRIPLE, 3, 0)
    add_groups(plays, ranks_in(third), first | second | third, 0, key, 2 * HALF_RANK)
    if hand & PHOENIX:
        add_groups(plays, ranks_in(second), first | second, PHOENIX, key, 2 * HALF_RANK)


@inlined
def add_full_houses(plays: Record, hand: Cards, above: int, pair_above: int) -> None:
    first, second, third = layers(hand)
    two = first | second
    triples = ranks_in(second if hand & PHOENIX else third) & ~up_to_rank(above)
    while triples:
        bit = lowest_bit(triples)
        triples &= triples - 1
        rank = ALL_SUITS << bit
        others = ~rank & ~up_to_rank(pair_above)
        pairs, key = ranks_in(second & others), make_key(FULL_HOUSE, 5, rank_at(bit))
        if third & rank:
            triple = (two | third) & rank
            add_groups(plays, pairs, two, triple, key, 1)
            if hand & PHOENIX:
                add_groups(plays, ranks_in(first & others), first, triple | PHOENIX, key, 1)
        if hand & PHOENIX:
            add_groups(plays, pairs, two, two & rank | PHOENIX, key, 1)


@inlined
def add_runs(
    plays: Record,
    cards: Cards,
    complete: RankSet,
    patchable: RankSet,
    replaceable: Cards,
    kind: int,
    length: int,
    above: int,
) -> None:
    """Straights or stairs of `length` cards, or of any length if that is 0.

    `cards` has all that a run needs of the `complete` ranks, and the Phoenix can complete one
    of the `patchable` ranks. In a run with no gap it can take the place of a `replaceable` card.
    """
    width = 2 if kind == STAIRS else 1
    ranks = length // width if length else 2 if kind == STAIRS else SHORTEST_STRAIGHT
    whole, patched = run_starts(complete, patchable, ranks)
    while whole | patched:
        starts = (whole | patched) & ~up_to_rank(max(above - ranks + 1, 0))
        while starts:
            bit = lowest_bit(starts)
            starts &= starts - 1
            run = cards & up_to_rank(ranks) << bit
            key = make_key(kind, ranks * width, rank_at(bit) + ranks - 1)
            has_gap = patched >> bit & 1
            add(plays, run | PHOENIX * has_gap, key)
            spares = 0 if has_gap else run & replaceable
            while spares:
                add(plays, run ^ spares & -spares | PHOENIX, key)
                spares &= spares - 1
        if length:
            return
        whole, patched = lengthen_runs(whole, patched, complete, patchable, ranks)
        ranks += 1


@inlined
def run_starts(complete: RankSet, patchable: RankSet, ranks: int) -> tuple[RankSet, RankSet]:
    """Where runs of that many ranks start, without and with the Phoenix."""
    held = count_ahead(complete, ranks)
    possible = where_equal(count_ahead(complete | patchable, ranks), ranks)
    return where_equal(held, ranks), where_equal(held, ranks - 1) & possible


@inlined
def count_ahead(held: RankSet, ranks: int) -> int:
    """In each rank's four bits: how many are held of that many ranks, from this one up."""
    # What overflows lies above the Ace, where no run ends.
    return held * (ONES & up_to_rank(ranks)) >> BITS_PER_RANK * (ranks - 1)


@inlined
def where_equal(counts: int, count: int) -> RankSet:
    differ = counts ^ count * ONES
    differ |= differ >> 2
    return ONES & ~(differ | differ >> 1)


@inlined
def lengthen_runs(
    whole: RankSet, patched: RankSet, complete: RankSet, patchable: RankSet, ranks: int
) -> tuple[RankSet, RankSet]:
    """Of the starts of runs of that many ranks, without and with the Phoenix, those that go on."""
    shift = BITS_PER_RANK * ranks
    return whole & complete >> shift, patched & complete >> shift | whole & patchable >> shift


@inlined
def add_stairs(plays: Record, hand: Cards, length: int, above: int) -> None:
    first, second, _ = layers(hand)
    pairs = ranks_in(second)
    lone, spare = (ranks_in(first) & ~pairs, second) if hand & PHOENIX else (0, 0)
    add_runs(plays, first | second, pairs, lone, spare, STAIRS, length, above)


@inlined
def add_straights(plays: Record, hand: Cards, length: int, above: int) -> None:
    first = one_per_rank(hand & SUITED)
    held = ranks_in(first) | (1 if hand & MAHJONG else 0)
    gaps, spare = (ALL_RANKS & ~held, first) if hand & PHOENIX else (0, 0)
    add_runs(plays, first | hand & MAHJONG, held, gaps, spare, STRAIGHT, length, above)


@kernel
def add_bombs(plays: Record, hand: Cards, top: Key) -> None:
    """The bombs that beat `top`, weakest first."""
    fours = four_of_a_kind_ranks(hand)
    while fours:
        bit = lowest_bit(fours)
        fours &= fours - 1
        key = make_key(BOMB, 4, rank_at(bit))
        if key > top:
            add(plays, ALL_SUITS << bit, key)
    length, starts = SHORTEST_STRAIGHT, flush_starts(hand)
    while starts:
        rest = starts
        while rest:
            bit = lowest_bit(rest)
            rest &= rest - 1
            key = make_key(BOMB, length, rank_at(bit) + length - 1)
            if key > top:
                add(plays, ((ALL_RANKS | 1) & up_to_rank(length)) << bit, key)
        starts &= hand >> BITS_PER_RANK * length
        length += 1


@kernel
def strongest_bomb(hand: Cards) -> Key:
    """The key of the hand's strongest bomb, 0 if it has none."""
    length = 4
    top_cards, longer = four_of_a_kind_ranks(hand), flush_starts(hand)
    while longer:
        length += 1
        top_cards = longer << BITS_PER_RANK * (length - 1)
        longer &= hand >> BITS_PER_RANK * length
    return make_key(BOMB, length, rank_of(highest_card(top_cards))) if top_cards else 0
