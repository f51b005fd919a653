"""The plot of strength against CPU hours."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from tichu_sim.reports import style
from tichu_sim.text import shorten


def progress_figure(summary: Mapping[str, Any]) -> Figure:
    rounds, teacher = summary["rounds"], shorten(summary["teacher"], 40)
    figure = style.new_figure(
        "Training neural",
        f"Each round's candidate plays {summary['match']:,} fresh deals. Intervals are 95%.",
        height=3.6,
    )
    axes = figure.subplots()
    looks = {"accepted": (True, style.BLUE, "o"), "not accepted": (False, style.ORANGE, "x")}
    for label, (accepted, colour, marker) in looks.items():
        if shown := [one for one in rounds if one["accepted"] == accepted]:
            leads = [one["over_teacher"] for one in shown]
            axes.errorbar(
                [one["cpu_hours"] for one in shown],
                [lead["value"] for lead in leads],
                [lead["high"] - lead["value"] for lead in leads],
                fmt=marker,
                ms=5,
                capsize=2.2,
                color=colour,
                label=label,
            )
    axes.axhline(0, color=style.MUTED, linewidth=0.8)
    axes.set_xlim(left=0)
    axes.grid(color=style.RULE, linewidth=0.7)
    axes.legend(loc="best", frameon=False, fontsize=9)
    style.tidy(axes, x="CPU hours", y=f"Points per deal over {teacher}")
    return figure
