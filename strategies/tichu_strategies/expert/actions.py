"""The actions by which another seat gave something away, each with what all could then see.

A seat's first action is its opening: the gift that it made, and its call or the lack of one. The
others are its plays and passes. Seats in a row count from the seat that is read.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim import (
    DOG,
    PHOENIX,
    Event,
    Play,
    View,
    allocating,
    card_points,
    cards_of_rank,
    count_cards,
    inlined,
    kernel,
    rank_of,
)
from tichu_strategies.cards import DECK, PARTNER, SPECIALS
from tichu_strategies.neural.rows import Columns, Row, flag, flag_bits, put
from tichu_strategies.neural.situation import FACES, KINDS, face_of, kind_number

Action: TypeAlias = Any  # a record of `ACTION`
Actions: TypeAlias = NDArray[Any]

FULL_HAND, HIGH_RANKS = 14, 4

_columns = Columns()
IS_PARTNER, CALLS, COUNTS = _columns.take(), _columns.take(4 * 2), _columns.take(4)
_shared = _columns.used
# The rest of a turn's row.
FEW_CARDS, OWNER, GONE = _columns.take(4 * 7), _columns.take(4), _columns.take(4 + HIGH_RANKS)
KIND, RANK, TOP_KIND, TOP_RANK = (_columns.take(count) for count in (KINDS, 16, KINDS, 16))
SIZES, WITH_PHOENIX, POINTS, WISH = (_columns.take(count) for count in (4, 1, 2, 1))
IS_RACE_ON = _columns.take()
CONTEXT_WIDTH = _columns.width
# The rest of an opening's row.
_columns.used = _shared
PLACE, GAVE, RECEIVED = _columns.take(3), _columns.take(FACES), _columns.take(FACES)
HAS_PLAYED, CALLED_BEFORE, CALLED_EARLY = _columns.take(), _columns.take(4), _columns.take()
WISHER, WISHED, VIEWERS = _columns.take(4), _columns.take(13), _columns.take(FACES)
assert _columns.width <= CONTEXT_WIDTH

ACTION = np.dtype(
    [
        ("time", np.int64),  # the place in the history
        ("later", np.int64),  # the cards that the seat has played since, these included
        ("unplayed", np.int64),
        ("cards", np.int64),  # those that it played; in the opening, its gift to the viewer
        ("floor", np.int64),  # the rank to beat
        ("per_rank", np.int64),  # the play to beat, or the lead, has so many cards of each rank
        ("span", np.int64),  # and so many ranks in a row
        ("wished", np.int64),  # the cards of the rank
        ("left_wish", np.bool_),  # so it could not meet it
        ("bombs", np.bool_),  # a trick, which is no turn: it tells only what the seat held
        ("row", np.uint8, CONTEXT_WIDTH),
    ],
    align=True,
)


@allocating
def actions_of(view: View, seat: int) -> Actions:
    actions, count = np.zeros(len(view.history) + 1, ACTION), 1
    counts, calls = np.full(4, FULL_HAND), np.zeros(4, np.int64)
    opening, later, unplayed = actions[0], view.played[seat], DECK
    top, owner, trick, wished = view.top, 0, 0, 0  # any play will do until one is led
    has_lead = True
    for time in range(len(view.history)):
        event = view.history[time]
        step = (event.seat - seat) & 3
        if event.kind == "trick" or event.kind == "gift":
            has_lead, trick = True, 0
        elif event.kind == "pass" or event.cards:
            play = Play(event.cards, event.kind, event.rank, event.length)
            if not step and (play.cards or could_beat(counts[0], top)):
                turn, count = actions[count], count + 1
                turn.time, turn.later, turn.unplayed, turn.wished = time, later, unplayed, wished
                describe_seats(turn.row, seat, counts, calls)
                describe_turn(turn, counts, play, play if has_lead else top, trick)
                if not has_lead:
                    describe_top(turn, play, top, owner)
            if play.cards:
                top, owner, has_lead, trick = play, step, play.cards == DOG, trick | play.cards
                counts[step] -= play.length
                later, unplayed = later & ~play.cards, unplayed ^ play.cards
                wished = 0 if wished & play.cards else wished
        elif event.kind == "wish":
            opening.wished = wished = cards_of_rank(event.rank)
            flag(opening.row, WISHER + step)
            flag(opening.row, WISHED + int(event.rank) - 2)
        elif event.kind == "exchange":
            flag(opening.row, CALLED_EARLY, calls[0] == 1)
        else:
            note_call(opening.row, calls, event, step, counts[0] == FULL_HAND)
    counts[:] = 0  # they would tell of the turns, which are read by themselves
    describe_seats(opening.row, seat, counts, calls)
    describe_opening(opening, view, seat)
    return actions[:count]


@inlined
def could_beat(count: int, top: Play) -> bool:
    """Without a bomb. Other passes say too little."""
    return count >= top.length and top.rank < 15 and top.kind != "bomb"


@inlined
def note_call(row: Row, calls: NDArray[np.int64], event: Event, step: int, is_early: bool) -> None:
    calls[step] = 2 if event.kind == "grand" else 1
    flag(row, CALLED_BEFORE + step, is_early and not calls[0])


@kernel
def describe_seats(
    row: Row, seat: int, counts: NDArray[np.int64], calls: NDArray[np.int64]
) -> None:
    flag(row, IS_PARTNER, seat == PARTNER)
    for step in range(4):
        put(row, COUNTS + step, 2 * counts[step])
        if calls[step]:
            flag(row, CALLS + 2 * step + calls[step] - 1)


@kernel
def describe_turn(
    turn: Action, counts: NDArray[np.int64], play: Play, pattern: Play, trick: int
) -> None:
    row, gone, kind = turn.row, DECK ^ turn.unplayed, pattern.kind
    is_run = kind == "straight" or kind == "stairs"
    turn.cards = play.cards
    turn.left_wish = turn.wished != 0 and not play.cards & turn.wished
    turn.per_rank = 1 + (kind == "stairs") if is_run else min(pattern.length, 3)
    turn.span = pattern.length // turn.per_rank if is_run else 1
    flag(row, IS_RACE_ON)
    for step in range(4):
        if counts[step] < 7:
            flag(row, FEW_CARDS + 7 * step + counts[step])
        if not counts[step]:
            put(row, IS_RACE_ON, 0)
    flag_bits(row, GONE, gone & SPECIALS)
    for place in range(HIGH_RANKS):
        put(row, GONE + 4 + place, 6 * count_cards(gone & cards_of_rank(14 - place)))
    flag(row, KIND + kind_number(play))
    flag(row, RANK + int(play.rank))
    put(row, SIZES, 2 * int(play.rank))
    put(row, SIZES + 1, 4 * pattern.length)
    flag(row, WITH_PHOENIX, play.cards & PHOENIX != 0)
    put(row, POINTS, max(card_points(trick), 0))
    put(row, POINTS + 1, max(-card_points(trick), 0))
    flag(row, WISH, turn.wished != 0)


@inlined
def describe_top(turn: Action, play: Play, top: Play, owner: int) -> None:
    turn.floor, turn.bombs = int(top.rank), play.kind == "bomb"
    turn.left_wish &= top.kind != "full_house"  # `breaks_wish` does not look for the pair
    flag(turn.row, OWNER + owner)
    flag(turn.row, TOP_KIND + kind_number(top))
    flag(turn.row, TOP_RANK + turn.floor)
    put(turn.row, SIZES + 2, 2 * turn.floor)
    put(turn.row, SIZES + 3, 3 * max(rank_of(turn.cards) - turn.floor, 0))


@kernel
def describe_opening(opening: Action, view: View, seat: int) -> None:
    row, own = opening.row, view.hand | view.played[0]
    opening.later, opening.unplayed, opening.cards = view.played[seat], DECK, view.received[seat]
    opening.per_rank = opening.span = 1
    flag(row, PLACE + seat - 1)
    flag(row, GAVE + face_of(view.gave[seat]))
    flag(row, RECEIVED + face_of(view.received[seat]))
    flag(row, HAS_PLAYED, view.played[seat] != 0)
    flag_bits(row, VIEWERS, own & SPECIALS)
    for rank in range(2, 15):
        put(row, VIEWERS + rank + 2, 6 * count_cards(own & cards_of_rank(rank)))
