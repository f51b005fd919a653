"""What a sweep says."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.rules import CHOICES
from tichu_sim.reports import style
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.display import ZERO, Column, Table, plus_minus
from tichu_sim.reports.page import Alert, Block, Figures, Findings, Page, Picture, Section, Text
from tichu_sim.runs.result import status_alerts
from tichu_sim.studies.sweep.summary import MEASURES, Summary, label, shown, swept

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CALLS = ("tichu_rate", "tichu_success", "grand_rate", "grand_success")
_PANELS_IN_A_ROW = 3


def flat_rows(summary: Summary) -> list[dict[str, Any]]:
    estimates = [key + suffix for key in MEASURES for suffix in ("", "_change")]
    return [
        flatten(row, estimates, ["value"]) | {"capped_games": row.get("capped_games")}
        for row in summary["values"]
    ]


def page(summary: Summary) -> Page:
    name, keys = swept(summary), shown(summary)
    parts = {
        "Results": [key for key in keys if key not in _CALLS],
        "Calls": [key for key in keys if key in _CALLS],
    }
    tables = []
    for topic, part in parts.items() if keys else ():
        tables.append(_table(summary, f"{topic}, by {name}", part, ""))
        if summary["rule"] or topic == "Results":
            title = f"{topic}: change from {label(summary['baseline'])}, on the same cards"
            tables.append(_table(summary, title, part, "_change"))
    overview = (
        f"{summary['strategy']} against {summary['opponent']}: the same {summary['count']:,} "
        f"{summary['unit']} at each value of {name}."
    )
    method = (
        f"All figures are those of {summary['strategy']}'s team: calls per hand, made per call, "
        "double wins per deal. ± or a range is a 95% interval that holds on its own; a change is "
        "called clear only after allowing for the number of comparisons."
    )
    capped = [
        Alert(
            f"With {name} = {label(row['value'])}, {row['capped_games']:,} of "
            f"{summary['count']:,} games were cut off at the cap on deals, unfinished. Each counts "
            "as half won, so the games won and the deals per game are not those of whole games."
        )
        for row in summary["values"]
        if row.get("capped_games")
    ]
    blocks: list[Block] = [
        Text(overview),
        *status_alerts(summary),
        *capped,
        Findings(list(_findings(summary)) if summary["complete"] else []),
        Picture("effects"),
        *tables,
        Section("Method", [Text(method, "note")]),
    ]
    return Page(f"Sweep of {name}", blocks, {"effects": flat_rows(summary)}, partial(draw, summary))


def _table(summary: Summary, title: str, keys: list[str], suffix: str) -> Table:
    rows = [row for row in summary["values"] if not suffix or row["value"] != summary["baseline"]]
    columns = [Column("value", [label(row["value"]) for row in rows])]
    for key in keys:
        is_rate, is_signed = MEASURES[key].is_rate, bool(suffix) or key == "points_per_deal"
        cells = plus_minus((row[key + suffix] for row in rows), percent=is_rate, signed=is_signed)
        columns.append(Column(MEASURES[key].title + " %" * is_rate, cells))
    return Table(title, columns)


def _findings(summary: Summary) -> Iterator[str]:
    name, baseline = swept(summary), label(summary["baseline"])
    rows = {row["value"]: row for row in summary["values"]}
    moved: dict[str, list[str]] = {}
    for one in summary["clear_changes"]:
        value, key = one["value"], one["measure"]
        is_up = rows[value][f"{key}_change"]["value"] > 0
        if summary["rule"]:
            text = f"{MEASURES[key].title} {'up' if is_up else 'down'}"
            moved.setdefault(f"Clear changes with {name} = {label(value)}", []).append(text)
        else:
            heading = f"Clearly {'better' if is_up else 'worse'} than {baseline}"
            moved.setdefault(f"{heading} in {MEASURES[key].title}", []).append(label(value))
    for heading, items in moved.items():
        yield f"{heading}: {', '.join(items)}."
    if not moved:
        yield f"Too close to tell: no value of {name} differs clearly from {baseline}."


def draw(summary: Summary) -> Figures:
    if not any(row["double_win_rate_change"] for row in summary["values"]):
        return {"effects": None}
    first, *others = shown(summary)
    keys = [first, *(key for key in others if _has_moved(summary, key))]
    wide, small = keys[:1], keys[1:]
    mosaic = [wide * _PANELS_IN_A_ROW]
    for start in range(0, len(small), _PANELS_IN_A_ROW):
        mosaic.append([*small[start:], ".", "."][:_PANELS_IN_A_ROW])
    heights = [2.6 if row[0] in wide else 1.8 for row in mosaic]
    figure = style.new_figure(
        f"The effect of {swept(summary)}",
        f"Change from {label(summary['baseline'])} on the same {summary['count']:,} "
        f"{summary['unit']}, {summary['strategy']} against {summary['opponent']}; 95% intervals.",
        height=sum(heights),
    )
    for key, axes in figure.subplot_mosaic(mosaic, height_ratios=heights).items():  # type: ignore[arg-type]
        _draw_panel(axes, summary, str(key))
    return {"effects": figure}


def _has_moved(summary: Summary, key: str) -> bool:
    return any(row[f"{key}_change"] and row[f"{key}_change"]["value"] for row in summary["values"])


def _draw_panel(axes: "Axes", summary: Summary, key: str) -> None:
    rows, scale = summary["values"], 100 if MEASURES[key].is_rate else 1
    is_setting = summary["rule"] in CHOICES
    places = range(len(rows)) if is_setting else [row["value"] for row in rows]
    changes = [ZERO if r["value"] == summary["baseline"] else r[f"{key}_change"] for r in rows]
    axes.axhline(0, color=style.MUTED, linewidth=0.8)
    marks = "o" if is_setting else "o-"
    style.dots(axes, zip(places, changes, strict=True), scale, fmt=marks, ms=4)
    if is_setting:
        axes.set_xticks(range(len(rows)), [label(row["value"]) for row in rows])
        axes.set_xlim(-0.5, len(rows) - 0.5)
    title = MEASURES[key].title
    axes.set_title(title[0].upper() + title[1:], size=10, color=style.INK, loc="left")
    unit = "percentage points" if MEASURES[key].is_rate else ""
    style.tidy(axes, x=swept(summary), y=unit, grid="both")
