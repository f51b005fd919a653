"""Carry a call study from wherever it stands to its report."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from tichu_sim.engine.rules import RulesLike
from tichu_sim.runs.faults import fault_record
from tichu_sim.runs.folder import PathArgument, new_run, read_run, reopened_run
from tichu_sim.studies.calls.people import count_logged_calls
from tichu_sim.studies.calls.results import CallResults, write_outputs
from tichu_sim.studies.calls.settings import settle
from tichu_sim.studies.calls.stored import FORMAT, StoredStudy
from tichu_sim.studies.lifecycle import load_strategies, pool_to_resume
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.progress import notice


def calls(
    config: PathArgument | None = None,
    *,
    call: Literal["grand", "tichu"] | None = None,
    when: Literal["before_exchange", "first_turn"] | None = None,
    later_tichu: bool | None = None,
    strategy: PathArgument | Mapping[str, Any] | None = None,
    deals: int | str | None = None,
    seed: int | None = None,
    rules: RulesLike | None = None,
    logs: PathArgument | Iterable[PathArgument] | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    out: PathArgument | None = None,
    progress: bool = True,
) -> CallResults:
    """Study a call: play each deal with it and without, store that with a report, and return it.

    `config` is a TOML file, and each option overrides its key of the same name; see docs/calls.md.
    The calls in `logs` are tabulated beside the simulation. The study goes to `out`, which must be
    new or empty, or else to a fresh folder under `results/`.
    """
    options = {
        **{"call": call, "when": when, "later_tichu": later_tichu, "strategy": strategy},
        **{"deals": deals, "seed": seed, "rules": rules, "time_limit": time_limit},
        **{"workers": workers, "address": address},
    }
    settings = settle(config, options)
    pool = settings.pool(progress=progress)
    manifest: dict[str, Any] = {"calls_format": FORMAT, "settings": settings.to_json()}
    if logs is not None:
        manifest["logs"] = count_logged_calls(logs, settings.moment, progress=progress)
    stem = f"calls-{'grand' if settings.is_grand else 'tichu'}"
    with new_run(out, "calls", manifest, stem if config is None else Path(config).stem) as folder:
        study = StoredStudy(folder)
        _play(study, pool, f"{config}: " if config is not None and strategy is None else "")
        return write_outputs(study)


def resume_run(
    folder: PathArgument,
    *,
    workers: int | None,
    address: str | None,
    time_limit: float | None,
    progress: bool,
) -> CallResults:
    with reopened_run(folder) as opened:
        study = StoredStudy(opened)
        pool = pool_to_resume(opened, workers, address, time_limit, progress)
        _play(study, pool, f"{study.path}: ")
        return write_outputs(study)


def load_run(folder: PathArgument) -> CallResults:
    return _warned(CallResults(StoredStudy(read_run(folder))))


def report_run(folder: PathArgument) -> CallResults:
    with reopened_run(folder) as opened:
        return _warned(write_outputs(StoredStudy(opened)))


def _warned(results: CallResults) -> CallResults:
    if not results.summary["complete"] and not results.summary["fault"]:
        notice(f"This study is not finished. `tichu-sim resume {results.folder}` plays the rest.")
    return results


def _play(study: StoredStudy, pool: Pool, where: str) -> None:
    """Play what is missing. If the strategy fails, the study has that for its only result."""
    series, spec = [study.forks, study.plain], study.settings.strategy.spec
    will_play = any(study.store.gaps(one) for one in series)
    try:
        with pool:
            specs = {f"{where}strategy": spec}
            [found] = load_strategies(study.folder, pool, specs, start_workers=will_play).values()
            study.folder.save(name=found.name, fault=None)
            pool.fill(study.store, series)
    except Fault as fault:
        record = fault_record(fault, None)
        study.folder.save(fault={key: record[key] for key in ("reason", "deal", "hook")})
