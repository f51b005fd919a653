"""The numbers of the actions. Trained policies depend on them, so none may ever change.

First come the 56 cards, in the order of their bits; then the answers that are one word; then the
shapes of plays. A shape is a kind, a length and a rank, whatever the cards.
"""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from tichu_sim.engine import keys
from tichu_sim.engine.cards import ACE, DRAGON_RANK, PHOENIX, SHORTEST_STRAIGHT, Cards
from tichu_sim.engine.keys import Key, kind_of, length_of, whole_rank_of
from tichu_sim.engine.legal import HAND_SIZE
from tichu_sim.engine.notation import CARD_NAMES, RANK_LETTERS
from tichu_sim.engine.state import HOOK_NAMES
from tichu_sim.jit.dispatcher import inlined

_RANK_NAMES = {1: "Mahjong", **dict(enumerate(RANK_LETTERS, 2)), DRAGON_RANK: "Dragon"}
_RANKS = range(2, ACE + 1)

# Name, hook, and the hook's answer.
_WORDS = (
    *(("no grand", "grand", 0), ("grand", "grand", 1)),
    *(("no tichu", "tichu", 0), ("tichu", "tichu", 1)),
    *(("gift to 1", "gift", 1), ("gift to 3", "gift", 3)),
    ("no wish", "wish", 0),
    *((f"wish {_RANK_NAMES[rank]}", "wish", rank) for rank in _RANKS),
)


def _shapes() -> Iterator[tuple[str, int, int, int]]:
    """Name, kind, length and rank. The Phoenix alone takes its rank from the table: it has 0."""
    yield "pass", keys.PASS, 0, 0
    yield "dog", keys.DOG_LEAD, 1, 0
    for rank, name in {**_RANK_NAMES, 0: "Phoenix"}.items():
        yield f"single {name}", keys.SINGLE, 1, rank
    for kind, length in ((keys.PAIR, 2), (keys.TRIPLE, 3), (keys.FULL_HOUSE, 5), (keys.BOMB, 4)):
        for rank in _RANKS:
            yield f"{keys.KINDS[kind]} {_RANK_NAMES[rank]}", kind, length, rank
    for kind, width, shortest, bottom in (
        (keys.STAIRS, 2, 2, 2),
        (keys.STRAIGHT, 1, SHORTEST_STRAIGHT, 1),
        (keys.BOMB, 1, SHORTEST_STRAIGHT, 2),
    ):
        for ranks in range(shortest, HAND_SIZE // width + 1):
            for top in range(bottom + ranks - 1, ACE + 1):
                span = f"{_RANK_NAMES[top - ranks + 1]}-{_RANK_NAMES[top]}"
                yield f"{keys.KINDS[kind]} {span}", kind, ranks * width, top


ACTION_NAMES = (
    *(f"card {name}" for name in CARD_NAMES),
    *(name for name, *_ in (*_WORDS, *_shapes())),
)
ACTION_COUNT = len(ACTION_NAMES)
PASS_ACTION, NO_ACTION = ACTION_NAMES.index("pass"), -1

# The answer that each word stands for; and by decision, a bit for each of its words.
WORD_ANSWERS = np.array([answer for *_, answer in _WORDS])
WORDS_OF = np.array(
    [sum((word[1] == hook) << bit for bit, word in enumerate(_WORDS)) for hook in HOOK_NAMES]
)

_SHAPE_ACTIONS = np.zeros((len(keys.PLAY_KINDS), 16, 16), np.int16)
for _name, *_shape in _shapes():
    _SHAPE_ACTIONS[tuple(_shape)] = ACTION_NAMES.index(_name)


@inlined
def shape_of(cards: Cards, key: Key) -> int:
    """The action that names this play's shape."""
    rank = 0 if cards == PHOENIX else whole_rank_of(key)
    return int(_SHAPE_ACTIONS[kind_of(key) & 15, length_of(key), rank])


def read_action(given: Any) -> int:
    """The action that any kind of integer names, or else NO_ACTION, which is never legal."""
    try:
        action = operator.index(given)
    except TypeError:
        return NO_ACTION
    return action if 0 <= action < ACTION_COUNT and not isinstance(given, bool) else NO_ACTION
