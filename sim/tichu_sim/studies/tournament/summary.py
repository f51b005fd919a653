"""Turn a run's totals into its summary: the JSON that is printed, stored and reported."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias, TypedDict, cast

from tichu_sim.reports.display import Interval
from tichu_sim.runs.faults import FaultRecord
from tichu_sim.stats import pairings as measures, planning
from tichu_sim.stats.cycles import find_cycles
from tichu_sim.stats.estimates import ALPHA, to_json
from tichu_sim.stats.pooled import strategy_rates
from tichu_sim.stats.ratings import ANCHOR, SCALE, Ratings, fit_ratings
from tichu_sim.stats.sequential import Decision
from tichu_sim.stats.standings import Standings
from tichu_sim.stats.totals import SWINGS_KEPT, Totals

Pairings: TypeAlias = Mapping[tuple[str, str], Totals]

FORMAT_VERSION = 1


class PairingRow(TypedDict):
    a: str
    b: str
    deals: int
    games: int
    capped_games: int
    better: str | None
    points_per_deal: Interval | None
    deal_win_rate: Interval | None
    game_win_rate: Interval | None
    deals_per_game: Interval | None
    swap_saving: Interval | None


class StrategyRow(TypedDict):
    """It has the estimates of `strategy_rates` too."""

    name: str
    status: str
    fault: FaultRecord | None
    deals: int
    rank: int | None
    rating: Interval | None
    place: int | None  # by games won, so None in a run of deals, as are the two counts
    games_won: int | None
    games_lost: int | None


class Neighbours(TypedDict):
    higher: str
    lower: str
    difference: Interval
    told_apart: bool


class Swing(TypedDict):
    a: str
    b: str
    deal: int
    twin: int
    swing: int
    margins: list[int]


class Summary(TypedDict):
    """docs/statistics.md describes each key."""

    format: int
    deals: int
    games: int
    capped_games: int
    confidence: float
    match: dict[str, Any] | None
    pairings: list[PairingRow]
    strategies: list[StrategyRow]
    ratings: dict[str, Any]
    neighbours: list[Neighbours]
    game_neighbours: list[Neighbours]
    cycles: list[list[str]]
    deals_needed: list[dict[str, float]]
    games_needed: list[dict[str, float]]
    notable: list[Swing]
    complete: bool


def summarize(
    names: Iterable[str],
    pairings: Pairings,
    faults: Mapping[str, FaultRecord] | None = None,
    *,
    decision: Decision | None = None,
    is_complete: bool = True,
) -> Summary:
    """The pairings of a strategy that has a fault are left out.

    With the `decision` that ended a match, every interval is the always-valid one, as an ordinary
    interval is too narrow where the data chose the stop.
    """
    strategies = list(dict.fromkeys(names))
    faults = faults or {}
    counted = {
        (a, b): totals for (a, b), totals in pairings.items() if a not in faults and b not in faults
    }
    alpha = decision.look_alpha if decision else ALPHA
    groups = fit_ratings(strategies, counted, alpha)
    by_rating = [name for group in groups for name in group.ranking]
    standings = Standings(list(dict.fromkeys([*by_rating, *strategies])), counted, alpha)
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
            _strategy(name, counted, groups, standings, faults.get(name), alpha)
            for name in strategies
        ],
        "ratings": {"scale": SCALE, "anchor": ANCHOR, "groups": [one.ranking for one in groups]},
        "neighbours": [entry for group in groups for entry in _neighbours(group)],
        "game_neighbours": list(_neighbours(standings)),
        "cycles": find_cycles(strategies, _clear_wins(results)),
        "deals_needed": planning.deals_needed(counted.values()),
        "games_needed": planning.games_needed(counted.values()),
        "notable": _notable(counted),
        "complete": is_complete,
    }


def level(summary: Summary) -> str:
    """What kind of interval the summary holds, such as `95% interval`."""
    return (
        f"{100 * summary['confidence']:.10g}% {'always-valid ' if summary['match'] else ''}interval"
    )


def _pairing(a: str, b: str, totals: Totals, alpha: float) -> PairingRow:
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
    standings: Standings,
    fault: FaultRecord | None,
    alpha: float,
) -> StrategyRow:
    group = next((group for group in groups if name in group.ranking), None)
    rates = {key: to_json(one) for key, one in strategy_rates(name, pairings, alpha).items()}
    row: StrategyRow = {
        "name": name,
        "status": "ok" if fault is None else "disqualified",
        "fault": fault,
        "deals": sum(totals.deals for players, totals in pairings.items() if name in players),
        "rank": group.ranking.index(name) + 1 if group else None,
        "rating": group.rating(name).to_json() if group else None,
        "place": standings.place(name) if name in standings.won else None,
        "games_won": standings.won.get(name),
        "games_lost": standings.lost.get(name),
    }
    return cast(StrategyRow, row | rates)


def _neighbours(group: Ratings | Standings) -> Iterable[Neighbours]:
    for higher, lower in pairwise(group.ranking):
        difference = group.difference(higher, lower)
        yield {
            "higher": higher,
            "lower": lower,
            "difference": difference.to_json(),
            "told_apart": not difference.covers(0.0),
        }


def _clear_wins(results: Iterable[PairingRow]) -> Iterable[tuple[str, str]]:
    for result in results:
        if (winner := result["better"]) is not None:
            yield winner, result["b"] if winner == result["a"] else result["a"]


def _notable(pairings: Pairings) -> list[Swing]:
    """The largest swings of the run, no two of them on the same cards."""
    swings = [(swing, a, b) for (a, b), totals in pairings.items() for swing in totals.swings]
    swings.sort(key=lambda found: (-abs(found[0].points), found[0].deal))
    by_deal: dict[int, Swing] = {}
    for swing, a, b in swings:
        margins = [swing.margin, swing.twin_margin]
        entry = Swing(
            a=a, b=b, deal=swing.deal, twin=swing.twin, swing=swing.points, margins=margins
        )
        by_deal.setdefault(swing.deal, entry)
    return list(by_deal.values())[:SWINGS_KEPT]
