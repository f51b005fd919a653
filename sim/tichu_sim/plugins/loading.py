"""Find a strategy by a built-in's name, an installed package's entry point, or a file's path."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.plugins import files, versions
from tichu_sim.plugins.faults import describe_exception
from tichu_sim.plugins.importer import import_built_in
from tichu_sim.plugins.libraries import BUILT_IN_CODE
from tichu_sim.plugins.output import stdout_to_stderr
from tichu_sim.plugins.scopes import HOST, Scope
from tichu_sim.plugins.statements import built_ins_named
from tichu_sim.plugins.strategy import Strategy, refuse_ignored_methods

ENTRY_POINT_GROUP = "tichu_sim.strategies"
_ONLY_BUILT_INS = "only a built-in strategy has versions."


@cache
def installed() -> dict[str, EntryPoint]:
    """The strategies that have a name, built-in or from other packages."""
    points = {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}
    return points | {name: _entry_point(name) for name in versions.BUILT_INS}


def is_path(source: str) -> bool:
    return source.casefold().endswith(".py") or "/" in source or "\\" in source


def canonical(name: str) -> str:
    """An installed strategy's name as it is installed, with its `@N`. This imports no strategy."""
    if versions.is_built_in(name):
        bare, number = versions.split(name)
        versions.module_of(bare, number)
        return bare if number is None else f"{bare}@{number}"
    by_folded = {known.casefold(): known for known in installed()}
    if found := name if name in installed() else by_folded.get(name.strip().casefold()):
        return found
    stem, at, suffix = name.strip().partition("@")
    if at and (bare := versions.unversioned(stem)) in versions.BUILT_INS:
        raise InputError(f"{bare} has no version {suffix!r}. {versions.versions_offered(bare)}")
    if at and (stem.casefold() in by_folded or is_path(stem)):
        raise InputError(f"{name}: {_ONLY_BUILT_INS} Write {stem!r}.")
    hint = did_you_mean(stem, installed())
    if stem.isidentifier() and Path(f"{stem}.py").is_file():
        hint = f"Did you mean '{stem}.py'?" + (f" But {_ONLY_BUILT_INS}" if at else "")
    raise InputError(f"unknown strategy {name!r}. {hint} `tichu-sim strategies` lists them.")


@dataclass(frozen=True)
class Loaded:
    """A strategy, and where it came from."""

    source: str
    strategy: Strategy
    module: ModuleType
    scope: Scope
    given: Mapping[str, int]
    """The version of each built-in that it gets by importing it."""

    @property
    def file(self) -> Path:
        return Path(self.module.__file__ or "")

    @property
    def root(self) -> Path:
        """The folder from which its files are named."""
        if is_path(self.source):
            return self.file.parent
        return self.file.parents[self.module.__name__.count(".") + (self.file.stem == "__init__")]

    def name_of(self, file: Path) -> str:
        return Path(os.path.relpath(file, self.root)).as_posix()

    def own_files(self) -> list[Path]:
        """Its file, the modules beside it that it names, and its data. A built-in's never count."""
        if versions.is_built_in(self.source):
            return []
        found = files.sibling_modules(self.file, self.root)
        found += files.data_files(self.module, self.strategy)
        weights = Path(self.strategy.weights.file if self.strategy.weights else "")
        is_own = weights.is_relative_to(self.root) and not weights.is_relative_to(BUILT_IN_CODE)
        return [*found, weights] if is_own and weights.is_file() else found

    def code(self) -> dict[Path, Path]:
        """All the user's modules that it uses, each with the folder that it is imported from."""
        if is_path(self.source):
            return files.code_of(self.file, self.scope)
        return {file: self.root for file in self.own_files() if file.suffix == ".py"}

    def borrows(self) -> dict[str, int]:
        """The built-ins that it imports, each with the version that it got."""
        names = self.scope.borrowed | built_ins_named(self.code())
        return {name: self.given[name] for name in sorted(names)}


def load_strategy(source: str) -> Strategy:
    return load(source).strategy


def load(
    source: str,
    borrows: Mapping[str, int] = {},
    weights: str | None = None,
    homes: Mapping[str, Path] = {},
) -> Loaded:
    """Where `borrows` names no version of a built-in, the weights to be played with choose one."""
    if versions.is_built_in(source):
        return _load(versions.pinned(source, weights), {}, homes)
    wanted = versions.chosen_by(weights) | dict(borrows)
    loaded = _load(source, wanted, homes)
    if weights is None and (own := loaded.strategy.weights):
        fitting = versions.chosen_by(own.file) | wanted
        if any(fitting.get(name, number) != number for name, number in loaded.borrows().items()):
            return _load(source, fitting, homes)
    return loaded


def _load(source: str, borrows: Mapping[str, int], homes: Mapping[str, Path]) -> Loaded:
    point = None if is_path(source) else _entry_point(source)
    path = Path(source).expanduser()
    if point is None and not path.is_file():
        hint = f" Leave out the @: {_ONLY_BUILT_INS}" if ".py@" in path.name.lower() else ""
        raise InputError(f"{source}: no such strategy file.{hint}")
    wanted = {name: borrows.get(name, number) for name, number in versions.newest().items()}
    try:
        with stdout_to_stderr():
            if point is None:
                imported = files.import_file(path.resolve(), wanted, homes)
                found, module, scope = None, imported.module, imported.scope
            else:
                found, module, scope = _import_installed(point, wanted)
    except (Exception, SystemExit) as error:
        raise InputError(f"{source}: cannot be imported: {describe_exception(error)}") from error
    strategy = getattr(module, "strategy", None) if found in (None, module) else found
    if not isinstance(strategy, Strategy):
        raise InputError(f"{source}: it must define `strategy = Strategy(name=..., play=...)`.")
    refuse_ignored_methods(strategy)
    return Loaded(source, _completed(source, strategy, module), module, scope, wanted)


def _import_installed(point: EntryPoint, wanted: dict[str, int]) -> tuple[Any, ModuleType, Scope]:
    if point.name in versions.BUILT_INS:
        module, scope = import_built_in(point.module), HOST
    elif versions.are_plain_imports(wanted):
        with HOST.active():
            module, scope = import_module(point.module), HOST
    else:
        imported = files.import_anew(point.module, wanted)
        module, scope = imported.module, imported.scope
    return reduce(getattr, filter(None, (point.attr or "").split(".")), module), module, scope


def _completed(source: str, strategy: Strategy, module: ModuleType) -> Strategy:
    """With a description, and with paths that hold from any folder."""
    folder = Path(module.__file__ or "").parent
    if not strategy.description and module.__doc__:
        strategy = replace(strategy, description=module.__doc__.strip().partition("\n")[0])
    if strategy.player and is_path(strategy.player):
        strategy = replace(strategy, player=str(folder / strategy.player))
    if strategy.weights:
        own = Path(strategy.weights.file)
        if ".." in own.parts:
            raise InputError(f"{source}: its weights, {own}, must lie in the strategy's folder.")
        strategy = replace(strategy, weights=replace(strategy.weights, file=str(folder / own)))
    return strategy


def _entry_point(source: str) -> EntryPoint:
    name, number = versions.split(canonical(source))
    if name in versions.BUILT_INS:
        return EntryPoint(name, f"{versions.module_of(name, number)}:strategy", ENTRY_POINT_GROUP)
    return installed()[name]
