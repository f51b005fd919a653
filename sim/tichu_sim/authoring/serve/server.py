"""Answer another program's questions with one of our strategies."""

import base64
import itertools
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from pydantic import ValidationError

from tichu_sim.authoring.serve.positions import Question, pose
from tichu_sim.engine import state
from tichu_sim.engine.board import SEAT, accept, call_hook
from tichu_sim.engine.cards import cards_of_rank
from tichu_sim.engine.deal import gift_in, is_legal_for
from tichu_sim.engine.legal import legal_plays
from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.rules import Rules
from tichu_sim.errors import InputError
from tichu_sim.jit.cache import on_compile
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.plugins.faults import ProgramError, StrategyFault
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.output import STDOUT, stdout_to_stderr
from tichu_sim.plugins.players import build_player
from tichu_sim.plugins.programs.lines import VERSION, parse_line
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import HOOKS
from tichu_sim.runs.entries import EntryLike, LoneEntry
from tichu_sim.runs.schema import validate

MAX_QUESTION = 1 << 20
_STDIN = 0
# A class's instances are kept by table, a few at each, and a host may play many deals at once.
_TABLES = 64
_MEMORY = SEAT["memory"]


def serve(strategy: EntryLike) -> None:
    """Speak the bot's side of the protocol on standard input and output, until the input ends."""
    given: Any = strategy
    entry = validate(LoneEntry, given, "", base=Path.cwd())
    with _own_streams() as (questions, answers), ExitStack() as stack:

        def say(**reply: Any) -> None:
            answers.write(json.dumps(reply).encode() + b"\n")
            answers.flush()

        with on_compile(cache(lambda: say(compiling=True))):
            try:
                player = build_player(entry.spec)
            except ProgramError as error:
                raise InputError(f"{entry.label} {error}") from None
            stack.callback(player.close)
            server = Server(player, entry.name)
        for line in _lines(questions):
            say(**server.reply_to(line))


@contextmanager
def _own_streams() -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """Whatever the strategy reads or prints must not get between the two programs."""
    sys.stdout.flush()
    with os.fdopen(os.dup(_STDIN), "rb") as source, os.fdopen(os.dup(STDOUT), "wb") as sink:
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), _STDIN)
        try:
            with stdout_to_stderr():
                yield source, sink
        finally:
            os.dup2(source.fileno(), _STDIN)


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Of a line that is too long, only the start."""
    while line := stream.readline(MAX_QUESTION + 1):
        if line.strip():
            yield line
        while line and not line.endswith(b"\n"):
            line = stream.readline(MAX_QUESTION)


class Server:
    def __init__(self, player: Player, name: str | None = None) -> None:
        self._player, self._name = player, name or player.strategy.name
        self._lineup = Lineup([player] * state.SEATS, Rules(), seed=0)
        self._seat = self._lineup.board["seats"][0]
        self._tables = np.zeros(_TABLES, state.TABLE)
        self._turns = itertools.cycle(range(_TABLES))
        self._table = 0
        # These are compiled before the first question is timed.
        _ask(self._lineup.board, False)
        legal_plays("Dog")
        cards_of_rank(0)

    def reply_to(self, line: bytes) -> dict[str, Any]:
        """A bad question, or a fault of the strategy's, gets an error, and the next is served."""
        message: dict[str, Any] = {}
        try:
            message = _message_in(line)
            if "protocol" in message:
                return self._greeting()
            return self._answer(Question.model_validate(message))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            complaint = f"{place}: {problem['msg'].removeprefix('Value error, ')}"
        except InputError as error:
            complaint = str(error)
        except StrategyFault as fault:
            complaint = fault.reason
        return {"id": message.get("id"), "error": complaint}

    def _greeting(self) -> dict[str, Any]:
        # All the hooks, for another host need not know our defaults.
        return {"protocol": VERSION, "name": self._name, "hooks": list(HOOKS)}

    def _answer(self, question: Question) -> dict[str, Any]:
        seat = self._seat
        if question.notes is None:
            self._table = next(self._turns)
        pose(question, seat, self._tables[self._table])
        seat["table"] = self._tables.ctypes.data + self._table * state.TABLE.itemsize
        seat["memory"] = before = _memory_in(question.notes)
        with self._lineup.blaming():
            answer = _ask(self._lineup.board, True)
        reply = {"id": question.id, "answer": _spelled(answer, question.ask)}
        if (after := seat["memory"].tobytes()) != before.tobytes():
            reply["notes"] = base64.b64encode(after.rstrip(b"\0")).decode()
        return reply


def _message_in(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_QUESTION:
        raise InputError(f"the line is longer than the limit of {MAX_QUESTION:,} bytes")
    try:
        return parse_line(line)
    except ValueError as error:
        raise InputError(f"the line {error}") from None


def _memory_in(notes: Any) -> Any:
    """A seat's memory travels as its notes."""
    with suppress(ValueError, TypeError):
        data = base64.b64decode("" if notes is None else notes, validate=True)
        if len(data) <= _MEMORY.itemsize:
            return np.frombuffer(data.ljust(_MEMORY.itemsize, b"\0"), _MEMORY)[0]
    raise InputError("notes: not those of an earlier answer")


def _spelled(answer: int, hook: str) -> Any:
    if hook == "exchange":
        return [format_cards(gift_in(answer, gift)) for gift in range(3)]
    return bool(answer) if hook in ("grand", "tichu") else answer


@kernel
def _ask(board: Record, is_posed: bool) -> int:
    seat = board.seats[0]
    if not is_posed or (seat.decision == state.PLAY and seat.plays.count == 1):
        return 0
    answer = call_hook(board, seat, seat.decision)
    return accept(board, answer, is_legal_for(seat.decision, seat.hand, seat.plays, answer))
