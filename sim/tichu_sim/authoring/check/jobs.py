"""What the strategy's own process is asked to do."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.authoring.check.cases import RIGS, Case, ordinary_case, rigged_case
from tichu_sim.authoring.check.tracing import TRACE, play_alone, play_traced
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.state import SEATS, write_rules
from tichu_sim.plugins.hooks import is_compiled
from tichu_sim.plugins.lineup import Lineup, plain_lineup
from tichu_sim.plugins.pitfalls import warning_about
from tichu_sim.plugins.players import PlayerSpec, load_chain
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import HOOKS
from tichu_sim.workers.jobs import Heartbeat, Job, T

_TIMED_SECONDS = 0.3
_MOST_TIMED_DEALS = 1 << 17


@dataclass(frozen=True)
class _SelfJob(Job[T]):
    spec: PlayerSpec
    seed: int

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return (self.spec,)

    def warm_up(self) -> None:
        lineup = plain_lineup()
        lineup.play_deals(0, 1)
        first, again = np.zeros(2, TRACE)
        play_case(lineup, rigged_case(0, 0), 0, first)
        play_case(lineup, rigged_case(0, 0), 0, again, first)


class Description(NamedTuple):
    name: str
    runs_as: dict[str, str]  # by hook
    is_program: bool
    warning: str | None


@dataclass(frozen=True)
class Describe(_SelfJob[Description]):
    def run(
        self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int
    ) -> Description:
        [player] = players
        runs_as = {hook: _kind_of(player, hook) for hook in HOOKS}
        warning = warning_about(*load_chain(self.spec)[0])
        return Description(player.strategy.name, runs_as, bool(player.program), warning)


def _kind_of(player: Player, hook: str) -> str:
    if (function := getattr(player.strategy, hook)) is None:
        return "default" if player.owner_of(hook) is player else "base"
    return "program" if player.program else "compiled" if is_compiled(function) else "Python"


@dataclass(frozen=True)
class TimeSelfPlay(_SelfJob[float]):
    """Deals a second, in the loop that tournaments use."""

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> float:
        lineup = Lineup([players[0]] * SEATS, Rules(), self.seed, heartbeat)
        while True:
            started = time.perf_counter()
            lineup.play_deals(first, count)
            seconds = time.perf_counter() - started
            if seconds > _TIMED_SECONDS or count >= _MOST_TIMED_DEALS:
                return count / seconds
            first, count = first + count, 2 * count


@dataclass(frozen=True)
class Exam(_SelfJob[None]):
    """Play cases into a file of traces, which is there to read even if the process dies."""

    traces: Path
    numbers: Sequence[int]
    seconds: float = math.inf
    is_ordinary: bool = False
    script: Path | None = None
    """Earlier traces, from which all seats but one take their answers."""

    def case(self, number: int) -> Case:
        return (ordinary_case if self.is_ordinary else rigged_case)(self.seed, number)

    def trace(self, traces: NDArray[Any], number: int) -> Any:
        return traces[0 if self.is_ordinary else number]

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> None:
        lineup = Lineup([players[0]] * SEATS, Rules(), self.seed, heartbeat)
        traces = np.asarray(np.memmap(self.traces, TRACE))
        script = None if self.script is None else np.asarray(np.memmap(self.script, TRACE))
        for number in self._in_time():
            before = None if script is None else script[number]
            play_case(lineup, self.case(number), number, self.trace(traces, number), before)

    def _in_time(self) -> Iterator[int]:
        """The slowest deal does not count: a hook in Python compiles what it first calls."""
        spent = slowest = 0.0
        for number in self.numbers:
            if number >= 2 * len(RIGS) and spent - slowest >= self.seconds:
                return
            started = time.perf_counter()
            yield number
            took = time.perf_counter() - started
            spent, slowest = spent + took, max(slowest, took)


def play_case(lineup: Lineup, case: Case, number: int, trace: Any, before: Any = None) -> None:
    start, deal = case.start, lineup.board["deal"]
    table = deal["table"]
    write_rules(table["rules"], start.rules)
    table["in_game"], table["game_score"] = start.game_score is not None, start.game_score or (0, 0)
    deal["first_eight"], deal["dealt"] = start.first_eight, start.dealt
    with lineup.blaming():
        board, which = lineup.board, (lineup.seed, number, start.starter)
        if before is None:
            play_traced(board, trace, *which, case.seating, case.rigged)
        else:
            play_alone(board, trace, before, *which, case.seats[number % len(case.seats)])
