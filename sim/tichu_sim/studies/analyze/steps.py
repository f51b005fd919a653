"""The steps of an analysis.

Each follows from the outcomes of those before it. So playing, resuming and loading all take the
same steps, and differ only in where a step's chunks come from.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from tichu_sim.engine import state
from tichu_sim.errors import InputError
from tichu_sim.studies.analyze.settings import MAX_PLAYOUTS, AnalyzeSettings
from tichu_sim.studies.analyze.subjects import Subject
from tichu_sim.studies.analyze.summary import Ranking
from tichu_sim.studies.playouts.choices import (
    Choice,
    candidate_exchanges,
    in_engine_order,
    legal_choices,
)
from tichu_sim.studies.playouts.comparing import BY_GAME, BY_POINTS, narrow
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.studies.playouts.sampling import Groundwork, GroundworkJob, Outcomes, OutcomesJob
from tichu_sim.workers.jobs import Series

# By default the layouts are as many as make this much work, so that an answer takes seconds.
DEFAULT_PLAYOUTS = 16_000
LEAST_BY_DEFAULT, MOST_BY_DEFAULT = 200, 3000
LATER_DEALS = 4000
EXCHANGES_RANKED = 5  # beside the strategy's own
GROUNDWORK = "groundwork"  # the first step; the others play layouts


@dataclass
class Steps:
    subject: Subject
    settings: AnalyzeSettings
    fetch: Callable[[Series[bytes]], bytes]  # the chunks of one step, joined in order
    # What the columns of the stored outcomes stand for. A list is added when it is first needed.
    columns: dict[str, list[Any]]

    def rankings(self) -> dict[str, Ranking]:
        question, found = self.subject.question, {}
        if choices := self._choices:
            outcomes = self._sample(question, "choices", choices, self._layouts)
            found["choices"] = Ranking(question, choices, outcomes)
        if self._exchange:
            count = max(self._layouts // 4, 2) if choices else self._layouts
            found["exchanges"] = self._rank_exchanges(self._exchange, count)
        return found

    @cached_property
    def groundwork(self) -> Groundwork:
        question, settings = self._exchange or self.subject.question, self.settings
        later_deals = max(LATER_DEALS, min(self._layouts, 10 * LATER_DEALS))
        later_deals *= question.score is not None
        job = GroundworkJob(settings.strategy.spec, settings.seed, question, later_deals)
        return Groundwork.from_bytes(self.fetch(Series(GROUNDWORK, job, stop=1, step=1)))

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
            return min(
                max(round(DEFAULT_PLAYOUTS // choices, -2), LEAST_BY_DEFAULT), MOST_BY_DEFAULT
            )
        if deals * choices > MAX_PLAYOUTS:
            raise InputError(f"deals: at most {MAX_PLAYOUTS // choices:,} for {choices} choices.")
        return deals

    def _noted(self, name: str, choices: Sequence[Choice]) -> list[Choice]:
        noted = self.columns.setdefault(name, [choice._asdict() for choice in choices])
        return [Choice(**choice) for choice in noted]

    def _sample(
        self, question: Question, name: str, choices: Sequence[Choice], count: int
    ) -> Outcomes:
        spec, seed = self.settings.strategy.spec, self.settings.seed
        job = OutcomesJob(spec, seed, question, self.groundwork, name, tuple(choices))
        return job.outcomes_in(self.fetch(Series(name.replace(" ", "-"), job, stop=count, step=1)))

    def _rank_exchanges(self, question: Question, count: int) -> Ranking:
        """Pick finalists on some layouts, and rank them on fresh ones."""
        own, sample = Choice(self.groundwork.own_exchange), partial(self._sample, question)
        certain = list(dict.fromkeys([own, self.subject.chosen or own]))
        candidates = candidate_exchanges(question.hand, *(one.answer for one in certain))
        others = self._noted("exchanges", candidates[len(certain) :])
        measure, playouts = BY_GAME if question.score else BY_POINTS, count * (EXCHANGES_RANKED + 1)
        leads = narrow(sample, measure, own, others, keep=EXCHANGES_RANKED, playouts=playouts)
        finalists = [*certain, *leads]
        return Ranking(question, finalists, sample("exchanges", finalists, count))
