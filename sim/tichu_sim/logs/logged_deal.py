"""A deal as a log tells it: plain facts with their line numbers, not yet judged by any rule."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tichu_sim.engine.rules import Rules

Verb = Literal["grand", "tichu", "give", "play", "pass", "wish", "dragon"]
Move = tuple[Verb, int, tuple[str, ...], int]  # an Action without its line


class Action(NamedTuple):
    line: int
    verb: Verb
    seat: int = -1  # who acts; for the Dragon's trick, who receives it; -1 for a wish
    cards: tuple[str, ...] = ()  # in our notation and the log's order
    rank: int = 0  # of a wish


class Hand(NamedTuple):
    line: int
    cards: tuple[str, ...]


class Flaw(NamedTuple):
    line: int
    reason: str


@dataclass
class LoggedDeal:
    file: str
    number: int  # from 1 in each file
    line: int
    last_line: int
    rules: Rules | None = None  # only where the log states them
    names: list[str] = field(default_factory=lambda: [""] * 4)
    first_eight: dict[int, Hand] = field(default_factory=dict)  # by seat
    hands: dict[int, Hand] = field(default_factory=dict)  # by seat, before the exchange
    actions: list[Action] = field(default_factory=list)
    bomb_holders: tuple[int, ...] = ()  # after the exchange
    score: tuple[int, int] | None = None
    flaw: Flaw | None = None  # the first line that could not be read; no later action is kept
    cut_line: int | None = None  # from here on the text may be the stump of a longer one
    restarts: int = 0  # starts that the server abandoned before the exchange
