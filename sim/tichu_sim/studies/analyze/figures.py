"""The figures of an analysis and of a review."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from tichu_sim.reports import style
from tichu_sim.reports.display import Interval
from tichu_sim.reports.page import Figures

_MOST_ROWS = 25
_LONGEST_LABEL = 64
_LEVEL = {"value": 0.0, "low": 0.0, "high": 0.0}


def analysis_figures(summary: Mapping[str, Any]) -> Figures:
    figures: dict[str, Figure | None] = dict.fromkeys(("choices", "exchanges"))
    measure = summary["measure"]
    is_game = measure == "game_win"
    for key in figures:
        if rows := summary[key][:_MOST_ROWS]:
            figures[key] = _rows_figure(
                f"The best {key}" if len(rows) < len(summary[key]) else f"The {key}, ranked",
                f"{summary['position']['hand']}. Played on by {summary['strategy']}; "
                "paired 95% intervals.",
                [row["choice"] + " (played)" * row["played"] for row in rows],
                [row[f"{measure}_behind"] or _LEVEL for row in rows],
                f"{'Percentage points of the game' if is_game else 'Points'} behind the best",
                scale=100 if is_game else 1,
            )
    return figures


def review_figures(summary: Mapping[str, Any]) -> Figures:
    rows = [row for player in summary["players"] for row in player["costliest"]][:_MOST_ROWS]
    if not rows:
        return {"mistakes": None}
    figure = _rows_figure(
        "Each player's costliest mistakes",
        f"Judged with {summary['strategy']}. The intervals hold together with a chance of 95%.",
        [f"{r['player']}, deal {r['deal']}, move {r['move']}: {r['played']}" for r in rows],
        [row["cost"] for row in rows],
        "Points lost",
    )
    return {"mistakes": figure}


def _rows_figure(
    title: str,
    subtitle: str,
    labels: Sequence[str],
    estimates: Sequence[Interval],
    axis: str,
    scale: float = 1.0,
) -> Figure:
    figure = style.new_figure(title, subtitle, height=0.7 + 0.27 * len(labels))
    axes = figure.subplots()
    axes.axvline(0, color=style.MUTED, linewidth=0.8)
    style.draw_intervals(axes, estimates, scale=scale)
    axes.set_yticks(range(len(labels)), style.plot_labels(labels, _LONGEST_LABEL))
    style.tidy(axes, x=axis)
    return figure
