"""What the run folders of an analysis, a review and a sweep share: checks, and a report."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from tichu_sim.fanout.folder import PathArgument, RunFolder, read_run, reopened_run
from tichu_sim.fanout.jobs import Fault, Series, T
from tichu_sim.fanout.pool import Pool
from tichu_sim.fanout.shipping import Profile
from tichu_sim.fanout.store import ChunkStore
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.reports import files
from tichu_sim.reports.display import Table
from tichu_sim.runs.admission import Code, require_same_code
from tichu_sim.runs.entries import Entry
from tichu_sim.studies.resuming import pool_to_resume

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


@dataclass(frozen=True)
class Kind(Generic[T]):
    """A kind of run, from its three steps. Its methods are those that `runs.kinds` asks for."""

    play: Callable[[RunFolder, Pool], None]
    load: Callable[[RunFolder], T]
    write: Callable[[RunFolder, T], None]

    def conduct(self, run: RunFolder, pool: Pool) -> T:
        with pool:
            self.play(run, pool)
        return self._reported(run)

    def resume_run(
        self,
        folder: PathArgument,
        *,
        workers: int | None,
        address: str | None,
        time_limit: float | None,
        progress: bool,
    ) -> T:
        with reopened_run(folder) as run:
            return self.conduct(run, pool_to_resume(run, workers, address, time_limit, progress))

    def load_run(self, folder: PathArgument) -> T:
        return self.load(read_run(folder))

    def report_run(self, folder: PathArgument) -> T:
        with reopened_run(folder) as run:
            return self._reported(run)

    def _reported(self, run: RunFolder) -> T:
        results = self.load(run)
        self.write(run, results)
        return results


def name_of(entry: Entry) -> str:
    return entry.name or Path(entry.source).stem


def admit(run: RunFolder, pool: Pool, specs: Mapping[str, PlayerSpec]) -> dict[str, Profile]:
    """Load the strategies, and refuse to go on with other code than the run began with.

    If one hangs or dies, that is kept as the run's fault, and none is admitted.
    """
    profiles: dict[str, Profile] = {}
    code: Code = {}
    for place, found in pool.inspect(specs).items():
        if isinstance(found, Fault):
            _keep(run, found, f"{Path(specs[place].source).stem} {found.reason}.")
            return {}
        profiles[place] = found
        code |= found.code
    require_same_code(run.path, "a strategy", run.manifest.get("code", code), code)
    run.save(code=code)
    return profiles


def fill(
    run: RunFolder,
    pool: Pool,
    store: ChunkStore,
    series: Sequence[Series[bytes]],
    unit: str,
    blame: Callable[[Fault], str],
) -> None:
    """Play what is missing."""
    with keeping_fault(run, blame):
        pool.fill(store, series, unit=unit)


@contextmanager
def keeping_fault(run: RunFolder, blame: Callable[[Fault], str]) -> Iterator[None]:
    """A strategy's fault ends the run, and is kept for its report."""
    run.save(fault=None)
    try:
        yield
    except Fault as fault:
        _keep(run, fault, blame(fault))


def _keep(run: RunFolder, fault: Fault, reason: str) -> None:
    run.save(fault={"reason": reason, "hook": fault.hook})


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
