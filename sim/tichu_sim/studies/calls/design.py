"""Which hands are drawn how often, what each then weighs, and the row that a forked deal leaves.

Stored studies are weighted by these numbers, so changing one needs a new `FORMAT`.
"""

from itertools import product
from math import comb
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

FORMAT = 1
Columns: TypeAlias = dict[str, NDArray[Any]]
# (aces, dragon, phoenix); a group's index is 4 * aces + 2 * phoenix + dragon.
GROUPS = tuple(
    (aces, dragon, phoenix)
    for aces, phoenix, dragon in product(range(5), (False, True), (False, True))
)
# How much likelier a hand is to be kept if it holds a bomb other than four Aces, by its size.
BOMB_BOOST = {8: 8, 14: 2}

# What the seat under study can count at the decision. Each is from 0 to 14.
FEATURES = (
    *("aces", "dragon", "phoenix", "kings", "bomb", "dog", "mahjong", "plays", "low_singles"),
    *("opponent_called", "partner_called"),
)

FORK = np.dtype(
    [
        ("hand", np.int64),
        ("score_called", np.int16, 2),  # the seat's own team first
        ("score_uncalled", np.int16, 2),
        ("stratum", np.int8),  # 2 * the group as dealt, + 1 if the hand had the bomb's boost
        ("reached", np.int8),  # 0: the deal ended before the seat had a turn
        ("made", np.int8),
        ("made_uncalled", np.int8),  # without the call, it finished as the call would have needed
        ("called_later", np.int8),
        *((name, np.int8) for name in FEATURES),
    ],
    align=True,
)

# A deal in which every seat decides for itself.
PLAIN = np.dtype([("score", np.int16, 2)])

_OTHER_CARDS = 50


def group_chances(hand_size: int) -> NDArray[np.float64]:
    """The exact chance to be dealt each group."""
    hands = [
        comb(4, aces) * comb(_OTHER_CARDS, hand_size - aces - dragon - phoenix)
        for aces, dragon, phoenix in GROUPS
    ]
    return np.array(hands) / comb(56, hand_size)


def group_tickets(hand_size: int) -> NDArray[np.int64]:
    """Each group's lots in the draw. The cube root leaves even the rarest one deal in 500."""
    return np.rint(10_000 * np.cbrt(group_chances(hand_size))).astype(np.int64)


def stratum_weights(hand_size: int) -> NDArray[np.float64]:
    """A hand's true chance over its chance to be drawn, but for a factor that all share."""
    tickets = group_tickets(hand_size)
    by_group = group_chances(hand_size) * tickets.sum() / tickets
    return np.outer(by_group, [1, 1 / BOMB_BOOST[hand_size]]).ravel()
