"""A call study's tables: flat ones for CSV files and DataFrames, and those that people read."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import NOTHING, Column, Table, plus_minus
from tichu_sim.reports.page import Rows
from tichu_sim.studies.calls import wording
from tichu_sim.studies.calls.people import GRAND_SUCCESS
from tichu_sim.studies.calls.summary import STRONG, Summary
from tichu_sim.text import counted

TABLE_NAMES = (
    *("groups", "breakdowns", "rules", "counts", "sweep", "calibration", "game_scores"),
    *("logged_groups", "count_ranges"),
)
_ESTIMATES = {
    *("share", "success", "success_uncalled", "called_later", "gain", "call_rate", "points"),
    *("behind_derived", "win", "needed"),
}
_IN_POINTS = {"gain", "points", "behind_derived"}
_RULE_NAMES = {
    "derived": "this rule",
    "thumb": "rule of thumb",
    "thumb_not_over_partner": "rule of thumb, never over partner",
}
_BREAKDOWN_TITLES = {
    "bomb": "A bomb",
    "dog": "The Dog",
    "calls_heard": "Calls heard",
    "plays": "Plays needed",
}
_GAIN = "Gain: your team's lead in points with the call, minus its lead without it."


def flat_tables(summary: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
    def flat(record: Mapping[str, Any]) -> dict[str, Any]:
        estimates = [key for key in record if key in _ESTIMATES]
        return flatten(record, estimates, [key for key in record if key not in estimates])

    return {name: list(map(flat, summary[name])) for name in TABLE_NAMES}


def _column(title: str, records: Rows, key: str) -> Column:
    in_points = key in _IN_POINTS
    estimates = [one.get(key) for one in records]
    return Column(title, plus_minus(estimates, percent=not in_points, signed=in_points))


def _numbers(title: str, records: Rows, key: str) -> Column:
    return Column(title, [f"{one[key]:,}" for one in records])


def _group_columns(groups: Rows) -> list[Column]:
    holds = Column("Dragon, Phoenix", list(map(wording.high_cards, groups)), is_text=True)
    return [_numbers("Aces", groups, "aces"), holds]


def rule_table(rule: Mapping[str, Any]) -> Table:
    points = sorted(rule["points"].items(), key=lambda item: -item[1])
    columns = [
        Column("For", [wording.FEATURE_NAMES[name] for name, _ in points], is_text=True),
        Column("Count", [f"{value:+}" for _, value in points]),
    ]
    return Table("A rule for the table", columns)


def rules_table(summary: Summary) -> Table:
    rules = summary["rules"]
    columns = [
        Column("Rule", [_RULE_NAMES[one["rule"]] for one in rules], is_text=True),
        _column("Calls %", rules, "call_rate"),
        _column("Made %", rules, "success"),
        _column("Per hand", rules, "points"),
    ]
    note = "Per hand: the points gained over never calling, averaged over all hands, called or not."
    if summary["call"] == "grand":
        columns.append(_column("Behind by", rules, "behind_derived"))
        note += (
            " Behind by: how much less than this rule it gains, on the same deals. The rule of "
            "thumb calls when Aces + 2 x Dragon + 1.9 x Phoenix + 0.05 x Kings + 0.01 x "
            "(Mahjong + Dog) reaches 3."
        )
    return Table("On deals that had no part in making the rule", columns, note)


def counts_table(summary: Summary) -> Table:
    ranges = summary["count_ranges"]
    columns = [
        Column("Count", list(map(wording.count_range, ranges)), is_text=True),
        Column("Advice", list(map(_advice, ranges)), is_text=True),
        _column("Made %", ranges, "success"),
        _column("Gain", ranges, "gain"),
        _column("Of hands %", ranges, "share"),
    ]
    note = (
        f"{_GAIN} Close: the gain is too near 0 to tell, so either choice will do. Hands whose "
        "partner has called are left out."
    )
    if any("doubtful" in cell for cell in columns[1].cells):
        note += " Doubtful: these deals speak against the rule there."
    return Table("What to do at each count", columns, note)


def _advice(record: Mapping[str, Any]) -> str:
    """The rule's, and whether the fresh deals bear it out."""
    advice, gain = "call" if record["calls"] else "don't", record["gain"]
    if gain is None or gain["low"] <= 0 <= gain["high"]:
        return f"{advice} (close)"
    return advice if (gain["low"] > 0) == record["calls"] else f"{advice} (doubtful)"


def groups_table(summary: Summary) -> Table:
    groups = summary["groups"]
    columns = [*_group_columns(groups), _column("Made %", groups, "success")]
    note = _GAIN
    if summary["call"] == "grand":
        theirs = [f"{100 * one:.1f}" for one in GRAND_SUCCESS]
        columns.append(Column("People %", theirs + [NOTHING] * (len(groups) - len(theirs))))
        note += " People chose when to call, which flatters their weak rows."
    columns.append(_column("Gain", groups, "gain"))
    details = [
        _column("Made if uncalled %", groups, "success_uncalled"),
        _column("Of hands %", groups, "share"),
        _numbers("Deals", groups, "hands"),
    ]
    columns += [replace(one, is_detail=True) for one in details]
    return Table("By Aces, Dragon and Phoenix", columns, f"{note} {wording.not_calling(summary)}")


def breakdowns_table(summary: Summary) -> Table:
    everyone = [one for one in summary["breakdowns"] if one["among"] == "all"]
    found = {(one["among"], one["by"], one["level"]): one for one in summary["breakdowns"]}
    strong = [found.get(("strong", one["by"], one["level"]), {}) for one in everyone]
    labels = [f"{_BREAKDOWN_TITLES[one['by']]}: {one['level']}" for one in everyone]
    columns = [
        Column("Hands", labels, is_text=True),
        _column("Of all %", everyone, "share"),
        _column("Made %", everyone, "success"),
        _column("Gain", everyone, "gain"),
        _column("Strong: made %", strong, "success"),
        _column("Strong: gain", strong, "gain"),
    ]
    note = (
        f"Strong hands count {STRONG[8 if summary['call'] == 'grand' else 14]} or more, with 1 for "
        "an Ace and 2 each for the Dragon and the Phoenix. A row describes its hands, with all "
        "else that they tend to hold."
    )
    return Table("Bombs, the Dog, calls heard and plays needed", columns, note)


def score_table(summary: Summary, key: str, title: str) -> Table:
    records = summary["game_scores"]
    scores = sorted({one["own"] for one in records})
    cells = wording.score_cells(records, key)
    columns = [
        Column(str(other), cells[index :: len(scores)], is_detail=True)
        for index, other in enumerate(scores)
    ]
    note = "Your score is on the left, and theirs at the top."
    return Table(title, [Column("You", list(map(str, scores))), *columns], note)


def logs_table(summary: Summary, logs: Mapping[str, Any]) -> Table:
    pairs = zip(summary["logged_groups"], summary["groups"], strict=True)
    shown = [(theirs, ours) for theirs, ours in pairs if theirs["hands"]]
    logged = [theirs for theirs, _ in shown]
    columns = [
        *_group_columns(logged),
        *(_numbers(key.capitalize(), logged, key) for key in ("hands", "calls", "made")),
        _column("Made %", logged, "success"),
        _column("Simulated %", [ours for _, ours in shown], "success"),
    ]
    note = (
        f"{counted(logs['deals'], 'deal')} with {counted(logs['calls'], 'such call')}, "
        f"{logs['made']:,} made. People pick their moments, while the simulation calls with every "
        "hand of a group."
    )
    if summary["when"] == "first_turn":
        note += " Any Tichu after the exchange counts here."
    return Table("The calls in your logs", columns, note)
