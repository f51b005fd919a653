"""A running program as a strategy's hooks."""

from collections.abc import Callable
from ctypes import string_at
from functools import partial
from typing import Any

from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.plugins.faults import ProgramError, watcher
from tichu_sim.plugins.notes import add_note, latest_note, offset_of
from tichu_sim.plugins.programs.command import Command
from tichu_sim.plugins.programs.lines import VERSION
from tichu_sim.plugins.programs.process import Process
from tichu_sim.plugins.programs.questions import TEXT, write_question
from tichu_sim.plugins.programs.replies import answer_in, hooks_in, illegal

_GREETING = b'{"protocol":%d}\n' % VERSION


class Program:
    """One process serves all its seats. After a fault, the next question starts another."""

    def __init__(self, command: Command) -> None:
        self._command, self._text, self._is_closed = command, new_record(TEXT), False
        self._text_at = python_address(self._text)
        self._bytes_at = self._text_at + offset_of(TEXT, "bytes")
        self._offered = self._start(is_quiet=False)

    @property
    def hooks(self) -> dict[str, Callable[[View], Any]]:
        return {hook: partial(self._ask, hook) for hook in self._offered}

    def _start(self, is_quiet: bool) -> frozenset[str]:
        self._process, self._asked = Process(self._command, is_quiet), 0
        try:
            offered = hooks_in(self._process.exchange(_GREETING))
            if offered is None:
                with watcher.compiling():
                    offered = hooks_in(self._process.exchange(b""))
            if offered is None:
                raise ProgramError("said twice that it is compiling")
        except ProgramError as error:
            raise self._failure(error) from None
        return offered

    def _ask(self, hook: str, view: View) -> Any:
        if not self._process.is_open and not self._is_closed:
            self._start(is_quiet=True)  # or each crash would print its stack trace again
        seat = view._address
        self._asked += 1
        note = latest_note(seat, self._command)
        line = b'%b,"notes":%b}\n' % (
            string_at(self._bytes_at, write_question(self._text_at, seat, self._asked)),
            b"null" if note is None else note.value,
        )
        try:
            answer, notes = answer_in(self._process.exchange(line), self._asked, hook)
        except ProgramError as error:
            raise self._failure(error) from None
        if notes is not None:
            add_note(seat, self._command, notes)
        return answer

    def _failure(self, error: ProgramError) -> ProgramError:
        self._process.close()
        return ProgramError(error.deed, self._process.last_words())

    def refuse(self, hook: str, answer: Any) -> ProgramError:
        """For an answer of the right kind that the engine has found not to be legal."""
        given = list(map(format_cards, answer)) if hook == "exchange" else answer
        return ProgramError(illegal(hook, given).deed, self._process.last_words())

    def close(self) -> None:
        self._is_closed = True
        self._process.close()
