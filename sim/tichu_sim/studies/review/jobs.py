"""Judge the decisions of one deal: pick the best alternative, then measure it on fresh layouts."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.seating import Player
from tichu_sim.stats.estimates import Estimate
from tichu_sim.studies.playouts.choices import (
    WAIT,
    Choice,
    candidate_exchanges,
    card_words,
    choice_words,
    legal_choices,
    twin_among,
)
from tichu_sim.studies.playouts.comparing import BY_GAME, BY_POINTS, Mean, Measure, narrow
from tichu_sim.studies.playouts.decision_points import DecisionPoint, decision_points
from tichu_sim.studies.playouts.jobs import SamplingJob
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.studies.playouts.sampling import (
    NO_LATER_DEALS,
    Outcomes,
    Sampler,
    own_play,
    play_later_deals,
    seed_for,
)
from tichu_sim.workers.jobs import Heartbeat

_RIVALS_RANKED = 4  # beside a choice that may be a mistake
_LATER_DEALS = 4000

_later_deals: WeakKeyDictionary[Player, dict[Rules, NDArray[np.int16]]] = WeakKeyDictionary()


@lru_cache(maxsize=4)
def decisions_of(record: DealRecord, seats: tuple[int, ...]) -> list[DecisionPoint]:
    """Those of these seats in which there was a choice. Not to call counts at the last chance."""
    return [one for one in decision_points(record) if one.question.seat in seats and _is_open(one)]


def _is_open(point: DecisionPoint) -> bool:
    if point.decision == "tichu":
        return point.chosen != WAIT
    return point.decision == "exchange" or len(legal_choices(point.question, point.chosen)) > 1


def is_mistake(cost: Estimate, measure: Measure, least_cost: int) -> bool:
    return cost.low > 0 and cost.value >= least_cost * measure.per_point


@dataclass(frozen=True)
class ReviewJob(SamplingJob[bytes]):
    """Its numbers are indices into `decisions_of`, and a chunk is a JSON list."""

    record: DealRecord
    seats: tuple[int, ...]
    layouts: int
    least_cost: int
    uniform: bool

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        mine = decisions_of(self.record, self.seats)[first : first + count]
        return json.dumps([self.judge(point, players[0], heartbeat) for point in mine]).encode()

    def judge(self, point: DecisionPoint, player: Player, heartbeat: Heartbeat) -> dict[str, Any]:
        question, chosen = point.question, point.chosen
        seed = seed_for(self.seed, point.move, question.seat, point.decision, chosen.answer)
        by_game = point.decision in ("grand", "tichu") and question.score is not None
        measure = BY_GAME if by_game else BY_POINTS
        sampler = Sampler(question, player, seed, heartbeat)
        later_deals = self._later_deals(player, heartbeat) if by_game else NO_LATER_DEALS
        groundwork = sampler.prepare(uniform=self.uniform, later_deals=later_deals)
        if question.decision == state.EXCHANGE:
            choices = candidate_exchanges(question.hand, chosen.answer, groundwork.own_exchange)
        else:
            choices = legal_choices(question, chosen)
        trial = _Trial(sampler, groundwork.weights, chosen, len(groundwork.listed) or self.layouts)
        leads = trial.leads([one for one in choices if one != chosen], measure)
        rival = next((one for one in list(leads)[:1] if leads[one] > 0), None)
        own = _own_choice(question, choices, sampler, player, heartbeat)
        trial.play(rival, own)
        cost = rival and trial.gain(rival, measure)
        ranked = []
        if cost and is_mistake(cost.estimate(measure), measure, self.least_cost):
            trial.play(*(ranked := [chosen, *list(leads)[:_RIVALS_RANKED]]))
        words = dict(zip(choices, choice_words(question, choices), strict=True))
        return {
            **{"move": point.move, "seat": question.seat, "decision": point.decision},
            **{"hand": card_words(question.hand), "on": card_words(question.table.now.top_cards)},
            **{"played": words[chosen], "alternative": rival and words[rival]},
            "cost": rival and asdict(trial.gain(rival, BY_POINTS)),
            "game_cost": asdict(cost) if cost and by_game else None,
            "choices": {words[one]: asdict(trial.gain(one, measure)) for one in ranked},
            "shortfall": asdict(trial.gain(own, BY_POINTS)),
        }

    def _later_deals(self, player: Player, heartbeat: Heartbeat) -> NDArray[np.int16]:
        """They go alike for every call, so each process plays them once."""
        played, rules = _later_deals.setdefault(player, {}), self.record.rules
        if rules not in played:
            played[rules] = play_later_deals(player, rules, 0, heartbeat, _LATER_DEALS)
        return played[rules]


class _Trial:
    """Choices against the one that was made, all on one sample that has no part in picking them."""

    def __init__(
        self, sampler: Sampler, weights: Sequence[float], chosen: Choice, layouts: int
    ) -> None:
        self._sampler, self._weights = sampler, weights
        self._chosen, self._layouts = chosen, layouts
        self._outcomes: dict[Choice, Outcomes] = {}

    def leads(self, others: Sequence[Choice], measure: Measure) -> dict[Choice, float]:
        """What each seems to gain, the best first."""
        if not self._weights:
            sample, playouts = self._sampler.sample, self._layouts
            return narrow(sample, measure, self._chosen, others, keep=1, playouts=playouts)
        self.play(*others)
        gains = {one: self.gain(one, measure).value for one in others}
        return dict(sorted(gains.items(), key=lambda item: -item[1]))

    def play(self, *choices: Choice | None) -> None:
        others = [one for one in choices if one and one != self._chosen]
        new = [one for one in dict.fromkeys([*others, self._chosen]) if one not in self._outcomes]
        if others and new:
            outcomes = self._sampler.sample("confirmation", new, self._layouts)
            self._outcomes.update(zip(new, outcomes.swapaxes(0, 1), strict=True))

    def gain(self, choice: Choice, measure: Measure) -> Mean:
        if choice == self._chosen:
            return Mean.of([0.0], [1.0])
        with_it, as_played = (measure.of(self._outcomes[one]) for one in (choice, self._chosen))
        return Mean.of(with_it - as_played, self._weights)


def _own_choice(
    question: Question,
    choices: Sequence[Choice],
    sampler: Sampler,
    player: Player,
    heartbeat: Heartbeat,
) -> Choice:
    """What the player would have done. To wait with a Tichu leaves the call to it."""
    if question.decision in (state.EARLY_TICHU, state.TICHU):
        return WAIT
    if question.decision == state.PLAY:
        return twin_among(question, choices, own_play(question, player, 0, heartbeat))
    if question.decision == state.BOMB_OFFER:
        return twin_among(question, choices, legal_choices(question)[sampler.own_answer()])
    return Choice(sampler.own_answer())
