"""Rows of inputs: a byte for each, in sixteenths. Most are zero, and the network skips those."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim import count_cards, inlined

Row: TypeAlias = NDArray[np.uint8]

ONE = 16
WIDTH_STEP = 64  # the network looks for non-zero inputs this many at a time


class Columns:
    """Hands out the columns of a row, from left to right."""

    def __init__(self) -> None:
        self.used = 0

    def take(self, count: int = 1) -> int:
        self.used += count
        return self.used - count

    @property
    def width(self) -> int:
        return -(-self.used // WIDTH_STEP) * WIDTH_STEP


@inlined
def put(row: Row, column: int, sixteenths: int) -> None:
    row[np.uint64(column)] = sixteenths


@inlined
def flag(row: Row, column: int, is_set: bool = True) -> None:
    put(row, column, ONE * is_set)


@inlined
def flag_bits(row: Row, column: int, bits: int) -> None:
    while bits:
        flag(row, column + count_cards((bits & -bits) - 1))
        bits &= bits - 1


@inlined
def clear(row: Row, width: int) -> None:
    for column in range(width):
        put(row, column, 0)
