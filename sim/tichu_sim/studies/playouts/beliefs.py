"""The toolkit's beliefs, for a question rather than a view."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import factorial, prod

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import SEAT, table_at
from tichu_sim.engine.cards import DECK, DECK_SIZE, Cards
from tichu_sim.engine.state import GRAND, SEATS, TABLE
from tichu_sim.engine.streams import STUDY, open_stream
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import (
    clear_record,
    copy_record,
    new_record,
    python_address,
    record_on_stack,
)
from tichu_sim.studies.playouts.choices import each_card
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.toolkit.beliefs import BELIEFS, draw_believed, form_beliefs, write_chances
from tichu_sim.toolkit.layouts import HANDS, agrees, gather_clues
from tichu_sim.toolkit.shares import GROUPS, OTHERS, count_in

_beliefs_on_stack, _hands_on_stack = record_on_stack(BELIEFS), record_on_stack(HANDS)


class Beliefs:
    """What the deciding seat believes, once all cards are dealt. Seats count from that one.

    A question that no layout agrees with is a ValueError.
    """

    def __init__(self, question: Question) -> None:
        if question.decision == GRAND:
            raise ValueError("there are no beliefs before the last six cards are dealt")
        self._beliefs, self._seat = new_record(BELIEFS), new_record(SEAT)
        self._table = new_record(TABLE)
        self._table.base[0] = question.table
        seat, now, known = self._seat, self._table.now, self._beliefs.known
        seat.table, seat.number = python_address(self._table), question.seat
        seat.hand, seat.gave, seat.received = question.hand, question.gave, question.received
        known.cards = question.known
        known.room = now.counts - [cards.bit_count() for cards in question.known]
        free = DECK & ~(question.hand | sum(now.played.tolist()) | sum(question.known))
        gather_clues(self._beliefs.clues, seat)
        form_beliefs(self._beliefs, seat, free)

    def chances(self) -> NDArray[np.float64]:
        """As `card_chances` gives them."""
        chances = np.zeros((SEATS, DECK_SIZE))
        write_chances(chances, self._beliefs, self._seat.hand)
        return chances

    def layouts(self, count: int, seed: int, first: int = 0) -> NDArray[np.int64]:
        """As `believed_layouts` gives them. Each follows from the seed and its own number."""
        layouts = np.zeros((count, SEATS), np.int64)
        _draw(self._beliefs, self._seat, seed, first, layouts)
        return layouts

    def listed(self, most: int) -> tuple[NDArray[np.int64], NDArray[np.float64]] | None:
        """Every possible layout with its chance, unless the cards can lie in over `most` ways."""
        bounds = self._beliefs.shares.bounds
        room, known = bounds.room.tolist(), bounds.known.tolist()
        if factorial(sum(room)) // prod(map(factorial, room)) > most:
            return None
        splits = _splits(int(bounds.free), room)
        layouts = np.array([(0, *split) for split in splits], np.int64) | [self._seat.hand, *known]
        weights = np.zeros(len(layouts))
        _weigh(self._beliefs, self._seat, layouts, weights)
        return layouts[weights > 0], weights[weights > 0] / weights.sum()


def _splits(cards: Cards, sizes: Sequence[int]) -> Iterator[tuple[Cards, ...]]:
    if len(sizes) == 1:
        yield (cards,)
        return
    for some in map(sum, combinations(each_card(cards), sizes[0])):
        yield from ((some, *rest) for rest in _splits(cards ^ some, sizes[1:]))


@kernel
def _draw(beliefs: Record, seat: Record, seed: int, first: int, layouts: NDArray[np.int64]) -> None:
    copy = _beliefs_on_stack()
    for row in range(len(layouts)):
        copy_record(copy, beliefs)  # a draw may give them up, which must not tell on the next
        open_stream(seat.stream, seed, first + row, STUDY)
        for step, hand in enumerate(draw_believed(copy, seat)):
            layouts[row, step] = hand


@kernel
def _weigh(
    beliefs: Record, seat: Record, layouts: NDArray[np.int64], weights: NDArray[np.float64]
) -> None:
    hands, shares = _hands_on_stack(), beliefs.shares
    clear_record(hands)
    for row in range(len(layouts)):
        weight = 1.0
        for other in range(OTHERS):
            hand = hands.cards[(seat.number + 1 + other) & 3] = layouts[row, 1 + other]
            for group in range(GROUPS):
                taken = count_in(hand & shares.bounds.free, group)
                weight *= shares.odds[other, group, taken]
                for order in range(2, taken + 1):  # the odds are of any so many; this is one way
                    weight *= order
        weights[row] = weight * agrees(hands, beliefs.clues, table_at(seat.table).rules)
