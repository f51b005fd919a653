"""Write a tournament's report: CSV tables, PNG figures and one page that holds everything."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tichu_sim.reports import findings, standings
from tichu_sim.reports.csv_files import write_csv
from tichu_sim.reports.figures import FIGURE_NAMES, tournament_figures
from tichu_sim.reports.pages import render
from tichu_sim.reports.standings import Summary
from tichu_sim.reports.style import png
from tichu_sim.reports.tables import tournament_tables


def write_report(
    folder: Path,
    summary: Summary,
    about: Mapping[str, Any],
    *,
    links: Mapping[tuple[str, str, int], str] | None = None,
) -> Path:
    """Write `tables/`, `figures/` and `report.html` in a run's folder, and return the page's path.

    `about` is listed at the foot of the page, but for its `title`, which heads it. `links` gives
    the pages of notable deals by (a, b, deal number), as paths relative to the folder.
    """
    figures = tournament_figures(summary)
    images = {name: png(figure) for name, figure in figures.items()}
    _write_tables(folder / "tables", tournament_tables(summary))
    _write_images(folder / "figures", images)
    page = render(
        "tournament.html",
        title=about.get("title") or ("Tichu match" if summary["match"] else "Tichu tournament"),
        about={key: value for key, value in about.items() if key != "title"},
        summary=summary,
        overview=findings.overview(summary),
        findings=findings.findings(summary),
        faults=findings.faults(summary),
        ranking=standings.ranking_table(summary),
        pairings=standings.pairings_table(summary, detailed=True),
        calls=standings.calls_table(summary),
        planning=standings.planning_tables(summary),
        images=images,
        descriptions={name: figure.get_label() for name, figure in figures.items()},
        links=links or {},
    )
    path = folder / "report.html"
    path.write_bytes(page.encode())
    return path


# What has nothing to show is removed: left from before a disqualification, it would mislead.
def _write_tables(folder: Path, tables: Mapping[str, list[dict[str, Any]]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        if rows:
            write_csv(folder / f"{name}.csv", rows)
        else:
            (folder / f"{name}.csv").unlink(missing_ok=True)


def _write_images(folder: Path, images: Mapping[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name in FIGURE_NAMES:
        if name in images:
            (folder / f"{name}.png").write_bytes(images[name])
        else:
            (folder / f"{name}.png").unlink(missing_ok=True)
