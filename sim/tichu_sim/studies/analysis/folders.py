"""What the run folders of a review and of a sweep share: their checks, and their report."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from tichu_sim._version import __version__
from tichu_sim.errors import InputError
from tichu_sim.fanout.folder import MANIFEST, PathArgument, RunFolder, read_run, reopened_run
from tichu_sim.fanout.jobs import Fault, Series, T
from tichu_sim.fanout.pool import DEFAULT_TIME_LIMIT, Pool
from tichu_sim.fanout.shipping import Profile
from tichu_sim.fanout.store import ChunkStore, write_atomically
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.reports.csv_files import write_csv
from tichu_sim.reports.display import Table
from tichu_sim.runs import config
from tichu_sim.runs.admission import Code, require_same_code
from tichu_sim.runs.entries import Entry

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
    write: Callable[[T], None]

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
            stored = _settings_in(run).get("time_limit", DEFAULT_TIME_LIMIT)
            given = {"time_limit": stored if time_limit is None else time_limit}
            limit = config.validate(_Patience, given, "", base=None).time_limit
            return self.conduct(run, Pool(workers, address, time_limit=limit, progress=progress))

    def load_run(self, folder: PathArgument) -> T:
        return self.load(read_run(folder))

    def report_run(self, folder: PathArgument) -> T:
        with reopened_run(folder) as run:
            return self._reported(run)

    def _reported(self, run: RunFolder) -> T:
        results = self.load(run)
        self.write(results)
        return results


class _Patience(config.Table):
    time_limit: config.Seconds


def name_of(entry: Entry) -> str:
    return entry.name or Path(entry.source).stem


def stored_settings(model: type[config.TableT], run: RunFolder) -> config.TableT:
    return config.validate(model, _settings_in(run), str(run.path / MANIFEST), base=None)


def _settings_in(run: RunFolder) -> dict[str, Any]:
    if not isinstance(run.manifest.get("settings"), dict):
        raise InputError(f"{run.path / MANIFEST}: damaged: it has no settings.")
    return run.manifest["settings"]


def admit(run: RunFolder, pool: Pool, specs: Mapping[str, PlayerSpec]) -> dict[str, Profile]:
    """Load the strategies, and refuse to go on with other code than the run began with."""
    if (version := run.manifest.get("version")) != __version__:
        raise InputError(f"{run.path}: was begun by tichu-sim {version}. Start a new run.")
    profiles: dict[str, Profile] = {}
    code: Code = {}
    for place, found in pool.inspect(specs).items():
        if isinstance(found, Fault):
            raise InputError(f"{place}: does not load: it {found.reason}.")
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
    """Play what is missing. A strategy's fault ends the run, and is kept for its report."""
    run.save(fault=None)
    try:
        pool.fill(store, series, unit=unit)
    except Fault as fault:
        run.save(fault=blame(fault))


def warnings(summary: Mapping[str, Any]) -> list[str]:
    if summary["fault"]:
        return [f"The run stopped early, because {summary['fault']}"]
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
    folder: Path,
    summary: Mapping[str, Any],
    page: Page,
    rows: Mapping[str, Sequence[Mapping[str, Any]]],
    figures: Mapping[str, "Figure"],
) -> None:
    from tichu_sim.reports.pages import render
    from tichu_sim.reports.style import png

    text = json.dumps(summary, indent=2, allow_nan=False) + "\n"
    write_atomically(folder / "summary.json", text.encode())
    for part in ("tables", "figures"):
        (folder / part).mkdir(exist_ok=True)
    for name, table in rows.items():
        write_csv(folder / "tables" / f"{name}.csv", table)
    images = []
    for name, figure in figures.items():
        images.append((png(figure), figure.get_label()))
        write_atomically(folder / "figures" / f"{name}.png", images[-1][0])
    about = {key: summary[key] for key in ("strategy", "seed")} | {"tichu-sim": __version__}
    html = render("analysis.html", title=page.title, page=page, images=images, about=about)
    write_atomically(folder / "report.html", html.encode())
