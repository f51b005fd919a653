"""Disqualification: what a run records of a fault, and the config that repeats it."""

import shlex
from pathlib import Path
from typing import Any

from tichu_sim.engine.rows import DEALS_PER_GAME
from tichu_sim.runs.round_robin import StoredRun
from tichu_sim.runs.round_robin_settings import Settings
from tichu_sim.runs.store import write_atomically
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.progress import notice

_LONGEST_REASON = 2000


def fault_record(fault: Fault, pairing: tuple[str, str] | None) -> dict[str, Any]:
    is_seated = pairing is not None and fault.deal is not None
    return {
        "reason": fault.reason[:_LONGEST_REASON],
        "deal": fault.deal,
        "hook": fault.hook,
        "seat": fault.player if is_seated else None,
        "pairing": pairing and list(pairing),
    }


def disqualify(run: StoredRun, fault: Fault) -> None:
    [names] = (one.names for one in run.pairings() if one.series.name == fault.series)
    name = names[fault.player % 2]
    run.folder.save(faults=run.faults | {name: fault_record(fault, names)})
    notice(f"{name} is disqualified: {str(fault)[:_LONGEST_REASON]}")


def faults_with_commands(run: StoredRun) -> dict[str, dict[str, Any]]:
    return {
        name: fault | {"command": f"tichu-sim tournament {shlex.quote(str(_config(run, name)))}"}
        for name, fault in run.faults.items()
    }


def write_fault_configs(run: StoredRun) -> None:
    for name in run.faults:
        write_atomically(_config(run, name), _repeating(run, name).to_toml())


def _config(run: StoredRun, name: str) -> Path:
    return run.path / f"fault-{run.names.index(name):02}.toml"


def _repeating(run: StoredRun, name: str) -> Settings:
    """A tournament of just the swapped pair in which the fault happened."""
    settings, fault = run.settings, run.faults[name]
    names = fault["pairing"] or [name, name]
    number = (fault["deal"] or 0) // (1 if settings.games is None else DEALS_PER_GAME)
    kept = ("seed", "rules", "max_game_deals", "time_limit")
    return Settings().model_copy(
        update={
            **{key: getattr(settings, key) for key in kept},
            settings.unit: 2,
            "start": number - number % 2,
            "strategies": tuple(settings.strategies[run.names.index(one)] for one in names),
        }
    )
