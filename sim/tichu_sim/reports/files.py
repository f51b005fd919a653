"""The files of a report, laid out alike for every kind of run.

What has nothing to show is removed: left from an earlier report, it would mislead.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.reports.csv_files import write_csv
from tichu_sim.runs.store import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def write_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    text = json.dumps(summary, indent=2, allow_nan=False) + "\n"
    write_atomically(folder / "summary.json", text.encode())


def write_tables(folder: Path, tables: Mapping[str, Sequence[Mapping[str, Any]]]) -> None:
    for name, rows in tables.items():
        path = _cleared(folder / "tables" / f"{name}.csv")
        if rows:
            write_csv(path, rows)


def write_figures(
    folder: Path, figures: Mapping[str, "Figure"], names: Iterable[str]
) -> dict[str, Any]:
    """`names` are all that this kind of run can have. Returns what a page needs to show them."""
    from tichu_sim.reports.style import png

    images = {name: png(figure) for name, figure in figures.items()}
    for name in names:
        path = _cleared(folder / "figures" / f"{name}.png")
        if name in images:
            path.write_bytes(images[name])
    descriptions = {name: figure.get_label() for name, figure in figures.items()}
    return {"images": images, "descriptions": descriptions}


def write_page(folder: Path, template: str, **context: Any) -> Path:
    from tichu_sim.reports.html import render

    path = folder / "report.html"
    write_atomically(path, render(__package__, template, **context).encode())
    return path


def _cleared(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    return path
