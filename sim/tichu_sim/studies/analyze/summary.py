"""An analysis as JSON: each strategy's answer, and the position as it was understood."""

from collections.abc import Sequence
from typing import Any, TypedDict

from tichu_sim.engine.notation import format_cards, parse_cards
from tichu_sim.reports.display import Interval
from tichu_sim.runs.result import Status
from tichu_sim.stats.estimates import to_json
from tichu_sim.studies.analyze.advice import call_advice, choice_advice, second_opinion
from tichu_sim.studies.analyze.ranking import Opinion
from tichu_sim.studies.analyze.settings import AnalyzeSettings
from tichu_sim.studies.analyze.subjects import Subject
from tichu_sim.studies.playouts.comparing import BY_GAME, BY_POINTS, measure_for
from tichu_sim.studies.playouts.positions import described
from tichu_sim.studies.playouts.questions import DECISION_WORDS, SEAT_NAMES, Question
from tichu_sim.studies.playouts.sampling import Groundwork

_CONDITIONS = ("none", "strategy", "high_cards")  # by the tests in `layouts`


class Answer(TypedDict):
    """One strategy's."""

    success: Interval | None
    gain: Interval | None
    game_gain: Interval | None
    verdict: str | None
    advice: str
    choices: list[dict[str, Any]]
    exchanges: list[dict[str, Any]]
    strategy: str
    deals: int
    exact: bool


class Summary(Status, Answer):
    """docs/analysis.md describes each key."""

    second: Answer | None
    disputed: bool | None
    measure: str
    position: dict[str, Any]
    beliefs: dict[str, dict[str, float]] | None
    seed: int


def summarize(
    subject: Subject, settings: AnalyzeSettings, status: Status, opinions: Sequence[Opinion]
) -> Summary:
    """An analysis that is not finished has no opinions."""
    names, question = settings.adviser_names, subject.question
    answers = [_answer(subject, name, one) for name, one in zip(names, opinions, strict=False)]
    first, *second = answers or [_no_answer(names[0])]
    groundwork = opinions[0].groundwork if opinions else None
    summary: Summary = {
        **status,
        **first,
        "second": second[0] if second else None,
        "disputed": None,
        "measure": measure_for(question).name,
        "position": {
            "origin": subject.origin or None,
            **described(question, subject.suits, _fits(question, groundwork)),
        },
        "beliefs": _beliefs(question, groundwork.chances) if groundwork else None,
        "seed": settings.seed,
    }
    if second:
        summary["disputed"], remark = second_opinion(first, second[0], summary["measure"])
        summary["advice"] += f" {remark}" * (first["verdict"] != "forced")
    return summary


def _no_answer(name: str) -> Answer:
    return {
        "success": None,
        "gain": None,
        "game_gain": None,
        "verdict": None,
        "advice": "There is no advice until all is played.",
        "choices": [],
        "exchanges": [],
        "strategy": name,
        "deals": 0,
        "exact": False,
    }


def _answer(subject: Subject, name: str, opinion: Opinion) -> Answer:
    question, main = subject.question, next(iter(opinion.rankings.values()))
    rows = {key: ranking.rows(subject) for key, ranking in opinion.rankings.items()}
    answer = _no_answer(name)
    answer["choices"], answer["exchanges"] = rows.get("choices", []), rows.get("exchanges", [])
    answer["deals"], answer["exact"] = len(main.outcomes), bool(main.weights)
    if DECISION_WORDS[question.decision] in ("grand", "tichu"):
        answer["verdict"], answer["advice"] = call_advice(main)
        answer["success"] = to_json(main.success(0))
        answer["gain"] = main.lead(0, 1, BY_POINTS).to_json()
        if main.measure is BY_GAME:
            answer["game_gain"] = main.lead(0, 1, BY_GAME).to_json()
    else:
        ranked, is_uniform = next(iter(rows.values())), not opinion.groundwork.chances
        answer["verdict"], answer["advice"] = choice_advice(main, ranked, as_released=is_uniform)
        if question.table.now.calls[question.seat]:
            answer["success"] = to_json(main.success(main.order[0]))
    if opinion.groundwork.gave_up:
        answer["advice"] += f" Some endings were too long to solve, so {name} began them."
    return answer


def _beliefs(
    question: Question, chances: Sequence[Sequence[float]]
) -> dict[str, dict[str, float]] | None:
    if not chances:
        return None
    bits = {
        card: parse_cards(card).bit_length() - 1 for card in format_cards(question.unseen).split()
    }
    return {
        card: {name: chances[step][bit] for step, name in enumerate(SEAT_NAMES) if step}
        for card, bit in bits.items()
    }


def _fits(question: Question, groundwork: Groundwork | None) -> Sequence[str | None]:
    if groundwork is None:
        return [None] * len(question.calls)
    if groundwork.chances:
        return ["beliefs"] * len(question.calls)
    return [_CONDITIONS[how.test] for how in groundwork.readings]
