"""Before anything is played: name the entries, and see that a run goes on as it began."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from tichu_sim._version import __version__
from tichu_sim.errors import InputError
from tichu_sim.runs.config import validate
from tichu_sim.runs.entries import Entry, labelled, read_parameter_file
from tichu_sim.runs.faults import fault_record
from tichu_sim.runs.round_robin import CONFIG, StoredRun
from tichu_sim.runs.round_robin_settings import Settings
from tichu_sim.runs.toml_files import read_toml
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.shipping import Profile

# An entry's code: for each source that it uses, the digest of each file.
Code: TypeAlias = dict[str, dict[str, str]]

_CHANGES_NAMED = 8


def admit(
    run: StoredRun, pool: Pool, settings: Settings, *, where: str = "", will_play: bool = True
) -> None:
    """Load every standing strategy, check it against the run's record, and save `settings`."""
    specs = {
        _place(where, index, is_partner): spec
        for index, entry in enumerate(settings.strategies)
        if entry.name not in run.faults or index >= len(run.names)
        for is_partner, spec in enumerate(entry.team[: 2 if entry.partner else 1])
    }
    found = pool.inspect(specs, start_workers=will_play)
    own_names = {
        specs[at].source: one.name for at, one in found.items() if isinstance(one, Profile)
    }
    entries = labelled(settings.strategies, own_names)
    code: dict[str, Code] = dict(run.folder.manifest.get("code", {}))
    faults = run.faults
    for index, entry in enumerate(entries):
        name = str(entry.name)
        team = [found[at] for part in (0, 1) if (at := _place(where, index, part)) in found]
        if fault := next((one for one in team if isinstance(one, Fault)), None):
            if name in code:
                raise InputError(f"{run.path}: {name} no longer loads: it {fault.reason}.")
            faults[name] = fault_record(fault, None)
        elif team:
            profiles = [one for one in team if isinstance(one, Profile)]
            now = {source: files for one in profiles for source, files in one.code.items()}
            require_same_code(run.path, name, code.setdefault(name, now), now)
    run.save(settings.model_copy(update={"strategies": entries}), code=code, faults=faults)


def _place(where: str, index: int, is_partner: int) -> str:
    return f"{where}strategies[{index}]{'.partner' if is_partner else ''}"


def require_same_code(run: Path, name: str, before: Code, now: Code) -> None:
    changes = [
        f"{file} {'is new' if file not in old else 'is gone' if file not in new else 'differs'}"
        for source in before.keys() | now.keys()
        for old, new in [(before.get(source, {}), now.get(source, {}))]
        for file in old.keys() | new.keys()
        if old.get(file) != new.get(file)
    ]
    _refuse(run, f"the code of {name}", sorted(set(changes)))


def require_same_settings(run: StoredRun) -> None:
    """Refuse another tichu-sim, an edited config of the run's, or an edited parameter file."""
    if (version := run.folder.manifest.get("version")) != __version__:
        _refuse(run.path, "tichu-sim", [f"it was {version} and is {__version__}"])
    config = run.path / CONFIG
    if config.exists():
        edited = validate(type(run.settings), read_toml(config), str(config), base=None)
        _refuse(run.path, CONFIG, list(_differences(_flat(run.settings), _flat(edited))))
    standing = (entry for entry in run.settings.strategies if entry.name not in run.faults)
    for part in (part for entry in standing for part in entry.parts()):
        _require_same_parameters(run, part)


def _require_same_parameters(run: StoredRun, entry: Entry) -> None:
    if entry.params_file is not None and (file := Path(entry.params_file)).exists():
        _refuse(
            run.path, str(file), list(_differences(entry.params, read_parameter_file(file).params))
        )


def _flat(settings: Settings) -> dict[str, Any]:
    def walk(value: Any, place: str) -> Iterator[tuple[str, Any]]:
        if isinstance(value, dict):
            for key in value.keys() - {"params_file"}:
                yield from walk(value[key], f"{place}.{key}" if place else key)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from walk(item, f"{place}[{index}]")
        else:
            yield place, value

    return dict(walk(settings.to_json(), ""))


def _differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for key in sorted(before.keys() | now.keys()):
        if before.get(key) != now.get(key):
            old, new = (repr(side[key]) if key in side else "not set" for side in (before, now))
            yield f"{key} was {old} and is {new}"


def _refuse(run: Path, what: str, changes: list[str]) -> None:
    if changes:
        more = len(changes) - _CHANGES_NAMED
        listed = "; ".join(changes[:_CHANGES_NAMED]) + (f"; and {more} more" if more > 0 else "")
        raise InputError(
            f"{run}: {what} has changed since the run began: {listed}. "
            "Undo that, or start a new run."
        )
