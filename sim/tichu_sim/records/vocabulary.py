"""The facts that can be asked about a hand or a decision, each defined once.

The same definition gives a DataFrame's column, a condition, a breakdown and an experiment's option.
This module names them, and `facts` works them out. A fact's code is its place in its table.
"""

from collections.abc import Iterable
from enum import Enum, IntEnum
from typing import NamedTuple

from tichu_sim.engine.cards import ACE, Cards, cards_of_rank
from tichu_sim.engine.keys import PLAY_KINDS
from tichu_sim.engine.notation import parse_cards, parse_named


class Type(Enum):
    """Each with its name in a message."""

    NUMBER = "a number"
    TRUTH = "true or false"
    CARDS = "a set of cards"
    SEAT = "a seat"
    CALL = "a call"
    KIND = "a kind of play"
    NAME = "a player's name"
    FACE = "a card"  # without its suit


SEATS = ("me", "next", "partner", "previous")
# The values of these types are indices into their words. The first counts as false.
WORDS = {
    Type.SEAT: SEATS,
    Type.CALL: ("none", "tichu", "grand"),
    Type.KIND: PLAY_KINDS,
    Type.FACE: ("Dog", "Mahjong", *map(str, range(2, 11)), *"JQKA", "Phoenix", "Dragon"),
}


class Stage(IntEnum):
    """From when in a deal a fact has its value."""

    FIRST_EIGHT = 0
    DEALT = 1
    EXCHANGED = 2
    SO_FAR = 3  # at a decision, what has happened until then
    NOW = 4  # only at a decision
    END = 5


class Fact(NamedTuple):
    type: Type
    stage: Stage
    known_to: tuple[str, ...] = SEATS  # whose value the deciding seat knows


def _gift(other: str) -> Fact:
    """A gift is known to its giver and its receiver."""
    return Fact(Type.CARDS, Stage.EXCHANGED, ("me", other))


SEAT_FACTS = {
    "deal": Fact(Type.NUMBER, Stage.FIRST_EIGHT),
    "seat": Fact(Type.NUMBER, Stage.FIRST_EIGHT),
    "player": Fact(Type.NAME, Stage.FIRST_EIGHT),
    "first_eight": Fact(Type.CARDS, Stage.FIRST_EIGHT, ("me",)),
    "dealt": Fact(Type.CARDS, Stage.DEALT, ("me",)),
    "held": Fact(Type.CARDS, Stage.EXCHANGED, ("me",)),
    "gave_next": _gift("previous"),
    "gave_partner": _gift("partner"),
    "gave_previous": _gift("next"),
    "got_next": _gift("previous"),
    "got_partner": _gift("partner"),
    "got_previous": _gift("next"),
    "call": Fact(Type.CALL, Stage.SO_FAR),
    "call_move": Fact(Type.NUMBER, Stage.SO_FAR),
    "made": Fact(Type.TRUTH, Stage.END),
    "wish": Fact(Type.NUMBER, Stage.SO_FAR),
    "place": Fact(Type.NUMBER, Stage.SO_FAR),
    "points": Fact(Type.NUMBER, Stage.END),
    "hand": Fact(Type.CARDS, Stage.NOW, ("me",)),
    "cards_left": Fact(Type.NUMBER, Stage.NOW),
}
CARDS_FACTS = ("size", "bombs", "plays", "rank", "lowest", "points")  # all numbers
TABLE_FACTS = {
    "kind": Type.KIND,
    "rank": Type.NUMBER,
    "cards": Type.CARDS,
    "owner": Type.SEAT,
    "played": Type.CARDS,
    "points": Type.NUMBER,
    "wish": Type.NUMBER,
    "move": Type.NUMBER,
    "exchanged": Type.TRUTH,
}
# With the decisions whose answers have it.
CHOICE_FACTS = {
    "call": (Type.CALL, ("grand", "tichu")),
    "wish": (Type.NUMBER, ("wish",)),
    "kind": (Type.KIND, ("play", "bomb")),
    "rank": (Type.NUMBER, ("play", "bomb")),
    "cards": (Type.CARDS, ("play", "bomb", "exchange")),
    "to_next": (Type.CARDS, ("exchange",)),
    "to_partner": (Type.CARDS, ("exchange",)),
    "to_previous": (Type.CARDS, ("exchange",)),
    "gift": (Type.SEAT, ("gift",)),
}
MISSING = -1  # as the move of no call, the owner of no play, or a gift before the exchange


def needs_of(text: str) -> list[tuple[Cards, int]]:
    """To have these cards is to have so many of each of these sets. "Ar A" needs two Aces."""
    wanted, (exact, _) = parse_cards(text), parse_named(text)
    ranks = (cards_of_rank.py_func(rank) for rank in range(2, ACE + 1))  # type: ignore[attr-defined]
    bare = [(rank, (wanted & rank).bit_count()) for rank in ranks if wanted & rank & ~exact]
    return [(exact, exact.bit_count()), *bare]


def any_of(text: str) -> Cards:
    """All cards that a text names, a bare rank standing for its four."""
    cards = 0
    for some, _ in needs_of(text):
        cards |= some
    return cards


def codes(table: Iterable[str], names: str) -> list[int]:
    return [list(table).index(name) for name in names.split()]
