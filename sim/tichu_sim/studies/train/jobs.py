"""The two jobs of training: deals that leave a buffer, and matches between versions."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rules import Rules
from tichu_sim.engine.view.weights import lend
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.plugins.lineup import Lineup, warm_up
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import Strategy
from tichu_sim.plugins.weight_files import FlatWeights
from tichu_sim.studies.train.episodes import Networks, record_deals
from tichu_sim.studies.train.recorder import RECORDER
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer, blank_buffer, first_rows
from tichu_sim.workers.jobs import Heartbeat, Job, T
from tichu_strategies.neural.network import ROOM

LEARNER = "neural"


@dataclass(frozen=True)
class Side:
    """A team: a strategy, and if it is a version in training, the weights that go with the job."""

    spec: PlayerSpec = field(default_factory=lambda: PlayerSpec(LEARNER))
    weights: FlatWeights | None = None

    def seated(self, player: Player) -> Player:
        return player if self.weights is None else Player(player.strategy, weights=self.weights)


class Timed(NamedTuple, Generic[T]):
    value: T
    cpu_seconds: float


@dataclass(frozen=True)
class _Meeting(Job[Timed[T]]):
    sides: tuple[Side, Side]
    rules: Rules
    seed: int

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return [side.spec for side in self.sides]

    def lineup(self, players: Sequence[Player], heartbeat: Heartbeat) -> Lineup:
        teams = [side.seated(player) for side, player in zip(self.sides, players, strict=True)]
        return Lineup(teams * 2, self.rules, self.seed, heartbeat)


@dataclass(frozen=True)
class Duel(_Meeting[NDArray[np.float64]]):
    """For each swapped pair, the first side's lead per deal."""

    def run(
        self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int
    ) -> Timed[NDArray[np.float64]]:
        started = time.thread_time()
        points = (
            self.lineup(players, heartbeat).play_deals(first, count)["score"].astype(np.float64)
        )
        leads = (points[:, 0] - points[:, 1]).reshape(-1, 2).mean(axis=1)
        return Timed(leads, time.thread_time() - started)


@dataclass(frozen=True)
class Practice(_Meeting[list[RolloutBuffer]]):
    """The first side learns, and the second too if `teams` is 2. See `recorder.RECORDER`."""

    method: int
    teams: int
    opponent: int
    policy: FlatWeights
    critic: FlatWeights
    trace: float

    def warm_up(self) -> None:
        warm_up()
        self._record(Lineup([Player(Strategy("defaults"))] * 4, self.rules, self.seed), 0, 1)

    def run(
        self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int
    ) -> Timed[list[RolloutBuffer]]:
        started = time.thread_time()
        buffers = self._record(self.lineup(players, heartbeat), first, first + count)
        return Timed(buffers, time.thread_time() - started)

    def _record(self, lineup: Lineup, first: int, stop: int) -> list[RolloutBuffer]:
        recorder, buffer, buffers = new_record(RECORDER), _scratch_buffer(), []
        recorder.method, recorder.teams, recorder.opponent = self.method, self.teams, self.opponent
        recorder.trace = self.trace
        nets = Networks(lend(self.policy), lend(self.critic), np.empty(ROOM, np.float32))
        while first < stop:
            with lineup.blaming():
                first = record_deals(lineup.board, recorder, nets, buffer, self.seed, first, stop)
            used = first_rows(buffer, recorder.decisions, recorder.options, recorder.positions)
            buffers.append(RolloutBuffer._make(table.copy() for table in used))
        return buffers


@cache
def _scratch_buffer() -> RolloutBuffer:
    return blank_buffer(1 << 13, 1 << 16)
