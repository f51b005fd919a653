"""A call study in sentences, the same in the terminal and on the page."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tichu_sim.reports.display import Interval, percent, plus_minus, points
from tichu_sim.studies.calls.summary import Summary
from tichu_sim.text import counted

SUBJECTS = {
    "eight_cards": "Grand Tichu",
    "before_exchange": "Tichu before the exchange",
    "first_turn": "Tichu at the first turn",
}
FEATURE_NAMES = {
    "aces": "each Ace",
    "dragon": "the Dragon",
    "phoenix": "the Phoenix",
    "kings": "each King",
    "bomb": "a bomb",
    "dog": "the Dog",
    "mahjong": "the Mahjong",
    "plays": "each play that the hand needs",
    "low_singles": "each lone card from 2 to Jack",
    "opponent_called": "an opponent has called",
}


def subject(summary: Summary) -> str:
    return SUBJECTS[summary["when"]]


def overview(summary: Summary) -> str:
    return (
        f"{subject(summary)}: {counted(summary['deals'], 'deal')}, each played with the call and "
        f"without, by {summary['strategy']} in all four seats. Other players would give other "
        f"figures. ± or a range is a 95% interval. {_house_rules(summary)}".rstrip()
    )


def _house_rules(summary: Summary) -> str:
    if not (changed := summary["house_rules"]):
        return ""
    options = ", ".join(f"{option} = {str(value).lower()}" for option, value in changed.items())
    return (
        f"House rules: {options}. People's figures are for the official rules, and the built-in "
        "strategies were made for those."
    )


def not_calling(summary: Summary) -> str:
    """What the call is compared with."""
    if summary["later_tichu"]:
        return "Not calling leaves a later Tichu open, which the strategy calls when it sees fit."
    return "Not calling means no call at all by this seat in this deal."


def warnings(summary: Summary) -> list[str]:
    found = []
    logs = summary["logs"]
    if logs and logs["illegal"] + logs["incomplete"] + logs["unread"]:
        found.append(
            f"Left out of the logs: {counted(logs['illegal'], 'illegal deal')}, "
            f"{logs['incomplete']:,} incomplete, {counted(logs['unread'], 'unreadable file')}. "
            "`tichu-sim replay` lists them."
        )
    return found


def rule(summary: Summary) -> str:
    if summary["rule"]:
        threshold = summary["rule"]["threshold"]
        advice = f"Call on a count of {threshold} or more, but never over your partner's call."
        gain = summary["rules"][0]["gain"]
        if gain and gain["low"] > 0:
            return advice
        rival = "keeping a later Tichu open" if summary["later_tichu"] else "not calling"
        return f"{advice} Fresh deals do not show that this beats {rival}; more deals may."
    if summary["chances"]:
        return "No count was found at which this call gains points."
    return "These are too few deals to derive a rule from."


def findings(summary: Summary) -> Iterator[str]:
    rules = {one["rule"]: one for one in summary["rules"]}
    if (ours := rules.get("derived")) and ours["gain"]:
        yield (
            f"On fresh deals the rule calls with {percent(ours['call_rate'])} of hands and makes "
            f"{percent(ours['success'])} of its calls. Each call is worth {points(ours['gain'])} "
            "points more than not calling."
        )
        yield (
            f"Without the call, the same hands would have made it "
            f"{percent(ours['success_uncalled'])} of the time: any difference comes from how the "
            "table reacts to a call."
        )
    if (thumb := rules.get("thumb_not_over_partner")) and thumb["behind_derived"]:
        yield _against_the_thumb(thumb["behind_derived"])
    if summary["break_even"]:
        yield f"To gain points, a call needs a chance of {_needed(summary['break_even'])}."
    yield from _by_score(summary)
    if found := summary["people_correlation"]:
        yield correlation(found)


def _against_the_thumb(lead: Interval) -> str:
    verdict = "too close to tell from"
    if lead["low"] > 0 or lead["high"] < 0:
        verdict = "better than" if lead["low"] > 0 else "worse than"
    return (
        f"The rule is {verdict} the known rule of thumb: {points(lead)} points per hand dealt, "
        "on the same deals."
    )


def _by_score(summary: Summary) -> Iterator[str]:
    needed = {(one["own"], one["other"]): one["needed"] for one in summary["game_scores"]}
    scores = sorted({own for own, _ in needed})
    if len(scores) == 10:
        low, high = scores[3], scores[7]
        if needed[low, high] and needed[high, low]:
            yield (
                f"To win the game, a call needs {_needed(needed[low, high])} when you trail "
                f"{low} to {high}, and {_needed(needed[high, low])} when you lead by as much."
            )


def _needed(chance: Interval) -> str:
    return f"{bound}%" if (bound := _as_bound(chance)) else percent(chance)


def _as_bound(chance: Interval | None) -> str | None:
    """A chance that lies beyond those measured is known from one side only."""
    if chance and chance["value"] == 1:
        return f"over {math.floor(100 * chance['low'])}"
    if chance and chance["value"] == 0:
        return f"under {math.ceil(100 * chance['high'])}"
    return None


def score_cells(records: Sequence[Mapping[str, Any]], key: str) -> list[str]:
    chances = [one[key] for one in records]
    usual = plus_minus([None if _as_bound(one) else one for one in chances], percent=True)
    return [_as_bound(one) or text for one, text in zip(chances, usual, strict=True)]


def correlation(found: Interval) -> str:
    return (
        f"Over the 16 groups of hands, success correlates with people's at {found['value']:.3f} "
        f"({found['low']:.3f} to {found['high']:.3f})."
    )


def best_range(summary: Summary) -> tuple[float, float] | None:
    inside = [one["threshold"] for one in summary["sweep"] if one["in_best_range"]]
    return (min(inside), max(inside)) if inside else None


def sweep(summary: Summary) -> str:
    if (span := best_range(summary)) is None:
        return "No threshold gains points."
    [best] = (one for one in summary["sweep"] if one["best"])
    low, high, at = (f"{100 * one:g}%" for one in (*span, best["threshold"]))
    return (
        f"Calling from a fitted chance of {at} gains {points(best['points'])} points per hand "
        f"dealt. The best range is {low} to {high}: no threshold outside it gives 95% as much."
    )


def high_cards(group: Mapping[str, Any]) -> str:
    return ("neither", "Dragon", "Phoenix", "both")[group["dragon"] + 2 * group["phoenix"]]
