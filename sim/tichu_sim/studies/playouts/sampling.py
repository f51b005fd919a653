"""Sample a question's outcomes: in this process, or in chunks on a pool."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.rules import Rules
from tichu_sim.errors import InputError
from tichu_sim.jit.dispatcher import Record
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import Strategy
from tichu_sim.studies.playouts import kernels, layouts
from tichu_sim.studies.playouts.choices import Choice
from tichu_sim.studies.playouts.plain_deals import play_plain_deals
from tichu_sim.studies.playouts.questions import Question, opening_question
from tichu_sim.workers.jobs import Heartbeat, Job, T

Outcomes: TypeAlias = NDArray[np.int16]  # [layout, choice, measure]
# The outcomes of these choices on so many layouts. Each name of a sample has layouts of its own.
Sample: TypeAlias = Callable[[str, Sequence[Choice], int], Outcomes]

_STORED_OUTCOME = "<i2"
_STORED_MEASURES = 3  # the first of `kernels.MEASURES`: a further one needs chunks of its own

TRIAL_LAYOUTS = 2000
LEAST_FITTING = 20  # of the trial layouts; a rarer condition would take too long to draw
STRONGEST_SHARE = 0.15  # about as many hands as people call on


class Reading(NamedTuple):
    """What a heard call is taken to say about its caller's cards."""

    test: int = layouts.IGNORED
    least: int = 0


@dataclass(frozen=True)
class Groundwork:
    """What is settled once for a question, before its choices are played."""

    readings: tuple[Reading, ...] = ()
    later_deals: NDArray[np.int16] = field(default_factory=lambda: np.zeros((0, 2), np.int16))
    own_exchange: int = 0

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self) | {"later_deals": self.later_deals.tolist()}).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Groundwork":
        stored = json.loads(data)
        readings = tuple(Reading(*reading) for reading in stored["readings"])
        later_deals = np.array(stored["later_deals"], np.int16).reshape(-1, 2)
        return cls(readings, later_deals, stored["own_exchange"])


def seed_for(seed: int, *purpose: object) -> int:
    """A seed that shares no layouts with that of another purpose."""
    return int.from_bytes(sha256(repr((seed, *purpose)).encode()).digest()[:8]) >> 1


class Sampler:
    """One question, with one player in every seat."""

    def __init__(
        self, question: Question, player: Player, seed: int, heartbeat: Heartbeat | None = None
    ) -> None:
        self._question, self._seed = question, seed
        self._lineup = Lineup([player] * state.SEATS, question.rules, seed, heartbeat)
        self._knowledge = _knowledge_of(question, player)
        self._groundwork = Groundwork()

    def prepare(self, later_deals: int = 0) -> Groundwork:
        """Read the calls, ask for the strategy's exchange, and play deals for a game's ending."""
        board, seed = self._lineup.board, seed_for(self._seed, "groundwork")
        scores = np.zeros((later_deals, 2), np.int16)
        self.adopt(Groundwork(self._read_calls(seed), scores))
        with self._lineup.blaming():
            play_plain_deals(board, seed, 0, scores)
        if self._question.decision == state.EXCHANGE:
            self.adopt(replace(self._groundwork, own_exchange=self.own_answer()))
        return self._groundwork

    def own_answer(self) -> int:
        """What the player itself would answer."""
        seed = seed_for(self._seed, "groundwork")
        with self._lineup.blaming():
            return kernels.own_answer(self._lineup.board, self._knowledge, seed)

    def adopt(self, groundwork: Groundwork) -> None:
        self._groundwork = groundwork
        for index, reading in enumerate(groundwork.readings):
            heard = self._knowledge.calls[index]
            heard["test"], heard["least"] = reading

    def sample(self, name: str, choices: Sequence[Choice], count: int, first: int = 0) -> Outcomes:
        outcomes = np.zeros((count, len(choices), len(kernels.MEASURES)), np.int16)
        table, later_deals = np.array(choices, np.int64), np.array(self._groundwork.later_deals)
        board, seed = self._lineup.board, seed_for(self._seed, name)
        with self._lineup.blaming():
            kernels.play_choices(board, self._knowledge, table, later_deals, seed, first, outcomes)
        return outcomes

    def _read_calls(self, seed: int) -> tuple[Reading, ...]:
        calls = self._question.calls
        trials = np.zeros((TRIAL_LAYOUTS if calls else 1, state.SEATS, 2), np.int64)
        try:
            with self._lineup.blaming():
                layouts.try_calls(self._lineup.board, self._knowledge, seed, trials)
        except ValueError:  # the dealer's; a strategy's has become its fault
            raise InputError(
                "this position cannot arise: however the unseen cards lie, a seat that did not "
                "meet the wish could have."
            ) from None
        readings = []
        for index, (seat, _) in enumerate(calls):
            if seat == self._question.seat:
                readings.append(Reading())
            else:
                reading, fits = _best_reading(trials[:, index, 0] == 1, trials[:, index, 1])
                readings.append(reading)
                trials = trials[fits]
        return tuple(readings)


def _best_reading(
    would_call: NDArray[np.bool_], high_cards: NDArray[np.int64]
) -> tuple[Reading, NDArray[np.bool_]]:
    """The strictest reading that enough trial layouts fit, and which of them do."""
    if would_call.sum() >= LEAST_FITTING:
        return Reading(layouts.BY_STRATEGY), would_call
    least = int(np.quantile(high_cards, 1 - STRONGEST_SHARE, method="lower"))
    if (high_cards >= least).sum() >= LEAST_FITTING:
        return Reading(layouts.BY_HIGH_CARDS, least), high_cards >= least
    return Reading(), np.ones_like(would_call)


def _knowledge_of(question: Question, player: Player) -> Record:
    knowledge, table, me = new_record(layouts.KNOWLEDGE), question.table, question.seat
    for seat in (knowledge["seat"], knowledge["dealer"]):
        seat["player"], seat["number"], seat["hand"] = player.address, me, question.hand
        seat["decision"] = question.decision
        seat["gave"], seat["received"] = question.gave, question.received
    knowledge["table"] = table
    now = table.now
    now.exchanged = False  # the gifts and the first leader's Mahjong are among the known cards
    now.played = now.played & ~question.loose | question.known
    now.played[me] |= question.loose
    now.counts -= [cards.bit_count() for cards in question.known]
    knowledge["dealers_table"] = table
    knowledge["known"], knowledge["loose"] = question.known, question.loose
    knowledge["pending"], knowledge["call_count"] = question.pending, len(question.calls)
    for index, (seat, code) in enumerate(question.calls):
        knowledge["calls"][index] = seat, code, layouts.IGNORED, 0
    return knowledge


@dataclass(frozen=True)
class SamplingJob(Job[T]):
    spec: PlayerSpec
    seed: int

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return (self.spec,)

    def warm_up(self) -> None:
        fourteen = (1 << 14) - 1
        question = opening_question(Rules(), state.EXCHANGE, fourteen, {1: 1})
        sampler = Sampler(question, Player(Strategy("defaults")), seed=0)
        sampler.sample("", [Choice(sampler.prepare().own_exchange)], 1)


@dataclass(frozen=True)
class GroundworkJob(SamplingJob[bytes]):
    question: Question
    later_deals: int

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        sampler = Sampler(self.question, players[0], self.seed, heartbeat)
        return sampler.prepare(self.later_deals).to_bytes()


@dataclass(frozen=True)
class OutcomesJob(SamplingJob[bytes]):
    """Its chunks, joined in order, are the outcomes of all their layouts."""

    question: Question
    groundwork: Groundwork
    name: str
    choices: tuple[Choice, ...]

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        sampler = Sampler(self.question, players[0], self.seed, heartbeat)
        sampler.adopt(self.groundwork)
        outcomes = sampler.sample(self.name, self.choices, count, first)
        return outcomes[..., :_STORED_MEASURES].astype(_STORED_OUTCOME).tobytes()

    def outcomes_in(self, data: bytes) -> Outcomes:
        shape = (-1, len(self.choices), _STORED_MEASURES)
        return np.frombuffer(data, _STORED_OUTCOME).reshape(shape)
