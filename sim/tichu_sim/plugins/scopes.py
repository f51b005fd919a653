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
        self.may_move = False
        """Whether to watch its working folder after every hook, which takes a system call."""
        self.is_active = False
        self.path: list[str] = []
        self._hosts_path: list[str] = []
        self._working_folder = ""  # a bot's is empty for as long as it keeps to the host's
        self._mark: object = None

    def call(self, function: Callable[[T], R], argument: T) -> R:
        """As `with self.active()`, but a compiled loop is left with this scope in place."""
        outer = _enter(self)
        try:
            return function(argument)
        finally:
            _return_to(outer, self)

    @contextmanager
    def active(self) -> Iterator[None]:
        before, outer = _current, _enter(self)
        try:
            yield
        finally:
            _return_to(outer, before)

    def added_paths(self) -> list[str]:
        """What the bot has put on `sys.path`. Ask while it is active."""
        return [str(entry) for entry in Counter(sys.path) - Counter(self._hosts_path)]

    def _put_away(self) -> None:
        if self._mark != (_hosts_mark() if self is HOST else len(sys.modules)):
            self._claim_modules()
        modules = self.modules
        for name in tuple(modules):
            if (module := sys.modules.pop(name, None)) is None:
                del modules[name]
            else:
                modules[name] = module
        self.path, self.is_active = sys.path, False

    def _bring_out(self) -> None:
        sys.modules.update(self.modules)
        if self._hosts_path != HOST.path and self is not HOST:
            self.path += [entry for entry in HOST.path if entry not in self._hosts_path]
            self._hosts_path = list(HOST.path)
        sys.path, self.is_active = self.path, True
        self._mark = _hosts_mark() if self is HOST else len(sys.modules)

    def _change_folder_for(self, other: "Scope") -> None:
        try:
            folder = os.getcwd()  # noqa: PTH109 (a Path costs ten times as much)
        except OSError:  # it has been deleted
            folder = ""
        has_moved = self is HOST or folder != HOST._working_folder
        self._working_folder = folder if has_moved else ""
        self.may_move |= has_moved
        if (wanted := other._working_folder or HOST._working_folder) != folder:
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
HOST.is_active = HOST.may_move = True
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
    before, outer, outer_asked = _current, _wanted.get(thread), _asked.get(thread)
    _wanted[thread], _asked[thread] = _ANY, asked
    try:
        yield
    finally:
        del _asked[thread]
        if outer_asked is not None:
            _asked[thread] = outer_asked
        _return_to(outer, before)


def being_asked() -> Iterable[Scope]:
    """The scopes of the seat that this thread's compiled loop is asking."""
    return _asked.get(get_ident(), tuple)()


def abandon(thread: int) -> None:
    """Go on without a thread that hangs in a bot's code."""
    if _wanted.pop(thread, None) is not None and (scope := _wanted_by_others()) is not _ANY:
        switch(scope)


def switch(scope: Scope) -> None:
    global _current
    with _switching:
        if scope is not _current:
            if scope.may_move or _current.may_move:
                _current._change_folder_for(scope)
            _current._put_away()
            _current = scope
            scope._bring_out()


def _enter(scope: Scope) -> Scope | None:
    thread = get_ident()
    outer, _wanted[thread] = _wanted.get(thread), scope
    if scope is not _current:
        switch(scope)
    return outer


def _return_to(outer: Scope | None, in_a_loop: Scope) -> None:
    thread = get_ident()
    if thread not in _wanted:
        return  # it was abandoned
    if outer is None:
        del _wanted[thread]
        outer = _wanted_by_others()
    else:
        _wanted[thread] = outer
        outer = in_a_loop if outer is _ANY else outer
    if outer is not _ANY and outer is not _current:
        switch(outer)


def _wanted_by_others() -> Scope:
    return next(reversed(list(_wanted.values())), HOST)


def _hosts_mark() -> object:
    """Changes with every import. The count alone would not: a host may drop modules too."""
    try:
        return len(sys.modules), next(reversed(sys.modules))
    except RuntimeError:  # another thread is importing
        return object()
