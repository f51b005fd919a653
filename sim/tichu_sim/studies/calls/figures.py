"""The figures of a call study."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from tichu_sim.reports import style
from tichu_sim.reports.display import Interval, plus_minus, value_and_interval
from tichu_sim.reports.page import Figures
from tichu_sim.studies.calls import wording
from tichu_sim.studies.calls.people import GRAND_SUCCESS
from tichu_sim.studies.calls.summary import Summary

FIGURE_NAMES = ("groups", "sweep", "calibration", "needed", "win", "people")
_HIGH_CARDS = ("neither", "Dragon", "Phoenix", "both")
_MARKERS = ("o", "s", "^", "D")
_FEWEST_HANDS_DRAWN = 30


def call_figures(summary: Summary) -> Figures:
    figures: dict[str, Figure | None] = dict.fromkeys(FIGURE_NAMES)
    if any(one["gain"] for one in summary["groups"]):
        figures["groups"] = groups_figure(summary)
    if summary["chances"]:
        figures["sweep"] = sweep_figure(summary)
        figures["calibration"] = calibration_figure(summary)
    if any(one["needed"] for one in summary["game_scores"]):
        title = f"{wording.subject(summary)}: the chance that you need, in %"
        figures["needed"] = score_figure(
            summary,
            "needed",
            title,
            "Blue: call more freely. Orange: hold back. A dash: too few deals to tell.",
        )
    if summary["game_scores"]:
        figures["win"] = score_figure(
            summary, "win", "Your chance to win the game, in %", "Between teams of equal strength."
        )
    if summary["people_correlation"]:
        figures["people"] = people_figure(summary, summary["people_correlation"])
    return figures


def groups_figure(summary: Summary) -> Figure:
    figure = style.new_figure(
        f"{wording.subject(summary)}, by Aces, Dragon and Phoenix",
        "Blue is above the chance needed, or a gain; orange is below. ± is a 95% interval.",
        height=3.2,
    )
    stake = 200 if summary["call"] == "grand" else 100
    needed = summary["break_even"]["value"] if summary["break_even"] else 0.5
    panels = (("success", "Chance to make it, in %"), ("gain", "Points gained by calling"))
    for axes, (key, title) in zip(figure.subplots(1, 2), panels, strict=True):
        estimates, is_rate = [one[key] for one in summary["groups"]], key == "success"
        goodness = 0.5 + (
            _values(estimates) - needed if is_rate else _values(estimates) / 2 / stake
        )
        texts = plus_minus(estimates, percent=is_rate, signed=not is_rate)
        _grid(axes, goodness, texts, _HIGH_CARDS, range(5))
        style.tidy(axes, y="Aces")
        axes.set_title(title, size=10, color=style.INK)
    return figure


def score_figure(summary: Summary, key: str, title: str, subtitle: str) -> Figure:
    figure = style.new_figure(title, subtitle, height=4.8)
    axes, records = figure.subplots(), summary["game_scores"]
    scores = sorted({one["own"] for one in records})
    values = _values([one[key] for one in records])
    goodness = 1 - values if key == "needed" else values
    _grid(axes, goodness, wording.score_cells(records, key), scores, scores)
    style.tidy(axes, x="Their score", y="Your score")
    return figure


def _values(estimates: Sequence[Interval | None]) -> NDArray[np.float64]:
    return np.array([one["value"] if one else np.nan for one in estimates])


def _grid(
    axes: Axes,
    goodness: NDArray[np.float64],
    texts: Sequence[str],
    columns: Sequence[Any],
    rows: Sequence[Any],
) -> None:
    """Texts row by row, each on the colour of a goodness from 0 to 1."""
    shades = goodness.reshape(len(rows), -1)
    axes.imshow(shades, cmap=style.WORSE_TO_BETTER, vmin=0, vmax=1, aspect="auto", alpha=0.7)
    for index, text in enumerate(texts):
        row, column = divmod(index, len(columns))
        value, reach = value_and_interval(text)
        axes.text(column, row + 0.05, value, ha="center", size=9, color=style.INK)
        if reach:
            axes.text(column, row + 0.36, reach, ha="center", size=7, color=style.INK)
    axes.set_xticks(range(len(columns)), list(map(str, columns)))
    axes.set_yticks(range(len(rows)), list(map(str, rows)))


def sweep_figure(summary: Summary) -> Figure:
    span = wording.best_range(summary)
    green = (
        f" Green: the best range, {100 * span[1]:g}% down to {100 * span[0]:g}%." if span else ""
    )
    figure = style.new_figure(
        "Call more often, and make fewer",
        f"A dot for each threshold on the fitted chance, on fresh deals.{green}",
        height=3.3,
    )
    inside = [one["call_rate"]["value"] for one in summary["sweep"] if one["in_best_range"]]
    widest = max(2 * max(inside, default=0.25), 0.2)
    drawn = [one for one in summary["sweep"] if one["gain"] and one["call_rate"]["value"] <= widest]
    rates = [100 * one["call_rate"]["value"] for one in drawn]
    panels = (("success", "Calls made, in %", 100), ("points", "Points gained per hand dealt", 1))
    for axes, (key, title, scale) in zip(figure.subplots(1, 2), panels, strict=True):
        _dots(axes, rates, [one[key] for one in drawn], scale, fmt="o-", color=style.BLUE, ms=3)
        if span:
            axes.axvspan(100 * min(inside), 100 * max(inside), color=style.GREEN, alpha=0.18)
        _mark_rules(axes, summary, key, scale)
        style.tidy(axes, x="Hands that call, in %", y=title)
        axes.grid(color=style.RULE, linewidth=0.7)
    figure.axes[1].axhline(0, color=style.MUTED, linewidth=0.8)
    if figure.axes[0].get_legend_handles_labels()[0]:
        figure.axes[0].legend(fontsize=9, framealpha=1)
    return figure


def _mark_rules(axes: Axes, summary: Summary, key: str, scale: float) -> None:
    looks = {
        "derived": {"label": "the rule for the table", "fmt": "D", "color": style.ORANGE},
        "thumb_not_over_partner": {"label": "the rule of thumb", "fmt": "s", "color": style.INK},
    }
    for rule in summary["rules"]:
        if rule["rule"] in looks and rule[key]:
            rate = 100 * rule["call_rate"]["value"]
            _dots(axes, [rate], [rule[key]], scale, ms=5, zorder=3, **looks[rule["rule"]])


def calibration_figure(summary: Summary) -> Figure:
    figure = style.new_figure(
        "Do the fitted chances come true?",
        "Fresh deals, in bands of 10%. On the line they do.",
        height=3.8,
        width=5.6,
    )
    axes = figure.subplots()
    drawn = [one for one in summary["calibration"] if one["hands"] >= _FEWEST_HANDS_DRAWN]
    fitted = [100 * one["fitted"] for one in drawn]
    _dots(axes, fitted, [one["success"] for one in drawn], 100, fmt="o", color=style.BLUE, ms=4)
    _against_the_diagonal(axes, "Fitted chance, in %", "Calls made, in %")
    return figure


def people_figure(summary: Summary, found: Interval) -> Figure:
    figure = style.new_figure(
        "The simulation beside people",
        f"Grand Tichu made, for 0 to 3 Aces. Correlation {found['value']:.3f}.",
        height=3.8,
        width=5.6,
    )
    axes, ours = figure.subplots(), [one["success"] for one in summary["groups"]]
    for index, label in enumerate(_HIGH_CARDS):
        theirs = [100 * one for one in GRAND_SUCCESS[index::4]]
        look = {"fmt": _MARKERS[index], "color": style.COLOURS[index], "ms": 5, "label": label}
        _dots(axes, theirs, ours[index : len(GRAND_SUCCESS) : 4], 100, **look)
    _against_the_diagonal(axes, "People, in %", "Simulated, in %")
    axes.legend(frameon=False, fontsize=9)
    return figure


def _against_the_diagonal(axes: Axes, x: str, y: str) -> None:
    axes.plot([0, 100], [0, 100], color=style.MUTED, linewidth=0.8, linestyle="--")
    axes.set(xlim=(0, 100), ylim=(0, 100))
    style.tidy(axes, x=x, y=y)
    axes.grid(color=style.RULE, linewidth=0.7)


def _dots(
    axes: Axes,
    places: Sequence[float],
    estimates: Sequence[Mapping[str, float]],
    scale: float,
    **look: Any,
) -> None:
    value, low, high = (
        scale * np.array([one[part] for one in estimates]) for part in ("value", "low", "high")
    )
    bars = np.maximum([value - low, high - value], 0)
    axes.errorbar(places, value, yerr=bars, linewidth=1.2, **look)
