"""Find a strategy by a built-in's name, an installed package's entry point, or a file's path."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.plugins import versions
from tichu_sim.plugins.faults import describe_exception
from tichu_sim.plugins.files import data_files, import_file, sibling_modules
from tichu_sim.plugins.strategy import Strategy

ENTRY_POINT_GROUP = "tichu_sim.strategies"
_ONLY_BUILT_INS = "only a built-in strategy has versions."


@cache
def installed() -> dict[str, EntryPoint]:
    """The strategies that have a name, built-in or from other packages."""
    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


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


def load_strategy(source: str) -> Strategy:
    return _load(source)[0]


def source_files(source: str) -> tuple[Path, dict[str, Path]]:
    """A folder, and the files under it that make up the strategy, by their relative names."""
    strategy, module = _load(source)
    file = Path(module.__file__ or "")
    if is_path(source):
        root, code = file.parent, sibling_modules(file)
    else:
        root = file.parents[module.__name__.count(".") + (file.name == "__init__.py")]
        code = sibling_modules(file, root)
    data = data_files(module, strategy)
    weights = Path(strategy.weights.file if strategy.weights else "")
    if weights.is_file() and weights.is_relative_to(root):  # else they are another strategy's
        data.append(weights)
    return root, {path.relative_to(root).as_posix(): path for path in sorted({*code, *data})}


def _load(source: str) -> tuple[Strategy, ModuleType]:
    point = None if is_path(source) else _entry_point(source)
    path = Path(source).expanduser()
    if point is None and not path.is_file():
        raise InputError(f"{source}: no such strategy file.")
    try:
        with redirect_stdout(sys.stderr):  # standard output may be promised to --json
            found: Any = point.load() if point else None
            module = sys.modules[point.module] if point else import_file(path.resolve())
    except (Exception, SystemExit) as error:
        raise InputError(f"{source}: cannot be imported: {describe_exception(error)}") from error
    strategy = getattr(module, "strategy", None) if found in (None, module) else found
    if not isinstance(strategy, Strategy):
        raise InputError(f"{source}: it must define `strategy = Strategy(name=..., play=...)`.")
    if not strategy.description and module.__doc__:
        strategy = replace(strategy, description=module.__doc__.strip().partition("\n")[0])
    if strategy.player and is_path(strategy.player):
        beside = Path(module.__file__ or "").parent / strategy.player
        strategy = replace(strategy, player=str(beside))
    if strategy.weights:
        own = Path(strategy.weights.file)
        if ".." in own.parts:
            raise InputError(f"{source}: its weights, {own}, must lie in the strategy's folder.")
        beside = Path(module.__file__ or "").parent / own
        strategy = replace(strategy, weights=replace(strategy.weights, file=str(beside)))
    return strategy, module


def _entry_point(source: str) -> EntryPoint:
    name, number = versions.split(canonical(source))
    if name in versions.BUILT_INS:
        return EntryPoint(name, f"{versions.module_of(name, number)}:strategy", ENTRY_POINT_GROUP)
    return installed()[name]
