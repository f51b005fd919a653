"""The figures of a tournament."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tichu_sim.reports import style
from tichu_sim.reports.display import Interval, plus_minus, reach
from tichu_sim.reports.page import Figures
from tichu_sim.studies.tournament.ranking import (
    Record,
    by_rating,
    gauntlet_of,
    ranked,
    ranked_pairings,
    shown_rating,
    turned,
)
from tichu_sim.studies.tournament.summary import Summary, level
from tichu_sim.studies.tournament.tables import CALL_TITLES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PAIRINGS_DRAWN = 28
_LEAST_COLOUR_SPAN = 10.0  # points or percent, so that a trifle stays pale
_STRATEGIES_WITH_ROOM_FOR_INTERVALS = 10
_STRATEGIES_WITH_ROOM_FOR_NUMBERS = 30


def draw(summary: Summary) -> Figures:
    has_deals = bool(summary["deals"])
    return {
        "ratings": ratings_figure(summary) if summary["ratings"]["groups"] else None,
        "head_to_head": head_to_head_figure(summary) if has_deals else None,
        "points_per_deal": points_figure(summary) if has_deals else None,
        "calls": calls_figure(summary) if has_deals else None,
    }


def ratings_figure(summary: Summary) -> "Figure":
    rated = [one for one in by_rating(summary) if one["rating"]]
    groups = summary["ratings"]["groups"]
    apart = " Ratings do not compare across a dashed line." if len(groups) > 1 else ""
    figure = _ladder(
        "Ratings",
        f"Fitted over all pairings. Bars are {level(summary)}s.{apart}",
        style.plot_labels(one["name"] for one in rated),
        [rating for one in rated if (rating := shown_rating(one))],
        f"Rating, in {summary['ratings']['scale']} ({summary['ratings']['anchor']})",
    )
    for rows_above in np.cumsum([len(group) for group in groups[:-1]]):
        figure.axes[0].axhline(rows_above - 0.5, color=style.MUTED, linestyle="--", linewidth=1)
    return figure


def points_figure(summary: Summary) -> "Figure":
    pairings = [one for one in ranked_pairings(summary) if one["deals"]]
    closest = sorted(pairings, key=lambda one: abs(one["points_per_deal"]["value"]))
    drawn = sorted(closest[:PAIRINGS_DRAWN], key=pairings.index)
    which = f"The {len(drawn)} closest of {len(pairings)} pairings. " * (drawn != pairings)
    names = [one["name"] for one in ranked(summary)]
    label = dict(zip(names, style.plot_labels(names, 18), strict=True))
    return _ladder(
        "Points per deal",
        f"{which}Bars are {level(summary)}s.",
        [f"{label[one['a']]}  vs  {label[one['b']]}" for one in drawn],
        [one["points_per_deal"] for one in drawn],
        "Points per deal: the first strategy's score minus the second's",
    )


def _ladder(
    title: str, subtitle: str, labels: Sequence[str], estimates: Sequence[Interval], axis: str
) -> "Figure":
    figure = style.ladder(title, subtitle, labels, estimates, axis)
    [axes] = figure.axes
    # After a million deals the bars are narrower than the dots, so they are spelled out too.
    beside = axes.get_yaxis_transform()
    for row, text in enumerate(plus_minus(estimates, signed=True)):
        axes.text(1.02, row, text, transform=beside, va="center", size=9, color=style.INK)
    return figure


def calls_figure(summary: Summary) -> "Figure":
    strategies = [one for one in ranked(summary) if one["deals"]]
    figure = style.new_figure(
        "How often each strategy calls, and succeeds",
        f"Over all opponents. Bars are {level(summary)}s.",
        height=1.0 + style.ROW_HEIGHT * len(strategies),
    )
    panels = figure.subplots(1, len(CALL_TITLES), gridspec_kw={"wspace": 0.08})
    for axes, key in zip(panels, CALL_TITLES, strict=True):
        _draw_calls(axes, key, [one[key] for one in strategies])
    panels[0].set_yticks(range(len(strategies)), style.plot_labels(s["name"] for s in strategies))
    return figure


def _draw_calls(axes: "Axes", key: str, estimates: Sequence[Interval | None]) -> None:
    is_success = key.endswith("success")
    colour = style.BLUE if key.startswith("tichu") else style.ORANGE
    style.dots(axes, enumerate(estimates), 100, in_rows=True, color=colour)
    most = 100 if is_success else max(1, *(110 * one["high"] for one in estimates if one))
    axes.set(xlim=(-0.05 * most, 1.05 * most), ylim=(len(estimates) - 0.5, -0.5), yticks=[])
    axes.locator_params("x", nbins=4, steps=[1, 2, 2.5, 5, 10] if is_success else [1, 2, 5])
    axes.hlines(range(len(estimates)), -most, 2 * most, style.RULE, linewidth=0.7, zorder=0)
    unit = "% of calls" if is_success else "% of hands"
    style.tidy(axes, x=unit, title=CALL_TITLES[key], grid="x")
    for row, estimate in enumerate(estimates):
        if estimate is None:
            axes.text(50, row, "no calls", size=8, color=style.MUTED, ha="center", va="center")


def head_to_head_figure(summary: Summary) -> "Figure":
    everyone = [one["name"] for one in ranked(summary) if one["deals"]]
    names = everyone[:_STRATEGIES_WITH_ROOM_FOR_NUMBERS]
    if (first := gauntlet_of(summary)) and first not in names:
        names[-1] = first
    cells = _cells(summary, names)
    in_games = bool(summary["games"])
    key, even, scale = ("game_win_rate", 50, 100) if in_games else ("points_per_deal", 0, 1)
    values = np.full((len(names), len(names)), np.nan)
    for place, pairing in cells.items():
        values[place] = scale * pairing[key]["value"]
    span = max(float(np.nanmax(np.abs(values - even))), _LEAST_COLOUR_SPAN)

    labels = style.plot_labels(names, 18)
    is_slanted = len(names) * max(map(len, labels)) > 60
    is_roomy = len(names) <= _STRATEGIES_WITH_ROOM_FOR_INTERVALS
    widest = math.ceil(max(scale * reach(pairing[key]) for pairing in cells.values()))
    intervals = f"with {level(summary)}s" + ("" if is_roomy else f" of ±{widest} at most")
    figure = style.new_figure(
        "Head to head" + f": the best {len(names)} of {len(everyone)}" * (names != everyone),
        f"The row against the column, {intervals}. In brackets: too close to tell.",
        height=max(min(1.2 + 0.6 * len(names), 6.5), 0.28 * len(names)) + 0.7 * is_slanted,
        width=max(style.WIDTH, 2.2 + 0.33 * len(names), 10 * (len(names) > 14)),
    )
    axes = figure.add_subplot()
    edges = np.arange(len(names) + 1) - 0.5
    mesh = axes.pcolormesh(edges, edges, values, cmap=style.worse_to_better(), ec="white", lw=1)
    # Short of the deepest colours, so that dark numbers can be read on every cell.
    mesh.set_clim(even - 1.5 * span, even + 1.5 * span)
    axes.invert_yaxis()
    axes.set_yticks(range(len(names)), labels)
    axes.set_xticks(range(len(names)), labels)
    if is_slanted:
        for label in axes.get_xticklabels():
            label.set(rotation=40, ha="right", rotation_mode="anchor")
    style.tidy(axes, x="Opponent", y="Strategy")
    bar = figure.colorbar(mesh, fraction=0.04, pad=0.02, aspect=30)
    bar.ax.set_ylim(even - span, even + span)
    style.tidy(bar.ax, y="Games won, %" if in_games else "Points per deal")
    _write_cells(axes, cells, in_games, is_roomy)
    return figure


def _cells(summary: Summary, names: Sequence[str]) -> dict[tuple[int, int], Record]:
    return {
        (names.index(side["a"]), names.index(side["b"])): side
        for pairing in summary["pairings"]
        if pairing["deals"] and pairing["a"] in names and pairing["b"] in names
        for side in (turned(pairing), pairing)
    }


def _write_cells(
    axes: "Axes", cells: dict[tuple[int, int], Record], in_games: bool, is_roomy: bool
) -> None:
    estimates = [one["game_win_rate" if in_games else "points_per_deal"] for one in cells.values()]
    if is_roomy:
        texts = plus_minus(estimates, percent=in_games, signed=not in_games)
    else:
        texts = [f"{100 * e['value']:.0f}" if in_games else f"{e['value']:z.0f}" for e in estimates]
    for ((row, column), pairing), text in zip(cells.items(), texts, strict=True):
        value, _, reach = text.partition(" ")
        shown = value if pairing["better"] is not None else f"({value})"
        written = axes.text(column, row, f"{shown}\n{reach}".strip(), ha="center", va="center")
        written.set(size=9 if is_roomy else 7.5, color="black", in_layout=False)
