"""Drive the engine through a logged deal. Whether a move is legal is for the engine to say.

A log leaves two things open: how a Phoenix was read, and whether a bomb fell on a finished seat's
trick or led the next. Each way is tried, the likelier first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import Rules
from tichu_sim.logs.logged_deal import Action, Flaw, LoggedDeal
from tichu_sim.logs.replay_opening import open_deal
from tichu_sim.logs.replay_table import IllegalError, IncompleteError, ReplayTable

Status = Literal["ok", "score_differs", "illegal", "incomplete"]

_BREAKS_OFF = "the log breaks off within the deal."


@dataclass(frozen=True)
class ReplayedDeal:
    logged: LoggedDeal
    status: Status
    record: DealRecord | None
    """All that was legal, for `record.steps()`; None if the play never began."""
    flaw: Flaw | None = None
    """Why the status is not "ok"."""

    @property
    def names(self) -> list[str]:
        return self.logged.names

    @property
    def score(self) -> tuple[int, int] | None:
        return self.record.score if self.record and self.status != "illegal" else None


def replay_deal(logged: LoggedDeal, rules: Rules | None = None) -> ReplayedDeal:
    """Judge a deal by `rules`, else by those that its log states, else by the official ones."""
    try:
        position, moves = open_deal(logged, rules or logged.rules or Rules())
    except IllegalError as error:
        return _stopped(logged, None, error.flaw)
    except IncompleteError as error:
        if logged.flaw:
            return _stopped(logged, None, logged.flaw)
        return ReplayedDeal(
            logged, "incomplete", None, Flaw(logged.last_line, _lack(logged, error))
        )
    outcomes = []
    for outcome in _outcomes(logged, ReplayTable(position), _with_late_calls_moved_up(moves)):
        if outcome.status == "ok":
            return outcome
        outcomes.append(outcome)
    return max(outcomes, key=_progress)


def _lack(logged: LoggedDeal, error: IncompleteError) -> str:
    return str(error) if logged.score else f"the log breaks off: {error}"


def _progress(outcome: ReplayedDeal) -> tuple[bool, int]:
    return outcome.status != "illegal", outcome.flaw.line if outcome.flaw else 0


def _with_late_calls_moved_up(moves: Sequence[Action]) -> list[Action]:
    """The server sometimes logs a Tichu just after the play that it came with."""
    ordered: list[Action] = []
    callers: set[int] = set()
    for move in moves:
        if move.verb != "tichu":
            ordered.append(move)
        elif move.seat not in callers:
            callers.add(move.seat)
            ordered.insert(_place_of_call(move.seat, ordered), move)
    return ordered


def _place_of_call(caller: int, earlier: Sequence[Action]) -> int:
    for place in reversed(range(len(earlier))):
        verb, seat = earlier[place].verb, earlier[place].seat
        if verb not in ("tichu", "wish"):
            return place if (verb, seat) == ("play", caller) else len(earlier)
    return len(earlier)


def _outcomes(
    logged: LoggedDeal, table: ReplayTable, moves: Sequence[Action]
) -> Iterator[ReplayedDeal]:
    for index, move in enumerate(moves):
        try:
            other_ways = table.apply(move)
        except IllegalError as error:
            yield _stopped(logged, table.position.record(), error.flaw)
            return
        if other_ways:
            for way in (table, *other_ways):
                yield from _outcomes(logged, way, moves[index + 1 :])
            return
    yield _at_the_end(logged, table.position.record())


def _stopped(logged: LoggedDeal, record: DealRecord | None, flaw: Flaw) -> ReplayedDeal:
    if logged.cut_line is not None and flaw.line >= logged.cut_line:
        return ReplayedDeal(logged, "incomplete", record, Flaw(flaw.line, _BREAKS_OFF))
    return ReplayedDeal(logged, "illegal", record, flaw)


def _at_the_end(logged: LoggedDeal, record: DealRecord) -> ReplayedDeal:
    status: Status
    if logged.flaw:
        return _stopped(logged, record, logged.flaw)
    if logged.score is None:
        status, reason = "incomplete", "the result is missing." if record.score else _BREAKS_OFF
    elif record.score is None:
        status, reason = "incomplete", "the result comes before the deal is over."
    elif record.score != logged.score:
        told, right = (f"{a} to {b}" for a, b in (logged.score, record.score))
        if logged.cut_line and right.startswith(told):
            return _stopped(logged, record, Flaw(logged.last_line, _BREAKS_OFF))
        status, reason = "score_differs", f"the log says {told}, but the play scores {right}."
    else:
        return ReplayedDeal(logged, "ok", record)
    return ReplayedDeal(logged, status, record, Flaw(logged.last_line, reason))
