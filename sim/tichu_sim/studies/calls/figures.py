"""The figures of a call study."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.reports import style
from tichu_sim.reports.display import Interval, plus_minus, value_and_interval
from tichu_sim.reports.page import Figures
from tichu_sim.studies.calls import wording
from tichu_sim.studies.calls.people import GRAND_SUCCESS
from tichu_sim.studies.calls.summary import Record, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARKERS = ("o", "s", "^", "D")
_FEWEST_HANDS_DRAWN = 30
_RULE_LOOKS: dict[str, dict[str, Any]] = {
    "derived": {"label": "the rule for the table", "fmt": "D", "color": style.ORANGE},
    "thumb_not_over_partner": {"label": "the rule of thumb", "fmt": "s", "color": style.INK},
}


def call_figures(summary: Summary) -> Figures:
    scores, correlation = summary["game_scores"], summary["people_correlation"]
    has_needs = any(one["needed"] for one in scores)
    return {
        "groups": groups_figure(summary) if any(one["gain"] for one in summary["groups"]) else None,
        "sweep": sweep_figure(summary) if summary["chances"] else None,
        "calibration": calibration_figure(summary) if summary["chances"] else None,
        "call_from": score_figure(summary, "call_from") if summary["rule"] and has_needs else None,
        "needed": score_figure(summary, "needed") if has_needs else None,
        "win": score_figure(summary, "win") if scores else None,
        "people": people_figure(summary, correlation) if correlation else None,
    }


def groups_figure(summary: Summary) -> "Figure":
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
        _grid(axes, goodness, texts, wording.HIGH_CARDS, range(5))
        style.tidy(axes, y="Aces", title=title)
    return figure


def score_figure(summary: Summary, key: str) -> "Figure":
    title, subtitle = "Your chance to win the game, in %", "Between teams of equal strength."
    if key != "win":
        what = "the chance that you need, in %" if key == "needed" else "the count to call from"
        title = f"{wording.subject(summary)}: {what}"
        subtitle = "Blue: call more freely. Orange: hold back. A dash: too few deals to tell."
    figure = style.new_figure(title, subtitle, height=4.8)
    axes, records = figure.subplots(), summary["game_scores"]
    scores = sorted({one["own"] for one in records})
    values = _values([one["win" if key == "win" else "needed"] for one in records])
    goodness = values if key == "win" else 1 - values
    _grid(axes, goodness, wording.score_cells(records, key), scores, scores)
    style.tidy(axes, x="Their score", y="Your score")
    return figure


def _values(estimates: Sequence[Interval | None]) -> NDArray[np.float64]:
    return np.array([one["value"] if one else np.nan for one in estimates])


def _grid(
    axes: "Axes",
    goodness: NDArray[np.float64],
    texts: Sequence[str],
    columns: Sequence[Any],
    rows: Sequence[Any],
) -> None:
    """Texts row by row, each on the colour of a goodness from 0 to 1."""
    shades = goodness.reshape(len(rows), -1)
    axes.imshow(shades, cmap=style.worse_to_better(), vmin=0, vmax=1, aspect="auto", alpha=0.7)
    for index, text in enumerate(texts):
        row, column = divmod(index, len(columns))
        value, reach = value_and_interval(text)
        axes.text(column, row + 0.05, value, ha="center", size=9, color=style.INK)
        if reach:
            axes.text(column, row + 0.36, reach, ha="center", size=8, color=style.INK)
    axes.set_xticks(range(len(columns)), list(map(str, columns)))
    axes.set_yticks(range(len(rows)), list(map(str, rows)))


def sweep_figure(summary: Summary) -> "Figure":
    span = wording.best_range(summary)
    green = (
        f" Green: the best range, {100 * span[1]:g}% down to {100 * span[0]:g}%." if span else ""
    )
    figure = style.new_figure(
        "Call more often, and make fewer",
        f"A dot for each chance from which you might call.{green}",
        height=3.3,
    )
    inside = [one["call_rate"]["value"] for one in summary["sweep"] if one["in_best_range"]]
    widest = max(2 * max(inside, default=0.25), 0.2)
    drawn = [one for one in summary["sweep"] if one["gain"] and one["call_rate"]["value"] <= widest]
    panels = (("success", "Calls made, in %", 100), ("points", "Points gained per hand dealt", 1))
    for axes, (key, title, scale) in zip(figure.subplots(1, 2), panels, strict=True):
        style.dots(axes, _by_call_rate(drawn, key), scale, fmt="o-", ms=3, capsize=0)
        if span:
            axes.axvspan(100 * min(inside), 100 * max(inside), color=style.GREEN, alpha=0.18)
        for rule in summary["rules"]:
            if look := _RULE_LOOKS.get(rule["rule"]):
                style.dots(axes, _by_call_rate([rule], key), scale, zorder=3, **look)
        style.tidy(axes, x="Hands that call, in %", y=title, grid="both")
    figure.axes[1].axhline(0, color=style.MUTED, linewidth=0.8)
    style.legend(figure.axes[0], frameon=True, framealpha=1)
    return figure


def _by_call_rate(records: Sequence[Record], key: str) -> list[tuple[float, Interval]]:
    return [(100 * one["call_rate"]["value"], one[key]) for one in records if one[key]]


def calibration_figure(summary: Summary) -> "Figure":
    figure = style.new_figure(
        "Do the estimated chances come true?",
        "They do where a dot is on the line. Each dot has hands of like chance.",
        height=3.8,
        width=5.6,
    )
    axes = figure.subplots()
    drawn = [one for one in summary["calibration"] if one["hands"] >= _FEWEST_HANDS_DRAWN]
    style.dots(axes, [(100 * one["fitted"], one["success"]) for one in drawn], 100, ms=4)
    _against_the_diagonal(axes, "Estimated chance, in %", "Calls made, in %")
    return figure


def people_figure(summary: Summary, found: Interval) -> "Figure":
    figure = style.new_figure(
        "The simulation beside people",
        f"Grand Tichu made, for 0 to 3 Aces. Correlation {found['value']:.3f}.",
        height=3.8,
        width=5.6,
    )
    axes, ours = figure.subplots(), [one["success"] for one in summary["groups"]]
    for index, label in enumerate(wording.HIGH_CARDS):
        theirs = [100 * one for one in GRAND_SUCCESS[index::4]]
        both = zip(theirs, ours[index::4], strict=False)
        style.dots(axes, both, 100, fmt=_MARKERS[index], color=style.COLOURS[index], label=label)
    _against_the_diagonal(axes, "People, in %", "Simulated, in %")
    style.legend(axes)
    return figure


def _against_the_diagonal(axes: "Axes", x: str, y: str) -> None:
    axes.plot([0, 100], [0, 100], color=style.MUTED, linewidth=0.8, linestyle="--")
    axes.set(xlim=(0, 100), ylim=(0, 100))
    style.tidy(axes, x=x, y=y, grid="both")
