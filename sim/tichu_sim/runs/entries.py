"""An entry: a strategy as a config names it, with its parameters, weights, player and partner."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator, StringConstraints, ValidationInfo, model_validator

from tichu_sim.errors import InputError, instead_of
from tichu_sim.plugins.loading import installed, is_path, load_strategy
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.strategy import MAX_NAME_LENGTH
from tichu_sim.plugins.weight_files import strategy_named_in
from tichu_sim.runs.config import Count, Table, validate
from tichu_sim.runs.toml_files import read_toml


def _param(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value  # a NumPy scalar
    if not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise InputError(f"a parameter is a number, true or false, {instead_of(value)}")
    return float(value) if isinstance(value, float) else value


Params = dict[str, Annotated[Any, PlainValidator(_param)]]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)
]


class ParameterFile(Table):
    format: Count = 1
    strategy: str | None = None
    weights: str | None = None
    params: Params


def read_parameter_file(path: Path) -> ParameterFile:
    return validate(ParameterFile, read_toml(path), str(path), base=path.parent)


class Entry(Table):
    """Written as a table, or as just its source. Paths in it are absolute once it is read."""

    source: str
    name: Name | None = None
    params: Params = {}  # noqa: RUF012 (pydantic copies defaults)
    params_file: str | None = None  # where `params` came from, so that a change can be noticed
    weights: str | None = None
    player: "Entry | None" = None
    partner: "Entry | None" = None

    @model_validator(mode="before")
    @classmethod
    def _resolve(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, str | os.PathLike):
            given = {"source": os.fspath(given)}
        if not isinstance(given, Mapping):
            raise InputError(
                "a strategy is given by its name, the path of its file, or a table, "
                f"not {given!r:.60}. Workers load it by that name."
            )
        table = cls.known_keys(given)
        return table if info.context is None else _resolved(table, info.context)

    @model_validator(mode="after")
    def _check_parts(self) -> "Entry":
        for role, part in (("player", self.player), ("partner", self.partner)):
            if part is not None and part.partner is not None:
                raise InputError(f"a {role} cannot have a partner of its own.")
        return self

    @property
    def spec(self) -> PlayerSpec:
        player = self.player.spec if self.player else None
        return PlayerSpec(self.source, dict(self.params), player, self.weights)

    @property
    def label(self) -> str:
        """What to call it before its strategy is loaded."""
        return self.name or Path(self.source).stem

    @property
    def team(self) -> tuple[PlayerSpec, PlayerSpec]:
        return self.spec, (self.partner or self).spec

    def parts(self) -> Iterator["Entry"]:
        yield self
        for part in filter(None, (self.player, self.partner)):
            yield from part.parts()


def _resolved(table: dict[str, Any], base: Path) -> dict[str, Any]:
    source = table.get("source")
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml":
        if "params" in table:
            raise InputError("give a parameter file as the source or as params, not both.")
        table = {"name": Path(source).stem, **table, "params": source, "source": None}
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".npz":
        if "weights" in table:
            raise InputError("give a weights file as the source or as weights, not both.")
        path = base / Path(source).expanduser()
        table = {"name": path.stem, **table, "weights": source, "source": _owner_of(path)}
    if isinstance(table.get("weights"), str | os.PathLike):
        table["weights"] = _existing(base / Path(table["weights"]).expanduser(), "weights")
    if isinstance(table.get("params"), str | os.PathLike):
        found = _from_file(base / Path(table["params"]).expanduser(), table.get("source"), base)
        table |= found | {"weights": table.get("weights") or found["weights"]}
    source = table.get("source") or table.get("name")
    if not isinstance(source, str | os.PathLike):
        raise InputError("needs a source: a strategy's name, or the path of its file.")
    return table | {"source": resolve_source(os.fspath(source), base)}


def resolve_source(source: str, base: Path) -> str:
    """A strategy's name as it is installed, or its file's absolute path. This imports nothing."""
    if is_path(source):
        return _existing(base / Path(source).expanduser(), "strategy")
    names = {name.casefold(): name for name in installed()}
    if source not in installed() and source.strip().casefold() not in names:
        load_strategy(source)  # refuses it, and names the nearest
    return source if source in installed() else names[source.strip().casefold()]


def _owner_of(weights: Path) -> str:
    named = strategy_named_in(weights)
    try:
        return resolve_source(named, weights.parent)
    except InputError as error:
        raise InputError(f"{weights}: {error}") from None


def _existing(path: Path, kind: str) -> str:
    if not path.is_file():
        raise InputError(f"no such {kind} file: {path}")
    return str(path.resolve())


def _from_file(path: Path, source: Any, base: Path) -> dict[str, Any]:
    file = read_parameter_file(path)
    named = file.strategy
    if source is None and named is not None:
        source = resolve_source(named, path.parent)
    elif named is not None and not is_path(named):
        source = resolve_source(str(source), base)
        if not is_path(source) and source != named.casefold():
            raise InputError(f"{path} holds parameters for {named!r}, not for {source!r}.")
    weights = file.weights and _existing(path.parent / file.weights, "weights")
    found = {"source": source, "params": file.params, "weights": weights}
    return found | {"params_file": str(path.resolve())}


def labelled(entries: Sequence[Entry], own_names: Mapping[str, str]) -> tuple[Entry, ...]:
    """The entries, each with a name of its own. `own_names` are the strategies', by source."""

    def default_name(entry: Entry) -> str:
        name = entry.name or own_names.get(entry.source) or Path(entry.source).stem
        is_mixed = entry.name is None and entry.partner is not None
        return f"{name}+{default_name(entry.partner)}" if is_mixed and entry.partner else name

    given = {entry.name for entry in entries}
    names: list[str] = []
    for entry in entries:
        name = stem = default_name(entry)[:MAX_NAME_LENGTH]
        number = 1
        while name in names or (name in given and name != entry.name):
            number += 1
            name = f"{stem[: MAX_NAME_LENGTH - 5]}-{number}"
        names.append(name)
    return tuple(e.model_copy(update={"name": n}) for e, n in zip(entries, names, strict=True))
