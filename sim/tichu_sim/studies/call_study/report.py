"""Write a call study's report, and print its summary."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from tichu_sim.engine.rules import PRESETS
from tichu_sim.reports.csv_files import write_csv
from tichu_sim.reports.display import Table
from tichu_sim.reports.pages import render
from tichu_sim.reports.terminal import Printer
from tichu_sim.runs.entries import Entry
from tichu_sim.studies.call_study import tables, wording
from tichu_sim.studies.call_study.bands import BATCHES
from tichu_sim.studies.call_study.stored import StoredStudy
from tichu_sim.studies.call_study.wording import Summary


def print_study(summary: Summary, file: TextIO | None = None) -> None:
    printer, shown = Printer(file), _tables(summary, detailed=False)
    if summary["deals"]:
        printer.say(wording.overview(summary))
        for name in ("groups", "logs", "rule"):
            if name in shown:
                printer.table(shown[name])
        printer.say()
        printer.say(wording.rule(summary), style="bold")
        if "rules" in shown:
            printer.table(shown["rules"])
    if findings := list(wording.findings(summary)):
        printer.say()
    for sentence in findings:
        printer.say(sentence)
    for sentence in wording.warnings(summary):
        printer.say()
        printer.say(sentence, style="bold")


def write_report(study: StoredStudy, summary: Summary) -> None:
    """Write `tables/`, `figures/` and `report.html` in the study's folder."""
    from tichu_sim.reports.style import png
    from tichu_sim.studies.call_study.figures import FIGURE_NAMES, call_figures

    figures = call_figures(summary)
    images = {name: png(figure) for name, figure in figures.items()}
    for name, rows in tables.flat_tables(summary).items():
        path = _cleared(study.path / "tables" / f"{name}.csv")
        if rows:
            write_csv(path, rows)
    for name in FIGURE_NAMES:
        path = _cleared(study.path / "figures" / f"{name}.png")
        if name in images:
            path.write_bytes(images[name])
    page = render(
        "calls.html",
        title=study.settings.title or f"When to call {wording.subject(summary)}",
        summary=summary,
        wording=wording,
        findings=list(wording.findings(summary)),
        tables=_tables(summary, detailed=True),
        images=images,
        descriptions={name: figure.get_label() for name, figure in figures.items()},
        batches=BATCHES,
        about=_about(study, summary),
    )
    (study.path / "report.html").write_bytes(page.encode())


def _cleared(path: Path) -> Path:
    """A file left from an earlier report would mislead, if this one has nothing to put there."""
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    return path


def _tables(summary: Summary, *, detailed: bool) -> dict[str, Table]:
    """Those that have something to show."""
    shown = {"groups": tables.groups_table(summary, detailed=detailed)}
    if summary["rule"]:
        shown |= {"rule": tables.rule_table(summary), "counts": tables.counts_table(summary)}
    if summary["rules"]:
        shown["rules"] = tables.rules_table(summary)
    if summary["breakdowns"]:
        shown["breakdowns"] = tables.breakdowns_table(summary)
    if summary["game_scores"]:
        shown["needed"] = tables.score_table(summary, "needed", "The chance needed, in %")
        shown["win"] = tables.score_table(summary, "win", "The chance to win the game, in %")
    if summary["logs"]:
        shown["logs"] = tables.logs_table(summary)
    return shown


def _about(study: StoredStudy, summary: Summary) -> dict[str, Any]:
    settings = study.settings
    preset = next((name for name, rules in PRESETS.items() if rules == settings.rules), None)
    return {
        "strategy": _without_folders(settings.strategy),
        "forked deals": f"{summary['deals']:,}",
        "ordinary deals": f"{summary['plain_deals']:,}",
        "seed": str(settings.seed),
        "rules": preset or asdict(settings.rules),
        "tichu-sim": study.folder.manifest.get("version"),
    }


def _without_folders(entry: Entry) -> list[Any]:
    """Reports get published."""
    player = entry.player and {"player": _without_folders(entry.player)}
    return list(filter(None, (Path(entry.source).name, entry.params, player)))
