"""Write a call study's report, and print its summary."""

from typing import Any, TextIO

from tichu_sim.reports import files
from tichu_sim.reports.about import described_entry, described_rules
from tichu_sim.reports.display import Table
from tichu_sim.reports.terminal import Printer
from tichu_sim.studies.calls import tables, wording
from tichu_sim.studies.calls.bands import BATCHES
from tichu_sim.studies.calls.stored import StoredStudy
from tichu_sim.studies.calls.wording import Summary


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
    from tichu_sim.studies.calls.figures import FIGURE_NAMES, call_figures

    files.write_tables(study.path, tables.flat_tables(summary))
    files.write_page(
        study.path,
        "calls.html",
        title=study.settings.title or f"When to call {wording.subject(summary)}",
        summary=summary,
        wording=wording,
        findings=list(wording.findings(summary)),
        tables=_tables(summary, detailed=True),
        batches=BATCHES,
        about=_about(study, summary),
        **files.write_figures(study.path, call_figures(summary), FIGURE_NAMES),
    )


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
    return {
        "strategy": described_entry(settings.strategy),
        "forked deals": f"{summary['deals']:,}",
        "ordinary deals": f"{summary['plain_deals']:,}",
        "seed": str(settings.seed),
        "rules": described_rules(settings.rules),
        "tichu-sim": study.folder.manifest.get("version"),
    }
