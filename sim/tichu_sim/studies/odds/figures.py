"""The figures of the exact odds. They have no error bars, because nothing in them is sampled."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from tichu_sim.reports import style
from tichu_sim.studies.odds.page import Counts, high_card_chances


def odds_figures(counts: Counts) -> dict[str, Figure]:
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
) -> Figure:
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
    axes.grid(axis="y", color=style.RULE, linewidth=0.7)
    axes.legend(frameon=False, fontsize=9, labelcolor=style.INK)
    style.tidy(axes, x=axis, y="% of hands")
    return figure
