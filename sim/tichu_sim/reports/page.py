"""The report of an analysis, a review or a sweep, for the terminal and as files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tichu_sim.reports import files
from tichu_sim.reports.display import Table
from tichu_sim.runs.folder import RunFolder

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Page:
    """What a result says, the same in the terminal and in report.html."""

    title: str
    overview: str
    warnings: Sequence[str]
    findings: Sequence[str]
    tables: Sequence[Table]
    method: str


def warnings(summary: Mapping[str, Any]) -> list[str]:
    if summary["fault"]:
        return [f"The run stopped early, because {summary['fault']['reason']}"]
    return [] if summary["complete"] else ["It is not finished: `tichu-sim resume` plays the rest."]


def print_page(page: Page) -> None:
    from tichu_sim.reports.terminal import Printer

    printer = Printer()
    printer.say(page.overview)
    for table in page.tables:
        printer.table(table)
    printer.say()
    for sentence in (*page.findings, *page.warnings):
        printer.say(sentence, style="bold")
    printer.say(page.method, style="dim")


def write_report(
    run: RunFolder,
    summary: Mapping[str, Any],
    page: Page,
    rows: Mapping[str, Sequence[Mapping[str, Any]]],
    figures: Mapping[str, "Figure"],
    figure_names: Sequence[str],
    about: Mapping[str, Any],
) -> None:
    files.write_summary(run.path, summary)
    files.write_tables(run.path, rows)
    files.write_page(
        run.path,
        "findings.html",
        title=page.title,
        page=page,
        about={**about, "seed": str(summary["seed"]), "tichu-sim": run.manifest.get("version")},
        **files.write_figures(run.path, figures, figure_names),
    )
