"""Sums by the values of `by`, which `simulate` and `experiment` both keep.

Deals are spread over buckets, and a bucket is the unit of every interval. So the hands and the
decisions of one deal, which depend on each other, never count as independent.
"""

import io
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.errors import InputError
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.records.evaluator import Program, evaluate
from tichu_sim.records.expressions import Expression
from tichu_sim.reports.display import ZERO, Interval
from tichu_sim.stats.estimates import ratio, to_json, unseen_share

BUCKETS = 256
MAX_ROWS = 1000
# A kind of changed decision that the sample missed is taken to gain or lose so many points.
_LARGE_SWING = 200.0

Value: TypeAlias = bool | int | float | str | None
ByBucket: TypeAlias = NDArray[np.float64]


class Cells(NamedTuple):
    """What a kernel adds to. One more row than the limit takes whatever is beyond it."""

    keys: NDArray[np.float64]  # [row, by]
    sums: NDArray[np.float64]  # [row, bucket, column]
    used: NDArray[np.int64]  # of the rows


@kernel
def deal_number(index: int) -> int:
    """A tournament's deal with cards of its own. Of each pair one is taken, so that every seat
    speaks first equally often."""
    return 2 * index + (index >> 1 & 1)


def new_cells(by: Sequence[Expression], columns: Sequence[str]) -> Cells:
    rows = MAX_ROWS + 1 if by else 1
    sums = np.zeros((rows, BUCKETS, len(columns)))
    return Cells(np.zeros((rows + 1, len(by))), sums, np.zeros(1, np.int64))


@kernel
def row_for(cells: Cells, program: Program, first: int, deal: Record, context: Record) -> int:
    """The expressions of `by` begin at `first` in the program."""
    keys, used = cells.keys, cells.used[0]
    for by in range(keys.shape[1]):
        value = evaluate(program, first + by, deal, context)
        keys[used, by] = math.inf if math.isnan(value) else value
    for row in range(used):
        by = 0
        while by < keys.shape[1] and keys[row, by] == keys[used, by]:
            by += 1
        if by == keys.shape[1]:
            return row
    cells.used[0] = min(used + 1, len(cells.sums))
    return cells.used[0] - 1


@dataclass
class Sums:
    rows: dict[tuple[Value, ...], dict[str, ByBucket]] = field(default_factory=dict)
    deals: ByBucket = field(default_factory=lambda: np.zeros(BUCKETS))
    notes: list[dict[str, Any]] = field(default_factory=list)  # whatever else a chunk found

    @classmethod
    def of(
        cls, cells: Cells, by: Sequence[Expression], columns: Sequence[str], names: Sequence[str]
    ) -> Self:
        sums = cls()
        for key, row in zip(cells.keys[: cells.used[0]].tolist(), cells.sums, strict=False):
            words = (one.word_for(value, names) for one, value in zip(by, key, strict=True))
            sums.rows[tuple(words)] = dict(zip(columns, row.T.copy(), strict=True))
        return sums.within_limit()

    def count_deals(self, first: int, count: int) -> Self:
        self.deals += np.bincount((first + np.arange(count)) % BUCKETS, minlength=BUCKETS)
        return self

    def within_limit(self) -> Self:
        if len(self.rows) > MAX_ROWS:
            raise InputError(
                f"by: it has more than the limit of {MAX_ROWS:,} different values. "
                "Group them, as in `me.points // 100`."
            )
        return self

    def total(self, column: str) -> ByBucket:
        return sum((row[column] for row in self.rows.values()), np.zeros(BUCKETS))

    def in_order(self, by: Sequence[Expression]) -> list[tuple[list[Value], dict[str, ByBucket]]]:
        def rank(key: Sequence[Value]) -> list[Any]:
            return [one.rank_of(value) for one, value in zip(by, key, strict=True)]

        return [(list(key), self.rows[key]) for key in sorted(self.rows, key=rank)]

    def to_bytes(self) -> bytes:
        columns = list(next(iter(self.rows.values()), ()))
        about = {"keys": list(self.rows), "columns": columns, "notes": self.notes}
        sums = np.array([[row[column] for column in columns] for row in self.rows.values()])
        text = np.frombuffer(json.dumps(about).encode(), np.uint8)
        np.savez_compressed(buffer := io.BytesIO(), about=text, sums=sums, deals=self.deals)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, chunk: bytes) -> Self:
        with np.load(io.BytesIO(chunk)) as file:
            about = json.loads(file["about"].tobytes())
            rows = (dict(zip(about["columns"], row, strict=True)) for row in file["sums"])
            return cls(
                dict(zip(map(tuple, about["keys"]), rows, strict=True)),
                file["deals"],
                about["notes"],
            )

    @classmethod
    def joined(cls, parts: Iterable["Sums"]) -> Self:
        whole = cls()
        for part in parts:
            whole.deals += part.deals
            whole.notes += part.notes
            for key, row in part.rows.items():
                before: Mapping[str, ByBucket] = whole.rows.get(key, {})
                whole.rows[key] = {name: sums + before.get(name, 0) for name, sums in row.items()}
            whole.within_limit()
        return whole


def paired_gain(
    points: ByBucket, occasions: ByBucket, changes: float, alpha: float
) -> Interval | None:
    """The points gained per occasion, where only so many occasions were played differently."""
    if not changes:
        return dict(ZERO) if occasions.any() else None
    unseen = _LARGE_SWING * unseen_share(changes, alpha) * min(changes / max(occasions.sum(), 1), 1)
    return to_json(ratio(points, occasions, unseen=unseen, alpha=alpha))
