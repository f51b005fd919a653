"""The steps of an analysis.

Each follows from the outcomes of those before it. So playing, resuming and loading all take the
same steps, and differ only in where a step's chunks come from.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from tichu_sim.engine import state
from tichu_sim.engine.cards import DECK_SIZE
from tichu_sim.errors import InputError
from tichu_sim.studies.analyze.ranking import Opinion, Ranking
from tichu_sim.studies.analyze.settings import MAX_PLAYOUTS, AnalyzeSettings
from tichu_sim.studies.analyze.subjects import Subject
from tichu_sim.studies.playouts.choices import (
    Choice,
    candidate_exchanges,
    in_engine_order,
    legal_choices,
)
from tichu_sim.studies.playouts.comparing import measure_for, narrow
from tichu_sim.studies.playouts.jobs import GroundworkJob, OutcomesJob
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.studies.playouts.sampling import Groundwork, Outcomes, Sample
from tichu_sim.workers.jobs import Series

GROUNDWORK = "groundwork"  # an adviser's first step; the others play layouts
EXCHANGES_RANKED = 5  # beside the strategy's own
MOST_BY_DEFAULT, MOST_LATER_DEALS = 3000, 40_000


class Effort(NamedTuple):
    """What is played by default. A run stores its own, by which its chunks are read."""

    playouts: int
    least_layouts: int
    later_deals: int


def effort_for(question: Question, uniform: bool) -> Effort:
    """So much that an answer takes seconds. A playout's time goes by the cards yet to be played."""
    if uniform:  # as in release 0.1.0, whose runs store none
        return Effort(16_000, 200, 4000)
    cards = DECK_SIZE - sum(question.table.now.played.tolist()).bit_count()
    shares = 2 if question.decision in (state.EARLY_TICHU, state.EXCHANGE) else 1
    return Effort(280_000 // (cards * shares), 100, 1000)


@dataclass
class Steps:
    subject: Subject
    settings: AnalyzeSettings
    effort: Effort
    fetch: Callable[[Series[bytes]], bytes]  # the chunks of one step, joined in order
    # What the columns of the stored outcomes stand for. A list is added when it is first needed.
    columns: dict[str, list[Any]]

    def opinions(self) -> list[Opinion]:
        """The advisers rank the same choices, and where they go by beliefs, on the same layouts."""
        found, finalists = [], None
        for adviser in self.settings.advisers:
            groundwork, rankings = self._groundwork(adviser), {}
            if choices := self._choices:
                question, count = self.subject.question, len(groundwork.listed) or self._layouts
                outcomes = self._sample(adviser, groundwork, question, "choices", choices, count)
                rankings["choices"] = Ranking(question, choices, outcomes, groundwork.weights)
            if question_ahead := self._exchange:
                count = max(self._layouts // 4, 2) if choices else self._layouts
                sample = partial(self._sample, adviser, groundwork, question_ahead)
                finalists = finalists or self._finalists(sample, groundwork, count)
                outcomes = sample("exchanges", finalists, count)
                rankings["exchanges"] = Ranking(question_ahead, finalists, outcomes)
            found.append(Opinion(groundwork, rankings))
        return found

    def _groundwork(self, adviser: str) -> Groundwork:
        question, settings = self._exchange or self.subject.question, self.settings
        later_deals = max(self.effort.later_deals, min(self._layouts, MOST_LATER_DEALS))
        later_deals *= question.score is not None
        spec = settings.advisers[adviser].spec
        job = GroundworkJob(spec, settings.seed, question, later_deals, settings.uniform)
        return Groundwork.from_bytes(self.fetch(Series(adviser + GROUNDWORK, job, stop=1, step=1)))

    @cached_property
    def _choices(self) -> list[Choice]:
        question, chosen = self.subject.question, self.subject.chosen
        if question.decision == state.EXCHANGE:
            return []
        # Format 1 has no list of its columns, which are in this order.
        return self._noted("choices", in_engine_order(question, legal_choices(question, chosen)))

    @cached_property
    def _exchange(self) -> Question | None:
        """The exchange that follows an early Tichu has the same hands to draw, and shares them."""
        question = self.subject.question
        is_ahead = question.decision == state.EARLY_TICHU and not self.subject.chosen
        is_asked = is_ahead or question.decision == state.EXCHANGE
        return replace(question, decision=state.EXCHANGE) if is_asked else None

    @cached_property
    def _layouts(self) -> int:
        deals, choices = self.settings.deals, len(self._choices) or EXCHANGES_RANKED + 1
        if deals is None:
            playouts, least, _ = self.effort
            return min(max(round(playouts // choices, -2), least), MOST_BY_DEFAULT)
        if deals * choices > MAX_PLAYOUTS:
            raise InputError(f"deals: at most {MAX_PLAYOUTS // choices:,} for {choices} choices.")
        return deals

    def _noted(self, name: str, choices: Sequence[Choice]) -> list[Choice]:
        noted = self.columns.setdefault(name, [choice._asdict() for choice in choices])
        return [Choice(**choice) for choice in noted]

    def _sample(
        self,
        adviser: str,
        groundwork: Groundwork,
        question: Question,
        name: str,
        choices: Sequence[Choice],
        count: int,
    ) -> Outcomes:
        spec, seed = self.settings.advisers[adviser].spec, self.settings.seed
        job = OutcomesJob(spec, seed, question, groundwork, name, tuple(choices))
        series = Series(adviser + name.replace(" ", "-"), job, stop=count, step=1)
        return job.outcomes_in(self.fetch(series))

    def _finalists(self, sample: Sample, groundwork: Groundwork, count: int) -> list[Choice]:
        """The exchanges to rank. They are picked on layouts of their own."""
        own, question = Choice(groundwork.own_exchange), self.subject.question
        certain = list(dict.fromkeys([own, self.subject.chosen or own]))
        candidates = candidate_exchanges(question.hand, *(one.answer for one in certain))
        others = self._noted("exchanges", candidates[len(certain) :])
        measure, playouts = measure_for(question), count * (EXCHANGES_RANKED + 1)
        leads = narrow(sample, measure, own, others, keep=EXCHANGES_RANKED, playouts=playouts)
        return [*certain, *list(leads)[:EXCHANGES_RANKED]]
