"""Find the modules of the bot whose scope is active, and note each file that it loads."""

import importlib
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from tichu_sim.files import digest
from tichu_sim.plugins import scopes, versions
from tichu_sim.plugins.libraries import OUR_CODE, is_stale, is_users, location_of
from tichu_sim.plugins.scopes import HOST, Scope

_MACHINERY = (str(OUR_CODE), os.path.dirname(importlib.__file__), "<")  # noqa: PTH120


def install() -> None:
    """Take part in imports. Nothing changes for code that is no bot's."""
    _wrap_loaders()
    sys.meta_path[:] = [_FINDER, *(other for other in sys.meta_path if other is not _FINDER)]
    importlib.invalidate_caches()


def import_built_in(name: str) -> ModuleType:
    """All bots share a built-in's modules, which are compiled even if theirs are not."""
    from tichu_sim.jit.debugging import jit_enabled

    with HOST.active(), jit_enabled():
        return importlib.import_module(name)


def abandon_imports(thread: int) -> None:
    """Go on without a thread that hangs: whoever imported a like-named module would wait for it."""
    locks = importlib._bootstrap._module_locks  # type: ignore[attr-defined]
    for name, reference in list(locks.items()):
        if getattr(reference(), "owner", None) == thread:
            del locks[name]
    scopes.abandon(thread)


def own_spec(scope: Scope, name: str) -> ModuleSpec | None:
    """A top-level module beside the active bot or on a path that it added, if that comes first."""
    if name in scope.first and (spec := _find_in(name, [scope.first[name]])):
        return spec
    spec = _find_in(name, [*scope.added_paths(), *filter(None, [scope.folder])])
    if spec is None or not is_users(_location(spec), scope.folder):
        return None
    # It yields to a library, and a mere folder to a module; but never to another bot's like-named
    # module, which the working folder may hold.
    usual = _usual_spec(name)
    if usual is not None and not is_users(_location(usual), scope.folder):
        return None
    return None if usual is not None and usual.has_location and not spec.has_location else spec


def home_of(scope: Scope, name: str) -> Path | None:
    """The folder from which the active bot would import a top-level module of the user's."""
    if name in scope.homes:
        return scope.homes[name]
    spec = own_spec(scope, name) or _usual_spec(name)
    if spec is None or not is_users(_location(spec), scope.folder):
        return None
    return _home(spec)


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        for owner in scopes.being_asked():
            # Compiled code runs outside of its scope, and unpickles an exception as it raises it.
            if name in owner.modules and _asker().parts[-3:] == ("numba", "core", "serialize.py"):
                return ModuleSpec(name, _Handover(partial(_resume, owner)))
        if (scope := scopes.current()) is HOST:
            return None
        if path is None:
            return self._find_top_level(scope, name)
        if name.startswith(f"{versions.PACKAGE}.") and versions.PACKAGE not in scope.homes:
            return ModuleSpec(name, _Handover(partial(_borrow, scope, name)))
        if scopes.is_private(name) and (spec := PathFinder.find_spec(name, path)):
            _note_binary(scope, spec)
            return spec
        return None

    def _find_top_level(self, scope: Scope, name: str) -> ModuleSpec | None:
        own = own_spec(scope, name)
        spec = own or _usual_spec(name)
        if spec is not None and is_users(_location(spec), scope.folder):
            scopes.make_private([name])
            if own is not None or not _is_asked_by_library():
                scope.homes[name] = _home(spec)
            _note_binary(scope, spec)
        if own is None and name in HOST.modules and name not in (versions.PACKAGE, *scope.unshared):
            family = _family(name, name).values()
            if name not in scope.homes or not any(map(is_stale, family)):
                return ModuleSpec(name, _Handover(partial(_lend, scope, name)))
        return spec


_FINDER = _Finder()


class _Handover(Loader):
    """Answers an import with modules that exist already."""

    def __init__(self, fetch: Callable[[], dict[str, ModuleType]]) -> None:
        self._fetch = fetch

    def create_module(self, spec: ModuleSpec) -> None:
        self._modules = self._fetch()  # not later: by then a stand-in is in sys.modules

    def exec_module(self, module: ModuleType) -> None:
        sys.modules.update(self._modules)


def _resume(scope: Scope) -> dict[str, ModuleType]:
    scopes.switch(scope)
    return scope.modules


def _lend(scope: Scope, name: str) -> dict[str, ModuleType]:
    """The host's own copy of a module that both import from the same place."""
    family = _family(name, name)
    for module in family.values():
        if (file := location_of(module)) is not None and file.is_file():
            _note(scope, file, file.read_bytes)
    return family


def _borrow(scope: Scope, name: str) -> dict[str, ModuleType]:
    """A module of a built-in, in the version that the bot is to have."""
    _, part, *rest = name.split(".")
    real = name
    if part in versions.BUILT_INS:
        scope.borrowed.add(part)
        real = ".".join([versions.module_of(part, scope.versions.get(part)), *rest])
    import_built_in(real)
    return _family(real, real) | _family(real, name)


def _among_its_modules(function: Any) -> AbstractContextManager[None]:
    """For a bot that borrows a later version, the first one's names lead to other modules."""
    is_built_in = str(function.__module__).startswith(f"{versions.PACKAGE}.")
    return HOST.active() if is_built_in else nullcontext()


def _family(name: str, alias: str) -> dict[str, ModuleType]:
    """A module of the host's and its submodules, under another name."""
    return {
        alias + known.removeprefix(name): module
        for known, module in HOST.modules.items()
        if f"{known}.".startswith(f"{name}.")
    }


def _find_in(name: str, folders: Sequence[str | Path]) -> ModuleSpec | None:
    # In full, or Python would remember one bot's "src" for another's.
    spec = PathFinder.find_spec(name, [os.path.realpath(folder) for folder in folders])
    if spec is not None and spec.submodule_search_locations is not None:
        # A namespace package would otherwise look for its folders anew on sys.path.
        spec.submodule_search_locations = list(spec.submodule_search_locations)
    return spec


def _usual_spec(name: str) -> ModuleSpec | None:
    finders = (one for one in sys.meta_path if one is not _FINDER and hasattr(one, "find_spec"))
    return next(filter(None, (finder.find_spec(name, None) for finder in finders)), None)


def _location(spec: ModuleSpec) -> Path:
    """A relative path, which is no user's, for a module that is built into Python."""
    if spec.has_location and spec.origin:
        return Path(spec.origin)
    return Path(next(iter(spec.submodule_search_locations or ()), ""))


def _home(spec: ModuleSpec) -> Path:
    is_package_file = spec.has_location and spec.submodule_search_locations is not None
    return _location(spec).parents[is_package_file].resolve()


def _note_binary(scope: Scope, spec: ModuleSpec) -> None:
    """Source files are noted as they are read. The others are extensions, bytecode and archives."""
    if spec.has_location and not isinstance(spec.loader, SourceFileLoader):
        file = Path(getattr(spec.loader, "archive", None) or _location(spec))
        if file.is_file():
            _note(scope, file, file.read_bytes)


def _note(scope: Scope, file: Path, read: Callable[[], bytes]) -> None:
    file = file.parent.resolve() / file.name
    if not is_users(file, scope.folder):
        return
    # A library may generate modules in a temporary folder.
    folders = filter(None, [scope.folder, *scope.homes.values()])
    if any(map(file.is_relative_to, folders)) or not _is_asked_by_library():
        scope.files[file] = digest(data := read())
        scope.may_move |= b"chdir" in data


def _is_asked_by_library() -> bool:
    return not is_users(_asker(), scopes.current().folder)


def _asker() -> Path:
    """The file of the code that has begun the present import."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_MACHINERY):
        frame = frame.f_back
    return Path(frame.f_code.co_filename if frame else "").absolute()


@cache
def _wrap_loaders() -> None:
    """A bot can load a file without any finder, by `spec_from_file_location`."""
    from numba.core.dispatcher import Dispatcher

    from tichu_sim.jit.cache import CodeCache

    usual_code, usual_caching = SourceFileLoader.get_code, Dispatcher.enable_caching

    def is_bots(file: str) -> bool:
        scope = scopes.current()
        return scope is not HOST and is_users(Path(file).absolute(), scope.folder)

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if not is_bots(loader.path):
            return usual_code(loader, name)
        # Always from the source: bytecode files miss an edit within the same second.
        source = loader.get_data(loader.path)
        _note(scopes.current(), Path(loader.path), lambda: source)
        return loader.source_to_code(source, loader.path)

    def enable_caching(dispatcher: Any) -> None:
        # Numba's own cache misses edits to other files, and is copied along with a bot's folder.
        if is_bots(dispatcher.py_func.__code__.co_filename):
            dispatcher._cache = CodeCache(dispatcher)
        else:
            usual_caching(dispatcher)

    CodeCache.at_home = _among_its_modules
    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
    Dispatcher.enable_caching = enable_caching  # type: ignore[method-assign, assignment]
