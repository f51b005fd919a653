"""The plot of a tuning run's progress."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tichu_sim.reports import style
from tichu_sim.reports.display import Interval
from tichu_sim.studies.tune.space import Axis
from tichu_sim.text import shorten


def progress_figure(
    summary: Mapping[str, Any],
    gains: Sequence[Interval],
    axes: Sequence[Axis],
    means: Sequence[Mapping[str, float]],
) -> Figure:
    figure = style.new_figure(
        f"Tuning {shorten(summary['strategy'], 40)}",
        f"Against {shorten(', '.join(summary['opponents']), 60)}. Intervals are 95%.",
        height=5.6,
    )
    above, below = figure.subplots(2, sharex=True)
    _draw_gains(above, gains, summary["check"], "games" in summary)
    _draw_moves(below, axes, means)
    below.xaxis.set_major_locator(MaxNLocator(integer=True))
    for panel in (above, below):
        panel.axhline(0, color=style.MUTED, linewidth=0.8)
        panel.grid(color=style.RULE, linewidth=0.7)
        if panel.get_legend_handles_labels()[0]:
            panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    return figure


def _draw_gains(
    panel: Axes, gains: Sequence[Interval], check: Mapping[str, Any] | None, in_games: bool
) -> None:
    scale = 100 if in_games else 1
    # A generation measures the mean that the generations before it led to.
    done = range(len(gains))
    value, low, high = ([scale * one[end] for one in gains] for end in ("value", "low", "high"))
    panel.fill_between(done, low, high, color=style.BLUE, alpha=0.18, linewidth=0)
    panel.plot(done, value, color=style.BLUE, label="the search's mean")
    if check:
        gain = {end: scale * number for end, number in check["gain"].items()}
        reach = [[gain["value"] - gain["low"]], [gain["high"] - gain["value"]]]
        label = "the winner, on\nfresh cards"
        panel.errorbar(
            len(gains), gain["value"], reach, fmt="o", capsize=3, color=style.ORANGE, label=label
        )
    unit = "% of games" if in_games else "points per deal"
    style.tidy(panel, y=f"Gain over the start, {unit}")


def _draw_moves(panel: Axes, axes: Sequence[Axis], means: Sequence[Mapping[str, float]]) -> None:
    moves = {
        axis.name: [0.0, *(100 * (mean[axis.name] - axis.start) / axis.span for mean in means)]
        for axis in axes
    }
    farthest_first = sorted(moves, key=lambda name: -abs(moves[name][-1]))
    named = farthest_first[: len(style.COLOURS)]
    for name in farthest_first[len(named) :]:
        panel.plot(moves[name], color=style.MUTED, alpha=0.25, linewidth=0.6)
    for name, label, colour in zip(named, style.plot_labels(named), style.COLOURS, strict=False):
        # The space keeps a name with a leading underscore in the legend.
        panel.plot(moves[name], color=colour, label=f" {label}")
    style.tidy(panel, x="Generations played", y="Move from the start, % of range")
