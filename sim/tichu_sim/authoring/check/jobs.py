"""What the strategy's own process is asked to do."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.authoring.check.cases import RIGS, Case, ordinary_case, rigged_case
from tichu_sim.authoring.check.tracing import TRACE, play_traced
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.state import SEATS, write_rules
from tichu_sim.plugins.hooks import is_compiled
from tichu_sim.plugins.lineup import Lineup, warm_up
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import HOOKS, Strategy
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
        warm_up()
        lineup = Lineup([Player(Strategy("defaults"))] * SEATS, Rules(), seed=0)
        play_case(lineup, rigged_case(0, 0), 0, np.zeros(1, TRACE)[0])


@dataclass(frozen=True)
class Describe(_SelfJob[tuple[str, dict[str, str]]]):
    """The strategy's name, and how each hook runs."""

    def run(
        self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int
    ) -> tuple[str, dict[str, str]]:
        strategy = players[0].strategy
        return strategy.name, {hook: _kind_of(getattr(strategy, hook)) for hook in HOOKS}


def _kind_of(hook: object) -> str:
    return "default" if hook is None else "compiled" if is_compiled(hook) else "Python"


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

    def case(self, number: int) -> Case:
        return (ordinary_case if self.is_ordinary else rigged_case)(self.seed, number)

    def trace(self, traces: NDArray[Any], number: int) -> Any:
        return traces[0 if self.is_ordinary else number]

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> None:
        lineup = Lineup([players[0]] * SEATS, Rules(), self.seed, heartbeat)
        traces = np.asarray(np.memmap(self.traces, TRACE))
        for number in self._in_time():
            play_case(lineup, self.case(number), number, self.trace(traces, number))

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


def play_case(lineup: Lineup, case: Case, number: int, trace: Any) -> None:
    start, deal = case.start, lineup.board["deal"]
    table = deal["table"]
    write_rules(table["rules"], start.rules)
    table["in_game"], table["game_score"] = start.game_score is not None, start.game_score or (0, 0)
    deal["first_eight"], deal["dealt"] = start.first_eight, start.dealt
    with lineup.blaming():
        play_traced(
            lineup.board, trace, lineup.seed, number, start.starter, case.seating, case.rigged
        )
