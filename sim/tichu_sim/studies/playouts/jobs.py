"""Sampling as jobs for a pool, and the bytes of their chunks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tichu_sim.engine import state
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import Strategy
from tichu_sim.studies.playouts.choices import Choice
from tichu_sim.studies.playouts.questions import Question, opening_question
from tichu_sim.studies.playouts.sampling import Groundwork, Outcomes, Sampler, play_later_deals
from tichu_sim.workers.jobs import Heartbeat, Job, T

_STORED_OUTCOME = "<i2"
_STORED_MEASURES = 3  # the first of `kernels.MEASURES`: a further one needs chunks of its own


@dataclass(frozen=True)
class SamplingJob(Job[T]):
    spec: PlayerSpec
    seed: int

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return (self.spec,)

    def warm_up(self) -> None:
        for uniform in (True, False):
            _try_sampling(state.EXCHANGE, uniform, later_deals=1)


def _try_sampling(decision: int, uniform: bool, later_deals: int) -> None:
    """Compile what a question of this kind needs."""
    player, fourteen = Player(Strategy("defaults")), (1 << 14) - 1
    sampler = Sampler(opening_question(Rules(), decision, fourteen, {1: 1}), player, 0)
    sampler.sample("", [Choice(sampler.prepare(uniform=uniform).own_exchange)], 1)
    play_later_deals(player, Rules(), 0, None, later_deals)


@dataclass(frozen=True)
class GroundworkJob(SamplingJob[bytes]):
    question: Question
    later_deals: int
    uniform: bool

    def warm_up(self) -> None:
        decision = self.question.decision
        like = decision if decision == state.EXCHANGE else state.EARLY_TICHU
        _try_sampling(like, self.uniform or decision == state.GRAND, min(self.later_deals, 1))

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        sampler = Sampler(self.question, players[0], self.seed, heartbeat)
        rules = self.question.rules
        later_deals = play_later_deals(players[0], rules, self.seed, heartbeat, self.later_deals)
        return sampler.prepare(uniform=self.uniform, later_deals=later_deals).to_bytes()


@dataclass(frozen=True)
class OutcomesJob(SamplingJob[bytes]):
    """Its chunks, joined in order, are the outcomes of all their layouts."""

    question: Question
    groundwork: Groundwork
    name: str
    choices: tuple[Choice, ...]

    def warm_up(self) -> None:
        _try_sampling(state.EARLY_TICHU, not self.groundwork.chances, later_deals=0)

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        sampler = Sampler(self.question, players[0], self.seed, heartbeat)
        sampler.adopt(self.groundwork)
        outcomes = sampler.sample(self.name, self.choices, count, first)
        return outcomes[..., :_STORED_MEASURES].astype(_STORED_OUTCOME).tobytes()

    def outcomes_in(self, data: bytes) -> Outcomes:
        shape = (-1, len(self.choices), _STORED_MEASURES)
        return np.frombuffer(data, _STORED_OUTCOME).reshape(shape)
