"""What a simulation counted, as JSON. docs/questions.md describes each key."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np

from tichu_sim.engine.state import SEATS
from tichu_sim.records.vocabulary import Type
from tichu_sim.reports.display import Interval
from tichu_sim.runs.result import Status
from tichu_sim.stats.estimates import grouped_proportion, ratio, to_json, unseen_share
from tichu_sim.studies.breakdowns import ByBucket, Sums, Value
from tichu_sim.studies.simulate.counting import columns_of
from tichu_sim.studies.simulate.settings import Question


class Row(TypedDict):
    by: list[Value]
    hands: int
    share: Interval | None  # of the hands that meet the condition
    measures: dict[str, Interval | None]


class Counts(TypedDict):
    deals: int
    hands: int
    share: Interval | None
    rows: list[Row]
    overall: dict[str, Interval | None]


class LogCounts(Counts):
    illegal: int
    incomplete: int
    unread: int


class Summary(Status, Counts):
    """The counts at the top are the simulation's, or the logs' if there is none."""

    given: str
    by: list[str]
    rates: list[str]  # the measures that are true or false
    strategy: str | None
    seed: int
    logs: LogCounts | None


def counts(sums: Sums, question: Question) -> Counts:
    whole = {column: sums.total(column) for column in columns_of(question)}
    rows = sums.in_order(question.by) if question.by else [([], whole)]
    return {
        "deals": int(sums.deals.sum()),
        "hands": int(whole["hands"].sum()),
        "share": _rate(whole["hands"], SEATS * sums.deals),
        "rows": [
            {
                "by": key,
                "hands": int(row["hands"].sum()),
                "share": _rate(row["hands"], whole["hands"]),
                "measures": _measures(row, question),
            }
            for key, row in rows
        ],
        "overall": _measures(whole, question),
    }


def log_counts(sums: Sums, question: Question) -> LogCounts:
    def total(key: str) -> int:
        return sum(note.get(key, 0) for note in sums.notes)

    return {
        **counts(sums, question),
        "illegal": total("illegal"),
        "incomplete": total("incomplete"),
        "unread": total("unread"),
    }


def _measures(row: Mapping[str, ByBucket], question: Question) -> dict[str, Interval | None]:
    found = {}
    for one in question.measures:
        tops, hands = row[f"sum {one.text}"], row[f"count {one.text}"]
        if one.type is Type.TRUTH:
            found[one.text] = _rate(tops, hands)
        else:  # a kind of hand that the sample missed is taken to differ by one unit
            unseen = one.unit * unseen_share(max(_fewest_deals(hands), 1))
            found[one.text] = to_json(ratio(tops, hands, unseen=unseen))
    return found


def _rate(successes: ByBucket, hands: ByBucket) -> Interval | None:
    return to_json(grouped_proportion(successes, hands, units=_fewest_deals(hands)))


def _fewest_deals(hands: ByBucket) -> int:
    """From which so many hands can have come."""
    return int(np.ceil(hands / SEATS).sum())
