"""What a class or a program remembers of a seat's deal, kept so that the deal can be forked.

The engine clears a seat's memory for each deal and copies it with each fork. So that memory holds
the number of the seat's latest note, and each note leads back to the one before it. Two forks then
share the notes from before they parted, and neither sees those that the other wrote afterwards.
"""

import itertools
import secrets
from collections import defaultdict
from ctypes import c_int64
from dataclasses import dataclass
from typing import Any

import numpy as np

from tichu_sim.engine.board import SEAT


def offset_of(record: np.dtype[Any], *path: str) -> int:
    offset = 0
    for name in path:
        assert record.fields is not None
        record, start, *_ = record.fields[name]
        offset += start
    return offset


_NOTE, TABLE_OF_SEAT = offset_of(SEAT, "memory", "note"), offset_of(SEAT, "table")
_INDEX_BITS = 24
# Nobody says when a deal is over. Its notes are dropped once this many others have been begun or
# used in the same seat at the same table.
_DEALS_KEPT = 4


@dataclass(slots=True)
class Note:
    writer: object
    before: "Note | None"
    value: Any

    def latest_by(self, writer: object) -> "Note | None":
        """A strategy and its base, say, write in the same seat."""
        note: Note | None = self
        while note is not None and note.writer is not writer:
            note = note.before
        return note


_Place = dict[int, list[Note]]  # the notes of its deals, the least recently used first
_places: defaultdict[tuple[int, int], _Place] = defaultdict(dict)
_place_of: dict[int, _Place] = {}
# From a random start, so that a number from another process finds nothing here.
_deals = itertools.count(1 + secrets.randbits(36))


def latest_note(seat: int, writer: object) -> Note | None:
    """`seat` is the address of the seat that is being asked."""
    if not (number := c_int64.from_address(seat + _NOTE).value):
        return None
    deal, index = divmod(number, 1 << _INDEX_BITS)
    return _notes_of(deal)[index].latest_by(writer)


def add_note(seat: int, writer: object, value: Any) -> None:
    cell = c_int64.from_address(seat + _NOTE)
    deal, index = divmod(cell.value or _new_deal(seat) << _INDEX_BITS, 1 << _INDEX_BITS)
    notes = _notes_of(deal)
    notes.append(Note(writer, notes[index] if notes else None, value))
    cell.value = deal << _INDEX_BITS | len(notes) - 1


def _notes_of(deal: int) -> list[Note]:
    if (place := _place_of.get(deal)) is None:
        raise LookupError(
            "this seat's notes are gone. They stay in the process that took them, and only until "
            "it has gone on to other deals"
        )
    notes = place[deal] = place.pop(deal)
    return notes


def _new_deal(seat: int) -> int:
    place, deal = _places[seat, c_int64.from_address(seat + TABLE_OF_SEAT).value], next(_deals)
    if len(place) >= _DEALS_KEPT:
        oldest = next(iter(place))
        del place[oldest], _place_of[oldest]
    place[deal], _place_of[deal] = [], place
    return deal
