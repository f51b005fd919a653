"""Play, resume and extend tournaments."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from tichu_sim.engine.rules import RulesLike
from tichu_sim.errors import InputError
from tichu_sim.runs import driver as conduct
from tichu_sim.runs.config import read_settings
from tichu_sim.runs.folder import PathArgument, reopened_run
from tichu_sim.runs.preflight import admit, require_same_settings
from tichu_sim.runs.round_robin import StoredRun
from tichu_sim.runs.round_robin_settings import Settings, check, settle
from tichu_sim.studies import kinds
from tichu_sim.studies.tournament.results import Results, write_outputs
from tichu_sim.workers.pool import Pool

EntryLike: TypeAlias = PathArgument | Mapping[str, Any]


def tournament(
    config: PathArgument | None = None,
    *,
    strategies: Sequence[EntryLike] | None = None,
    deals: int | str | None = None,
    games: int | str | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    gauntlet: bool | None = None,
    totals_only: bool | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
) -> Results:
    """Play a round robin or a gauntlet, store it with its report, and return its results.

    `config` is a TOML file. Each option overrides the config's key of the same name; see
    docs/tournaments.md. A strategy is a name, a path, or a dict like a config's table. The run
    goes to `out`, which must be new or empty, or else to a fresh folder under `results/`.
    """
    options = {
        **{"strategies": strategies, "deals": deals, "games": games, "seed": seed, "rules": rules},
        **{"gauntlet": gauntlet, "totals_only": totals_only, "time_limit": time_limit},
        **{"workers": workers, "address": address},
    }
    settings = settle(Settings, config, options)
    where = f"{config}: " if config is not None and strategies is None else ""
    return conduct.begin_run("tournament", settings, config, out, where=where, progress=progress)


def resume(
    folder: PathArgument,
    *,
    workers: int | None = None,
    address: str | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Results:
    """Play what a run lacks, and write its report. The rows are those of an unbroken run.

    It takes a run of any kind, and returns what the function that began it would have.
    """
    results: Results = kinds.handler(folder, "resume")(
        folder, workers=workers, address=address, time_limit=time_limit, progress=progress
    )
    return results


def extend(
    folder: PathArgument,
    *,
    deals: int | str | None = None,
    games: int | str | None = None,
    add: Sequence[EntryLike] = (),
    workers: int | None = None,
    address: str | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Results:
    """Raise a tournament's `deals` or `games` per pairing, or `add` strategies.

    Only what is new is played, and the rows are those of a run that was so large from the start.
    """
    if isinstance(add, str):
        raise InputError(f"add is a list, such as [{add!r}].")
    more = read_settings(Settings, None, {"deals": deals, "games": games, "strategies": add})
    with reopened_run(folder) as opened:
        run = StoredRun(opened)
        require_same_settings(run)
        settings = conduct.with_time_limit(_extended(run, more), time_limit)
        with Pool(workers, address, time_limit=settings.time_limit, progress=progress) as pool:
            try:
                admit(run, pool, settings, where=f"{run.path}: ")
            except KeyboardInterrupt as interrupt:
                interrupt.add_note("The run was not extended yet: give the same command again.")
                raise
            conduct.play(run, pool)
            return write_outputs(run, pool)


def _extended(run: StoredRun, more: Settings) -> Settings:
    settings, unit = run.settings, run.settings.unit
    if run.folder.kind != "tournament":
        raise InputError(f"{run.path}: a match stops by its own test, and cannot be extended.")
    if not more.count and not more.strategies:
        raise InputError(f"{run.path}: give a higher number of {unit}, or strategies to add.")
    if more.count and (more.unit != unit or (more.deals and more.games)):
        raise InputError(f"{run.path}: this run counts {unit}, so give a number of {unit}.")
    if more.count and more.count < settings.count + (not more.strategies):
        raise InputError(
            f"{run.path}: already has {settings.count:,} {unit} in each pairing. "
            "Give the new total, which must be higher."
        )
    changes = {
        unit: more.count or settings.count,
        "strategies": settings.strategies + more.strategies,
    }
    extended = settings.model_copy(update=changes)
    check(extended, f"{run.path}: ")
    return extended
