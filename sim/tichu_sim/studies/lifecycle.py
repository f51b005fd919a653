"""The life of a study in its folder: admit the strategies, play, keep a fault, resume."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic

from tichu_sim._version import __version__
from tichu_sim.errors import InputError
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.runs import config
from tichu_sim.runs.folder import MANIFEST, PathArgument, RunFolder, read_run, reopened_run
from tichu_sim.runs.preflight import Code, require_same_code
from tichu_sim.runs.store import ChunkStore
from tichu_sim.workers.jobs import Fault, Series, T
from tichu_sim.workers.pool import DEFAULT_TIME_LIMIT, Pool
from tichu_sim.workers.shipping import Profile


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


def load_strategies(
    run: RunFolder, pool: Pool, specs: Mapping[str, PlayerSpec], *, start_workers: bool = True
) -> dict[str, Profile]:
    """Load them, and refuse to go on with other code than the run began with.

    One that hangs or dies raises its Fault, with its source for the series.
    """
    profiles: dict[str, Profile] = {}
    code: Code = {}
    for place, found in pool.inspect(specs, start_workers=start_workers).items():
        if isinstance(found, Fault):
            raise replace(found, series=specs[place].source)
        profiles[place] = found
        code |= found.code
    require_same_code(run.path, "a strategy", run.manifest.get("code", code), code)
    run.save(code=code)
    return profiles


def admit(run: RunFolder, pool: Pool, specs: Mapping[str, PlayerSpec]) -> dict[str, Profile]:
    """As `load_strategies`, but a fault is kept for the report, and then none is admitted."""
    try:
        return load_strategies(run, pool, specs)
    except Fault as fault:
        _keep(run, fault, f"{Path(fault.series).stem} {fault.reason}.")
        return {}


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


class _Patience(config.Table):
    time_limit: config.Seconds


def pool_to_resume(
    run: RunFolder,
    workers: int | None,
    address: str | None,
    time_limit: float | None,
    progress: bool,
) -> Pool:
    """Without a time limit, that of the run. Another version might play otherwise."""
    if (version := run.manifest.get("version")) != __version__:
        raise InputError(
            f"{run.path}: begun by tichu-sim {version}, and this is {__version__}. "
            "Go on with that version, or start a new run."
        )
    if time_limit is None:
        time_limit = _settings_in(run).get("time_limit", DEFAULT_TIME_LIMIT)
    limit = config.validate(_Patience, {"time_limit": time_limit}, "", base=None).time_limit
    return Pool(workers, address, time_limit=limit, progress=progress)


def stored_settings(model: type[config.TableT], run: RunFolder) -> config.TableT:
    return config.validate(model, _settings_in(run), str(run.path / MANIFEST), base=None)


def _settings_in(run: RunFolder) -> dict[str, Any]:
    if not isinstance(run.manifest.get("settings"), dict):
        raise InputError(f"{run.path / MANIFEST}: damaged: it has no settings.")
    return run.manifest["settings"]
