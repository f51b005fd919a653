"""What a play is, apart from its cards, as one int.

    bits   27..24  23..16  15..8        7..0
           kind    length  twice rank   rank of a full house's pair

Among bombs, and among plays of one kind and length, the higher key is the stronger play. The
pass is 0, which also stands for an empty table. Other events of a deal have a key too.
"""

from typing import TypeAlias

from tichu_sim.engine.cards import DRAGON_RANK
from tichu_sim.jit.dispatcher import kernel

Key: TypeAlias = int

PLAY_KINDS = ("pass", "dog", "single", "pair", "triple", "stairs", "full_house", "straight", "bomb")
PASS, DOG_LEAD, SINGLE, PAIR, TRIPLE, STAIRS, FULL_HOUSE, STRAIGHT, BOMB = range(9)

KINDS = (*PLAY_KINDS, "grand", "tichu", "exchange", "wish", "trick", "gift")
GRAND_CALLED, TICHU_CALLED, EXCHANGED, WISHED, TRICK_TAKEN, TRICK_GIVEN = range(9, 15)

HALF_RANK = 1 << 8
DRAGON_KEY = SINGLE << 24 | 1 << 16 | 2 * DRAGON_RANK * HALF_RANK


@kernel
def make_key(kind: int, length: int, rank: int) -> Key:
    return kind << 24 | length << 16 | 2 * rank * HALF_RANK


@kernel
def kind_of(key: Key) -> int:
    return key >> 24


@kernel
def length_of(key: Key) -> int:
    return key >> 16 & 0xFF


@kernel
def half_ranks_of(key: Key) -> int:
    return key >> 8 & 0xFF


@kernel
def whole_rank_of(key: Key) -> int:
    return half_ranks_of(key) >> 1


@kernel
def pair_rank_of(key: Key) -> int:
    return key & 0xFF
