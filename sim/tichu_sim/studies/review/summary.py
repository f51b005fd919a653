"""A review as JSON: which measured costs are mistakes, and what was luck."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from tichu_sim.engine.state import SEATS
from tichu_sim.records.named_deal import record_from_json
from tichu_sim.runs.result import Status
from tichu_sim.stats.estimates import ALPHA, around
from tichu_sim.studies.playouts.comparing import BY_GAME, BY_POINTS, Mean
from tichu_sim.studies.playouts.positions import described
from tichu_sim.studies.review.jobs import decisions_of, is_mistake
from tichu_sim.studies.review.settings import ReviewSettings

Row: TypeAlias = Mapping[str, Any]
LISTED = 5  # for each player
_PLACE = ("move", "seat", "decision", "hand", "on", "played")


class Judged(NamedTuple):
    deal: Row  # as the manifest has it
    opinions: Sequence[Row]  # each adviser's, as `ReviewJob` gives them


class Summary(Status):
    """docs/review.md describes each key."""

    players: list[dict[str, Any]]
    teams: list[dict[str, Any]]
    scores: list[dict[str, Any]]
    comparisons: int
    decisions: list[dict[str, Any]]
    log: str
    skipped: list[dict[str, Any]]
    strategy: str
    second: str | None
    uniform: bool
    least_cost: int
    deals: int
    seed: int


def summarize(
    judged: Sequence[Judged], settings: ReviewSettings, status: Status, manifest: Row
) -> Summary:
    strategy, *second = settings.adviser_names
    comparisons = [
        sum(one.opinions[adviser]["cost"] is not None for one in judged)
        for adviser in range(1 + len(second))
    ]
    decisions = [decided(one, comparisons, settings.least_cost) for one in judged]
    for one, row in zip(judged, decisions, strict=True):
        row["position"] = _position(one.deal, row) if row["mistake"] or row["disputed"] else None
    names = dict.fromkeys(row["player"] for row in sorted(decisions, key=lambda row: row["seat"]))
    is_whole = status["complete"] and not settings.player
    finished = [deal for deal in manifest["deals"] if deal["record"]["score"] and is_whole]
    return {
        **status,
        "players": [_player(name, judged, decisions) for name in names],
        "teams": [_team(team, finished, judged) for team in (0, 1) if finished],
        "scores": [_score(deal, judged if deal in finished else ()) for deal in manifest["deals"]],
        "comparisons": comparisons[0],
        "decisions": decisions,
        "log": manifest["log"],
        "skipped": manifest["skipped"],
        "strategy": strategy,
        "second": second[0] if second else None,
        "uniform": settings.uniform,
        "least_cost": settings.least_cost,
        "deals": settings.deals,
        "seed": settings.seed,
    }


def decided(judged: Judged, comparisons: Sequence[int], least_cost: int) -> dict[str, Any]:
    first, *second = map(partial(_verdict, least_cost), judged.opinions, comparisons)
    votes = [one["mistake"] for one in (first, *second)]
    stored = judged.opinions[0]
    return {
        "deal": judged.deal["deal"],
        "player": judged.deal["names"][stored["seat"]],
        **{key: stored[key] for key in _PLACE},
        **first,
        "mistake": all(votes),
        "disputed": any(votes) and not all(votes),
        "second": second[0] if second else None,
    }


def _verdict(least_cost: int, stored: Row, comparisons: int) -> dict[str, Any]:
    """Each cost comes from layouts that had no part in picking it, so Bonferroni's bound holds."""
    verdict = {"alternative": stored["alternative"], "cost": None, "game_cost": None}
    measure, is_wrong, alpha = BY_POINTS, False, ALPHA / max(comparisons, 1)
    for key, one in (("cost", BY_POINTS), ("game_cost", BY_GAME)):  # the last of them decides
        if stored.get(key):
            cost, measure = Mean(**stored[key]).estimate(one, alpha), one
            verdict[key], is_wrong = cost.to_json(), is_mistake(cost, one, least_cost)
    gains = {words: Mean(**gain) for words, gain in stored.get("choices", {}).items()}
    choices = [
        {"choice": words, "gain": gains[words].estimate(measure, alpha).to_json()}
        for words in sorted(gains, key=lambda words: -gains[words].value)
    ]
    return verdict | {"mistake": is_wrong, "choices": choices}


def _position(deal: Row, row: Row) -> dict[str, Any]:
    points = decisions_of(record_from_json(deal["record"]), tuple(deal["seats"]))
    wanted = row["move"], row["seat"], row["decision"]
    question = next(p.question for p in points if (p.move, p.question.seat, p.decision) == wanted)
    return described(question, True, [None] * len(question.calls))


def accusation(row: Row) -> Row:
    """The verdict that calls a decision a mistake; the first strategy's, if both do."""
    return row["second"] if row["disputed"] and row["second"]["mistake"] else row


def gravity(row: Row) -> float:
    """One scale for costs in points and costs in the chance to win the game."""
    verdict = accusation(row)
    if verdict["game_cost"]:
        return float(verdict["game_cost"]["value"] / BY_GAME.per_point)
    return float(verdict["cost"]["value"])


def _player(name: str, judged: Sequence[Judged], decisions: Sequence[Row]) -> dict[str, Any]:
    own = [at for at, row in enumerate(decisions) if row["player"] == name]
    mistakes = [decisions[at] for at in own if decisions[at]["mistake"]]
    return {
        "name": name,
        "decisions": len(own),
        "mistakes": len(mistakes),
        "disputed": sum(decisions[at]["disputed"] for at in own),
        "skill": _total(0, ((-1, judged[at].opinions[0]) for at in own)),
        "costliest": sorted(mistakes, key=gravity, reverse=True)[:LISTED],
    }


def _team(team: int, deals: Sequence[Row], judged: Sequence[Judged]) -> dict[str, Any]:
    numbers = {deal["deal"] for deal in deals}
    judged = [one for one in judged if one.deal["deal"] in numbers]
    points = sum(_margin(deal) for deal in deals) * (1 - 2 * team)
    first, *second = (
        {
            "skill": _total(0, ((-1, row) for row in rows if row["seat"] % 2 == team)),
            "luck": _luck(team, points, rows),
        }
        for rows in zip(*(one.opinions for one in judged), strict=True)
    )
    name = " and ".join(deals[0]["names"][team:SEATS:2])
    return {"name": name, "points": points, **first, "second": second[0] if second else None}


def _score(deal: Row, judged: Sequence[Judged]) -> dict[str, Any]:
    rows, record = [one.opinions[0] for one in judged if one.deal is deal], deal["record"]
    return {
        "deal": deal["deal"],
        "names": deal["names"],
        "before": record["game_score"] and list(record["game_score"]),
        "result": record["score"] and list(record["score"]),
        "luck": _luck(0, _margin(deal), rows) if rows else None,
    }


def _margin(deal: Row) -> int:
    return int(deal["record"]["score"][0] - deal["record"]["score"][1])


def _luck(team: int, points: int, rows: Iterable[Row]) -> dict[str, float] | None:
    """The points that neither side's decisions account for.

    What each decision falls short of the adviser's own, with the adviser playing on, adds up to
    what a side can expect beside that adviser. Costs beside the best choice would not add up.
    """
    return _total(points, ((1 if row["seat"] % 2 == team else -1, row) for row in rows))


def _total(start: int, signed_rows: Iterable[tuple[int, Row]]) -> dict[str, float] | None:
    """Add or subtract shortfalls, each from layouts of its own. Release 0.1.0 stored none."""
    value, variance = float(start), 0.0
    for sign, row in signed_rows:
        if "shortfall" not in row:
            return None
        shortfall = Mean(**row["shortfall"])
        value, variance = value + sign * shortfall.value, variance + shortfall.variance
    return around(value, variance, math.inf).to_json()
