"""Every kind of run, and the functions that take a run of any kind."""

from typing import TYPE_CHECKING, Any

from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.runs.round_robin_settings import MatchSettings, TournamentSettings
from tichu_sim.studies.analyze.settings import AnalyzeSettings
from tichu_sim.studies.calls.settings import CallSettings
from tichu_sim.studies.compare.settings import CompareSettings
from tichu_sim.studies.experiment.settings import ExperimentSettings
from tichu_sim.studies.review.settings import ReviewSettings
from tichu_sim.studies.simulate.settings import SimulateSettings
from tichu_sim.studies.sweep.settings import SweepSettings
from tichu_sim.studies.train.settings import TrainSettings
from tichu_sim.studies.tune.settings import TuneSettings

if TYPE_CHECKING:
    from tichu_sim.runs.driver import Kind

# Each makes a command.
SETTINGS = (
    *(TournamentSettings, MatchSettings, CallSettings, AnalyzeSettings, ReviewSettings),
    *(SimulateSettings, ExperimentSettings, SweepSettings, TuneSettings, TrainSettings),
    CompareSettings,
)


def kind_named(name: str) -> "Kind":
    """Importing a kind registers it. That is slow, so only the one that is asked for is."""
    from tichu_sim.runs.run import KINDS

    match name:
        case "tournament" | "match":
            import tichu_sim.studies.tournament.run
        case "calls":
            import tichu_sim.studies.calls.run
        case "analyze":
            import tichu_sim.studies.analyze.run
        case "review":
            import tichu_sim.studies.review.run
        case "simulate":
            import tichu_sim.studies.simulate.run
        case "experiment":
            import tichu_sim.studies.experiment.run
        case "compare":
            import tichu_sim.studies.compare.run
        case "sweep":
            import tichu_sim.studies.sweep.run
        case "tune":
            import tichu_sim.studies.tune.run
        case "train":
            import tichu_sim.studies.train.run  # noqa: F401
    if name not in KINDS:
        raise InputError(
            f"this tichu-sim knows no runs of kind {name!r}. Upgrade it, or import the module "
            "that defines them."
        )
    return KINDS[name]


def resume(
    folder: PathArgument,
    *,
    workers: int | None = None,
    address: str | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Any:
    """Play what a run lacks, and write its report. The result is that of an unbroken run.

    It takes a run of any kind, and returns what the function that began it would have.
    """
    from tichu_sim.runs import driver

    options = {"workers": workers, "address": address, "time_limit": time_limit}
    return driver.resume(_kind_of(folder), folder, progress, options)


def load(folder: PathArgument) -> Any:
    """Open a stored run of any kind, and return what the function that made it did."""
    from tichu_sim.runs import driver

    return driver.load(_kind_of(folder), folder)


def report(folder: PathArgument) -> Any:
    """Write a run's summary, tables, figures and report.html again, and return its results."""
    from tichu_sim.runs import driver

    return driver.report(_kind_of(folder), folder)


def _kind_of(folder: PathArgument) -> "Kind":
    from tichu_sim.runs.folder import read_run

    return kind_named(read_run(folder).kind)
