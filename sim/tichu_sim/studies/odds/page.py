"""The exact odds as rows, as a page and as figures."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tichu_sim.reports import style
from tichu_sim.reports.display import Column, Table
from tichu_sim.reports.page import Block, Figures, Page, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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


def page(counts: Counts) -> Page:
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
    return Page("Odds", blocks, odds_tables(counts), partial(draw, counts))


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


def draw(counts: Counts) -> Figures:
    """They have no error bars, because nothing in them is sampled."""
    lengths = list(counts["longest_run"])
    runs = {
        title: [counts[key].get(length, 0) / counts["hands"] for length in lengths]
        for title, key in (("In any suits", "longest_run"), ("In one suit", "longest_suited_run"))
    }
    high_cards = high_card_chances(counts)
    return {
        "runs": _bars(counts, "The longest run", "Adjacent ranks, of 2 to Ace", lengths, runs),
        "high_cards": _bars(
            counts, "Aces, Dragon and Phoenix", "Aces held", list(counts["aces"]), high_cards
        ),
    }


def _bars(
    counts: Counts,
    title: str,
    axis: str,
    groups: Sequence[str],
    chances: Mapping[str, Sequence[float]],
) -> "Figure":
    subtitle = f"Exact, over all {counts['hands']:,} hands of {counts['cards']} cards."
    figure = style.new_figure(title, subtitle, height=3.2)
    axes = figure.add_subplot()
    width = 0.8 / len(chances)
    for index, (label, values) in enumerate(chances.items()):
        places = np.arange(len(groups)) - 0.4 + width * (index + 0.5)
        heights = 100 * np.array(values)
        bars = axes.bar(places, heights, 0.92 * width, label=label, color=style.COLOURS[index])
        spelled = [f"{height:.1f}" if height >= 0.1 else "<0.1" for height in heights]
        axes.bar_label(bars, spelled, padding=2, size=7, color=style.MUTED)
    axes.set_xticks(range(len(groups)), groups)
    axes.margins(x=0.02, y=0.08)
    style.legend(axes)
    style.tidy(axes, x=axis, y="% of hands", grid="y")
    return figure
