"""The rows of a breakdown by `by`, as the pages of `simulate` and `experiment` show them."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from tichu_sim.reports.display import Column
from tichu_sim.reports.page import Rows
from tichu_sim.studies.breakdowns import Value

T = TypeVar("T")


def spelled(value: Value) -> str:
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def label_of(values: Sequence[Value]) -> str:
    return ", ".join(map(spelled, values))


def by_columns(by: Sequence[str], rows: Rows) -> list[Column]:
    return [
        Column(text, [spelled(row["by"][at]) for row in rows], is_text=True)
        for at, text in enumerate(by)
    ]


def largest(rows: Sequence[T], size: Callable[[T], int], most: int) -> list[T]:
    """The rows that a page has room for, in their own order."""
    kept = sorted(range(len(rows)), key=lambda at: -size(rows[at]))[:most]
    return [rows[at] for at in sorted(kept)]


def note_on_the_rest(shown: Rows, rows: Rows) -> str:
    if len(shown) == len(rows):
        return ""
    return f"The {len(shown)} largest rows. tables/rows.csv has all {len(rows):,}."
