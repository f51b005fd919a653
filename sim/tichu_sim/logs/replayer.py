"""Drive the engine through a logged deal. Whether a move is legal is for the engine to say.

A log leaves two things open: how a Phoenix was read, and whether a bomb fell on a trick that all
had passed on or led the next. Each way is tried, the likelier first.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import Rules
from tichu_sim.jit.dispatcher import Record
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.logs.logged_deal import Flaw, LoggedDeal
from tichu_sim.logs.refusals import explain
from tichu_sim.logs.replay_moves import IllegalError, IncompleteError, Script, script_of
from tichu_sim.logs.replay_table import replay_moves

Status = Literal["ok", "score_differs", "illegal", "incomplete"]
STATUSES: tuple[Status, ...] = get_args(Status)

_OFFICIAL = Rules()
_BREAKS_OFF = "the log breaks off within the deal."


class _Verdict(NamedTuple):
    status: Status
    flaw: Flaw | None = None


@dataclass(frozen=True, eq=False)
class ReplayedDeal:
    logged: LoggedDeal
    rules: Rules
    final: NDArray[Any] | None
    """One `state.DEAL`, played as far as was legal; None if the play never began."""
    status: Status
    flaw: Flaw | None
    """Why the status is not "ok"."""

    @cached_property
    def record(self) -> DealRecord | None:
        """The same as `final`, for `record.steps()`."""
        return None if self.final is None else DealRecord.of(self.final[0], self.rules)

    @property
    def names(self) -> list[str]:
        return self.logged.names

    @property
    def score(self) -> tuple[int, int] | None:
        if self.status == "ok":
            return self.logged.score
        return None if self.final is None or self.status == "illegal" else _score(self.final)


def replay_deal(logged: LoggedDeal, rules: Rules | None = None) -> ReplayedDeal:
    """Judge a deal by `rules`, else by those that its log states, else by the official ones."""
    rules = rules or logged.rules or _OFFICIAL
    outcomes = []
    try:
        for outcome in _outcomes(logged, rules, script_of(logged)):
            if outcome.status == "ok":
                return outcome
            outcomes.append(outcome)
    except IllegalError as error:
        return ReplayedDeal(logged, rules, None, *_stopped(logged, error.flaw))
    except IncompleteError as error:
        return ReplayedDeal(logged, rules, None, *_lacking(logged, str(error)))
    return max(outcomes, key=_progress)


def _progress(outcome: ReplayedDeal) -> tuple[bool, int]:
    return outcome.status != "illegal", outcome.flaw.line if outcome.flaw else 0


def _outcomes(
    logged: LoggedDeal, rules: Rules, script: Script, ways: int = 0
) -> Iterator[ReplayedDeal]:
    """The deal understood in these `ways`, and then with each later fork taken the other way."""
    final = np.empty(1, state.DEAL)
    refusal, index, forks = replay_moves(final, _rules_record(rules), *script[:4], ways)
    if refusal:
        move = script.actions[index]
        flaw = Flaw(move.line, explain(refusal, move, final[0]))
        if not final[0].table.now.exchanged:
            raise IllegalError(*flaw)
        yield ReplayedDeal(logged, rules, final, *_stopped(logged, flaw))
    elif script.lack:
        raise IncompleteError(script.lack)
    else:
        yield ReplayedDeal(logged, rules, final, *_at_the_end(logged, _score(final)))
    for fork in reversed(range(ways.bit_length(), forks)):
        yield from _outcomes(logged, rules, script, ways | 1 << fork)


@lru_cache(maxsize=64)
def _rules_record(rules: Rules) -> Record:
    record = new_record(state.RULES)
    state.write_rules(record, rules)
    return record


def _score(final: NDArray[Any]) -> tuple[int, int] | None:
    a, b = final["score"].tolist()[0]
    return (a, b) if final["decision"].item() == state.OVER else None


def _stopped(logged: LoggedDeal, flaw: Flaw) -> _Verdict:
    if logged.cut_line is not None and flaw.line >= logged.cut_line:
        return _Verdict("incomplete", Flaw(flaw.line, _BREAKS_OFF))
    return _Verdict("illegal", flaw)


def _lacking(logged: LoggedDeal, lack: str) -> _Verdict:
    if logged.flaw:
        return _stopped(logged, logged.flaw)
    reason = lack if logged.score else f"the log breaks off: {lack}"
    return _Verdict("incomplete", Flaw(logged.last_line, reason))


def _at_the_end(logged: LoggedDeal, score: tuple[int, int] | None) -> _Verdict:
    status: Status
    if logged.flaw:
        return _stopped(logged, logged.flaw)
    if logged.score is None:
        status, reason = "incomplete", "the result is missing." if score else _BREAKS_OFF
    elif score is None:
        status, reason = "incomplete", "the result comes before the deal is over."
    elif score != logged.score:
        told, right = (f"{a} to {b}" for a, b in (logged.score, score))
        if logged.cut_line and right.startswith(told):
            return _stopped(logged, Flaw(logged.last_line, _BREAKS_OFF))
        status, reason = "score_differs", f"the log says {told}, but the play scores {right}."
    else:
        return _Verdict("ok")
    return _Verdict(status, Flaw(logged.last_line, reason))
