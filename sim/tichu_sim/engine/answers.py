"""Turn what a hook returns into the one int that the state machine takes."""

import operator
from typing import Any

import numpy as np
from numba import extending, types

from tichu_sim.engine.cards import DECK
from tichu_sim.engine.deal import THREE_CARDS, pack_gifts
from tichu_sim.jit.dispatcher import AS_PART
from tichu_sim.jit.intrinsics import intrinsic

# Illegal at every decision.
NO_ANSWER = -(2**63)

EXPECTED = {
    "grand": "True or False",
    "exchange": "three different cards of the hand, for the seats 1, 2 and 3",
    "tichu": "True or False",
    "play": "an index into view.plays",
    "bomb": "an index into view.plays",
    "wish": "a rank from 2 to 14, or 0 for no wish",
    "gift": "the seat of an opponent, 1 or 3",
}


def encode(answer: Any) -> int:
    """Encode an int, a bool or three cards. This works in compiled code too."""
    try:
        if isinstance(answer, tuple | list | np.ndarray) and np.ndim(answer) == 1:
            cards = [operator.index(card) for card in answer]
            if len(cards) != 3:
                return NO_ANSWER
            return pack_gifts(*(card if 0 <= card <= DECK else 0 for card in cards))
        number = int(answer) if isinstance(answer, np.bool_) else operator.index(answer)
    except (TypeError, ValueError):
        return NO_ANSWER
    return number if abs(number) < THREE_CARDS else NO_ANSWER


def encode_wish(answer: Any) -> int:
    """Like `encode`, with None for no wish."""
    return 0 if answer is None else encode(answer)


@extending.overload(encode, jit_options=AS_PART, strict=False)
def _encode(answer: Any) -> Any:
    if isinstance(answer, types.Boolean | types.Integer):
        return lambda answer: np.int64(answer) if np.int64(answer) < THREE_CARDS else NO_ANSWER
    if isinstance(answer, types.BaseTuple | types.List | types.Array):
        items = answer.types if isinstance(answer, types.BaseTuple) else [answer.dtype]
        if all(isinstance(item, types.Integer) for item in items):
            if isinstance(answer, types.BaseTuple) and len(answer) != 3:
                return lambda answer: NO_ANSWER
            return lambda answer: (
                pack_gifts(answer[0], answer[1], answer[2]) if len(answer) == 3 else NO_ANSWER
            )
    if isinstance(answer, types.Optional):
        return lambda answer: NO_ANSWER if answer is None else encode(_present(answer))
    return lambda answer: NO_ANSWER


@extending.overload(encode_wish, jit_options=AS_PART, strict=False)
def _encode_wish(answer: Any) -> Any:
    if isinstance(answer, types.NoneType):
        return lambda answer: 0
    return lambda answer: 0 if answer is None else encode(answer)


@intrinsic
def _present(typing: Any, optional: Any) -> Any:
    return optional.type(optional.type), lambda _, __, ___, args: args[0]
