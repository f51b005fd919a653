"""A call study in sentences, the same in the terminal and on the page."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tichu_sim.reports.display import NOTHING, Interval, against_zero, percent, plus_minus
from tichu_sim.studies.calls.summary import Summary
from tichu_sim.text import counted

SUBJECTS = {
    "eight_cards": "Grand Tichu",
    "before_exchange": "Tichu before the exchange",
    "first_turn": "Tichu at the first turn",
}
HIGH_CARDS = ("neither", "Dragon", "Phoenix", "both")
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


def rule(summary: Summary) -> str:
    if summary["rule"]:
        threshold = summary["rule"]["threshold"]
        advice = f"Call on a count of {threshold} or more, but never over your partner's call."
        gain = summary["rules"][0]["gain"]
        if gain and gain["low"] > 0:
            return advice
        rival = "keeping a later Tichu open" if summary["later_tichu"] else "not calling"
        return f"{advice} These deals do not show that this beats {rival}; more deals may."
    if summary["chances"]:
        return "No count was found at which this call gains points."
    return "These are too few deals to derive a rule from."


def close_call(summary: Summary) -> str | None:
    """What to make of the rule's lowest counts, if only the higher ones clearly gain."""
    calling = [one for one in summary["count_ranges"] if one["calls"]]
    clear = [one["lowest"] for one in calling if one["gain"] and one["gain"]["low"] > 0]
    if not clear or clear[0] == calling[0]["lowest"]:
        return None
    edge = count_range({"lowest": calling[0]["lowest"], "highest": clear[0] - 1})
    return (
        f"A count of {edge} is on the edge, and you may go either way. These deals show a clear "
        f"gain from {clear[0]}."
    )


def count_range(record: Mapping[str, Any]) -> str:
    lowest, highest = record["lowest"], record["highest"]
    if lowest is None or highest is None:
        return f"{highest} or less" if lowest is None else f"{lowest} or more"
    return str(lowest) if lowest == highest else f"{lowest} to {highest}"


def worked_hand(summary: Summary) -> Iterator[str]:
    if not (worked := summary["worked_hand"]) or not (rule := summary["rule"]):
        return
    yield f"You hold {_spoken(worked['hand'])}, and nobody has called."
    if parts := worked["sorted"]:
        listed = (
            f"{p['kind']} {_spoken(p['cards'])} ({counted(p['plays'], 'play')})" for p in parts
        )
        yield f"Sort it: {'; '.join(listed)}."
    held = sorted(worked["holds"].items(), key=lambda one: -rule["points"][one[0]])
    terms = ", ".join(f"{n * rule['points'][name]:+} for {_some(name, n)}" for name, n in held)
    yield f"Count {terms or 'nothing'}. That makes {worked['count']}, so call."


def _spoken(cards: str) -> str:
    """The highest first, and without the suits."""
    names = (name[0].replace("T", "10") if len(name) == 2 else name for name in cards.split())
    return " ".join(reversed(list(names)))


def _some(feature: str, number: int) -> str:
    if feature == "low_singles":
        return f"{counted(number, 'lone card')} from 2 to Jack"
    several = {"aces": "Ace", "kings": "King", "plays": "play"}
    return counted(number, several[feature]) if feature in several else FEATURE_NAMES[feature]


def at_score(record: Mapping[str, Any], summary: Summary) -> Iterator[str]:
    """The answer to `--score`."""
    when, count = _when(record), record["call_from"]
    if not summary["rule"] or not record["needed"]:
        yield (
            f"{when}, these deals do not tell from which count to call. Either they are too few, "
            "or the call hardly changes who wins the game."
        )
        return
    if count is None:
        yield f"{when}, do not call: no count was found that helps you to win the game."
    else:
        yield f"{when}, call on a count of {count} or more, but never over your partner's call."
    yield from _doubt(record)
    yield (
        f"At that score you win {percent(record['win'])} of games, and a call needs a chance of "
        f"{_needed(record['needed'])}. For the deal's points alone you would call from "
        f"{summary['rule']['threshold']}."
    )


def _when(record: Mapping[str, Any]) -> str:
    return f"When you have {record['own']} and they have {record['other']}"


def _doubt(record: Mapping[str, Any]) -> Iterator[str]:
    low, high = record["call_from_low"], record["call_from_high"]
    if record["needed"]["value"] == 0:
        yield "Even lower counts may be worth a call: such small chances were not measured."
    elif low is not None and high is None:
        yield f"From a count of {low} up, it is too close to tell."
    elif low is not None and low < high:
        counts = count_range({"lowest": low, "highest": high - 1})
        yield f"On a count of {counts} it is too close to tell, and you may go either way."


def call_from_cell(record: Mapping[str, Any]) -> str:
    count, low, high = (record[f"call_from{end}"] for end in ("", "_low", "_high"))
    if count is None:
        return "no" if record["needed"] else NOTHING
    if high is None or record["needed"]["low"] == 0:
        return f"{count}?"
    return f"{count} ±{max(count - low, high - count)}"


def findings(summary: Summary) -> Iterator[str]:
    rules = {one["rule"]: one for one in summary["rules"]}
    if (ours := rules.get("derived")) and ours["gain"]:
        yield (
            f"With this rule you call on {percent(ours['call_rate'])} of your hands, and make "
            f"{percent(ours['success'])} of those calls."
        )
        yield f"Compared with not calling, each call {_gains(ours['gain'])}."
        yield (
            "If you stayed silent, the same hands would do what the call promises "
            f"{percent(ours['success_uncalled'])} of the time. The difference is in how the table "
            "plays once it has heard you."
        )
    if (thumb := rules.get("thumb_not_over_partner")) and thumb["behind_derived"]:
        lead = _gains(thumb["behind_derived"], " a hand")
        yield f"Compared with the players' known rule of thumb, this rule {lead}."
    if summary["break_even"]:
        chance = _at_least(summary["break_even"])
        yield f"A call gains points if your chance to make it is {chance}."
    yield from () if summary["at_score"] else _by_score(summary)


def _gains(points: Interval, each: str = "") -> str:
    sign = -1 if points["value"] < 0 else 1
    verb = "loses" if sign < 0 else "gains"
    low, high = sorted(sign * points[end] for end in ("low", "high"))
    if low > 0:
        amount = against_zero({"value": abs(points["value"]), "low": low, "high": high})
        return f"{verb} {amount} points{each}"
    places = 1 if high - low < 5 else 0
    return (
        f"{verb} about {abs(points['value']):.{places}f} points{each}, but that is too close to "
        f"tell ({points['low']:+z.{places}f} to {points['high']:+z.{places}f})"
    )


def _by_score(summary: Summary) -> Iterator[str]:
    records = {(one["own"], one["other"]): one for one in summary["game_scores"]}
    scores = sorted({own for own, _ in records})
    if len(scores) == 10:
        behind, ahead = records[scores[3], scores[7]], records[scores[7], scores[3]]
        if behind["call_from"] is not None and ahead["call_from"] is not None:
            yield (
                f"The score matters. {_when(behind)}, call from a count of about "
                f"{behind['call_from']}. {_when(ahead)}, call from about {ahead['call_from']}."
            )


def _at_least(chance: Interval) -> str:
    return _needed(chance) if _as_bound(chance) else f"at least {percent(chance)}"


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
    if key == "call_from":
        return list(map(call_from_cell, records))
    chances = [one[key] for one in records]
    usual = plus_minus([None if _as_bound(one) else one for one in chances], percent=True)
    return [_as_bound(one) or text for one, text in zip(chances, usual, strict=True)]


def correlation(found: Interval) -> str:
    return (
        "How well do the simulation and people agree on which hands make a Grand Tichu? Over 16 "
        f"kinds of hand, they correlate at {found['value']:.3f} ({found['low']:.3f} to "
        f"{found['high']:.3f}), where 1 is full agreement."
    )


def best_range(summary: Summary) -> tuple[float, float] | None:
    inside = [one["threshold"] for one in summary["sweep"] if one["in_best_range"]]
    return (min(inside), max(inside)) if inside else None


def sweep(summary: Summary) -> str:
    if (span := best_range(summary)) is None:
        return "However choosy you are, this call gains no points."
    [best] = (one for one in summary["sweep"] if one["best"])
    low, high, at = (f"{100 * one:g}%" for one in (*span, best["threshold"]))
    return (
        f"Calling whenever your chance is {at} or more {_gains(best['points'], ' a hand')}. Any "
        f"limit from {low} to {high} may do about as well, so you need not count exactly."
    )


def high_cards(group: Mapping[str, Any]) -> str:
    return HIGH_CARDS[group["dragon"] + 2 * group["phoenix"]]
