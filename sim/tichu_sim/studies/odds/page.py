"""The exact odds as rows and as a page."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from tichu_sim.reports.display import Column, Table
from tichu_sim.reports.page import Block, Figures, Page, Text

Counts: TypeAlias = Mapping[str, Any]

HIGH_CARDS = {
    "Neither": (False, False),
    "Dragon": (True, False),
    "Phoenix": (False, True),
    "Both": (True, True),
}


def odds_tables(counts: Counts) -> dict[str, list[dict[str, Any]]]:
    """Rows by table name, each with its number of hands and its chance."""

    def numbered(key: str, column: str) -> list[dict[str, Any]]:
        return [{column: int(number), "hands": hands} for number, hands in counts[key].items()]

    bombs = ("bomb", "four_of_a_kind", "straight_flush")
    tables = {
        "bombs": [{"holding": kind, "hands": counts[kind]} for kind in bombs],
        "runs": numbered("longest_run", "length"),
        "suited_runs": numbered("longest_suited_run", "length"),
        "aces": numbered("aces", "aces"),
        "specials": numbered("specials", "specials"),
        "high_cards": counts["high_cards"],
    }
    return {
        name: [{**row, "chance": row["hands"] / counts["hands"]} for row in rows]
        for name, rows in tables.items()
    }


def high_card_chances(counts: Counts) -> dict[str, list[float]]:
    """For each of HIGH_CARDS, the chance of holding just that, by the number of Aces."""
    return {
        title: [
            row["hands"] / counts["hands"]
            for row in counts["high_cards"]
            if (row["dragon"], row["phoenix"]) == held
        ]
        for title, held in HIGH_CARDS.items()
    }


def page(counts: Counts, draw: Callable[[], Figures]) -> Page:
    hands = counts["hands"]
    overview = f"All {hands:,} hands of {counts['cards']} cards, as dealt. Every count is exact."
    blocks: list[Block] = [Text(overview)]
    bombs = {
        "any bomb": counts["bomb"],
        "four of a kind": counts["four_of_a_kind"],
        "straight flush": counts["straight_flush"],
    }
    runs_note = "Runs count the ranks 2 to Ace only: no Mahjong and no Phoenix."
    card_note = f"A given card, such as the Dragon, is in {_percent(counts['given_card'] / hands)}."
    for title, label, by_label, note in (
        ("Bombs", "Holding", bombs, ""),
        ("Longest run", "Length", counts["longest_run"], runs_note),
        ("Longest run in one suit", "Length", counts["longest_suited_run"], ""),
        ("Aces", "Held", counts["aces"], ""),
        ("Special cards", "Held", counts["specials"], card_note),
    ):
        blocks.append(Table(title, _columns(label, by_label, hands), note))
    chances = high_card_chances(counts).items()
    columns = [
        Column(title, [_percent(chance) for chance in by_aces]) for title, by_aces in chances
    ]
    blocks.append(Table("Aces, Dragon and Phoenix", [Column("Aces", [*counts["aces"]]), *columns]))
    return Page("Odds", blocks, odds_tables(counts), draw)


def _columns(label: str, by_label: Mapping[str, int], hands: int) -> list[Column]:
    counts = by_label.values()
    return [
        Column(label, list(by_label), is_text=True),
        Column("Hands", [f"{count:,}" for count in counts]),
        Column("Chance", [_percent(count / hands) for count in counts]),
        Column("One in", [f"{hands / count:,.1f}" for count in counts]),
    ]


def _percent(chance: float) -> str:
    return f"{chance:.4%}" if chance >= 1e-6 else "<0.0001%"
