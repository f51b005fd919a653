"""Ranks and plays, as a player says them."""

from tichu_sim.engine import keys
from tichu_sim.engine.cards import BITS_PER_RANK, DOG, DRAGON, MAHJONG, PHOENIX, Cards
from tichu_sim.engine.facts import Event
from tichu_sim.engine.position import RawEvent

_RANKS = {1: "Mahjong", 11: "Jack", 12: "Queen", 13: "King", 14: "Ace"}
_ALONE = {DOG: "the Dog", MAHJONG: "the Mahjong", PHOENIX: "the Phoenix", DRAGON: "the Dragon"}


def readable(raw: RawEvent) -> Event:
    # Not facts.describe_event: compiling its strings would hold up a first report for seconds.
    kind, rank = keys.KINDS[keys.kind_of(raw.key)], keys.half_ranks_of(raw.key) / 2
    return Event(raw.seat, raw.cards, kind, rank, raw.cards.bit_count())


def rank_name(rank: int) -> str:
    return _RANKS.get(rank, str(rank))


def a_rank(rank: int) -> str:
    return f"{'an' if rank in (8, 14) else 'a'} {rank_name(rank)}"


def card_name(card: Cards) -> str:
    return _ALONE.get(card) or a_rank((card.bit_length() + 3) // BITS_PER_RANK)


def play_name(play: Event) -> str:
    if play.cards in _ALONE:
        return _ALONE[play.cards]
    rank = int(play.rank)
    top = rank_name(rank)
    lowest = rank_name(rank + 1 - play.length // (2 if play.kind == "stairs" else 1))
    return {
        "single": a_rank(rank),
        "pair": f"a pair of {top}s",
        "triple": f"three {top}s",
        "stairs": f"stairs, {lowest} to {top}",
        "full_house": f"a full house of {top}s",
        "straight": f"a straight, {lowest} to {top}",
        "bomb": f"a bomb of {top}s" if play.length == 4 else f"a bomb, {lowest} to {top}",
    }[play.kind]
