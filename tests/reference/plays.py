"""Which plays are legal, found by trying every subset of the hand."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from reference.cards import DOG, DRAGON, PHOENIX, RANKS, SUITS


class Play(NamedTuple):
    cards: frozenset
    kind: str
    rank: float
    pair_rank: int = 0  # of a full house


PASS = Play(frozenset(), "pass", 0)


def shape(ranks):
    """(kind, rank, pair rank) of two or more sorted ranks, suits aside, or None."""
    distinct = sorted(set(ranks))
    counts = [ranks.count(rank) for rank in distinct]
    low, high = distinct[0], distinct[-1]
    adjacent = high - low + 1 == len(distinct)
    if len(distinct) == 1 and len(ranks) <= 4:
        return {2: "pair", 3: "triple", 4: "bomb"}[len(ranks)], high, 0
    if counts == [3, 2]:
        return "full_house", low, high
    if counts == [2, 3]:
        return "full_house", high, low
    if adjacent and set(counts) == {2}:
        return "stairs", high, 0
    if adjacent and set(counts) == {1} and len(ranks) >= 5:
        return "straight", high, 0
    return None


@lru_cache(maxsize=1 << 17)
def shapes(ranks):
    """Every shape of two or more sorted ranks, trying the Phoenix as each rank in turn."""
    if DOG.rank in ranks or DRAGON.rank in ranks:
        return ()
    if PHOENIX.rank not in ranks:
        return tuple(filter(None, [shape(ranks)]))
    tries = (shape(sorted((*ranks[:-1], rank))) for rank in RANKS.values())
    return tuple(found for found in tries if found and found[0] != "bomb")


def readings(cards):
    """Every play that exactly these sorted cards can be. A lone Phoenix gets its rank later."""
    if len(cards) == 1:
        return [Play(frozenset(cards), "dog" if cards[0] == DOG else "single", cards[0].rank)]
    plays = []
    for kind, rank, pair_rank in shapes(tuple([card.rank for card in cards])):
        is_flush = kind == "straight" and len({card.suit for card in cards}) == 1
        plays.append(Play(frozenset(cards), "bomb" if is_flush else kind, rank, pair_rank))
    return plays


@lru_cache(maxsize=64)
def plays_of_size(hand, size):
    return [play for cards in combinations(sorted(hand), size) for play in readings(cards)]


def plays_in(hand):
    return [play for size in range(1, len(hand) + 1) for play in plays_of_size(hand, size)]


@lru_cache(maxsize=4096)
def bombs_in(hand):
    """A bomb is all of one rank or all of one suit, so only such subsets need trying."""
    groups = [frozenset(card for card in hand if card.suit == suit) for suit in SUITS]
    groups += [frozenset(card for card in hand if card.rank == rank) for rank in RANKS.values()]
    return [
        play
        for group in groups
        for size in range(4, len(group) + 1)
        for cards in combinations(sorted(group), size)
        for play in readings(cards)
        if play.kind == "bomb"
    ]


def laid_on(play, top, rules):
    """The play as it counts on `top`, which is None for a lead."""
    if play.cards != {PHOENIX}:
        return play
    return play._replace(rank=top.rank + 0.5 if top else rules.phoenix_lead)


def beats(play, top, rules):
    if play.kind == "bomb":
        return top.kind != "bomb" or (len(play.cards), play.rank) > (len(top.cards), top.rank)
    if play.kind != top.kind or len(play.cards) != len(top.cards) or DRAGON in top.cards:
        return False
    if play.kind == "full_house" and rules.full_house == "both":
        return play.rank > top.rank and play.pair_rank > top.pair_rank
    return play.rank > top.rank


def bombs_on(hand, top, rules):
    return [bomb for bomb in bombs_in(hand) if beats(bomb, top, rules)]


def holds_rank(cards, rank):
    return any(card.rank == rank for card in cards)


def legal_plays(hand, top, wish, rules):
    """What the seat on turn may do, the pass included."""
    if top is None:
        leads = [laid_on(play, top, rules) for play in plays_in(hand)]
        return [play for play in leads if holds_rank(play.cards, wish)] or leads
    same_size = [laid_on(play, top, rules) for play in plays_of_size(hand, len(top.cards))]
    plain = [play for play in same_size if play.kind != "bomb" and beats(play, top, rules)]
    bombs = bombs_on(hand, top, rules)
    if any(holds_rank(play.cards, wish) for play in plain + bombs):
        return [play for play in plain if holds_rank(play.cards, wish)] + bombs
    return [PASS, *plain, *bombs]


def suit_class(play, hand):
    """Equal for plays that differ only in suits and leave the hand the same straight flushes."""
    flushes = [bomb.cards for bomb in bombs_in(hand) if len(bomb.cards) > 4]
    kept = frozenset(flush for flush in flushes if not flush & play.cards)
    return play.kind, play.rank, tuple(sorted(card.rank for card in play.cards)), kept
