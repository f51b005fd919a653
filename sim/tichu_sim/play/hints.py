"""A hint: the analysis of the person's decision, from what that seat knows."""

from dataclasses import replace
from typing import Any, Literal

from tichu_sim.engine import state
from tichu_sim.engine.notation import CARD_NAMES
from tichu_sim.play.deal import ME, LiveDeal
from tichu_sim.plugins.versions import FOUNDATIONS
from tichu_sim.runs.folder import new_run
from tichu_sim.runs.settings import read_settings
from tichu_sim.studies.analyze.run import AnalysisRun
from tichu_sim.studies.analyze.settings import AnalyzeSettings
from tichu_sim.studies.analyze.subjects import Subject, subject_to_json
from tichu_sim.studies.analyze.summary import Summary
from tichu_sim.studies.playouts.questions import Question, question_at
from tichu_sim.studies.playouts.wording import cells
from tichu_sim.viewer.notes import Note, RankedChoice
from tichu_sim.workers.pool import Pool

ANALYSIS: dict[str, Any] = {}  # the options of `analyze` that a hint changes
CHOICES_SHOWN = 4
# Nearer to the target than this, a deal may well end the game, and points are not what counts.
ENDGAME_POINTS = 300

_IN_TABLE_WORDS = {"trick to next": "give it to Right", "trick to previous": "give it to Left"}


def questions_of(deal: LiveDeal) -> list[Question]:
    """Tichu if it may still be called, and the decision that is due. No hidden card is in them."""
    position, decisions = deal.position, [deal.position.decision]
    if position.may_call_tichu(ME) and deal.asked == "exchange":
        decisions = [state.EARLY_TICHU]  # its analysis ranks the exchanges too
    elif position.may_call_tichu(ME) and deal.asked == "play":
        decisions.insert(0, state.TICHU)
    return [_scored(question_at(position, ME, decision)) for decision in decisions]


def _scored(question: Question) -> Question:
    table = question.table
    if max(table.game_score) < question.rules.target_score - ENDGAME_POINTS:
        table.in_game, table.game_score = False, (0, 0)
    return replace(question, table_bytes=table.tobytes())


def hint(questions: list[Question], pool: Pool) -> list[Note]:
    notes = []
    for summary in (_analysis(question, pool) for question in questions):
        if summary["position"]["decision"] in ("grand", "tichu"):
            notes.append(_on_the_call(summary))
        elif summary["choices"]:
            notes.append(_note(summary, "choices"))
        if summary["exchanges"]:
            gifts = "The best gifts for Left, Partner and Right. "
            notes.append(_note(summary, "exchanges", gifts))
    return notes


def _analysis(question: Question, pool: Pool) -> Summary:
    settings = read_settings(AnalyzeSettings, None, ANALYSIS)
    manifest = {"kind": settings.KIND, "play": FOUNDATIONS, "settings": settings.to_json()}
    with new_run(None, None, manifest | {"subject": subject_to_json(Subject(question))}) as folder:
        run = AnalysisRun(folder)
        run.play(pool)
        return run.results().summary


def _on_the_call(summary: Summary) -> Note:
    """A second opinion that comes to the same verdict need not say it all again."""
    advice, second = summary["advice"], summary["second"]
    if second and second["verdict"] == summary["verdict"]:
        advice = advice.removesuffix(f" It says: {second['advice']}")
    return Note(advice)


def _note(summary: Summary, key: Literal["choices", "exchanges"], opening: str = "") -> Note:
    """The best choices, and the second opinion's best if that is not among them."""
    second, measure = summary["second"], summary["measure"]
    assert second is not None
    theirs = {row["choice"]: row["verdict"] for row in second[key]}
    rows = [
        row
        for place, row in enumerate(summary[key])
        if place < CHOICES_SHOWN or theirs[row["choice"]] == "best"
    ]
    is_points = measure == "points"
    worths = cells([row[measure] for row in rows], percent=not is_points, signed=is_points)
    gaps = cells([row["behind"] for row in rows], percent=not is_points)
    close = "about the same" if summary["exact"] else "too close to tell"
    is_unsure = not summary["exact"] and any(row["verdict"] == "close" for row in rows)
    opening += "Too close to tell: the first may lead by luck alone. " * is_unsure
    best, choices = "did best" if is_unsure else "best", []
    for row, worth, gap in zip(rows, worths, gaps, strict=True):
        remark = {"best": best, "worse": f"worse by {gap}", "close": close}[row["verdict"]]
        if (other := theirs[row["choice"]]) not in (row["verdict"], "close"):
            remark += f"; but {second['strategy']} finds it {other}"
        choices.append(_ranked(row["choice"], worth, remark))
    how = f"Played out by {summary['strategy']}, with a second opinion by {second['strategy']}."
    return Note(opening + how, choices, "Points" if is_points else "Game won, %")


def _ranked(words: str, worth: str, remark: str) -> RankedChoice:
    """The cards among the words are drawn. Gifts lie as the seats do: left, partner, right."""
    names = [word for word in words.split() if word in CARD_NAMES]
    if "/" in words:
        return RankedChoice("", worth, names[::-1], remark)
    label = " ".join(word for word in words.split() if word not in names).strip("()")
    return RankedChoice(_IN_TABLE_WORDS.get(label, label), worth, names, remark)
