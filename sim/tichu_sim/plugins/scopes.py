"""Give each bot its own modules, `sys.path` and working folder, inside of one process.

Two versions of a bot have like-named modules, and Python has one table of modules. So the entries
that are a bot's own are put into it while that bot's code runs, and taken out for any other's.
Their names stay as they are, which `importlib`, `pickle` and Numba rely on. Libraries are shared.
"""

import os
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import get_ident
from types import ModuleType
from typing import TypeVar

from tichu_sim.plugins.libraries import is_users, location_of
from tichu_sim.plugins.versions import PACKAGE

T = TypeVar("T")
R = TypeVar("R")


class Scope:
    """What one bot has imported. The program that runs the bots has a scope too: `HOST`."""

    def __init__(self, folder: Path | None = None, versions: Mapping[str, int] = {}) -> None:
        self.folder = folder
        self.versions = versions
        """The version of each built-in that it gets by importing it."""
        self.first: dict[str, Path] = {}
        """Top-level names, each with a folder that is searched for it before any other."""
        self.unshared: set[str] = set()
        """Libraries that it imports anew, even if the host has them."""
        self.modules: dict[str, ModuleType] = {}
        self.files: dict[Path, str] = {}
        """The user's files that it has loaded, with their digests at that moment."""
        self.homes: dict[str, Path] = {}
        """The folder in which each of its top-level modules was found."""
        self.borrowed: set[str] = set()
        self.path: list[str] = []
        self._hosts_path: list[str] = []
        self._working_folder = ""  # a bot's is empty for as long as it keeps to the host's
        self._mark: tuple[int, str] | None = None

    def call(self, function: Callable[[T], R], argument: T) -> R:
        """As `with self.active()`, but quick enough for every question."""
        outer = _enter(self)
        try:
            return function(argument)
        finally:
            _return_to(outer)

    @contextmanager
    def active(self) -> Iterator[None]:
        outer = _enter(self)
        try:
            yield
        finally:
            _return_to(outer)

    def added_paths(self) -> list[str]:
        """What the bot has put on `sys.path`. Ask while it is active."""
        return [str(entry) for entry in Counter(sys.path) - Counter(self._hosts_path)]

    def _put_away(self, working_folder: str) -> None:
        if self._mark != _mark():
            self._claim_modules()
        self.modules = {name: sys.modules.pop(name) for name in self.modules if name in sys.modules}
        self.path = sys.path
        has_moved = self is HOST or working_folder != HOST._working_folder
        self._working_folder = working_folder if has_moved else ""

    def _bring_out(self, working_folder: str) -> None:
        sys.modules.update(self.modules)
        if self is not HOST and self._hosts_path != HOST.path:
            self.path += [entry for entry in HOST.path if entry not in self._hosts_path]
            self._hosts_path = list(HOST.path)
        sys.path, self._mark = self.path, _mark()
        if (wanted := self._working_folder or HOST._working_folder) != working_folder:
            with suppress(OSError):
                os.chdir(wanted)

    def _claim_modules(self) -> None:
        self.modules = {
            name: module for name, module in sys.modules.copy().items() if self._owns(name, module)
        }
        if self is not HOST:
            # A library that extends the path does so once, and for all who use it later.
            added = (entry for entry in self.added_paths() if not is_users(Path(entry).absolute()))
            HOST.path += [entry for entry in added if entry not in HOST.path]
            self._hosts_path += [
                entry for entry in HOST.path if entry in sys.path and entry not in self._hosts_path
            ]

    def _owns(self, name: str, module: ModuleType) -> bool:
        top = name.partition(".")[0]
        if top in _private_names:
            return True
        if _shared.get(name) is module or top in ("__main__", "__mp_main__"):
            return False
        is_part_of_library = top != name and top in _shared
        location = None if is_part_of_library else location_of(module)
        if location is not None and is_users(location, self.folder):
            return True
        _shared[name] = module
        return False


HOST = Scope()
_ANY = Scope()  # a thread is in a compiled loop, which leaves the last hook's scope in place

_current = HOST
_wanted: dict[int, Scope] = {}  # by thread
_asked: dict[int, Callable[[], Iterable[Scope]]] = {}  # by thread
_switching = threading.RLock()
_private_names = {PACKAGE}
_shared: dict[str, ModuleType] = {}


def current() -> Scope:
    return _current


def make_private(names: Iterable[str]) -> None:
    """Some bot has its own modules of these top-level names, so not even a library's are shared."""
    _private_names.update(names)
    _current._mark = None


def is_private(name: str) -> bool:
    return name.partition(".")[0] in _private_names


@contextmanager
def playing(asked: Callable[[], Iterable[Scope]]) -> Iterator[None]:
    """Around a compiled loop. Scopes then change only when another bot's plain hook is called."""
    thread = get_ident()
    outer, outer_asked = _wanted.get(thread), _asked.get(thread)
    _wanted[thread], _asked[thread] = _ANY, asked
    try:
        yield
    finally:
        del _asked[thread]
        if outer_asked is not None:
            _asked[thread] = outer_asked
        _return_to(outer)


def resume_for(module: str) -> Scope | None:
    """The scope that has a module which compiled code, being outside of any, needs just now."""
    thread = get_ident()
    if _wanted.get(thread) is not _ANY:
        return None
    return next((scope for scope in _asked[thread]() if module in scope.modules), None)


def abandon(thread: int) -> None:
    """Go on without a thread that hangs in a bot's code."""
    if _wanted.pop(thread, None) is not None:
        switch(_wanted_by_others())


def switch(scope: Scope) -> None:
    global _current
    with _switching:
        if scope is not _current:
            try:
                working_folder = os.getcwd()  # noqa: PTH109 (a Path costs ten times as much)
            except OSError:
                working_folder = ""
            _current._put_away(working_folder)
            _current = scope
            scope._bring_out(working_folder)


def _enter(scope: Scope) -> Scope | None:
    thread = get_ident()
    outer, _wanted[thread] = _wanted.get(thread), scope
    if scope is not _current:
        switch(scope)
    return outer


def _return_to(outer: Scope | None) -> None:
    thread = get_ident()
    if thread not in _wanted:
        return  # it was abandoned
    if outer is None:
        del _wanted[thread]
        outer = _wanted_by_others()
    else:
        _wanted[thread] = outer
    if outer is not _ANY and outer is not _current:
        switch(outer)


def _wanted_by_others() -> Scope:
    return next((scope for scope in list(_wanted.values()) if scope is not _ANY), HOST)


def _mark() -> tuple[int, str]:
    """Changes whenever something is imported."""
    try:
        return len(sys.modules), next(reversed(sys.modules))
    except RuntimeError:  # another thread is importing
        return -1, ""
