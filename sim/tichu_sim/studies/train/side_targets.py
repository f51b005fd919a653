"""Hidden facts that the policy's trunk learns to guess: who holds what, and how the deal will end.

They say far more about a situation than one choice's advantage does, and so shape the trunk
sooner. The layer that guesses them serves training only.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.cards import cards_of_rank, count_cards
from tichu_sim.engine.state import SEATS
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_strategies.neural.rows import ONE, Columns
from tichu_strategies.neural.situation import FACES

Targets: TypeAlias = NDArray[np.int8]  # in sixteenths

_columns = Columns()
HOLDERS, VALUE, FIRST_OUT = _columns.take(3 * FACES), _columns.take(), _columns.take(SEATS)
LAST_OUT = _columns.take(SEATS)
TARGET_WIDTH = _columns.width


@kernel
def note_holders(targets: Targets, deal: Record) -> None:
    """How many more of each face each other seat holds than its share of the unseen cards."""
    targets[:] = 0
    if not deal.table.now.exchanged:
        return
    hands, me = deal.hands, deal.actor
    unseen = hands[(me + 1) & 3] | hands[(me + 2) & 3] | hands[(me + 3) & 3]
    for step in range(1, SEATS):
        hand = hands[(me + step) & 3]
        share = ONE * count_cards(hand) / count_cards(unseen)
        for face in range(FACES):
            cards = 1 << face if face < 4 else cards_of_rank(face - 2)
            surplus = ONE * count_cards(hand & cards) - share * count_cards(unseen & cards)
            targets[HOLDERS + FACES * (step - 1) + face] = int(surplus)


@kernel
def note_end(targets: Targets, deal: Record, seat: int, value: float) -> None:
    targets[VALUE] = int(min(max(ONE * value, -127), 127))
    for step in range(SEATS):
        place = deal.table.now.places[(seat + step) & 3]
        targets[FIRST_OUT + step] = ONE * (place == 1)
        targets[LAST_OUT + step] = ONE * (place == 0 or place == SEATS)
