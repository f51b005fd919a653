"""Four players at one table, playing deals by number."""

import reprlib
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from signal import SIGINT, getsignal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import heartbeat, loops
from tichu_sim.engine.answers import EXPECTED, NO_ANSWER
from tichu_sim.engine.board import BOARD, IllegalAnswerError, wire
from tichu_sim.engine.deal import THREE_CARDS
from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rows import ROW, WRITABLE_ROW
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.scoring import game_result
from tichu_sim.engine.state import DEAL, HOOK_NAMES, OVER, SEATS, write_rules
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.plugins.faults import ProgramError, StrategyFault, describe_exception
from tichu_sim.plugins.hooks import is_compiled, last_python_call
from tichu_sim.plugins.scopes import HOST, Scope, playing
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import Strategy

_ROWS_AT_ONCE = 1 << 15


class Lineup:
    """Players by seat. One thread at a time may use a lineup.

    `board` is the engine's record, for kernels that drive it themselves inside `blaming()`. Such a
    kernel may ask further players, and show their indices in the heartbeat in place of a seat.
    """

    def __init__(
        self,
        players: Sequence[Player],
        rules: Rules,
        seed: int,
        beats: NDArray[np.int64] | None = None,
    ) -> None:
        self.players, self.rules, self.seed = tuple(players), rules, seed
        self._has_scopes = any(one is not HOST for player in players for one in player.scopes)
        self.heartbeat = np.zeros(heartbeat.SIZE, np.int64) if beats is None else beats
        self.heartbeat[heartbeat.SEAT] = heartbeat.NOBODY
        self.board = new_record(BOARD)
        wire(self.board)
        self.board.heartbeat = self.heartbeat.ctypes.data
        self._seat_players()
        write_rules(self.board.deal.table.rules, rules)

    def _seat_players(self) -> None:
        self.board.seats["player"] = [player.address for player in self.players[:SEATS]]

    def play_deals(self, first: int, count: int) -> NDArray[Any]:
        rows = np.zeros(count, WRITABLE_ROW)
        with self.blaming():
            loops.play_deals(self.board, self.seed, first, False, rows)
        return rows.view(ROW)

    def play_games(self, first: int, count: int, max_deals: int) -> NDArray[Any]:
        if not 0 < max_deals <= DEALS_PER_GAME:
            raise ValueError(f"a game's cap must be from 1 to {DEALS_PER_GAME} deals")
        parts, game, stop = [np.zeros(0, ROW)], first, first + count
        while game < stop:
            rows = np.zeros(min(_ROWS_AT_ONCE, count * max_deals), WRITABLE_ROW)
            with self.blaming():
                game, used = loops.play_games(self.board, self.seed, game, stop, max_deals, rows)
            parts.append(rows[:used].view(ROW))
        return np.concatenate(parts, dtype=ROW)

    def record(self, number: int, in_game: bool = False) -> DealRecord:
        """Play a deal again, after those before it in its game."""
        [deal] = self.replay([number], in_game)
        if deal["decision"] != OVER:
            raise LookupError(
                "game {} ended before its deal {}".format(*divmod(number, DEALS_PER_GAME))
            )
        return DealRecord.of(deal, self.rules)

    def replay(self, numbers: Sequence[int], in_game: bool) -> NDArray[Any]:
        """The engine's records of finished deals; all zero for one whose game ended before it."""
        deals, board = np.zeros(len(numbers), DEAL), self.board
        deal, as_bytes = board["deal"], deals.view((np.void, DEAL.itemsize))
        score, game_score, latest = deal["score"], deal["table"]["game_score"], -2
        row = np.zeros(1, WRITABLE_ROW)
        with self.blaming():
            for at, wanted in enumerate(numbers):
                first = wanted - wanted % DEALS_PER_GAME if in_game else wanted
                for number in range(latest + 1 if first <= latest < wanted else first, wanted + 1):
                    game_score[:] = 0 if number == first else game_score + score
                    ours, theirs = game_score.tolist()
                    if game_result(ours, theirs, self.rules.target_score):
                        latest = -2
                        break
                    loops.play_deals(board, self.seed, number, in_game, row)
                    latest = number
                else:
                    as_bytes[at] = deal.tobytes()
        return deals

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Turn whatever goes wrong while a seat is being asked into that seat's fault."""
        last_python_call.error = None
        try:
            if self._has_scopes:
                with playing(self._scopes_asked):
                    yield
            else:
                yield
        except BaseException as error:
            seat, cause = int(self.heartbeat[heartbeat.SEAT]), last_python_call.error or error
            self.heartbeat[heartbeat.SEAT], last_python_call.error = heartbeat.NOBODY, None
            self._seat_players()  # a base may have failed in its player's seat
            if seat == heartbeat.NOBODY or _is_ctrl_c(cause):
                raise cause from None
            hook = HOOK_NAMES[self.heartbeat[heartbeat.DECISION]]
            if isinstance(cause, IllegalAnswerError):
                reason = self._describe_illegal_answer(seat, hook)
            elif isinstance(cause, ProgramError):
                reason = f"{hook}: the program {cause}"
            else:
                reason = f"{hook} raised {describe_exception(cause)}"
            raise StrategyFault(seat, int(self.heartbeat[heartbeat.DEAL]), hook, reason) from cause

    def _scopes_asked(self) -> list[Scope]:
        seat = int(self.heartbeat[heartbeat.SEAT])
        return [] if seat == heartbeat.NOBODY else self.players[seat].scopes

    def _describe_illegal_answer(self, seat: int, hook: str) -> str:
        answer, owner = int(self.board.answer), self.players[seat].owner_of(hook)
        if owner.program is not None:
            return f"{hook}: the program {owner.program.refuse(hook, last_python_call.answer)}"
        if not is_compiled(getattr(owner.strategy, hook)):
            given = reprlib.repr(last_python_call.answer)
        elif answer == NO_ANSWER:
            given = "a value of the wrong type or size"
        else:
            given = "wrong cards" if answer >= THREE_CARDS else str(answer)
        expected = EXPECTED[hook]
        if hook in ("play", "bomb"):
            expected += f", 0 to {self.board.seats[seat % SEATS]['plays']['count'] - 1}"
        return f"{hook} gave an illegal answer: {given}, not {expected}"


def _is_ctrl_c(error: BaseException) -> bool:
    """Only the main thread gets signals; anywhere else the strategy has raised this itself."""
    listens = threading.current_thread() is threading.main_thread()
    return isinstance(error, KeyboardInterrupt) and listens and callable(getsignal(SIGINT))


def plain_lineup(seats: int = SEATS) -> Lineup:
    """Players without hooks, which is enough to compile a loop or load it."""
    return Lineup([Player(Strategy("defaults"))] * seats, Rules(), seed=0)
