"""The figure of a sweep: a panel for each measure."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tichu_sim.engine.rules import CHOICES
from tichu_sim.reports import style
from tichu_sim.studies.sweep.summary import MEASURES, Summary, label, shown

_PANELS_IN_A_ROW = 3


def sweep_figure(summary: Summary) -> Figure | None:
    if not any(row["double_win_rate_change"] for row in summary["values"]):
        return None
    first, *others = shown(summary)
    keys = [first, *(key for key in others if _has_moved(summary, key))]
    name = summary["param"] or summary["rule"]
    wide, small = keys[:1], keys[1:]
    mosaic = [wide * _PANELS_IN_A_ROW]
    for start in range(0, len(small), _PANELS_IN_A_ROW):
        mosaic.append([*small[start:], ".", "."][:_PANELS_IN_A_ROW])
    heights = [2.6 if row[0] in wide else 1.8 for row in mosaic]
    figure = style.new_figure(
        f"The effect of {name}",
        f"Change from {label(summary['baseline'])} on the same {summary['count']:,} "
        f"{summary['unit']}, {summary['strategy']} against {summary['opponent']}; 95% intervals.",
        height=sum(heights),
    )
    for key, axes in figure.subplot_mosaic(mosaic, height_ratios=heights).items():  # type: ignore[arg-type]
        _draw(axes, summary, str(key))
        style.tidy(axes, x=str(name), y="percentage points" if MEASURES[str(key)].is_rate else "")
    return figure


def _has_moved(summary: Summary, key: str) -> bool:
    return any(row[f"{key}_change"] and row[f"{key}_change"]["value"] for row in summary["values"])


def _draw(axes: Axes, summary: Summary, key: str) -> None:
    rows, scale = summary["values"], 100 if MEASURES[key].is_rate else 1
    is_setting = summary["rule"] in CHOICES
    level = dict.fromkeys(("value", "low", "high"), 0.0)
    points = [
        (place if is_setting else row["value"], found)
        for place, row in enumerate(rows)
        if (found := level if row["value"] == summary["baseline"] else row[f"{key}_change"])
    ]
    below = [scale * (one["value"] - one["low"]) for _, one in points]
    above = [scale * (one["high"] - one["value"]) for _, one in points]
    axes.axhline(0, color=style.MUTED, linewidth=0.8)
    axes.errorbar(
        [x for x, _ in points],
        [scale * one["value"] for _, one in points],
        yerr=[below, above],
        fmt="o" if is_setting else "o-",
        **{"ms": 4, "capsize": 2.2, "linewidth": 1.1, "color": style.BLUE},  # type: ignore[arg-type]
    )
    if is_setting:
        axes.set_xticks(range(len(rows)), [label(row["value"]) for row in rows])
        axes.set_xlim(-0.5, len(rows) - 0.5)
    title = MEASURES[key].title
    axes.set_title(title[0].upper() + title[1:], size=10, color=style.INK, loc="left")
    axes.grid(color=style.RULE, linewidth=0.7)
