"""Check a strategy before it costs a tournament."""

import math
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.authoring.check.cases import Case
from tichu_sim.authoring.check.guard import Guard
from tichu_sim.authoring.check.jobs import Describe, Exam, TimeSelfPlay
from tichu_sim.authoring.check.results import (
    Check,
    Problem,
    describe_answer,
    describe_position,
    position_after,
)
from tichu_sim.authoring.check.tracing import SITUATIONS, TRACE
from tichu_sim.engine.state import HOOK_NAMES
from tichu_sim.errors import InputError
from tichu_sim.runs.entries import Entry, EntryLike
from tichu_sim.runs.schema import Schema, Seconds, Seed, validate, whole_number
from tichu_sim.workers.jobs import Fault

MAX_DEALS = 50_000  # each leaves a few kilobytes of trace in a temporary file
DEFAULT_DEALS = 2000
DEFAULT_SECONDS = 2.5
# After a fault the check goes on, for another hook may have one too.
_MOST_FAULTS = 500
# By the kind of problem: what was different the second time, and hints for Python and for programs.
_DIFFERENCES = {
    "repeat": (
        "does not repeat: it answered {}, and {} when the deal was played again",
        "Draw chance only from view.random() and view.random_below(), and keep notes only in "
        "view.memory or on a class's self: np.random, random and the clock differ from run to "
        "run, and global variables and class attributes leak from one deal into the next.",
        "Draw chance only from the question's \"seed\", and keep notes only in the answer's "
        '"notes": one process plays many deals, so its variables leak from one into the next.',
    ),
    "leak": (
        "depends on notes that leak between seats: it answered {}, and {} when no other seat was "
        "asked. Such notes are hidden cards",
        "All seats share global variables, class attributes and default arguments. Keep notes in "
        "view.memory, or make them in a class's __init__.",
        'One process plays all the seats. Keep notes only in the answer\'s "notes".',
    ),
}


class _Options(Schema):
    strategy: Entry
    deals: Annotated[int, whole_number(1, MAX_DEALS)] | None
    seed: Seed
    time_limit: Seconds


def check(
    strategy: EntryLike,
    *,
    deals: int | str | None = None,
    seed: int = 0,
    time_limit: float = 10.0,
    progress: bool = True,
) -> Check:
    """Try every hook on rigged deals, see that its answers repeat, and time it.

    It runs in a process of its own, so a hang or a crash is one more problem in the result.
    Without `deals`, it plays 2,000, or as many as a slow strategy manages in a few seconds.
    """
    given = {"strategy": strategy, "deals": deals, "seed": seed, "time_limit": time_limit}
    options = validate(_Options, given, "", base=Path.cwd())
    if options.strategy.partner is not None:
        raise InputError("check takes one strategy: check its partner separately.")
    with (
        TemporaryDirectory(prefix="tichu-sim-check-") as scratch,
        closing(Guard(options.time_limit, progress)) as guard,
    ):
        examiner = Examiner(options.strategy, options.seed, guard, Path(scratch))
        return examiner.examine(options.deals)


class Examiner:
    """The stages: load, play rigged deals, time self-play, play them again, and seat by seat."""

    def __init__(self, entry: Entry, seed: int, guard: Guard, scratch: Path) -> None:
        self._spec, self._seed, self._guard, self._scratch = entry.spec, seed, guard, scratch
        self._label, self._is_program = entry.label, False
        self._problems: dict[str | None, Problem] = {}  # the first of each hook

    def examine(self, deals: int | None) -> Check:
        try:
            name, kinds, self._is_program, warning = self._guard.run(
                Describe(self._spec, self._seed)
            )
        except (InputError, Fault) as error:
            return Check(self._label, problems=[Problem("load", str(error))])
        exam, traces = self._new_exam("first", deals or DEFAULT_DEALS)
        self._play(exam, traces, math.inf if deals else DEFAULT_SECONDS)
        played = int(np.count_nonzero(traces["asked"].any(axis=1)))
        speed = None if self._problems else self._time_self_play()
        repeats = None if self._problems else self._repeats(traces[:played])
        private = None if self._problems else self._keeps_seats_apart(traces[:played], exam.traces)
        asked = dict.fromkeys(kinds, 0)
        for hook, count in zip(HOOK_NAMES, traces["asked"].sum(axis=0).tolist(), strict=True):
            asked[hook] += count
        return Check(
            self._label if self._is_program else name,
            deals=played,
            hooks=[{"hook": hook, "runs_as": kinds[hook], "asked": asked[hook]} for hook in kinds],
            situations=dict(zip(SITUATIONS, traces["met"].sum(axis=0).tolist(), strict=True)),
            repeats=repeats,
            keeps_seats_apart=private,
            warnings=[warning] if warning else [],
            deals_per_second=speed,
            problems=list(self._problems.values()),
        )

    def _new_exam(self, name: str, deals: int) -> tuple[Exam, NDArray[Any]]:
        file = self._scratch / name
        traces = np.memmap(file, TRACE, "w+", shape=deals)
        return Exam(self._spec, self._seed, file, range(deals)), np.asarray(traces)

    def _play(self, exam: Exam, traces: NDArray[Any], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        for _ in range(_MOST_FAULTS):
            fault = self._play_to_fault(replace(exam, seconds=deadline - time.monotonic()), traces)
            if fault is None or fault.deal is None or self._guard.has_lost_a_process:
                return
            exam = replace(exam, numbers=exam.numbers[fault.deal + 1 - exam.numbers[0] :])

    def _play_to_fault(self, exam: Exam, traces: NDArray[Any]) -> Fault | None:
        """Play an exam as far as its first fault, and note that with its position."""
        try:
            self._guard.run(exam)
        except Fault as fault:
            position = {}
            if fault.deal is not None and fault.hook not in self._problems:
                answers = _answers(exam.trace(traces, fault.deal))
                at = position_after(exam.case(fault.deal).start, answers)
                position = describe_position(at)
            self._note(fault, position)
            return fault
        return None

    def _note(self, fault: Fault, position: dict[str, str]) -> None:
        self._problems.setdefault(fault.hook, Problem("fault", fault.reason, fault.hook, position))

    def _time_self_play(self) -> float | None:
        try:
            return self._guard.run(TimeSelfPlay(self._spec, self._seed), count=2)
        except Fault as fault:
            # That loop keeps no trace, so the deal is played again for its position.
            exam, traces = self._new_exam("ordinary", 1)
            if not self._play_to_fault(
                replace(exam, numbers=[fault.deal or 0], is_ordinary=True), traces
            ):
                self._note(fault, {})
            return None

    def _repeats(self, before: NDArray[Any]) -> bool:
        """Another process and another order: whatever is not a function of the deal will differ."""
        self._guard.close()
        exam, traces = self._new_exam("second", len(before))
        return self._agrees("repeat", replace(exam, numbers=exam.numbers[::-1]), before, traces)

    def _keeps_seats_apart(self, before: NDArray[Any], file: Path) -> bool:
        """A seat that learns nothing from the others answers alike when they are not asked."""
        exam, traces = self._new_exam("alone", len(before))
        numbers = [number for number in exam.numbers if exam.case(number).seats[1:]]
        return self._agrees("leak", replace(exam, numbers=numbers, script=file), before, traces)

    def _agrees(self, kind: str, exam: Exam, before: NDArray[Any], traces: NDArray[Any]) -> bool:
        if self._play_to_fault(exam, traces):
            self._problems = {hook: _with_hint(kind, one) for hook, one in self._problems.items()}
            return False
        for number in sorted(exam.numbers):
            first, second = _answers(before[number]), _answers(traces[number])
            if first != second:
                self._note_difference(kind, exam.case(number), first, second)
                return False
        return True

    def _note_difference(self, kind: str, case: Case, *answers: list[int]) -> None:
        step = next(at for at, both in enumerate(zip(*answers, strict=False)) if len(set(both)) > 1)
        position = position_after(case.start, answers[0][:step])
        hook, (finding, *hints) = HOOK_NAMES[position.decision], _DIFFERENCES[kind]
        finding = finding.format(*(describe_answer(position, one[step]) for one in answers))
        message = f"{hook} {finding}.\nHint: {hints[self._is_program]}"
        self._problems[hook] = Problem(kind, message, hook, describe_position(position))


def _with_hint(kind: str, fault: Problem) -> Problem:
    """A bot that reads another seat's notes may fail where there are none."""
    hint = "\nHint: This happens only when no other seat is asked, so notes leak between seats."
    return replace(fault, kind=kind, message=fault.message + hint) if kind == "leak" else fault


def _answers(trace: Any) -> list[int]:
    return list(trace["answers"][: trace["count"]].tolist())
