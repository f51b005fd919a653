"""An analysis as JSON: the ranked choices, and the advice that follows from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tichu_sim.engine import state
from tichu_sim.engine.cards import card_points
from tichu_sim.reports import display
from tichu_sim.reports.display import Interval
from tichu_sim.runs.result import Status
from tichu_sim.stats.estimates import Estimate, proportion, to_json
from tichu_sim.studies.analyze.settings import AnalyzeSettings
from tichu_sim.studies.analyze.subjects import Subject
from tichu_sim.studies.playouts.choices import CALL, WAIT, Choice, card_words, choice_words
from tichu_sim.studies.playouts.comparing import BY_GAME, BY_POINTS, Mean, Measure, rivals_of
from tichu_sim.studies.playouts.kernels import MADE
from tichu_sim.studies.playouts.questions import CALL_WORDS, DECISION_WORDS, Question, events
from tichu_sim.studies.playouts.sampling import Groundwork, Outcomes

ESTIMATES = ("points", "points_behind", "game_win", "game_win_behind")
CONDITIONS = ("none", "strategy", "high_cards")  # by the tests in `layouts`

_RIVALS_NAMED = 3


@dataclass(frozen=True)
class Ranking:
    question: Question
    choices: Sequence[Choice]
    outcomes: Outcomes

    @property
    def measures(self) -> list[Measure]:
        """The last is the one that ranks."""
        return [BY_POINTS] if self.question.score is None else [BY_POINTS, BY_GAME]

    @cached_property
    def order(self) -> list[int]:
        totals = self.outcomes[..., self.measures[-1].column].sum(axis=0, dtype=int)
        return sorted(range(len(self.choices)), key=lambda column: -totals[column])

    def lead(self, first: int, second: int, measure: Measure) -> Estimate:
        both = measure.of(self.outcomes[:, [first, second]])
        return Mean.of(both[:, 0] - both[:, 1]).estimate(measure)

    def rows(self, subject: Subject) -> list[dict[str, Any]]:
        best, measure = self.order[0], self.measures[-1]
        rivals = rivals_of(best, measure.of(self.outcomes), measure)
        words = choice_words(self.question, self.choices, suits=subject.suits)
        return [
            {
                "choice": words[column],
                "verdict": "best" if column == best else "close" if column in rivals else "worse",
                "played": self.choices[column] == subject.chosen,
                "deals": len(self.outcomes),
                **self._estimates(column),
            }
            for column in self.order
        ]

    def _estimates(self, column: int) -> dict[str, Any]:
        found: dict[str, Any] = dict.fromkeys(ESTIMATES)
        for measure in self.measures:
            level = Mean.of(measure.of(self.outcomes[:, column])).estimate(measure)
            found[measure.name] = (level.clipped(0, 1) if measure is BY_GAME else level).to_json()
            if column != self.order[0]:
                behind = self.lead(self.order[0], column, measure)
                found[f"{measure.name}_behind"] = behind.to_json()
        return found

    def success(self, column: int) -> Estimate | None:
        return proportion(int(self.outcomes[:, column, MADE].sum()), len(self.outcomes))


class Summary(Status):
    """docs/analysis.md describes each key."""

    success: Interval | None
    gain: Interval | None
    game_gain: Interval | None
    verdict: str | None
    advice: str
    measure: str
    choices: list[dict[str, Any]]
    exchanges: list[dict[str, Any]]
    position: dict[str, Any]
    strategy: str
    deals: int
    seed: int


def summarize(
    subject: Subject,
    settings: AnalyzeSettings,
    status: Status,
    rankings: Mapping[str, Ranking],
    groundwork: Groundwork,
) -> Summary:
    question, main = subject.question, next(iter(rankings.values()))
    rows = {key: ranking.rows(subject) for key, ranking in rankings.items()}
    summary = unanswered(subject, settings, status)
    summary["position"] = _position(subject, [CONDITIONS[how.test] for how in groundwork.readings])
    summary["choices"], summary["exchanges"] = rows.get("choices", []), rows.get("exchanges", [])
    summary["deals"] = len(main.outcomes)
    if DECISION_WORDS[question.decision] in ("grand", "tichu"):
        summary["verdict"], summary["advice"] = _call_advice(main)
        summary["success"] = to_json(main.success(0))
        summary["gain"] = main.lead(0, 1, BY_POINTS).to_json()
        if BY_GAME in main.measures:
            summary["game_gain"] = main.lead(0, 1, BY_GAME).to_json()
    else:
        summary["verdict"], summary["advice"] = _advice(main, next(iter(rows.values())))
        if question.table.now.calls[question.seat]:
            summary["success"] = to_json(main.success(main.order[0]))
    return summary


def unanswered(subject: Subject, settings: AnalyzeSettings, status: Status) -> Summary:
    """Of an analysis that is not finished."""
    return {
        **status,
        "success": None,
        "gain": None,
        "game_gain": None,
        "verdict": None,
        "advice": "There is no advice until all is played.",
        "measure": (BY_POINTS if subject.question.score is None else BY_GAME).name,
        "choices": [],
        "exchanges": [],
        "position": _position(subject, [None] * len(subject.question.calls)),
        "strategy": settings.strategy.label,
        "deals": 0,
        "seed": settings.seed,
    }


def amount(estimate: Interval, measure: str) -> str:
    """A difference, in words."""
    if measure == BY_POINTS.name:
        return f"{display.plus_minus([estimate])[0]} points"
    number = display.plus_minus([estimate], percent=True)[0]
    return f"{number} percentage points of the chance to win the game"


def _call_advice(ranking: Ranking) -> tuple[str, str]:
    """The choices are the call, no call, and perhaps to decide later."""
    measure = ranking.measures[-1]
    call = "Grand Tichu" if ranking.question.decision == state.GRAND else "Tichu"
    gain = ranking.lead(0, 1, measure)
    side, yet, later = gain.side_of(0), "", ""
    if len(ranking.choices) > 2:
        patience = ranking.lead(ranking.choices.index(WAIT), ranking.choices.index(CALL), measure)
        if patience.side_of(0) > 0 and side >= 0:
            better = amount(patience.to_json(), measure.name)
            return "wait", f"Wait: deciding later beats calling {call} now by {better}."
        yet = " yet" * (ranking.lead(2, 1, measure).side_of(0) > 0)
        later = " To decide later does about as well." * patience.covers(0)
    if side > 0:
        return "call", f"Call {call}: it gains {amount(gain.to_json(), measure.name)}.{later}"
    if side < 0:
        loss = amount(ranking.lead(1, 0, measure).to_json(), measure.name)
        return "do_not_call", f"Do not call {call}{yet}: it loses {loss}."
    return "too_close", f"Too close to tell: {call} gains {amount(gain.to_json(), measure.name)}."


def _advice(ranking: Ranking, rows: Sequence[Mapping[str, Any]]) -> tuple[str, str]:
    best, measure = rows[0]["choice"], ranking.measures[-1].name
    if len(rows) == 1:
        return "forced", f"There is only one legal choice: {best}."
    close = [row["choice"] for row in rows if row["verdict"] == "close"]
    if not close:
        lead = amount(rows[1][f"{measure}_behind"], measure)
        return "clear", f"Best: {best}. It beats the next best, {rows[1]['choice']}, by {lead}."
    more = len(close) - _RIVALS_NAMED
    named = "; ".join(close[:_RIVALS_NAMED]) + (f"; and {more} more" if more > 0 else "")
    return "too_close", f"Too close to tell: {best} did best, but not clearly better than {named}."


def _position(subject: Subject, fits: Sequence[str | None]) -> dict[str, Any]:
    question = subject.question
    table, now = question.table, question.table.now
    trick = [(seat, cards) for cards, _, seat in events(table) if cards & now.trick]
    heard = zip(question.calls, fits, strict=True)
    unclaimed = question.loose & ~sum(now.taken.tolist())
    return {
        "origin": subject.origin or None,
        "decision": DECISION_WORDS[question.decision],
        "hand": card_words(question.hand, suits=subject.suits),
        "exchanged": bool(now.exchanged),
        "cards": {
            question.name_of(seat): int(now.counts[seat % state.SEATS])
            for seat in range(question.seat, question.seat + state.SEATS)
        },
        "trick": [
            f"{question.name_of(seat)}: {card_words(cards, suits=subject.suits)}"
            for seat, cards in trick
        ],
        "wish": int(now.wish) or None,
        "calls": [
            {"seat": question.name_of(seat), "call": CALL_WORDS[code], "fit": fit}
            for (seat, code), fit in heard
        ],
        "score": question.score and list(question.score),
        "unclaimed_points": card_points(unclaimed) if unclaimed else 0,
    }
