"""The inputs that come from the order of plays and passes."""

from tichu_sim import Event, View, cards_of_rank, inlined, kernel
from tichu_strategies.cards import SPECIALS
from tichu_strategies.neural.rows import Columns, Row, flag, put
from tichu_strategies.neural.situation import HABITS, HABITS_WIDTH

SHAPES = 4  # plays of one card, two, three, and more

_seat = Columns()
# For each other seat. A rank that it has played counts for more the later that was.
RANKS, LEAD_SHAPES, LEAD_RANKS = _seat.take(13), _seat.take(SHAPES), _seat.take(2)
LAST_PASS, PARTNER_PASSES, JUMP = _seat.take(2), _seat.take(), _seat.take(2)
OVERTAKES, EARLY_CALL, WISHER = _seat.take(), _seat.take(), _seat.take()
SEAT_WIDTH = _seat.used

_columns = Columns()
SEATS = _columns.take(3 * SEAT_WIDTH)
# For all four seats, in the open trick.
LEADER, PASSED, PLAYED_RANK = _columns.take(4), _columns.take(4), _columns.take(4)
LAST_LEADER, WISHED_RANK = _columns.take(4), _columns.take(13)
HISTORY_WIDTH = _columns.used


@kernel
def describe_history(row: Row, at: int, view: View) -> None:
    """This fills version 1's `HABITS` too, so that the history is read once."""
    owner = leader = last_leader = -1
    length = rank = 0
    is_exchanged, age = False, len(view.history)
    for event in view.history:
        seat, age = event.seat, age - 1
        if event.kind == "pass":
            flag(row, at + PASSED + seat)
            if seat:
                note_pass(row, at, seat, owner, length, rank)
        elif event.kind == "trick" or event.kind == "gift" or event.kind == "dog":
            owner = -1
            for column in range(8):
                put(row, at + PASSED + column, 0)
        elif event.cards:
            if owner < 0:
                leader, last_leader = seat, leader
            if seat:
                note_play(row, at, event, owner, rank, age)
            owner, length, rank = seat, event.length, int(event.rank)
            put(row, at + PASSED + seat, 0)
            put(row, at + PLAYED_RANK + seat, 2 * rank)
        elif event.kind == "exchange":
            is_exchanged = True
        elif event.kind == "wish":
            # A wish tells of the wisher's hand and gifts, also once it is fulfilled.
            if view.unseen & cards_of_rank(event.rank):
                flag(row, at + WISHED_RANK + int(event.rank) - 2)
            if seat:
                flag(row, seat_columns(at, seat) + WISHER)
        elif seat and event.kind == "tichu" and not is_exchanged:
            flag(row, seat_columns(at, seat) + EARLY_CALL)
    if owner < 0:
        last_leader = leader
    else:
        flag(row, at + LEADER + leader)
    if last_leader >= 0:
        flag(row, at + LAST_LEADER + last_leader)


@inlined
def seat_columns(at: int, seat: int) -> int:
    return at + SEATS + SEAT_WIDTH * (seat - 1)


@inlined
def lowest_pass_column(seat: int, length: int) -> int:
    """It holds `lowness` of the lowest such play of an opponent that the seat let pass."""
    return HABITS + HABITS_WIDTH * (seat - 1) + min(length, SHAPES) - 1


@inlined
def lowness(rank: int) -> int:
    return 2 * (15 - rank)


@inlined
def note_pass(row: Row, at: int, seat: int, owner: int, length: int, rank: int) -> None:
    own = seat_columns(at, seat)
    if (seat ^ owner) & 1:
        column = lowest_pass_column(seat, length)
        put(row, column, max(row[column], lowness(rank)))
        if length <= 2:
            put(row, own + LAST_PASS + length - 1, lowness(rank))
    elif length == 1:
        put(row, own + PARTNER_PASSES, max(row[own + PARTNER_PASSES], lowness(rank)))


@inlined
def note_play(row: Row, at: int, event: Event, owner: int, beaten: int, age: int) -> None:
    own, habits = seat_columns(at, event.seat), HABITS + HABITS_WIDTH * (event.seat - 1)
    length, rank = event.length, int(event.rank)
    # A long play says little about any one of its ranks.
    if length <= 3 and event.cards & ~SPECIALS:
        put(row, own + RANKS + rank - 2, max(20 - age // 3, 8))
    if owner < 0:
        flag(row, habits + 4, length == 1)
        flag(row, habits + 5, length == 2)
        put(row, habits + 6, 2 * rank)
        shape = own + LEAD_SHAPES + min(length, SHAPES) - 1
        put(row, shape, min(row[shape] + 12, 36))
        if length <= 2:
            put(row, own + LEAD_RANKS + length - 1, 2 * rank)
    else:
        if length <= 2:
            jump = own + JUMP + length - 1
            put(row, jump, max(row[jump], 3 * (rank - beaten - 1)))
        if owner == event.seat ^ 2:
            put(row, own + OVERTAKES, min(row[own + OVERTAKES] + 12, 36))
    if length == 1:
        put(row, habits + 7, 2 * rank)
