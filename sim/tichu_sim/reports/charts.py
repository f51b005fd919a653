"""A figure as a report shows it: as it was drawn, and set again for the width of a phone.

A study draws its figure once, with `style`. Nothing here knows what a figure is about.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from tichu_sim.reports import style

PHONE_WIDTH = 3.7  # inches, which a browser shows as 96 pixels each
_PHONE_DOTS_PER_INCH = 192
_SMALLEST_TEXT = 8  # points
# In inches.
_WIDEST_ROW_LABEL = 1.45
_NARROWEST_PANEL = 1.2
_GAP = 0.04
_TITLE_AND_TICKS = 0.5


class Chart(NamedTuple):
    description: str
    wide: bytes  # PNG files
    narrow: bytes
    wide_inches: float
    narrow_inches: float


def chart_of(figure: Figure) -> Chart:
    """The figure is left in its narrow form."""
    wide, wide_inches = style.png(figure), figure.get_figwidth()
    _narrow(figure)
    narrow_inches = round(figure.get_figwidth(), 2)
    return Chart(str(figure.get_label()), wide, style.png(figure), wide_inches, narrow_inches)


def _narrow(figure: Figure) -> None:
    """Panels go one below the other. The figure stays wider than a phone only if its cells must.

    It has just been drawn, so that its parts can be measured where they lie.
    """
    panels = [axes for axes in figure.axes if axes.get_subplotspec()]
    for axes in panels:
        for text in axes.texts:
            text.set_fontsize(max(float(text.get_fontsize()), _SMALLEST_TEXT))
    heights = [_fit_rows(axes, panels[0]) for axes in panels]
    left = max(_beside(axes, "left") for axes in panels)
    colour_bars = sum(_outer_size(axes)[0] + 0.1 for axes in figure.axes if axes not in panels)
    right = max(_beside(axes, "right") for axes in panels) + colour_bars
    needed = max(_NARROWEST_PANEL, *(_width_for(axes, _cells(axes)) for axes in panels))
    width = max(PHONE_WIDTH, left + needed + right)
    room = width - left - right
    heights = [
        height + _fit_columns(axes, room, room + 2 * min(left, right)) + _fit_legend(axes, room)
        for axes, height in zip(panels, heights, strict=True)
    ]
    grid = figure.add_gridspec(len(panels), 1, hspace=0.06)
    grid.set_height_ratios([max(style.size_of(axes)[1], 1) for axes in panels])
    for at, axes in enumerate(panels):
        axes.set_subplotspec(grid[at])
    figure.set_dpi(_PHONE_DOTS_PER_INCH)
    style.resize(figure, width, sum(heights), seen=PHONE_WIDTH)


def _fit_rows(axes: Axes, first: Axes) -> float:
    """Wrap the labels of a panel's rows, and give the height that it then needs."""
    if not len(axes.get_yticks()) and axes.get_ylim() == first.get_ylim():
        # It borrowed the labels of the panel beside it.
        axes.set_yticks(first.get_yticks(), [one.get_text() for one in first.get_yticklabels()])
    height = style.size_of(axes)[1]
    if isinstance(axes.yaxis.get_major_locator(), FixedLocator) and len(axes.get_yticks()):
        labels = axes.get_yticklabels()
        for label in labels:
            style.wrap(label, _WIDEST_ROW_LABEL)
        tallest = max(style.size_of(label)[1] for label in labels)
        height = max(height, len(labels) * (tallest + 2 * _GAP))
        axes.set_yticks(axes.get_yticks(), [label.get_text() for label in labels])
    return height + _TITLE_AND_TICKS


def _fit_columns(axes: Axes, room: float, centred: float) -> float:
    """Fit what stands above and below a panel to its width, and give the height that this takes."""
    titles = [one for one in axes.get_children() if isinstance(one, Text) and one not in axes.texts]
    for text in (axes.xaxis.label, *titles):
        style.wrap(text, centred if text.get_horizontalalignment() == "center" else room)
    labels = [label for label in axes.get_xticklabels() if label.get_text()]
    if isinstance(axes.xaxis.get_major_locator(), FixedLocator) and _width_for(axes, labels) > room:
        for label in labels:
            label.set(rotation=90, ha="right", va="center", rotation_mode="anchor")
    tallest = max((style.size_of(label)[1] for label in labels), default=0)
    return tallest + sum(style.size_of(text)[1] for text in (axes.xaxis.label, *titles)) - 0.2


def _fit_legend(axes: Axes, room: float) -> float:
    """Move a panel's legend above it, and give the height that this takes."""
    if (beside := axes.get_legend()) is None:
        return 0
    widest = max(style.size_of(text)[0] for text in beside.get_texts()) + 0.4
    place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}
    spacing = {"columnspacing": 0.8, "handlelength": 1.2, "handletextpad": 0.4}
    style.legend(axes, ncols=max(1, int(room / widest)), **place, **spacing)
    legend: Any = axes.get_legend()
    for text in legend.get_texts():
        style.wrap(text, room + 0.3)
    return style.size_of(legend)[1]


def _cells(axes: Axes) -> list[Text]:
    return [text for text in axes.texts if text.get_transform() is axes.transData]


def _width_for(axes: Axes, texts: Sequence[Text]) -> float:
    """The least width of the panel at which none of its texts touches its neighbour."""
    if len(texts) < 2:
        return 0
    left, low, right, high = np.array([text.get_window_extent().extents for text in texts]).T
    middles, halves = (left + right) / 2, (right - left + _GAP * axes.figure.dpi) / 2
    apart = middles[:, None] - middles
    in_line = (low[:, None] < high) & (low < high[:, None]) & (apart > 1)
    crowding = ((halves[:, None] + halves)[in_line] / apart[in_line]).max(initial=0)
    return float(min(crowding, 1.5) * style.size_of(axes)[0])


def _beside(axes: Axes, side: str) -> float:
    """The room that a panel's labels take on one side of it."""
    if side == "left":
        ticks = max((style.size_of(one)[0] for one in axes.get_yticklabels()), default=0)
        return ticks + style.size_of(axes.yaxis.label)[0] + 0.22
    edge = axes.get_window_extent().x1
    beyond = (text for text in axes.texts if text.get_window_extent().x0 > edge)
    return max((style.size_of(text)[0] for text in beyond), default=0) + 0.08


def _outer_size(axes: Axes) -> tuple[float, float]:
    box: Any = axes.get_tightbbox()
    return box.width / axes.figure.dpi, box.height / axes.figure.dpi
