"""What the replay of logs says."""

import textwrap
from collections.abc import Iterator
from typing import Any, TypedDict

from tichu_sim.reports.display import Column, Table, plus_minus
from tichu_sim.reports.page import Block, Page, Text
from tichu_sim.text import counted

KINDS_OF_PLAY = ("plays", "leads", "follows")
_REASON_WIDTH = 76
_WORDS = {"score_differs": "scored wrongly"}


class Summary(TypedDict):
    """docs/logs.md describes each key."""

    deals: list[dict[str, Any]]
    counts: dict[str, int]
    restarts: int
    unread: list[dict[str, str]]
    empty: list[str]
    agreement: list[dict[str, Any]]


def page(summary: Summary) -> Page:
    blocks: list[Block] = [*_flaws(summary), *_counts(summary)]
    if rows := [row for row in summary["agreement"] if not row["fault"]]:
        columns = [Column("strategy", [row["name"] for row in rows], is_text=True)]
        for kind in KINDS_OF_PLAY:
            shares = plus_minus((row[f"{kind}_agreed"] for row in rows), percent=True)
            columns.append(Column(f"of {rows[0][kind]:,} {kind}", shares))
        note = "Forced plays are left out, and suits do not count. Intervals are 95%."
        blocks.append(Table("Picks the play that was made, %", columns, note))
    return Page("Replay", blocks)


def _flaws(summary: Summary) -> Iterator[Text]:
    """In unbroken lines, so that an editor can jump to the place and grep can find it."""
    for deal in summary["deals"]:
        if (status := deal["status"]) != "ok":
            place = f"{deal['file']}:{deal['line']}"
            yield Text(f"{place}: deal {deal['deal']} is {_WORDS.get(status, status)}:", "line")
            lines = textwrap.wrap(deal["reason"], _REASON_WIDTH)
            yield from (Text(f"  {line}", "line") for line in lines)
    yield from (Text(unread["message"], "line") for unread in summary["unread"])


def _counts(summary: Summary) -> Iterator[Text]:
    files = len({deal["file"] for deal in summary["deals"]})
    counts = [f"{n:,} {_WORDS.get(word, word)}" for word, n in summary["counts"].items() if n]
    whole = f"{counted(len(summary['deals']), 'deal')} in {counted(files, 'file')}"
    yield Text(f"{whole}: {', '.join(counts)}." if counts else "No deals.", "strong")
    for count, thing, what in (
        (len(summary["unread"]), "file", "could not be read to the end"),
        (len(summary["empty"]), "empty file", "passed over"),
        (summary["restarts"], "start", "abandoned before the exchange, and not counted"),
    ):
        if count:
            yield Text(f"{counted(count, thing)} {what}.")
