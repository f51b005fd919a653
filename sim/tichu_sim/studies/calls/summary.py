"""All that a call study found, as one JSON object. docs/calls.md describes its keys."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rules import changed_rules
from tichu_sim.reports.display import Interval
from tichu_sim.runs.result import Status
from tichu_sim.stats.estimates import proportion, to_json
from tichu_sim.studies.calls import advice, game_score, people
from tichu_sim.studies.calls.bands import break_even, sort_into_bands
from tichu_sim.studies.calls.design import GROUPS, Columns
from tichu_sim.studies.calls.hand_sums import HandSums
from tichu_sim.studies.calls.settings import CallSettings
from tichu_sim.studies.calls.table_rule import Chances, TableRule, derive_rule, fit_chances

Record: TypeAlias = dict[str, Any]
Mask: TypeAlias = NDArray[np.bool_]

THRESHOLDS = np.arange(4, 39) / 40
NEARLY_BEST = 0.95
# Aces + 2 x (Dragon + Phoenix) from which a hand counts as strong, by the cards that it has.
STRONG = {8: 3, 14: 4}
_CALIBRATION_BINS = 10


class Sample(NamedTuple):
    rows: Callable[[], Iterator[Columns]]  # of the forked deals, a chunk at a time
    forked: int
    plain_scores: NDArray[np.int16]
    logged: Mapping[str, Any] | None


class Summary(Status):
    """Each list is a table, of which a record is a row."""

    call: str
    when: str
    later_tichu: bool
    strategy: str
    house_rules: dict[str, Any]
    deals: int
    plain_deals: int
    groups: list[Record]
    breakdowns: list[Record]
    chances: Record | None
    rule: Record | None
    rules: list[Record]
    counts: list[Record]
    count_ranges: list[Record]
    worked_hand: Record | None
    sweep: list[Record]
    calibration: list[Record]
    break_even: Interval | None
    game_scores: list[Record]
    at_score: Record | None
    people_correlation: Interval | None
    logs: Record | None
    logged_groups: list[Record]


def summarize(settings: CallSettings, strategy: str, sample: Sample, status: Status) -> Summary:
    size = settings.hand_size
    sums = HandSums.of(sample.rows(), size, settings.stake)
    fitting, fresh = sums.where(sums["fresh"] == 0), sums.where(sums["fresh"] == 1)
    chances = fit_chances(fitting, size)
    rule = derive_rule(fitting, chances) if chances else None
    bands = sort_into_bands(sample.rows(), chances) if chances else []
    members = [_in_group(sums, group) for group in GROUPS]
    successes = [sums.where(chosen).chance("made") for chosen in members]
    correlation = people.correlation_with_people(successes) if settings.is_grand else None
    logs, logged_groups = _logged(sample.logged)
    counts = list(_by_count(fresh, rule)) if rule else []

    def by_score(among: Sequence[int] = ()) -> list[Record]:
        target = settings.rules.target_score
        found = game_score.score_table(sample.plain_scores, bands, target, settings.seed, among)
        return [one | advice.call_from(counts, one["needed"]) for one in found]

    return {
        **status,
        "call": "grand" if settings.is_grand else "tichu",
        "when": settings.moment,
        "later_tichu": settings.may_call_later,
        "strategy": strategy,
        "house_rules": changed_rules(settings.rules),
        "deals": sample.forked,
        "plain_deals": len(sample.plain_scores),
        "groups": [
            _named(group) | _results(sums, chosen)
            for group, chosen in zip(GROUPS, members, strict=True)
        ],
        "breakdowns": list(_breakdowns(sums, size)),
        "chances": asdict(chances) if chances else None,
        "rule": asdict(rule) if rule else None,
        "rules": list(_judged(fresh, rule, settings.is_grand)) if chances else [],
        "counts": counts,
        "count_ranges": list(_by_range(fresh, rule)) if rule else [],
        "worked_hand": advice.worked_hand(sample.rows(), rule) if rule else None,
        "sweep": _sweep(fitting, fresh, chances) if chances else [],
        "calibration": list(_calibration(fresh, chances)) if chances else [],
        "break_even": to_json(break_even(bands)),
        "game_scores": by_score(),
        "at_score": _at(settings.score, by_score(settings.score)) if settings.score else None,
        "people_correlation": to_json(correlation),
        "logs": logs,
        "logged_groups": logged_groups,
    }


def _named(group: tuple[int, bool, bool]) -> Record:
    return dict(zip(("aces", "dragon", "phoenix"), group, strict=True))


def _in_group(sums: HandSums, group: tuple[int, bool, bool]) -> Mask:
    return np.all([sums[name] == value for name, value in _named(group).items()], axis=0)


def _results(sums: HandSums, chosen: Mask) -> Record:
    part = sums.where(chosen)
    return {
        "hands": part.hands,
        "share": to_json(sums.share(chosen)),
        "success": to_json(part.chance("made")),
        "gain": to_json(part.gain()),
        "success_uncalled": to_json(part.chance("made_uncalled")),
        "called_later": to_json(part.chance("called_later")),
    }


def _breakdowns(sums: HandSums, hand_size: int) -> Iterator[Record]:
    is_strong = sums["aces"] + 2 * (sums["dragon"] + sums["phoenix"]) >= STRONG[hand_size]
    heard = sums["opponent_called"] + 2 * sums["partner_called"]
    ways: dict[str, tuple[NDArray[Any], list[str]]] = {
        "bomb": (sums["bomb"], ["no", "yes"]),
        "dog": (sums["dog"], ["no", "yes"]),
        "calls_heard": (heard, ["none", "opponent", "partner", "both"]),
        "plays": (sums["plays"], [str(plays) for plays in range(15)]),
    }
    for among, hands in (("all", np.ones_like(is_strong)), ("strong", is_strong)):
        part = sums.where(hands)
        for by, (values, levels) in ways.items():
            for value in np.unique(values[hands]):
                found = _results(part, values[hands] == value)
                yield {"among": among, "by": by, "level": levels[value]} | found


def _policy(sums: HandSums, calls: Mask) -> Record:
    """What comes of calling in these cells and declining in all others."""
    called = sums.where(calls)
    return {
        "call_rate": to_json(sums.share(calls)),
        "success": to_json(called.chance("made")),
        "success_uncalled": to_json(called.chance("made_uncalled")),
        "gain": to_json(called.gain()),
        "points": to_json(sums.gain(calls.astype(float))),
    }


def _judged(fresh: HandSums, rule: TableRule | None, is_grand: bool) -> Iterator[Record]:
    ours = rule.calls(fresh.cells) if rule else np.zeros(len(fresh["hands"]), bool)
    if rule:
        yield {"rule": "derived"} | _policy(fresh, ours) | {"behind_derived": None}
    if is_grand:
        thumb = people.rule_of_thumb(fresh.cells)
        polite = thumb & (fresh["partner_called"] == 0)
        for name, calls in (("thumb", thumb), ("thumb_not_over_partner", polite)):
            behind = to_json(fresh.gain(ours.astype(float) - calls)) if rule else None
            yield {"rule": name} | _policy(fresh, calls) | {"behind_derived": behind}


def _by_count(fresh: HandSums, rule: TableRule) -> Iterator[Record]:
    free = fresh.where(fresh["partner_called"] == 0)
    counts = rule.count(free.cells)
    for count in np.unique(counts):
        yield {"count": int(count)} | _results(free, counts == count)


def _by_range(fresh: HandSums, rule: TableRule) -> Iterator[Record]:
    free = fresh.where(fresh["partner_called"] == 0)
    counts = rule.count(free.cells)
    for lowest, highest in advice.count_ranges(counts, free["hands"], rule.threshold):
        inside = np.clip(counts, lowest, highest) == counts
        calls = lowest is not None and lowest >= rule.threshold
        yield {"lowest": lowest, "highest": highest, "calls": calls} | _results(free, inside)


def _at(score: tuple[int, int], records: list[Record]) -> Record:
    unknown = {"own": score[0], "other": score[1], "win": None, "needed": None}
    found = (one for one in records if (one["own"], one["other"]) == score)
    return next(found, unknown | advice.call_from([], None))


def _sweep(fitting: HandSums, fresh: HandSums, chances: Chances) -> list[Record]:
    """The best threshold is picked on the deals for fitting, so its fresh gain is not flattered."""
    before, fitted = (
        np.where(one["partner_called"], 0.0, chances.of(one.cells)) for one in (fitting, fresh)
    )
    gains = [(fitting["weight"] * fitting["gain"])[before >= one].sum() for one in THRESHOLDS]
    best = THRESHOLDS[np.argmax(gains)]
    records = []
    for threshold in THRESHOLDS:
        margin = fresh.gain((fitted >= threshold) - NEARLY_BEST * (fitted >= best))
        is_near = max(gains) > 0 and margin is not None and margin.high >= 0
        marks = {"best": bool(max(gains) > 0 and threshold == best), "in_best_range": bool(is_near)}
        records.append(
            {"threshold": float(threshold)} | _policy(fresh, fitted >= threshold) | marks
        )
    return records


def _calibration(fresh: HandSums, chances: Chances) -> Iterator[Record]:
    fitted = chances.of(fresh.cells)
    bins = np.minimum(fitted * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    for number in np.unique(bins):
        chosen = bins == number
        expected = np.average(fitted[chosen], weights=(fresh["weight"] * fresh["hands"])[chosen])
        yield {"fitted": float(expected)} | _results(fresh, chosen)


def _logged(counted: Mapping[str, Any] | None) -> tuple[Record | None, list[Record]]:
    if counted is None:
        return None, []

    def rates(hands: int, calls: int, made: int) -> Record:
        return {
            **{"hands": hands, "calls": calls, "made": made},
            "call_rate": to_json(proportion(calls, hands)),
            "success": to_json(proportion(made, calls)),
        }

    groups = counted["groups"]
    totals = {key: value for key, value in counted.items() if key != "groups"}
    return totals | rates(*np.sum(groups, axis=0).tolist()), [
        _named(group) | rates(*counts) for group, counts in zip(GROUPS, groups, strict=True)
    ]
