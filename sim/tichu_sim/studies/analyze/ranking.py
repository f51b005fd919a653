"""A question's choices, ranked by their outcomes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.stats.estimates import Estimate, proportion
from tichu_sim.studies.analyze.subjects import Subject
from tichu_sim.studies.playouts.choices import Choice, choice_words
from tichu_sim.studies.playouts.comparing import (
    BY_GAME,
    BY_POINTS,
    Mean,
    Measure,
    lead_of_best,
    measure_for,
)
from tichu_sim.studies.playouts.kernels import MADE
from tichu_sim.studies.playouts.questions import Question
from tichu_sim.studies.playouts.sampling import Groundwork, Outcomes

ESTIMATES = ("points", "points_behind", "game_win", "game_win_behind")
CLOSE_POINTS = 5  # exact outcomes are still weighed by beliefs, which are not exact


@dataclass(frozen=True)
class Ranking:
    question: Question
    choices: Sequence[Choice]
    outcomes: Outcomes
    weights: Sequence[float] = ()  # of the layouts, if these are all that there are

    @property
    def measure(self) -> Measure:
        return measure_for(self.question)

    @cached_property
    def order(self) -> list[int]:
        values = self.outcomes[..., self.measure.column]
        totals = values.sum(axis=0, dtype=int)
        if self.weights:
            totals = [Mean.of(column, self.weights).value for column in values.T]
        return sorted(range(len(self.choices)), key=lambda column: -totals[column])

    def lead(self, first: int, second: int, measure: Measure) -> Estimate:
        return Mean.of(self._differences(first, second, measure), self.weights).estimate(measure)

    def _differences(self, first: int, second: int, measure: Measure) -> NDArray[np.float64]:
        return measure.of(self.outcomes[:, first]) - measure.of(self.outcomes[:, second])

    def rows(self, subject: Subject) -> list[dict[str, Any]]:
        words = choice_words(self.question, self.choices, suits=subject.suits)
        return [
            {
                "choice": words[column],
                **self._verdict(column),
                "played": self.choices[column] == subject.chosen,
                "deals": len(self.outcomes),
                **self._estimates(column),
            }
            for column in self.order
        ]

    def _verdict(self, column: int) -> dict[str, Any]:
        """With the very estimate that it rests on."""
        best, measure = self.order[0], self.measure
        if column == best:
            return {"verdict": "best", "behind": None}
        if self.weights:
            behind = self.lead(best, column, measure)
            is_worse = round(behind.value, 1) >= CLOSE_POINTS  # as it is printed
        else:
            differences = self._differences(best, column, measure)
            behind = lead_of_best(differences, len(self.choices), measure)
            is_worse = behind.low > 0
        return {"verdict": "worse" if is_worse else "close", "behind": behind.to_json()}

    def _estimates(self, column: int) -> dict[str, Any]:
        found: dict[str, Any] = dict.fromkeys(ESTIMATES)
        for measure in dict.fromkeys((BY_POINTS, self.measure)):
            level = Mean.of(measure.of(self.outcomes[:, column]), self.weights).estimate(measure)
            found[measure.name] = (level.clipped(0, 1) if measure is BY_GAME else level).to_json()
            if column != self.order[0]:
                behind = self.lead(self.order[0], column, measure)
                found[f"{measure.name}_behind"] = behind.to_json()
        return found

    def success(self, column: int) -> Estimate | None:
        made = self.outcomes[:, column, MADE]
        if self.weights:
            return Mean.of(made, self.weights).estimate(BY_GAME)
        return proportion(int(made.sum()), len(made))


class Opinion(NamedTuple):
    """What one strategy's playouts say."""

    groundwork: Groundwork
    rankings: Mapping[str, Ranking]  # of "choices", "exchanges", or both in that order
