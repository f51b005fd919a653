"""Sample a question's outcomes: draw or list its layouts, and play each choice on them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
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
from tichu_sim.plugins.seating import Player
from tichu_sim.studies.playouts import kernels, layouts
from tichu_sim.studies.playouts.beliefs import Beliefs
from tichu_sim.studies.playouts.choices import WAIT, Choice, legal_choices
from tichu_sim.studies.playouts.plain_deals import play_plain_deals
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.workers.jobs import Heartbeat

Outcomes: TypeAlias = NDArray[np.int16]  # [layout, choice, measure]
# The outcomes of these choices on so many layouts. Each name of a sample has layouts of its own.
Sample: TypeAlias = Callable[[str, Sequence[Choice], int], Outcomes]

TRIAL_LAYOUTS = 2000
LEAST_FITTING = 20  # of the trial layouts; a rarer condition would take too long to draw
STRONGEST_SHARE = 0.15  # about as many hands as people call on

MOST_LISTED = 600  # eight unseen cards in three hands can lie in 560 ways
# Choices that the endgame solver may try in all playouts of a question: a third of a second.
_SOLVER_BUDGET, _LEAST_BUDGET = 3_000_000, 2000
NO_LATER_DEALS = np.zeros((0, 2), np.int16)


class Reading(NamedTuple):
    """What a heard call is taken to say about its caller's cards."""

    test: int = layouts.IGNORED
    least: int = 0


@dataclass(frozen=True)
class Groundwork:
    """What is settled once for a question, before its choices are played."""

    readings: tuple[Reading, ...] = ()  # of the calls, for uniform layouts
    later_deals: NDArray[np.int16] = field(default_factory=lambda: NO_LATER_DEALS)
    own_exchange: int = 0
    chances: Sequence[Sequence[float]] = ()  # by seat and card, if layouts come from the beliefs
    # If the outcomes are exact: every layout that is possible, and its chance.
    listed: Sequence[Sequence[int]] = ()
    weights: Sequence[float] = ()
    gave_up: bool = False  # whether the solver left some of the last two seats' moves to the player

    def to_bytes(self) -> bytes:
        return json.dumps(vars(self) | {"later_deals": self.later_deals.tolist()}).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Groundwork":
        stored = json.loads(data)
        readings = tuple(Reading(*reading) for reading in stored["readings"])
        later_deals = np.array(stored["later_deals"], np.int16).reshape(-1, 2)
        return cls(**stored | {"readings": readings, "later_deals": later_deals})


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

    def prepare(
        self, *, uniform: bool, later_deals: NDArray[np.int16] = NO_LATER_DEALS
    ) -> Groundwork:
        """Settle where the layouts come from, and ask for the strategy's exchange."""
        try:
            if uniform or self._question.decision == state.GRAND:
                self.adopt(Groundwork(self._read_calls(), later_deals))
            else:
                self._beliefs.layouts(1, 0)  # only a draw heeds all that a wish has shown
                chances = self._beliefs.chances().tolist()
                self.adopt(Groundwork(later_deals=later_deals, chances=chances))
        except ValueError:  # the dealer's; a strategy's has become its fault
            raise InputError(
                "this position cannot arise: however the unseen cards lie, a seat that did not "
                "meet the wish could have."
            ) from None
        if self._question.decision == state.EXCHANGE:
            self.adopt(replace(self._groundwork, own_exchange=self.own_answer()))
        elif self._groundwork.chances and not len(later_deals):
            self._list_layouts()
        return self._groundwork

    @cached_property
    def _beliefs(self) -> Beliefs:
        return Beliefs(self._question)

    def _list_layouts(self) -> None:
        """Only if they are few, and if a trial shows that the player leaves nothing to chance."""
        if self._question.table.now.exchanged and (found := self._beliefs.listed(MOST_LISTED)):
            listed, weights = found
            choices, lucks = legal_choices(self._question), np.zeros(len(listed), np.int64)
            choices += [WAIT] * (self._question.decision == state.TICHU)  # a review asks for it
            trial = self._play(listed, lucks, choices, self._budget(len(listed)), 0)
            if trial is not None:
                exact = {"listed": listed.tolist(), "weights": weights.tolist()}
                gave_up = bool(trial[..., kernels.GAVE_UP].any())
                self.adopt(replace(self._groundwork, gave_up=gave_up, **exact))

    def _budget(self, listed: int) -> int:
        playouts = listed * len(legal_choices(self._question))
        return max(_SOLVER_BUDGET // playouts, _LEAST_BUDGET) if listed else 0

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
        """On the layouts with these numbers: of the list if there is one, else of the sample."""
        seed, listed = seed_for(self._seed, name), self._groundwork.listed
        hands, lucks = np.zeros((count, state.SEATS), np.int64), np.zeros(count, np.int64)
        if listed:
            hands[:] = listed[first : first + count]
        elif self._groundwork.chances:
            hands = self._beliefs.layouts(count, seed, first)
            lucks += np.arange(first, first + count) + (seed >> 1)
        else:
            with self._lineup.blaming():
                board = self._lineup.board
                layouts.draw_fitting_layouts(board, self._knowledge, seed, first, hands, lucks)
        outcomes = self._play(hands, lucks, choices, self._budget(len(listed)), first)
        if outcomes is None:
            raise InputError(
                "the strategy drew a random number where it did not before. Pass --uniform."
            )
        return outcomes

    def _play(
        self,
        hands: NDArray[np.int64],
        lucks: NDArray[np.int64],
        choices: Sequence[Choice],
        budget: int,
        first: int,
    ) -> Outcomes | None:
        outcomes = np.zeros((len(hands), len(choices), len(kernels.MEASURES)), np.int16)
        table, later = np.array(choices, np.int64), np.array(self._groundwork.later_deals)
        board, knowledge = self._lineup.board, self._knowledge
        with self._lineup.blaming():
            is_whole = kernels.play_choices(
                board, knowledge, hands, lucks, table, later, budget, first, outcomes
            )
        return outcomes if is_whole else None

    def _read_calls(self) -> tuple[Reading, ...]:
        calls, seed = self._question.calls, seed_for(self._seed, "groundwork")
        trials = np.zeros((TRIAL_LAYOUTS if calls else 1, state.SEATS, 2), np.int64)
        with self._lineup.blaming():
            layouts.try_calls(self._lineup.board, self._knowledge, seed, trials)
        readings = []
        for index, (seat, _) in enumerate(calls):
            if seat == self._question.seat:
                readings.append(Reading())
            else:
                reading, fits = _best_reading(trials[:, index, 0] == 1, trials[:, index, 1])
                readings.append(reading)
                trials = trials[fits]
        return tuple(readings)


def own_play(turn: Question, player: Player, seed: int, heartbeat: Heartbeat) -> Choice:
    """As at the table, a seat that can bomb the trick is offered that before its turn."""
    offer = replace(turn, decision=state.BOMB_OFFER)
    if turn.table.now.top and len(bombs := legal_choices(offer)) > 1:
        bomb = bombs[Sampler(offer, player, seed, heartbeat).own_answer()]
        if bomb.answer:
            return bomb
    return legal_choices(turn)[Sampler(turn, player, seed, heartbeat).own_answer()]


def play_later_deals(
    player: Player, rules: Rules, seed: int, heartbeat: Heartbeat | None, count: int
) -> NDArray[np.int16]:
    """The scores from which a game's ending is drawn."""
    lineup = Lineup([player] * state.SEATS, rules, seed, heartbeat)
    scores = np.zeros((count, 2), np.int16)
    if count:  # or nothing need be compiled
        with lineup.blaming():
            play_plain_deals(lineup.board, seed_for(seed, "groundwork"), 0, scores)
    return scores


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
    # The gifts and the first leader's Mahjong are among the known cards, which count as held when
    # a wish was not met.
    now.exchanged = False
    now.played = now.played & ~question.loose | question.known
    now.played[me] |= question.loose
    now.counts -= [cards.bit_count() for cards in question.known]
    knowledge["dealers_table"] = table
    knowledge["known"], knowledge["loose"] = question.known, question.loose
    knowledge["pending"], knowledge["call_count"] = question.pending, len(question.calls)
    for index, (seat, code) in enumerate(question.calls):
        knowledge["calls"][index] = seat, code, layouts.IGNORED, 0
    return knowledge
