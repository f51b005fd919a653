"""What a comparison found, as JSON. docs/compare.md describes each key."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

from tichu_sim.reports.display import Interval
from tichu_sim.runs.result import Status
from tichu_sim.stats.estimates import ALPHA, grouped_proportion, to_json
from tichu_sim.studies.breakdowns import BUCKETS, ByBucket, Sums, paired_gain
from tichu_sim.studies.compare.lines import COLUMNS, EXAMPLES_KEPT, KINDS, WHOLE
from tichu_sim.studies.examples import Example, example_in


class Row(TypedDict):
    kind: str
    asked: int
    differ: Interval | None
    points: Interval | None
    points_last: Interval | None
    dependence: Interval | None
    examples: list[Example]


class Summary(Status):
    a: str
    b: str
    opponent: str
    seed: int
    deals: int
    points_per_deal: Interval | None
    decisions: list[Row]
    sum_of_rows: Interval | None
    only_together: Interval | None


def summarize(sums: Sums, names: Sequence[str], seed: int, status: Status) -> Summary:
    nothing, deals = dict.fromkeys(COLUMNS, np.zeros(BUCKETS)), 2 * sums.deals
    *kinds, whole = (sums.rows.get((kind,), nothing) for kind in (*KINDS, WHOLE))
    # A kind in which the two never differ cannot raise a false alarm.
    alpha = ALPHA / max(sum(one["differed"].any() or one["last_deals"].any() for one in kinds), 1)
    added, changes = np.sum([one["alone"] for one in kinds], axis=0), whole["alone_deals"].sum()

    def row(kind: str, own: Mapping[str, ByBucket]) -> Row:
        alone, last = own["alone_deals"].sum(), own["last_deals"].sum()
        pairs = int(own["pairs"].sum())
        sign = -1 if own["alone"].sum() < 0 else 1
        notes = (one for one in sums.notes if one["kind"] == kind and sign * one["gain"] > 0)
        return {
            "kind": kind,
            "asked": int(own["asked"].sum()),
            "differ": to_json(grouped_proportion(own["differed"], own["asked"], units=pairs)),
            "points": paired_gain(own["alone"], deals, alone, alpha),
            "points_last": paired_gain(own["last"], deals, last, alpha),
            "dependence": paired_gain(own["last"] - own["alone"], deals, max(alone, last), alpha),
            "examples": list(map(example_in, costliest(notes))),
        }

    a, b, opponent = names
    return {
        **status,
        "a": a,
        "b": b,
        "opponent": opponent,
        "seed": seed,
        "deals": int(deals.sum()),
        "points_per_deal": paired_gain(0 - whole["alone"], deals, changes, ALPHA),
        "decisions": list(map(row, KINDS, kinds)),
        "sum_of_rows": paired_gain(added, deals, changes, ALPHA),
        "only_together": paired_gain(whole["alone"] - added, deals, changes, ALPHA),
    }


def costliest(notes: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each kind's largest gains, and its largest losses. Of equal ones the earliest are kept."""
    groups = defaultdict(list)
    for note in sorted(notes, key=lambda one: (-abs(one["gain"]), one["deal"])):
        groups[note["kind"], note["gain"] < 0].append(note)
    return [note for group in groups.values() for note in group[:EXAMPLES_KEPT]]
