"""Find a strategy by its name, by its file's path or by its command, and with it its base."""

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
from tichu_sim.plugins.bases import inheriting
from tichu_sim.plugins.classes import as_strategy, is_bot
from tichu_sim.plugins.faults import describe_exception
from tichu_sim.plugins.importer import import_built_in
from tichu_sim.plugins.libraries import BUILT_IN_CODE
from tichu_sim.plugins.output import stdout_to_stderr
from tichu_sim.plugins.programs.command import CODE, Command, is_program
from tichu_sim.plugins.scopes import HOST, Scope
from tichu_sim.plugins.statements import built_ins_named
from tichu_sim.plugins.strategy import Strategy
from tichu_sim.text import notice

ENTRY_POINT_GROUP = "tichu_sim.strategies"
MAX_NESTING = 4  # of bases, and of the players of rollouts
_ONLY_BUILT_INS = "only a built-in strategy has versions."


@cache
def installed() -> dict[str, EntryPoint]:
    """The strategies that have a name, built-in or from other packages."""
    points = entry_points(group=ENTRY_POINT_GROUP)
    for point in points:
        if point.name in versions.BUILT_INS and point.module.split(".")[0] != versions.PACKAGE:
            notice(f"{point.name} is a built-in strategy, so {point.value} needs another name.")
    built_ins = map(_entry_point, versions.BUILT_INS)
    return {point.name: point for point in (*points, *built_ins)}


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
    refuse_other_language(name)
    raise InputError(f"unknown strategy {name!r}. {hint} `tichu-sim strategies` lists them.")


def refuse_other_language(source: str) -> None:
    if Path(source).suffix.lower() in CODE - {".py"}:
        raise InputError(
            f"{source}: a program is named by a .toml file that says how to start it, as in "
            'command = ["node", "bot.js"].'
        )


@dataclass(frozen=True)
class Loaded:
    """A strategy, and where it came from."""

    source: str
    strategy: Strategy
    module: ModuleType | None
    """None for a program, and for a `Strategy` that was given as an object."""
    scope: Scope
    given: Mapping[str, int]
    """The version of each built-in that it gets by importing it."""
    base: "Loaded | None" = None

    @property
    def file(self) -> Path:
        return Path(self.module.__file__ or "") if self.module else Path(self.source)

    @property
    def command(self) -> Command | None:
        return Command.of(self.source) if is_program(self.source) else None

    @property
    def root(self) -> Path:
        """The folder from which its files are named."""
        if self.module is None or is_path(self.source):
            return self.file.parent
        return self.file.parents[self.module.__name__.count(".") + (self.file.stem == "__init__")]

    def name_of(self, file: Path) -> str:
        return Path(os.path.relpath(file, self.root)).as_posix()

    def own_files(self) -> list[Path]:
        """Its file, the modules beside it that it names, and its data. A built-in's never count."""
        if versions.is_built_in(self.source):
            return []
        if command := self.command:
            found = command.own_files()[0] + files.files_matching(self.root, command.files)
        else:
            assert self.module is not None
            found = files.sibling_modules(self.file, self.root)
            found += files.data_files(self.module, self.strategy)
        found += self.base.own_files() if self.base else []
        weights = Path(self.strategy.weights.file if self.strategy.weights else "")
        is_own = weights.is_relative_to(self.root) and not weights.is_relative_to(BUILT_IN_CODE)
        return [*found, weights] if is_own and weights.is_file() else found

    def code(self) -> dict[Path, Path]:
        """All the user's modules that it uses, each with the folder that it is imported from."""
        inherited = self.base.code() if self.base else {}
        if self.module is None:
            return inherited
        if is_path(self.source):
            return inherited | files.code_of(self.file, self.scope)
        return {file: self.root for file in self.own_files() if file.suffix == ".py"} | inherited

    def borrows(self) -> dict[str, int]:
        """The built-ins that it imports or builds on, each with the version that it got."""
        names = self.scope.borrowed | built_ins_named(self.code())
        if self.base is not None:
            name, number = versions.split(self.strategy.base or "")
            is_bare = number is None and name in versions.BUILT_INS
            names |= {*self.base.borrows(), *[name] * is_bare}
        return {name: self.given[name] for name in sorted(names)}


def load_strategy(source: str) -> Strategy:
    return load(source).strategy


def load(
    source: str,
    borrows: Mapping[str, int] = {},
    weights: str | None = None,
    homes: Mapping[str, Path] = {},
) -> Loaded:
    """Weights choose a version that can play with them, and `borrows` choose the others."""
    if versions.is_built_in(source):
        return _load(versions.pinned(source, weights), {}, homes)
    wanted = versions.chosen_by(weights, borrows)
    try:
        loaded = _load(source, wanted, homes)
    except InputError as error:
        missing = error.__cause__.name if isinstance(error.__cause__, ImportError) else None
        if not str(missing).startswith(f"{versions.PACKAGE}."):
            raise
        return _load(source, versions.RELEASED | wanted, homes)  # it needs the first's insides
    if weights is None and (own := loaded.strategy.weights):
        fitting = versions.chosen_by(own.file, wanted)
        if any(fitting.get(name, number) != number for name, number in loaded.borrows().items()):
            return _load(source, fitting, homes)
    return loaded


def adopt(bot: Any) -> Loaded:
    """A strategy that the calling program has made. Its paths count from the working folder."""
    strategy = as_strategy(bot)
    return _with_base(Loaded(strategy.name, strategy, None, HOST, versions.newest()), 0)


def _load(
    source: str, borrows: Mapping[str, int], homes: Mapping[str, Path], depth: int = 0
) -> Loaded:
    wanted = {name: borrows.get(name, number) for name, number in versions.newest().items()}
    if not is_program(source):
        return _with_base(_load_python(source, wanted, homes), depth)
    command = Command.of(source)
    strategy = Strategy(command.name, description=f"Runs {command}.", base=command.base)
    return _with_base(Loaded(source, _located(strategy, command.folder), None, HOST, wanted), depth)


def _with_base(loaded: Loaded, depth: int) -> Loaded:
    if (named := loaded.strategy.base) is None:
        return loaded
    if depth >= MAX_NESTING:
        raise InputError(f"its bases name each other without end, or more than {depth} deep.")
    try:
        if Path(named).suffix.lower() in (".toml", ".npz"):
            raise InputError(
                f"name a strategy or a .py file, not {Path(named).name}. Parameters and weights "
                "that a config gives to this strategy reach its base."
            )
        base = _load(versions.pinned_to(loaded.given, named), loaded.given, {}, depth + 1)
    except InputError as error:
        raise InputError(
            f"{error}" if depth else f"{loaded.strategy.name}: base: {error}"
        ) from None
    return replace(loaded, strategy=inheriting(loaded.strategy, base.strategy), base=base)


def _load_python(source: str, wanted: dict[str, int], homes: Mapping[str, Path]) -> Loaded:
    refuse_other_language(source)
    point = None if is_path(source) else _entry_point(source)
    path = Path(source).expanduser()
    if point is None and not path.is_file():
        hint = f" Leave out the @: {_ONLY_BUILT_INS}" if ".py@" in path.name.lower() else ""
        raise InputError(f"{source}: no such strategy file.{hint}")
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
    if not is_bot(strategy):
        raise InputError(
            f"{source}: it must define `strategy = Strategy(name=..., play=...)`, or "
            "`strategy = MyBot` for a class with a method such as `play`."
        )
    with scope.active():
        strategy = as_strategy(strategy)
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
    if strategy.weights:
        own = Path(strategy.weights.file)
        if ".." in own.parts:
            raise InputError(f"{source}: its weights, {own}, must lie in the strategy's folder.")
        strategy = replace(strategy, weights=replace(strategy.weights, file=str(folder / own)))
    return _located(strategy, folder)


def _located(strategy: Strategy, folder: Path) -> Strategy:
    player, base = (
        str(folder / named) if named and is_path(named) else named
        for named in (strategy.player, strategy.base)
    )
    return replace(strategy, player=player, base=base)


def _entry_point(source: str) -> EntryPoint:
    name, number = versions.split(canonical(source))
    if name in versions.BUILT_INS:
        return EntryPoint(name, f"{versions.module_of(name, number)}:strategy", ENTRY_POINT_GROUP)
    return installed()[name]
