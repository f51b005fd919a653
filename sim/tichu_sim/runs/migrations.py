"""Bring a stored run up to date, in memory: from an earlier format, or from another place."""

from collections.abc import Mapping
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from tichu_sim._version import __version__
from tichu_sim.files import digest
from tichu_sim.plugins.programs.command import is_program
from tichu_sim.plugins.versions import RELEASED
from tichu_sim.runs.entries import Entry, with_entries
from tichu_sim.runs.folder import FORMAT, MANIFEST, RunFolder
from tichu_sim.runs.schema import Schema, plain, validate
from tichu_sim.runs.settings import SettingsT

# By kind: options that came later, whose defaults are not what runs did without them.
_ADVICE_AS_RELEASED = {"uniform": True, "alone": True}
_AS_RELEASED = {
    "analyze": _ADVICE_AS_RELEASED,
    "review": _ADVICE_AS_RELEASED | {"single_deals": True, "least_cost": 5},
}


class _Shared(Schema):
    """The keys of a manifest that every kind of run has."""

    play: dict[str, int]
    code: dict[str, dict[str, str]] = field(default_factory=dict)
    fault: dict[str, Any] | None = None
    faults: dict[str, dict[str, Any]] = field(default_factory=dict)


def upgrade(folder: RunFolder, model: type[SettingsT]) -> tuple[SettingsT, dict[str, str]]:
    """Its settings, and where those of its files are now that have moved."""
    manifest, where = folder.manifest, str(folder.path / MANIFEST)
    stored = _AS_RELEASED.get(folder.kind, {}) | manifest["settings"]
    settings = validate(model, stored, where, base=None)
    if manifest["format"] == 1:
        settings = with_entries(settings, lambda _, entry: _at_first_versions(entry))
        manifest |= {"format": FORMAT, "play": {"engine": 1, "toolkit": 1}}
        manifest |= {"version": __version__, "begun_by": manifest.get("version")}
        manifest |= {"code": _code_by_source(manifest)} if "code" in manifest else {}
    shared = {key: manifest[key] for key in _Shared.__dataclass_fields__ if key in manifest}
    code, moved = validate(_Shared, shared, f"{where}: damaged", base=None).code, dict[str, str]()
    for source, digests in code.items():
        search = _moved_program if is_program(source) else _moved
        if found := search(Path(source), digests, folder.path, taken=[*code, *moved.values()]):
            moved[source] = found
    if moved:
        manifest["code"] = {moved.get(source, source): files for source, files in code.items()}
    settings = relocated(settings, moved)
    manifest["settings"] = plain(settings)
    return settings, moved


def relocated(settings: SettingsT, moved: Mapping[str, str]) -> SettingsT:
    def paths(part: Entry) -> dict[str, Any]:
        return {key: moved.get(old := getattr(part, key), old) for key in ("source", "weights")}

    return with_entries(settings, lambda _, entry: entry.changed(paths))


def _at_first_versions(entry: Entry) -> Entry:
    """In format 1 every built-in is `@1`, whether it plays itself or a bot borrows it."""
    lent = [part.source for part in entry.parts()] if entry.is_built_in else RELEASED
    return replace(entry, borrows={name: RELEASED[name] for name in lent if name in RELEASED})


def _code_by_source(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1 has digests of the built-ins too, and in a tournament by each entry's name."""
    parts = [manifest["code"]]
    if manifest["kind"] in ("tournament", "match"):
        parts = [one for name, one in parts[0].items() if name not in manifest.get("faults", ())]
    return {source: part[source] for part in parts for source in part if source not in RELEASED}


def _moved_program(
    source: Path, digests: Mapping[str, str], run: Path, taken: list[str]
) -> str | None:
    """Its source is no file, so it is where the first file in its folder has gone."""
    for name in [name for name in digests if not name.startswith("..")][:1]:
        if found := _moved(source.parent / name, {Path(name).name: digests[name]}, run, []):
            there = str(Path(found.removesuffix(name), source.name))
            return there if found.endswith(name) and there not in taken else None
    return None


def _moved(file: Path, digests: Mapping[str, str], run: Path, taken: list[str]) -> str | None:
    """A file that is gone may lie near the run, unchanged. Another bot's file is never it."""
    if file.is_absolute() and not file.is_file():
        for start in range(1, len(file.parts)):
            for folder in (run.resolve() / MANIFEST).parents:
                there = folder.joinpath(*file.parts[start:])
                is_free = there.is_file() and str(there) not in taken
                if is_free and digest(there.read_bytes()) == digests.get(file.name):
                    return str(there)
    return None
