"""The verdict that follows from a ranking, in words, and what a second opinion adds to it."""

from collections.abc import Mapping, Sequence
from typing import Any

from tichu_sim.engine import state
from tichu_sim.reports.page import Rows
from tichu_sim.studies.analyze.ranking import Ranking
from tichu_sim.studies.playouts.choices import CALL, LATER, WAIT
from tichu_sim.studies.playouts.wording import amount

_RIVALS_NAMED = 3
_CALL_NOW = {"call": 1, "too_close": 0, "wait": -1, "do_not_call": -1}


def call_advice(ranking: Ranking) -> tuple[str, str]:
    """The choices are the call, no call, and perhaps to decide later."""
    measure = ranking.measure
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


def choice_advice(ranking: Ranking, rows: Rows, *, as_released: bool) -> tuple[str, str]:
    """Release 0.1.0 quoted the interval that does not allow for the choosing of the best."""
    best, measure = rows[0]["choice"], ranking.measure
    if len(rows) == 1:
        return "forced", f"There is only one legal choice: {best}."
    close = [row["choice"] for row in rows if row["verdict"] == "close"]
    if not close:
        lead = amount(rows[1][f"{measure.name}_behind" if as_released else "behind"], measure.name)
        return "clear", f"Best: {best}. It beats the next best, {rows[1]['choice']}, by {lead}."
    if ranking.weights:
        which = "All choices" if len(close) + 1 == len(rows) else "The best choices"
        how = "about " * (rows[len(close)]["behind"]["value"] > 0)
        return "too_close", f"{which} come to {how}the same: {_named([best, *close])}."
    rivals = _named(close)
    return "too_close", f"Too close to tell: {best} did best, but not clearly better than {rivals}."


def _named(choices: Sequence[str]) -> str:
    more = len(choices) - _RIVALS_NAMED
    return "; ".join(choices[:_RIVALS_NAMED]) + (f"; and {more} more" if more > 0 else "")


def second_opinion(
    first: Mapping[str, Any], second: Mapping[str, Any], measure: str
) -> tuple[bool, str]:
    """Whether two answers rule each other out, and what the second says beside the first."""
    name = second["strategy"]
    if first["gain"]:
        own, other = (_CALL_NOW[one["verdict"]] for one in (first, second))
        stance = "disagrees" if own * other < 0 else "agrees" if own == other else "differs"
        if own != other and _can_wait(first) and _can_wait(second):
            stance = "also finds that you can wait"
        return (
            stance == "disagrees",
            f"A second opinion, by {name}, {stance}. It says: {second['advice']}",
        )
    what = "choices" if first["choices"] else "exchanges"
    return second_ranking(first[what], second[what], name, measure)


def _can_wait(answer: Mapping[str, Any]) -> bool:
    """Until after the exchange. From then on, a strategy that would call hardly waits."""
    good = [row["choice"] for row in answer["choices"] if row["verdict"] != "worse"]
    return bool(answer["exchanges"]) and LATER in good


def second_ranking(first: Rows, second: Rows, name: str, measure: str) -> tuple[bool, str]:
    own_rows, rows = ({row["choice"]: row for row in one} for one in (first, second))
    advised, preferred = next(iter(own_rows)), next(iter(rows))
    good = [choice for choice, row in own_rows.items() if row["verdict"] != "worse"]
    shared = [choice for choice in good if rows[choice]["verdict"] != "worse"]
    start = f"A second opinion, by {name},"
    if advised == preferred:
        return False, f"{start} agrees."
    if shared == good and preferred in good:
        return False, f"{start} finds the same ones about equally good."
    if advised in shared:
        return False, f"{start} leans to {preferred}, but finds {advised} about as good."
    worse = f"{advised} is worse than {preferred} by {amount(rows[advised]['behind'], measure)}."
    if shared:
        return False, f"{start} finds that {worse} Both are content with {_named(shared)}."
    return True, f"{start} disagrees: it finds that {worse}"
