"""What a sweep shows: each measure at each value, and its paired change from the baseline."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from tichu_sim.runs.result import Status
from tichu_sim.stats import pairings
from tichu_sim.stats.estimates import (
    ALPHA,
    Estimate,
    around,
    as_rate_difference,
    doubt,
    ratio_errors,
    to_json,
    unseen_share,
)
from tichu_sim.stats.pooled import strategy_rates
from tichu_sim.stats.totals import Totals, none_if_unknown
from tichu_sim.studies.sweep.settings import SweepSettings


class Measure(NamedTuple):
    """The ratio of two of the `Totals`, of the swept strategy's team, times `scale`."""

    title: str
    top: str
    bottom: str
    scale: float = 1.0
    is_rate: bool = True
    swing: float = 1.0  # what a kind of pair that the sample missed is taken to change


MEASURES = {
    "points_per_deal": Measure("points per deal", "margin", "deals", 1, False, 200.0),
    "game_win_rate": Measure("games won", "game_halves", "games", 0.5),
    "deals_per_game": Measure("deals per game", "deals", "games", 1, False),
    "double_win_rate": Measure("double wins", "a_double_wins", "deals"),
    "tichu_rate": Measure("Tichu called", "a_tichu", "deals", 0.5),
    "tichu_success": Measure("Tichu made", "a_tichu_made", "a_tichu"),
    "grand_rate": Measure("Grand called", "a_grand", "deals", 0.5),
    "grand_success": Measure("Grand made", "a_grand_made", "a_grand"),
}
_CONTESTS = ("points_per_deal", "game_win_rate")  # level by symmetry when both teams are alike


class Summary(Status):
    """docs/sweep.md describes each key."""

    param: str | None
    rule: str | None
    baseline: Any
    strategy: str
    opponent: str
    self_play: bool
    unit: str
    count: int
    seed: int
    values: list[dict[str, Any]]
    clear_changes: list[dict[str, Any]]


def summarize(
    by_value: Mapping[Any, Totals], usual: Any, settings: SweepSettings, status: Status
) -> Summary:
    baseline, (strategy, opponent) = by_value.get(usual), settings.teams
    summary: Summary = {
        **status,
        "param": settings.param,
        "rule": settings.rule,
        "baseline": usual,
        "strategy": strategy.label,
        "opponent": opponent.label,
        "self_play": bool(settings.rule) and strategy.team == opponent.team,
        "unit": settings.unit,
        "count": settings.count,
        "seed": settings.seed,
        "values": [_row(value, totals, baseline) for value, totals in by_value.items()],
        "clear_changes": [],
    }
    tried = {value: totals for value, totals in by_value.items() if totals is not baseline}
    keys = shown(summary) if settings.rule else [_goal(summary)]
    tests = [(value, key) for value in tried for key in keys] if baseline else []
    summary["clear_changes"] = [
        {"value": value, "measure": key}
        for value, key in tests
        if (found := change(tried[value], baseline, MEASURES[key], ALPHA / len(tests)))
        and found.side_of(0)
    ]
    return summary


def _row(value: Any, totals: Totals, baseline: Totals | None) -> dict[str, Any]:
    levels = strategy_rates("a", {("a", "b"): totals}) | {
        "points_per_deal": pairings.points_per_deal(totals),
        "game_win_rate": pairings.game_win_rate(totals),
        "deals_per_game": pairings.deals_per_game(totals),
    }
    row = {"value": value, "capped_games": totals["capped"]}
    for key, measure in MEASURES.items():
        row[key], row[f"{key}_change"] = map(
            to_json, (levels[key], change(totals, baseline, measure))
        )
    return row


@none_if_unknown
def change(
    totals: Totals, baseline: Totals | None, measure: Measure, alpha: float = ALPHA
) -> Estimate | None:
    """A bucket holds the same cards at every value, so its two errors are subtracted."""
    if baseline is None or totals is baseline:
        return None
    sides = [(t.by_bucket(measure.top), t.by_bucket(measure.bottom)) for t in (totals, baseline)]
    groups = min(int(np.count_nonzero(bottoms)) for _, bottoms in sides)
    if groups < 2:
        return None
    (value, errors), (base, base_errors) = (ratio_errors(*side) for side in sides)
    paired = measure.scale * (errors - base_errors)
    units = max(groups, min(totals.pairs, *(int(bottoms.sum()) // 2 for _, bottoms in sides)))
    at_least = doubt(paired) * unseen_share(units, alpha) * measure.swing
    variance = float(np.square(paired).sum())
    difference = measure.scale * (value - base)
    found = around(difference, variance, groups - 1, at_least=at_least, alpha=alpha)
    return as_rate_difference(found) if measure.is_rate else found


def _goal(summary: Summary) -> str:
    return "game_win_rate" if summary["unit"] == "games" else "points_per_deal"


def shown(summary: Summary) -> list[str]:
    """The measures that have something to show, the one that counts first."""
    keys = sorted(MEASURES, key=lambda key: key != _goal(summary))
    keys = [key for key in keys if not (summary["self_play"] and key in _CONTESTS)]
    return [key for key in keys if any(row[key] for row in summary["values"])]


def swept(summary: Summary) -> str:
    return str(summary["param"] or summary["rule"])


def label(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).lower()
