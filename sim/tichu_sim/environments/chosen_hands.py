"""A deal in which some cards are chosen, and the rest fall at random."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.cards import DECK, DECK_SIZE, Cards
from tichu_sim.engine.legal import HAND_SIZE
from tichu_sim.engine.notation import format_cards, parse_groups
from tichu_sim.engine.state import SEATS
from tichu_sim.errors import InputError

_FIRST_CARDS = 8


def read_hands(hands: Any) -> list[Cards]:
    """The cards chosen for each seat, from text, ints, or None for no cards."""
    hands = hands.tolist() if isinstance(hands, np.ndarray) else hands
    if isinstance(hands, str | bytes) or not isinstance(hands, Sequence) or len(hands) != SEATS:
        raise InputError(f"hands must be a list with an entry for each seat, not {hands!r:.60}.")
    try:
        texts = [h if isinstance(h, str) else "" if h is None else format_cards(h) for h in hands]
        chosen = parse_groups(texts)
    except InputError as error:
        raise InputError(f"hands: {error}") from None
    for seat, cards in enumerate(chosen):
        if (count := cards.bit_count()) > HAND_SIZE:
            raise InputError(f"hands[{seat}]: a hand has at most {HAND_SIZE} cards, not {count}.")
    return chosen


def fill_hands(chosen: Sequence[Cards], seed: int, number: int) -> NDArray[np.int64]:
    """A row of first eights, and a row of whole hands. A seat gets its chosen cards first."""
    generator = np.random.default_rng([seed, number])

    def shuffled(cards: Cards) -> list[Cards]:
        bits = generator.permutation(DECK_SIZE).tolist()
        return [1 << bit for bit in bits if cards >> bit & 1]

    rest, hands = shuffled(DECK ^ sum(chosen)), np.zeros((2, SEATS), np.int64)
    for seat, cards in enumerate(chosen):
        hand = shuffled(cards) + [rest.pop() for _ in range(HAND_SIZE - cards.bit_count())]
        hands[:, seat] = sum(hand[:_FIRST_CARDS]), sum(hand)
    return hands
