"""From actions to an answer. A partial action holds the part of an answer that is chosen so far.

The exchange takes three cards. A play takes its shape; then, while several listed plays fit, a
card that some of them hold and others lack. Plays of one shape are equally long, so none holds all
the cards of another, and each can be reached.
"""

from typing import Any

from tichu_sim.engine.cards import DECK_SIZE
from tichu_sim.engine.deal import pack_gifts
from tichu_sim.engine.state import BOMB_OFFER, EXCHANGE, INT, PLAY
from tichu_sim.environments.actions import (
    ACTION_COUNT,
    ACTION_NAMES,
    NO_ACTION,
    WORD_ANSWERS,
    WORDS_OF,
    read_action,
    shape_of,
)
from tichu_sim.jit.dispatcher import Record, inlined
from tichu_sim.jit.intrinsics import clear_record, struct

UNFINISHED = -1
MASK_WORDS = -(-ACTION_COUNT // 64)

PARTIAL_ACTION = struct(
    ("legal", INT, MASK_WORDS),  # a bit for each action
    ("shape", INT),  # the action that began a play; 0 before it
    ("key", INT),  # of a play of that shape
    ("cards", INT),  # those that the play is sure to hold
    ("gift_count", INT),
    ("gifts", INT, 3),
)


@inlined
def is_play(decision: int) -> bool:
    return decision == PLAY or decision == BOMB_OFFER


@inlined
def allows(partial: Record, action: int) -> bool:
    return 0 <= action < ACTION_COUNT and partial.legal[action >> 6] >> (action & 63) & 1 != 0


@inlined
def open_partial(partial: Record, seat: Record) -> None:
    """Begin to answer the question that is posed to a seat."""
    clear_record(partial)
    if is_play(seat.decision):
        for index in range(seat.plays.count):
            shape = shape_of(seat.plays.items[index].cards, seat.plays.items[index].key)
            partial.legal[shape >> 6] |= 1 << (shape & 63)
    elif seat.decision == EXCHANGE:
        partial.legal[0] = seat.hand
    else:
        words = WORDS_OF[seat.decision]
        partial.legal[0], partial.legal[1] = words << DECK_SIZE, words >> 64 - DECK_SIZE


@inlined
def extend_partial(partial: Record, seat: Record, action: int) -> int:
    """Add an action that the partial action allows. Return the engine's answer, or UNFINISHED."""
    if is_play(seat.decision):
        return narrow_plays(partial, seat.plays, action)
    if seat.decision != EXCHANGE:
        return int(WORD_ANSWERS[action - DECK_SIZE])
    partial.gifts[partial.gift_count] = 1 << action
    partial.gift_count += 1
    partial.legal[0] ^= 1 << action
    if partial.gift_count < 3:
        return UNFINISHED
    return pack_gifts(partial.gifts[0], partial.gifts[1], partial.gifts[2])


@inlined
def narrow_plays(partial: Record, plays: Record, action: int) -> int:
    shape, held = (partial.shape, partial.cards | 1 << action) if partial.shape else (action, 0)
    found, in_all, in_any = 0, -1, 0
    for index in range(plays.count):
        play = plays.items[index]
        if shape_of(play.cards, play.key) == shape and not held & ~play.cards:
            found, in_all, in_any = index, in_all & play.cards, in_any | play.cards
    if in_all == in_any:
        return found
    clear_record(partial)
    partial.shape, partial.key, partial.cards = shape, plays.items[found].key, in_all
    partial.legal[0] = in_any ^ in_all
    return UNFINISHED


def legal_actions(partial: Record) -> list[int]:
    words = partial["legal"].tolist()
    return [action for action in range(ACTION_COUNT) if words[action >> 6] >> (action & 63) & 1]


def describe_legal_actions(partial: Record) -> str:
    return ", ".join(f"{action} ({ACTION_NAMES[action]})" for action in legal_actions(partial))


def refusal(partial: Record, given: Any) -> str:
    """Why the partial action does not take this action, and what it would take."""
    if (action := read_action(given)) == NO_ACTION:
        fault = f"an action is a whole number from 0 to {ACTION_COUNT - 1}, not {given!r:.60}"
    else:
        fault = f"action {action} ({ACTION_NAMES[action]}) is not legal now"
    return f"{fault}. The mask allows {describe_legal_actions(partial)}."
