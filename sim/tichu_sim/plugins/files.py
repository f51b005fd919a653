"""Import a user's file in a scope of its own, and say which files make up its code."""

import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from tichu_sim.errors import InputError
from tichu_sim.files import digest
from tichu_sim.plugins import importer
from tichu_sim.plugins.libraries import RESERVED, is_users, location_of
from tichu_sim.plugins.scopes import HOST, Scope, make_private
from tichu_sim.plugins.statements import files_named, follow_imports, top_level_name
from tichu_sim.plugins.strategy import Strategy


@dataclass(frozen=True)
class Imported:
    module: ModuleType
    scope: Scope
    digests: dict[Path, str]
    """Of its code and data, as they were when it was imported."""

    def is_current(self) -> bool:
        with suppress(OSError, InputError):
            known = self.digests | self.scope.files
            return digests_of({*known, *data_files(self.module)}) == known
        return False


class _Cache(threading.local):
    """By thread, as what a bot opens at import, a database say, may serve that thread alone."""

    def __init__(self) -> None:
        self.imported: dict[tuple[Path | str, str], Imported] = {}


_cache = _Cache()


def forget_files() -> None:
    """Import strategy files anew from now on: what they read at import may have changed."""
    _cache.imported.clear()


def import_file(path: Path, versions: Mapping[str, int], homes: Mapping[str, Path]) -> Imported:
    """The module in a file, imported again if its code or its data have changed.

    `homes` are the folders of top-level modules that the bot may not find by itself here.
    """
    key = path, repr(versions)
    if key not in _cache.imported or not _cache.imported[key].is_current():
        beside = [top_level_name(file, path.parent) for file in sibling_modules(path)[1:]]
        first = {name: path.parent for name in beside if name not in RESERVED} | dict(homes)
        imported, lost = _run_file(path, versions, first)
        if lost:
            imported, _ = _run_file(path, versions, first)
        _cache.imported[key] = imported
    return _cache.imported[key]


def import_anew(name: str, versions: Mapping[str, int]) -> Imported:
    """A copy of an installed module that gets these versions of the built-ins that it imports."""
    key = name, repr(versions)
    if key not in _cache.imported:
        scope = _new_scope(None, versions, [name.partition(".")[0]])
        with scope.active():
            _cache.imported[key] = Imported(import_module(name), scope, {})
    return _cache.imported[key]


def _new_scope(folder: Path | None, versions: Mapping[str, int], own: Iterable[str]) -> Scope:
    scope = Scope(folder, versions)
    scope.unshared.update(own)
    with HOST.active():
        importer.install()
        make_private(scope.unshared)
    return scope


def _run_file(
    path: Path, versions: Mapping[str, int], first: dict[str, Path]
) -> tuple[Imported, bool]:
    """The file's module, and whether a like-named library took the place of one of its own."""
    # As part of a package, the file can import its siblings relatively too.
    package = ModuleSpec(f"tichu_plugin_{digest(path.read_bytes())}", None, is_package=True)
    package.submodule_search_locations = [str(path.parent)]
    name = f"{package.name}.{path.stem.replace('.', '_')}"
    spec = spec_from_file_location(
        name, path, loader=SourceFileLoader(name, str(path)), submodule_search_locations=None
    )
    assert spec is not None and spec.loader is not None
    scope = _new_scope(path.parent, versions, [package.name, *first])
    scope.first, module = first, module_from_spec(spec)
    with scope.active():
        sys.modules.update({package.name: module_from_spec(package), name: module})
        try:
            spec.loader.exec_module(module)
        except Exception:
            if not _reserve_names(path, scope):
                raise
            return Imported(module, scope, {}), True
        lost = _reserve_names(path, scope)
    return Imported(module, scope, digests_of([*code_of(path, scope), *data_files(module)])), lost


def _reserve_names(path: Path, scope: Scope) -> bool:
    """Keep the names of the bot's modules for it. True if a library has one of them already."""
    names = {top_level_name(*found) for found in code_of(path, scope).items()} - RESERVED
    names = {name for name in names if importer.own_spec(scope, name)}
    locations = filter(None, (location_of(sys.modules.get(name)) for name in names))
    if not any(not is_users(location, scope.folder) for location in locations):
        make_private(names)
        return False
    # The library stays with the host: this scope is given up.
    taken = {name: one for name, one in sys.modules.items() if name.partition(".")[0] in names}
    HOST.modules |= {
        name: one for name, one in taken.items() if not is_users(location_of(one) or Path())
    }
    make_private(names)
    return True


def sibling_modules(file: Path, root: Path | None = None) -> list[Path]:
    """The file, and all under `root` (its folder) that import statements lead to from it."""
    root = root or file.parent
    # An installed strategy's neighbours are other packages; only its own package counts.
    own = None if root == file.parent else file.relative_to(root).parts[0]
    return list(follow_imports({file: root}, lambda name: root if own in (None, name) else None))


def code_of(path: Path, scope: Scope) -> dict[Path, Path]:
    """The user's modules that a bot has loaded or names in its source, each with its home."""
    homes = sorted({path.parent, *scope.homes.values()}, key=lambda home: -len(home.parts))

    def home(file: Path) -> Path:
        return next((one for one in homes if one in file.parents), file.parent)

    loaded = [file for file in (*sibling_modules(path), *scope.files) if file.is_file()]
    # `runpy` and `exec` load a file unseen.
    named = [one for file in loaded for one in files_named(file) if one.suffix == ".py"]
    runs_files = any(b"run_path(" in text or b"exec(" in text for text in map(_text, loaded))
    files = {file: home(file) for file in (*loaded, *(named if runs_files else ()))}
    with scope.active():
        return follow_imports(files, cache(partial(importer.home_of, scope)))


def _text(file: Path) -> bytes:
    return file.read_bytes() if file.suffix == ".py" else b""


def digests_of(files: Iterable[Path]) -> dict[Path, str]:
    return {file: digest(file.read_bytes()) for file in files}


def data_files(module: ModuleType, strategy: Strategy | None = None) -> list[Path]:
    """The files that the module's strategy says it needs."""
    patterns = getattr(strategy or getattr(module, "strategy", None), "files", None) or ()
    folder = Path(module.__file__ or "").parent
    return files_matching(folder, [patterns] if isinstance(patterns, str) else patterns)


def files_matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    files = []
    for pattern in patterns:
        if not Path(pattern).parts or Path(pattern).is_absolute() or ".." in Path(pattern).parts:
            raise InputError(f"files: {pattern!r} must lie in the strategy's folder.")
        if not (found := sorted(path for path in folder.glob(pattern) if path.is_file())):
            raise InputError(f"files: no file matches {pattern!r}.")
        files += found
    return files
