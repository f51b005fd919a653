"""The two jobs of training: deals that leave a buffer, and matches between versions."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rules import Rules
from tichu_sim.engine.state import SEATS, write_rules
from tichu_sim.engine.view.weights import lend
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.plugins.lineup import Lineup, plain_lineup
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import declared_params
from tichu_sim.plugins.weight_files import FlatWeights
from tichu_sim.studies.train.arrays import LEARNER
from tichu_sim.studies.train.choices import Networks
from tichu_sim.studies.train.episodes import record_deals
from tichu_sim.studies.train.games import game_model
from tichu_sim.studies.train.recorder import RECORDER, VARIANT
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer, blank_buffer, first_rows
from tichu_sim.workers.jobs import Heartbeat, Job, T
from tichu_strategies import neural_2
from tichu_strategies.neural_2.network import ROOM


@dataclass(frozen=True, eq=False)
class Side:
    """A strategy; or with `weights`, which go with the job, a version of the network in training.

    `vary` moves each parameter that has a range by about this share of it, as `seed` decides.
    `style` tells the critic who plays. The choices of style 0 are recorded.
    """

    spec: PlayerSpec = field(default_factory=lambda: PlayerSpec(LEARNER))
    weights: FlatWeights | None = None
    style: int = 0
    vary: float = 0.0
    seed: int = 0

    def seated(self, built: Player) -> Player:
        if self.weights is not None:
            return Player(neural_2.strategy, weights=self.weights)
        return built.with_params(self._varied(built)) if self.vary else built

    def _varied(self, player: Player) -> Mapping[str, float]:
        generator, values = np.random.default_rng(self.seed), dict(player.params)
        for name, param in declared_params(player.strategy).items():
            if np.isfinite(span := param.high - param.low):
                drawn = generator.normal(values[name], self.vary * span)
                values[name] = min(max(drawn, param.low), param.high)
        return values


class Timed(NamedTuple, Generic[T]):
    value: T
    cpu_seconds: float


@dataclass(frozen=True)
class _Meeting(Job[Timed[T]]):
    IS_TIMED = True
    sides: tuple[Side, ...]  # by seat; two stand for the teams
    rules: Rules
    seed: int

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return [side.spec for side in self.sides]

    def warm_up(self) -> None:
        super().warm_up()
        Player(neural_2.strategy, weights=np.zeros(0, np.float32))

    def lineup(self, players: Sequence[Player], heartbeat: Heartbeat) -> Lineup:
        built = dict(zip(self.sides, players, strict=True))
        seated = {side: side.seated(player) for side, player in built.items()}
        seats = [seated[side] for side in self.sides] * (SEATS // len(self.sides))
        return Lineup(seats, self.rules, self.seed, heartbeat)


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
    """`recorder.RECORDER` explains the numbers. `variants` take their shares from `rules`."""

    method: int
    policy: FlatWeights
    critic: FlatWeights
    trace: float
    games: float
    variants: tuple[tuple[float, Rules], ...] = ()

    def warm_up(self) -> None:
        super().warm_up()
        self._record(plain_lineup(), 0, 1)

    def run(
        self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int
    ) -> Timed[list[RolloutBuffer]]:
        started = time.thread_time()
        buffers = self._record(self.lineup(players, heartbeat), first, first + count)
        return Timed(buffers, time.thread_time() - started)

    def _record(self, lineup: Lineup, first: int, stop: int) -> list[RolloutBuffer]:
        recorder, buffer, buffers = new_record(RECORDER), _scratch_buffer(), []
        recorder.method, recorder.trace, recorder.games = self.method, self.trace, self.games
        recorder.styles = [side.style for side in self.sides] * (SEATS // len(self.sides))
        room, variants = np.empty(ROOM, np.int16), self._variants()
        nets = Networks(lend(self.policy), lend(self.critic), room, game_model())
        while first < stop:
            with lineup.blaming():
                first = record_deals(
                    lineup.board, recorder, variants, nets, buffer, self.seed, first, stop
                )
            used = first_rows(buffer, recorder.decisions, recorder.options, recorder.positions)
            buffers.append(RolloutBuffer._make(table.copy() for table in used))
        return buffers

    def _variants(self) -> NDArray[Any]:
        shares, all_rules = zip(*self.variants, (1, self.rules), strict=True)
        records = np.zeros(len(shares), VARIANT).view(np.recarray)
        records.until = np.cumsum(shares)
        for index, rules in enumerate(all_rules):
            write_rules(records[index].rules, rules)
        return records.view(np.ndarray)


@cache
def _scratch_buffer() -> RolloutBuffer:
    return blank_buffer(1 << 15, 1 << 18)
