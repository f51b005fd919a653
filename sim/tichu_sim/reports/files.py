"""The files of a report, laid out alike for every kind of run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tichu_sim.files import write_atomically
from tichu_sim.reports.csv_files import csv_bytes
from tichu_sim.reports.page import Page

REPORT = "report.html"


def write_report(folder: Path, summary: Mapping[str, Any], page: Page) -> None:
    from tichu_sim.reports.charts import chart_of
    from tichu_sim.reports.html import report_html

    text = json.dumps(summary, indent=2, allow_nan=False) + "\n"
    write_atomically(folder / "summary.json", text.encode())
    tables, figures = (folder / ("" if page.is_flat else name) for name in ("tables", "figures"))
    for name, rows in page.rows.items():
        _write(tables / f"{name}.csv", csv_bytes(rows) if rows else None)
    charts = {}
    for name, figure in page.draw().items():
        if figure:
            charts[name] = chart_of(figure)
        _write(figures / f"{name}.png", charts[name].wide if figure else None)
    write_atomically(folder / REPORT, report_html(page, charts).encode())


def _write(path: Path, data: bytes | None) -> None:
    """What has nothing to show is removed: left from an earlier report, it would mislead."""
    if data is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, data, sync=False)
