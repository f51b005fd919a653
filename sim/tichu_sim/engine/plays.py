"""The legal plays of a hand. The pass, where it is legal, comes first, and bombs come last."""

from tichu_sim.engine.cards import DOG, Cards, cards_of_rank, flush_starts, has_bomb
from tichu_sim.engine.combinations import (
    add,
    add_bombs,
    add_full_houses,
    add_if,
    add_pairs,
    add_singles,
    add_stairs,
    add_straights,
    add_triples,
)
from tichu_sim.engine.keys import (
    BOMB,
    DOG_LEAD,
    FULL_HOUSE,
    PAIR,
    PASS,
    SINGLE,
    STAIRS,
    STRAIGHT,
    TRIPLE,
    Key,
    kind_of,
    length_of,
    make_key,
    pair_rank_of,
    whole_rank_of,
)
from tichu_sim.engine.suits import vary_suits
from tichu_sim.jit.dispatcher import Record, inlined, kernel


@inlined
def list_plays(plays: Record, hand: Cards, top: Key, wish: int, rules: Record) -> None:
    """Fill `plays` with what a seat on turn may do."""
    plays.count = 0
    if top:
        add_answers(plays, hand, top, rules)
    else:
        add_leads(plays, hand, rules)
    if has_bomb(hand):
        if flush_starts(hand):
            vary_suits(plays, hand)
        add_bombs(plays, hand, top)
    if wish and hand & cards_of_rank(wish):
        obey_wish(plays, top, wish)


@kernel
def list_bombs(plays: Record, hand: Cards, top: Key) -> None:
    """Fill `plays` with what a seat may do out of turn; the pass declines."""
    plays.count = 0
    add(plays, 0, PASS)
    add_bombs(plays, hand, top)


@kernel
def add_leads(plays: Record, hand: Cards, rules: Record) -> None:
    add_if(hand & DOG != 0, plays, DOG, make_key(DOG_LEAD, 1, 0))
    add_singles(plays, hand, 0, rules.phoenix_lead_half_ranks)
    add_pairs(plays, hand, 0)
    add_triples(plays, hand, 0)
    add_stairs(plays, hand, 0, 0)
    add_full_houses(plays, hand, 0, 0)
    add_straights(plays, hand, 0, 0)


@inlined
def add_answers(plays: Record, hand: Cards, top: Key, rules: Record) -> None:
    add(plays, 0, PASS)
    kind, rank = kind_of(top), whole_rank_of(top)
    if kind == SINGLE:
        add_singles(plays, hand, top, 0)
    elif kind == PAIR:
        add_pairs(plays, hand, rank)
    elif kind == TRIPLE:
        add_triples(plays, hand, rank)
    elif kind == STAIRS:
        add_stairs(plays, hand, length_of(top), rank)
    elif kind == FULL_HOUSE:
        add_full_houses(plays, hand, rank, pair_rank_of(top) if rules.full_house_both else 0)
    elif kind == STRAIGHT:
        add_straights(plays, hand, length_of(top), rank)


@kernel
def obey_wish(plays: Record, top: Key, wish: int) -> None:
    """If the wish can be met, keep only the plays that it allows."""
    if not can_meet_wish(plays, wish):
        return
    count, plays.count = plays.count, 0
    for index in range(count):
        play = plays.items[index]
        if wish_allows(play.cards, play.key, top, wish):
            add(plays, play.cards, play.key)


@kernel
def can_meet_wish(plays: Record, wish: int) -> bool:
    playable = 0
    for index in range(plays.count):
        playable |= plays.items[index].cards
    return playable & cards_of_rank(wish) != 0


@kernel
def wish_allows(cards: Cards, key: Key, top: Key, wish: int) -> bool:
    """Whether a seat on turn that can meet the wish may make this play."""
    return cards & cards_of_rank(wish) != 0 or (top != 0 and kind_of(key) == BOMB)
