"""What an experiment found, as JSON. docs/questions.md describes each key."""

from collections.abc import Mapping
from functools import partial
from math import comb
from typing import Any, TypedDict

import numpy as np

from tichu_sim.reports.display import Interval
from tichu_sim.runs.result import Status
from tichu_sim.stats.estimates import ALPHA, grouped_proportion, to_json
from tichu_sim.studies.breakdowns import ByBucket, Sums, Value, paired_gain
from tichu_sim.studies.examples import Example, example_in
from tichu_sim.studies.experiment.forks import columns_of
from tichu_sim.studies.experiment.settings import ExperimentSettings


class Option(TypedDict):
    name: str
    changed: Interval | None
    points: Interval | None
    points_if_changed: Interval | None  # None for a habit
    own: Interval | None  # the share of decisions at which the strategy's own answer meets it
    unfit: int  # the decisions at which no legal answer met its condition


class Row(TypedDict):
    by: list[Value]
    decisions: int
    options: list[Option]
    # Over the next best option, if there are several.
    lead_of_best: Interval | None


class OptionExample(Example):
    option: str


class Summary(Status):
    at: str
    when: str
    always: bool
    once: bool
    conditions: dict[str, str]
    by: list[str]
    hidden: list[str]  # those of `by` that look at cards which the seat cannot see
    strategy: str
    seed: int
    deals: int
    hands: int  # that faced the decision
    decisions: int
    options: list[Option]
    lead_of_best: Interval | None
    rows: list[Row]
    examples: list[OptionExample]


def summarize(sums: Sums, settings: ExperimentSettings, strategy: str, status: Status) -> Summary:
    question = settings.question()
    whole = {column: sums.total(column) for column in columns_of(question)}
    overall = _row([], whole, settings, ALPHA, teams=2 * sums.deals)
    parts = sums.in_order(question.by) if question.by else []
    rows = [_row(key, row, settings, ALPHA / len(parts), row["teams"]) for key, row in parts]
    return {
        **status,
        "at": str(settings.at),
        "when": settings.when,
        "always": settings.always,
        "once": settings.once,
        "conditions": settings.option,
        "by": list(settings.by),
        "hidden": [one.text for one in question.by if one.sees_hidden],
        "strategy": strategy,
        "seed": settings.seed,
        "deals": int(sums.deals.sum()),
        "hands": int(whole["hands"].sum()),
        "decisions": overall["decisions"],
        "options": overall["options"],
        "lead_of_best": overall["lead_of_best"],
        "rows": rows if question.by else [overall],
        "examples": [
            {"option": one["option"], **example_in(one)} for one in first_examples(sums, settings)
        ],
    }


def first_examples(sums: Sums, settings: ExperimentSettings) -> list[dict[str, Any]]:
    """For each option, the first deal in which it gained, and the first in which it lost."""
    first = {(one["option"], one["gain"] < 0): one for one in reversed(sums.notes)}
    keys = [(name, lost) for name in settings.option for lost in (False, True)]
    return [first[key] for key in keys if key in first]


def _row(
    key: list[Value],
    sums: Mapping[str, ByBucket],
    settings: ExperimentSettings,
    alpha: float,
    teams: ByBucket,
) -> Row:
    """All its intervals of `points` hold together but for a chance of `alpha`."""
    names, decisions = list(settings.option), sums["decisions"]
    occasions = teams if settings.always else decisions
    gains, changed = ({name: sums[f"{c} {name}"] for name in names} for c in ("gain", "changed"))
    # At least so many deals had such a decision.
    deals = int(np.maximum(np.ceil(sums["teams"] / 2), decisions > 0).sum())
    best, *others = sorted(names, key=lambda name: -gains[name].sum())
    lead = None
    if others:  # the two were picked from all pairs
        changes = changed[best].sum() + changed[others[0]].sum()
        ahead = gains[best] - gains[others[0]]
        lead = paired_gain(ahead, occasions, changes, alpha / comb(len(names), 2))

    def option(name: str) -> Option:
        unfit, changes, alpha_each = sums[f"unfit {name}"], changed[name], alpha / len(names)
        gain_per = partial(paired_gain, gains[name], changes=changes.sum(), alpha=alpha_each)
        return {
            "name": name,
            "changed": to_json(grouped_proportion(changes, decisions, units=deals)),
            "points": gain_per(occasions),
            "points_if_changed": None if settings.always else gain_per(changes),
            "own": to_json(grouped_proportion(decisions - changes - unfit, decisions, units=deals)),
            "unfit": int(unfit.sum()),
        }

    options = [option(name) for name in names]
    return {"by": key, "decisions": int(decisions.sum()), "options": options, "lead_of_best": lead}
