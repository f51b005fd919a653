"""Write a tournament's report: CSV tables, PNG figures and one page that holds everything."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tichu_sim.reports import files
from tichu_sim.studies.tournament import findings, standings
from tichu_sim.studies.tournament.figures import FIGURE_NAMES, tournament_figures
from tichu_sim.studies.tournament.standings import Summary
from tichu_sim.studies.tournament.tables import tournament_tables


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
    files.write_tables(folder, tournament_tables(summary))
    return files.write_page(
        folder,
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
        links=links or {},
        **files.write_figures(folder, tournament_figures(summary), FIGURE_NAMES),
    )
