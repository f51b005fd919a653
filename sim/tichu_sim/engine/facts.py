"""The small named tuples that a view hands out, and how they are read from the records."""

from typing import NamedTuple

from tichu_sim.engine.cards import Cards
from tichu_sim.engine.keys import TRIPLE, Key, half_ranks_of, kind_of, length_of
from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.words import WORDS, word
from tichu_sim.jit.dispatcher import Record, inlined, kernel

_BOTH, _FIRST_OUT, _WON_BY = (WORDS.index(text) for text in ("both", "first_out", "won_by"))


class Play(NamedTuple):
    """A play, or the pass."""

    cards: Cards
    kind: str
    """pass, dog, single, pair, triple, stairs, full_house, straight or bomb."""
    rank: float
    """The top rank, a full house's triple's. Dog 0, Mahjong 1, Dragon 15, a Phoenix single x.5."""
    length: int
    """The number of cards."""

    def __repr__(self) -> str:
        if not self.cards:
            return "<pass>"
        return f"<{self.kind} {self.rank:g}: {format_cards(self.cards)}>"


class Event(NamedTuple):
    """Something that all have seen."""

    seat: int
    """Who acted; for a trick or a gift, who got the cards."""
    cards: Cards
    kind: str
    """A play's kind, or grand, tichu, exchange, wish, trick or gift."""
    rank: float
    """A play's rank, or the wished one."""
    length: int


class RuleFacts(NamedTuple):
    """`Rules` in a form that compiled code can read."""

    target_score: int
    phoenix_lead: float
    full_house: str
    tichu_success: str
    dragon_gift: str
    mahjong_points: int
    wish: bool
    double_win: bool


@inlined
def describe_play(cards: Cards, key: Key) -> Play:
    return Play(cards, word(kind_of(key)), half_ranks_of(key) / 2, length_of(key))


@inlined
def describe_event(seat: int, cards: Cards, key: Key) -> Event:
    return Event(seat, cards, word(kind_of(key)), half_ranks_of(key) / 2, length_of(key))


@kernel
def describe_rules(rules: Record) -> RuleFacts:
    # In WORDS, the other value of the last two options follows the official one.
    return RuleFacts(
        rules.target_score,
        rules.phoenix_lead_half_ranks / 2,
        word(_BOTH if rules.full_house_both else TRIPLE),
        word(_FIRST_OUT + rules.tichu_before_partner),
        word(_WON_BY + rules.gift_if_contains),
        rules.mahjong_points,
        rules.wish,
        rules.double_win,
    )
