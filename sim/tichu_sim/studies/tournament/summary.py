"""Turn a run's totals into its summary: the JSON that is printed, stored and reported."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

from tichu_sim.stats import pairings as measures, planning
from tichu_sim.stats.cycles import find_cycles
from tichu_sim.stats.estimates import ALPHA, to_json
from tichu_sim.stats.pooled import strategy_rates
from tichu_sim.stats.ratings import ANCHOR, SCALE, Ratings, fit_ratings
from tichu_sim.stats.sequential import Decision
from tichu_sim.stats.totals import SWINGS_KEPT, Totals

Pairings: TypeAlias = Mapping[tuple[str, str], Totals]
Json: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1


def summarize(
    names: Iterable[str],
    pairings: Pairings,
    faults: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    decision: Decision | None = None,
) -> Json:
    """The summary of a run; docs/statistics.md describes its keys.

    `faults` gives each disqualified strategy's `reason`, `deal` and repeating `command`; its
    pairings are left out. With the `decision` that ended a match, every interval is the
    always-valid one, as an ordinary interval is too narrow where the data chose the stop.
    """
    strategies = list(dict.fromkeys(names))
    faults = faults or {}
    counted = {
        (a, b): totals for (a, b), totals in pairings.items() if a not in faults and b not in faults
    }
    alpha = decision.look_alpha if decision else ALPHA
    groups = fit_ratings(strategies, counted, alpha)
    results = [_pairing(a, b, totals, alpha) for (a, b), totals in counted.items()]
    is_decided = decision is not None and bool(counted)
    return {
        "format": FORMAT_VERSION,
        "deals": sum(result["deals"] for result in results),
        "games": sum(result["games"] for result in results),
        "capped_games": sum(result["capped_games"] for result in results),
        "confidence": 1 - (decision.alpha if decision else ALPHA),
        "match": decision.to_json() if decision and is_decided else None,
        "pairings": results,
        "strategies": [
            _strategy(name, counted, groups, faults.get(name), alpha) for name in strategies
        ],
        "ratings": {"scale": SCALE, "anchor": ANCHOR, "groups": [one.ranking for one in groups]},
        "neighbours": [entry for group in groups for entry in _neighbours(group)],
        "cycles": find_cycles(strategies, _clear_wins(results)),
        "deals_needed": planning.deals_needed(counted.values()),
        "games_needed": planning.games_needed(counted.values()),
        "notable": _notable(counted),
    }


def _pairing(a: str, b: str, totals: Totals, alpha: float) -> Json:
    points = measures.points_per_deal(totals, alpha)
    games_won = measures.game_win_rate(totals, alpha)
    side = games_won.side_of(0.5) if games_won else points.side_of(0.0) if points else 0
    return {
        "a": a,
        "b": b,
        "deals": totals.deals,
        "games": totals.games,
        "capped_games": totals["capped"],
        "better": {1: a, -1: b, 0: None}[side if a != b else 0],
        "points_per_deal": to_json(points),
        "deal_win_rate": to_json(measures.deal_win_rate(totals, alpha)),
        "game_win_rate": to_json(games_won),
        "deals_per_game": to_json(measures.deals_per_game(totals, alpha)),
        "swap_saving": to_json(measures.swap_saving(totals, alpha)),
    }


def _strategy(
    name: str,
    pairings: Pairings,
    groups: Sequence[Ratings],
    fault: Mapping[str, Any] | None,
    alpha: float,
) -> Json:
    group = next((group for group in groups if name in group.ranking), None)
    rates = strategy_rates(name, pairings, alpha)
    return {
        "name": name,
        "status": "ok" if fault is None else "disqualified",
        "fault": None if fault is None else dict(fault),
        "deals": sum(totals.deals for players, totals in pairings.items() if name in players),
        "rank": group.ranking.index(name) + 1 if group else None,
        "rating": group.rating(name).to_json() if group else None,
        **{key: to_json(estimate) for key, estimate in rates.items()},
    }


def _neighbours(group: Ratings) -> Iterable[Json]:
    for higher, lower in pairwise(group.ranking):
        difference = group.difference(higher, lower)
        yield {
            "higher": higher,
            "lower": lower,
            "difference": difference.to_json(),
            "told_apart": not difference.covers(0.0),
        }


def _clear_wins(results: Iterable[Json]) -> Iterable[tuple[str, str]]:
    for result in results:
        if (winner := result["better"]) is not None:
            yield winner, result["b"] if winner == result["a"] else result["a"]


def _notable(pairings: Pairings) -> list[Json]:
    """The largest swings of the run, no two of them on the same cards."""
    swings = [(swing, a, b) for (a, b), totals in pairings.items() for swing in totals.swings]
    swings.sort(key=lambda found: (-abs(found[0].points), found[0].deal))
    by_deal: dict[int, Json] = {}
    for swing, a, b in swings:
        entry = {"a": a, "b": b, "deal": swing.deal, "twin": swing.twin, "swing": swing.points}
        by_deal.setdefault(swing.deal, entry | {"margins": [swing.margin, swing.twin_margin]})
    return list(by_deal.values())[:SWINGS_KEPT]
