"""Give a class of hooks an instance for each seat and deal, and for each fork of a deal."""

from collections.abc import Callable
from ctypes import c_int64, memmove, string_at
from dataclasses import dataclass
from typing import Any

from tichu_sim.engine.board import SEAT
from tichu_sim.engine.state import PLAY_LIST, PROGRESS, TABLE
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.plugins.notes import TABLE_OF_SEAT, Note, add_note, latest_note, offset_of

_PLAYER, _NOW = offset_of(SEAT, "player"), offset_of(TABLE, "now")
_PLAY_COUNT, _PLAYS = (offset_of(SEAT, "plays", part) for part in ("count", "items"))
_PLAY_SIZE = PLAY_LIST["items"].base.itemsize

Method = Callable[[Any, View], Any]


@dataclass(slots=True)
class _Call:
    """A question as it was asked. The history need not be kept, for it only grows."""

    method: Method
    seat: bytes
    now: bytes
    instance: Any = None
    """As this call left it, until the next call takes it."""


class Instances:
    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    def hook(self, method: Method) -> Callable[[View], Any]:
        def ask(view: View) -> Any:
            seat = view._address
            instance = self._take(seat)
            call = _Call(
                method,
                string_at(seat, _PLAYS + _PLAY_SIZE * _word(seat + _PLAY_COUNT)),
                string_at(_word(seat + TABLE_OF_SEAT) + _NOW, PROGRESS.itemsize),
            )
            add_note(seat, self, call)
            answer = method(instance, view)
            call.instance = instance
            return answer

        return ask

    def _take(self, seat: int) -> Any:
        if (note := latest_note(seat, self)) is None:
            return self._make()
        instance, note.value.instance = note.value.instance, None
        return self._rebuild(seat, note) if instance is None else instance

    def _rebuild(self, seat: int, note: Note | None) -> Any:
        """Another fork has gone on with the instance: ask a new one the same questions."""
        calls: list[_Call] = []
        while note is not None:
            calls.append(note.value)
            note = note.before and note.before.latest_by(self)
        instance, then, table = self._make(), new_record(SEAT), new_record(TABLE)
        memmove(python_address(table), _word(seat + TABLE_OF_SEAT), TABLE.itemsize)
        for call in reversed(calls):
            memmove(python_address(then), call.seat, len(call.seat))
            memmove(python_address(table) + _NOW, call.now, len(call.now))
            then.table, then.player = python_address(table), _word(seat + _PLAYER)
            view = View(python_address(then))
            try:
                call.method(instance, view)
            finally:
                del view._address
        return instance


def _word(address: int) -> int:
    return c_int64.from_address(address).value
