"""The results of a stored run, as DataFrames and figures, and as the files of its report."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from tichu_sim.errors import InputError
from tichu_sim.reports.about import described_entry, described_rules
from tichu_sim.reports.files import write_summary
from tichu_sim.reports.notebook import Printable
from tichu_sim.runs.faults import faults_with_commands, write_fault_configs
from tichu_sim.runs.folder import PathArgument
from tichu_sim.runs.pairings import empty_table
from tichu_sim.runs.round_robin import StoredRun
from tichu_sim.runs.round_robin_settings import MatchSettings
from tichu_sim.studies import kinds
from tichu_sim.studies.tournament.notable import notable_links

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from tichu_sim.workers.pool import Pool


class Results(Printable):
    """A tournament or a match. `load` opens one; docs/runs.md describes the columns.

    `folder` is where it is stored, and `summary` is what summary.json holds.
    """

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self.folder: Path = run.path
        self.summary: dict[str, Any] = _summarize(run)

    @cached_property
    def deals(self) -> "DataFrame":
        """A row for each deal, by pairing and then by number. It is read when first asked for."""
        import pandas as pd

        run = self._run
        if run.settings.totals_only:
            raise InputError(f"{run.path}: this run keeps totals only, so it has no rows.")
        tables = [table for pairing in run.pairings() for table in run.tables(pairing)]
        whole = pa.concat_tables(tables or [empty_table(run.settings.games is not None)])
        frame: DataFrame = whole.to_pandas()
        # The same categories in both columns, so that one can be compared with the other.
        return frame.astype(dict.fromkeys("ab", pd.CategoricalDtype(run.names)))

    @property
    def pairings(self) -> "DataFrame":
        """A row for each pairing, with each estimate's interval in `_low` and `_high` columns."""
        return self._frame("pairings")

    @property
    def strategies(self) -> "DataFrame":
        """A row for each strategy, the best first."""
        return self._frame("strategies")

    def _frame(self, name: str) -> "DataFrame":
        import pandas as pd

        from tichu_sim.studies.tournament.tables import tournament_tables

        return pd.DataFrame(tournament_tables(self.summary)[name])

    def figures(self) -> dict[str, "Figure"]:
        """The report's figures, by name."""
        from tichu_sim.studies.tournament.figures import tournament_figures

        return tournament_figures(self.summary)

    def _print(self) -> None:
        from tichu_sim.reports.terminal import print_summary

        print_summary(self.summary)

    def __repr__(self) -> str:
        names = ", ".join(self._run.names)
        return f"<Results of {self.summary['deals']:,} deals among {names} in {self.folder}>"


def load(folder: PathArgument) -> Results:
    """Open a stored run. A run of another kind gives what the function that made it returns."""
    results: Results = kinds.handler(folder, "load")(folder)
    return results


def report(folder: PathArgument) -> Results:
    """Write a run's summary, tables, figures and report.html again, and return its results."""
    results: Results = kinds.handler(folder, "report")(folder)
    return results


def _summarize(run: StoredRun) -> dict[str, Any]:
    from tichu_sim.stats.sequential import decide
    from tichu_sim.studies.tournament.summary import summarize

    settings = run.settings
    totals = {pairing.names: run.totals(pairing.series) for pairing in run.pairings()}
    decision = None
    if isinstance(settings, MatchSettings) and totals:
        [played] = totals.values()
        decision = decide(played, precision=settings.precision, alpha=settings.alpha)
    summary = summarize(run.names, totals, faults_with_commands(run), decision=decision)
    return summary | {"complete": all(2 * one.pairs == run.count for one in totals.values())}


def write_outputs(run: StoredRun, pool: "Pool | None" = None) -> Results:
    from tichu_sim.studies.tournament.page import write_report

    results = Results(run)
    write_summary(run.path, results.summary)
    write_fault_configs(run)
    links = notable_links(run, results.summary["notable"], pool)
    write_report(run.path, results.summary, _about(run, results.summary["complete"]), links=links)
    return results


def _about(run: StoredRun, is_complete: bool) -> dict[str, Any]:
    """Reports get published, so this names files without their folders."""
    settings = run.settings
    title = settings.title or f"Tichu {run.folder.kind}"
    about: dict[str, Any] = {
        "title": title if is_complete else f"{title} (not finished)",
        "schedule": f"gauntlet of {run.names[0]}" if settings.gauntlet else "round robin",
        f"{settings.unit} per pairing": f"{run.count:,}",
        "seed": str(settings.seed),
        "rules": described_rules(settings.rules),
        "strategies": dict(zip(run.names, map(described_entry, settings.strategies), strict=True)),
        "tichu-sim": run.folder.manifest.get("version"),
    }
    if settings.start:
        about["numbered from"] = str(settings.start)
    if settings.games:
        about["cap on a game's deals"] = f"{settings.max_game_deals:,}"
    return about
