"""Draw the hidden hands uniformly from all that agree with what a seat knows."""

from typing import TypeAlias

from tichu_sim.engine.board import table_at
from tichu_sim.engine.cards import DECK, MAHJONG, Cards, cards_of_rank, count_cards
from tichu_sim.engine.keys import (
    BOMB,
    DOG_LEAD,
    PASS,
    SINGLE,
    TRICK_TAKEN,
    WISHED,
    Key,
    kind_of,
    make_key,
    whole_rank_of,
)
from tichu_sim.engine.plays import can_meet_wish, list_plays
from tichu_sim.engine.state import INT, MAX_EVENTS, PLAY_LIST, SEATS
from tichu_sim.engine.streams import draw_below
from tichu_sim.engine.view.numba_type import seat_of
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import clear_record, copy_record, record_on_stack, struct

Layout: TypeAlias = tuple[Cards, Cards, Cards, Cards]

MAX_TRIES = 1_000_000
NO_LAYOUT = "no layout of the unseen cards agrees with what this seat has seen"

HANDS = struct(("cards", INT, SEATS), ("room", INT, SEATS))

# A turn on which a seat did not meet the wish, and so cannot have been able to.
_REFUSAL = struct(("seat", INT), ("top", INT), ("played_since", INT))
CLUES = struct(
    ("wish", INT),
    ("lacking", INT),  # a bit for each seat that can hold no card of the wished rank
    ("count", INT),
    ("refusals", _REFUSAL, MAX_EVENTS),
)

_hands_on_stack, _clues_on_stack = record_on_stack(HANDS), record_on_stack(CLUES)
_plays_on_stack = record_on_stack(PLAY_LIST)


@kernel
def sample_layout(view: View) -> Layout:
    """The four hands, the viewer's first, drawn from the seat's own random stream.

    They agree with the card counts, the viewer's gifts, the first leader's Mahjong and every turn
    on which a seat did not meet the wish. Nothing is inferred from how well a seat has played.
    """
    seat = seat_of(view)
    known, hands, clues = _hands_on_stack(), _hands_on_stack(), _clues_on_stack()
    unplaced = place_known_cards(known, seat)
    gather_clues(clues, seat)
    wished = unplaced & cards_of_rank(clues.wish)
    for _ in range(MAX_TRIES):
        copy_record(hands, known)
        scatter(hands, wished, ~clues.lacking, 0, seat.stream)
        spare = count_cards(unplaced ^ wished) - room_in(hands, -1)  # the last six, not yet dealt
        scatter(hands, unplaced ^ wished, -1, spare, seat.stream)
        if agrees(hands, clues, table_at(seat.table).rules):
            me, cards = seat.number, hands.cards
            return cards[me], cards[(me + 1) & 3], cards[(me + 2) & 3], cards[(me + 3) & 3]
    raise ValueError(NO_LAYOUT)


@kernel
def place_known_cards(hands: Record, seat: Record) -> Cards:
    """Fill in the cards whose holder the seat knows, and return the other unseen ones."""
    table = table_at(seat.table)
    clear_record(hands)
    unplaced = DECK ^ seat.hand
    for number in range(SEATS):
        unplaced &= ~table.now.played[number]
    hands.cards[seat.number] = seat.hand
    if table.now.exchanged:
        for gift in range(3):
            hands.cards[(seat.number + 1 + gift) & 3] = seat.gave[gift] & unplaced
        if MAHJONG & unplaced and not untold_cards(table):
            hands.cards[first_leader(table)] |= MAHJONG
    for number in range(SEATS):
        unplaced &= ~hands.cards[number]
        hands.room[number] = table.now.counts[number] - count_cards(hands.cards[number])
    return unplaced


@kernel
def untold_cards(table: Record) -> Cards:
    """A position that was typed in may begin at a later trick: these were played before it."""
    untold = 0
    for number in range(SEATS if table.now.exchanged else 0):
        untold |= table.now.played[number]
    for index in range(table.now.event_count):
        untold &= ~table.events[index].cards
    return untold


@kernel
def first_leader(table: Record) -> int:
    for index in range(table.now.event_count):
        if table.events[index].cards:
            return int(table.events[index].seat)
    return table.now.turn


@kernel
def gather_clues(clues: Record, seat: Record) -> None:
    table, played = table_at(seat.table), _hands_on_stack()
    clear_record(played)
    clues.wish = clues.lacking = clues.count = top = untold = 0
    for index in range(table.now.event_count):
        event = table.events[index]
        kind, number = kind_of(event.key), event.seat
        if kind == WISHED:
            clues.wish, untold = whole_rank_of(event.key), untold_cards(table)
        elif kind >= TRICK_TAKEN:
            top = 0
        elif kind <= BOMB:
            if event.cards & cards_of_rank(clues.wish):
                return
            if clues.wish and number != seat.number and not (kind == BOMB and top):
                since = table.now.played[number] & ~(played.cards[number] | untold)
                note_refusal(clues, number, top, since)
            played.cards[number] |= event.cards
            top = top if kind == PASS else 0 if kind == DOG_LEAD else event.key


@kernel
def note_refusal(clues: Record, number: int, top: Key, played_since: Cards) -> None:
    if top < make_key(SINGLE, 1, clues.wish):  # one card of the rank would have done
        clues.lacking |= 1 << number
    else:
        refusal = clues.refusals[clues.count]
        refusal.seat, refusal.top, refusal.played_since = number, top, played_since
        clues.count += 1


@kernel
def room_in(hands: Record, seats: int) -> int:
    room = 0
    for number in range(SEATS):
        room += hands.room[number] * (seats >> number & 1)
    return room


@kernel
def scatter(hands: Record, cards: Cards, seats: int, spare: int, stream: Record) -> None:
    """Put each card in a random free place of the `seats`, or in one of `spare` places aside."""
    places = room_in(hands, seats) + spare
    while cards and places > 0:
        place = draw_below(stream, places)
        for number in range(SEATS):
            room = hands.room[number] * (seats >> number & 1)
            is_here = (place >= 0) & (place < room)
            hands.cards[number] |= (cards & -cards) * is_here
            hands.room[number] -= is_here
            place -= room
        cards &= cards - 1
        places -= 1


@kernel
def agrees(hands: Record, clues: Record, rules: Record) -> bool:
    plays = _plays_on_stack()
    for index in range(clues.count):
        refusal = clues.refusals[index]
        hand = hands.cards[refusal.seat] | refusal.played_since
        if hand & cards_of_rank(clues.wish):
            list_plays(plays, hand, refusal.top, 0, rules)
            if can_meet_wish(plays, clues.wish):
                return False
    return room_in(hands, -1) == 0
