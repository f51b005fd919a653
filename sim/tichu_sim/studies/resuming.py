"""What every study checks before it goes on from its folder."""

from typing import Any

from tichu_sim._version import __version__
from tichu_sim.errors import InputError
from tichu_sim.fanout.folder import MANIFEST, RunFolder
from tichu_sim.fanout.pool import DEFAULT_TIME_LIMIT, Pool
from tichu_sim.runs import config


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
