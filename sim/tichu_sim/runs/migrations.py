"""Bring a stored run up to date, in memory: from an earlier format, or from another place."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tichu_sim.plugins.versions import RELEASED, is_built_in
from tichu_sim.runs.entries import Entry, with_entries
from tichu_sim.runs.folder import FORMAT, RunFolder
from tichu_sim.runs.schema import plain, validate
from tichu_sim.runs.settings import SettingsT


def stored_settings(
    model: type[SettingsT], table: Mapping[str, Any], folder: RunFolder, file: str
) -> SettingsT:
    """Settings that were written to a file of the run, with their strategies where they are now."""

    def moved(part: Entry) -> dict[str, Any]:
        paths = {key: getattr(part, key) for key in ("source", "weights", "params_file")}
        return {key: path and _found(path, folder.path) for key, path in paths.items()}

    settings = validate(model, table, str(folder.path / file), base=None)
    return with_entries(settings, lambda _, entry: entry.changed(moved))


def migrate(folder: RunFolder, settings: SettingsT) -> SettingsT:
    manifest = folder.manifest
    if manifest["format"] == 1:
        settings = with_entries(settings, lambda _, entry: _at_first_versions(entry))
        manifest |= {"format": FORMAT, "play": {"engine": 1, "toolkit": 1}}
        manifest["settings"] = plain(settings)
        if "code" in manifest:
            manifest["code"] = _code_by_source(manifest)
    if "code" in manifest:
        manifest["code"] = {_found(s, folder.path): files for s, files in manifest["code"].items()}
    return settings


def _at_first_versions(entry: Entry) -> Entry:
    """In format 1 every built-in is `@1`, whether it plays itself or a bot borrows it."""
    names = [part.source for part in entry.parts()]
    lent = names if all(map(is_built_in, names)) else RELEASED
    return replace(entry, borrows={name: RELEASED[name] for name in lent if name in RELEASED})


def _code_by_source(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1 has digests of the built-ins too, and in a tournament by each entry's name."""
    parts = [manifest["code"]]
    if manifest["kind"] in ("tournament", "match"):
        parts = [one for name, one in parts[0].items() if name not in manifest.get("faults", ())]
    return {source: part[source] for part in parts for source in part if source not in RELEASED}


def _found(stored: str, run: Path) -> str:
    """A file that is gone may have moved with the run. Digests will tell if this is the one."""
    path = Path(stored)
    if path.is_absolute() and not path.is_file():
        for start in range(1, len(path.parts)):
            for folder in (run.resolve() / "run").parents:
                if (candidate := folder.joinpath(*path.parts[start:])).is_file():
                    return str(candidate)
    return stored
