"""Carry a tuning run from wherever it stands to its parameter file."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tichu_sim.engine.rows import DEALS_PER_GAME
from tichu_sim.engine.rules import RulesLike
from tichu_sim.plugins.loading import load_strategy
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.reports.text import file_stem
from tichu_sim.runs.entries import Entry, labelled
from tichu_sim.runs.folder import PathArgument, new_run, read_run, reopened_run
from tichu_sim.runs.round_robin_settings import Settings
from tichu_sim.runs.store import write_atomically
from tichu_sim.studies.lifecycle import load_strategies, pool_to_resume
from tichu_sim.studies.tournament.run import EntryLike
from tichu_sim.studies.tune.evolution import check_winner, evolve
from tichu_sim.studies.tune.results import Tuning, write_outputs
from tichu_sim.studies.tune.settings import settle
from tichu_sim.studies.tune.space import choose_axes
from tichu_sim.studies.tune.stored import StoredTuning
from tichu_sim.studies.tune.trials import TrialFailed
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool

FAULT_CONFIG = "fault.toml"


def tune(
    strategy: EntryLike | None = None,
    *,
    config: PathArgument | None = None,
    opponents: Sequence[EntryLike] | None = None,
    params: Sequence[str] | None = None,
    start: Mapping[str, float] | None = None,
    deals: int | str | None = None,
    games: int | str | None = None,
    generations: int | None = None,
    population: int | None = None,
    step: float | None = None,
    average: int | None = None,
    check: int | str | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
) -> Tuning:
    """Fit a strategy's parameters with CMA-ES, check the winner on fresh cards, and store it.

    Each option overrides the config's key of the same name; see docs/author-tools.md. Without
    `opponents`, the strategy plays against its own start values.
    """
    options = {
        **{"strategy": strategy, "opponents": opponents, "params": params, "start": start},
        **{"deals": deals, "games": games, "generations": generations, "population": population},
        **{"step": step, "average": average, "check": check, "seed": seed, "rules": rules},
        **{"time_limit": time_limit, "workers": workers, "address": address},
    }
    settings = settle(config, options)
    pool = settings.pool(progress=progress)
    stem = Path(config).stem if config else f"tune-{file_stem(Path(settings.subject.source).stem)}"
    with new_run(out, "tune", {"settings": settings.to_json()}, stem) as folder:
        return _carry_on(StoredTuning(folder), pool, progress)


def resume_run(
    folder: PathArgument,
    *,
    workers: int | None,
    address: str | None,
    time_limit: float | None,
    progress: bool,
) -> Tuning:
    with reopened_run(folder) as opened:
        run = StoredTuning(opened)
        pool = pool_to_resume(opened, workers, address, time_limit, progress)
        run.drop_damaged()
        if opened.manifest.get("check"):
            return write_outputs(run)
        return _carry_on(run, pool, progress)


def load_run(folder: PathArgument) -> Tuning:
    return Tuning(StoredTuning(read_run(folder)))


def report_run(folder: PathArgument) -> Tuning:
    with reopened_run(folder) as opened:
        return write_outputs(StoredTuning(opened))


def _carry_on(run: StoredTuning, pool: Pool, progress: bool) -> Tuning:
    with pool:
        run.folder.save(fault=_admit(run, pool))
        if not run.folder.manifest["fault"]:
            try:
                evolve(run, pool, progress=progress)
                run.folder.save(check=check_winner(run, pool))
            except TrialFailed as failure:
                run.folder.save(fault=_record_failure(run, failure))
    return write_outputs(run)


def _admit(run: StoredTuning, pool: Pool) -> dict[str, Any] | None:
    """Load everybody, and settle what is to be tuned. Returns the fault of one that cannot load."""
    settings = run.settings
    entries = {"strategy": settings.subject}
    entries |= {f"opponents[{at}]": entry for at, entry in enumerate(settings.opponents)}
    entries |= {f"{at}.partner": entry.partner for at, entry in entries.items() if entry.partner}
    try:
        profiles = load_strategies(run.folder, pool, {at: one.spec for at, one in entries.items()})
    except Fault as fault:
        return {"source": fault.series, "reason": str(fault), "command": None}
    if run.axes:
        return None
    subject = profiles["strategy"]
    axes = choose_axes(load_strategy(settings.subject.source), subject.params, settings.params)
    own_names = {entries[place].source: one.name for place, one in profiles.items()}
    run.folder.save(
        name=subject.name,
        opponents=[one.name for one in labelled(settings.opponents, own_names)] or ["its start"],
        start=subject.params,
        axes=[asdict(axis) for axis in axes],
    )
    return None


def _record_failure(run: StoredTuning, failure: TrialFailed) -> dict[str, Any]:
    """Write a tournament of just the swapped pair in which it happened, with those very values."""
    fault, trial, settings = failure.fault, failure.trial, run.settings
    number = (fault.deal or 0) // (DEALS_PER_GAME if settings.games else 1)
    teams = tuple(_entry(trial.seats[team], trial.seats[team + 2]) for team in range(2))
    kept = {key: getattr(settings, key) for key in ("rules", "max_game_deals", "time_limit")}
    pair = {settings.unit: 2, "start": number - number % 2, "seed": trial.seed}
    again = Settings().model_copy(update={**kept, **pair, "strategies": teams})
    write_atomically(run.path / FAULT_CONFIG, again.to_toml())
    command = f"tichu-sim tournament {shlex.quote(str(run.path / FAULT_CONFIG))}"
    return {"source": trial.seats[fault.player].source, "reason": str(fault), "command": command}


def _entry(spec: PlayerSpec, partner: PlayerSpec | None = None) -> Entry:
    return Entry.model_construct(
        source=spec.source,
        params=dict(spec.params),
        weights=spec.weights,
        player=_entry(spec.player) if spec.player else None,
        partner=_entry(partner) if partner and partner != spec else None,
    )
