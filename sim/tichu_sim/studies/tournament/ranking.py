"""A summary's strategies and pairings in the order in which tables, figures and findings go."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

from tichu_sim.reports.display import Interval
from tichu_sim.stats.estimates import Estimate
from tichu_sim.stats.pairings import LARGEST_MARGIN
from tichu_sim.stats.standings import gauntlet_among
from tichu_sim.studies.tournament.summary import Neighbours, Summary

Record: TypeAlias = Mapping[str, Any]  # a row of the summary, whose estimates are picked by name


def shown_rating(strategy: Record) -> Interval | None:
    """After a few deals its interval reaches far beyond any margin that a deal can have."""
    if (rating := strategy["rating"]) is None:
        return None
    return Estimate(**rating).clipped(-LARGEST_MARGIN, LARGEST_MARGIN).to_json()


def by_rating(summary: Summary) -> list[Record]:
    """The strategies, the highest rated first, then the unrated, then the disqualified."""
    rated = [name for group in summary["ratings"]["groups"] for name in group]
    order = {name: index for index, name in enumerate(rated)}
    return sorted(
        summary["strategies"],
        key=lambda one: (order.get(one["name"], len(order)), one["status"] != "ok"),
    )


def ranked(summary: Summary) -> list[Record]:
    """Those that are not disqualified, the best first: in a run of games, by the games won."""
    standing = (one for one in by_rating(summary) if one["status"] == "ok")
    return sorted(standing, key=lambda one: one["place"] or math.inf)


def neighbours(summary: Summary) -> list[Neighbours]:
    """Each strategy and the next, in the order of `ranked`."""
    return summary["game_neighbours"] if summary["games"] else summary["neighbours"]


def gauntlet_of(summary: Summary) -> str | None:
    """The strategy that all others have met, if they have met nobody else."""
    played = [(one["a"], one["b"]) for one in summary["pairings"] if one["deals"]]
    return gauntlet_among(played)


def mirrored(estimate: Interval | None, whole: float) -> Interval | None:
    """The other side's estimate, where the two sides add up to `whole`."""
    return estimate and {
        "value": whole - estimate["value"],
        "low": whole - estimate["high"],
        "high": whole - estimate["low"],
    }


def turned(pairing: Record) -> Record:
    """A pairing as b sees it."""
    return {
        **pairing,
        "a": pairing["b"],
        "b": pairing["a"],
        "points_per_deal": mirrored(pairing["points_per_deal"], 0.0),
        "deal_win_rate": mirrored(pairing["deal_win_rate"], 1.0),
        "game_win_rate": mirrored(pairing["game_win_rate"], 1.0),
    }


def ranked_pairings(summary: Summary) -> list[Record]:
    """The pairings in the order of the ranking, each as its higher-ranked strategy sees it."""
    place = {one["name"]: index for index, one in enumerate(ranked(summary))}
    return sorted(
        (turned(one) if place[one["a"]] > place[one["b"]] else one for one in summary["pairings"]),
        key=lambda one: (place[one["a"]], place[one["b"]]),
    )
