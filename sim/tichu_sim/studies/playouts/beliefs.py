"""The toolkit's beliefs, for a question rather than a view."""

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import SEAT
from tichu_sim.engine.cards import DECK, DECK_SIZE
from tichu_sim.engine.state import GRAND, SEATS, TABLE
from tichu_sim.engine.streams import STUDY, open_stream
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.toolkit.beliefs import BELIEFS, draw_believed, form_beliefs, write_chances
from tichu_sim.toolkit.layouts import gather_clues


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
        now.played &= ~question.loose  # or they would count as held when a wish was not met
        gather_clues(self._beliefs.clues, seat)
        form_beliefs(self._beliefs, seat, free)

    def chances(self) -> NDArray[np.float64]:
        """As `card_chances` gives them."""
        chances = np.zeros((SEATS, DECK_SIZE))
        write_chances(chances, self._beliefs, self._seat.hand)
        return chances

    def layouts(self, count: int, seed: int) -> NDArray[np.int64]:
        """As `believed_layouts` gives them."""
        open_stream(self._seat.stream, seed, 0, STUDY)
        drawn = [draw_believed(self._beliefs, self._seat) for _ in range(count)]
        return np.array(drawn, np.int64).reshape(count, SEATS)
