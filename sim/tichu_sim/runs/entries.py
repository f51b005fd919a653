"""An entry: a strategy as a config names it, with its parameters, weights, player and partner.

`--help` imports this, so what finds and reads files is imported only when it is needed.
"""

import json
import os
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias, TypeGuard

from annotated_types import Len

from tichu_sim.errors import InputError, did_you_mean, instead_of
from tichu_sim.files import PathArgument
from tichu_sim.plugins.programs.command import KEYS as PROGRAM_KEYS, Command, is_program
from tichu_sim.plugins.strategy import MAX_NAME_LENGTH
from tichu_sim.plugins.versions import BUILT_INS, is_built_in, pinned, unversioned
from tichu_sim.runs.schema import FORMAT, Count, Read, Schema, SchemaT, folded, plain, validate

if TYPE_CHECKING:
    from tichu_sim.plugins.players import PlayerSpec

ENTRY_HELP = "a name, or a .py, .toml or .npz file"
EntryLike: TypeAlias = PathArgument | Mapping[str, Any]


def _param(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value  # a NumPy scalar
    if not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise InputError(f"a parameter is a number, true or false, {instead_of(value)}")
    return float(value) if isinstance(value, float) else value


ParamValue = Annotated[Any, Read(_param)]
_STRIPPED = Read(lambda given: given.strip() if isinstance(given, str) else given)
Name = Annotated[str, Len(1, MAX_NAME_LENGTH), _STRIPPED]


class Entry(Schema):
    """Written as a table, or as just its source. Paths in it are absolute once it is read."""

    source: str
    name: Name | None = None
    params: dict[str, ParamValue] = field(default_factory=dict)
    params_file: str | None = None  # where `params` came from, so that a change can be noticed
    weights: str | None = None
    borrows: dict[str, Count] = field(default_factory=dict)  # the versions that bare names mean
    player: "Entry | None" = None
    partner: "Entry | None" = None

    @classmethod
    def prepare(cls, given: Any, base: Path | None) -> dict[str, Any]:
        if isinstance(given, str) and given.startswith("{") and given.endswith("}"):
            given = tomllib.loads(f"entry = {given}")["entry"]
        elif isinstance(given, str | os.PathLike):
            given = {"source": os.fspath(given)}
        if not isinstance(given, Mapping):
            raise InputError(
                "a strategy is given by its name, the path of its file, or a table, "
                f"not {given!r:.60}. Workers load it by that name."
            )
        table = super().prepare(given if base is None else _with_program(given, base), base)
        return table if base is None else _resolved(table, base)

    def __post_init__(self) -> None:
        for name in self.borrows.keys() - BUILT_INS.keys():
            raise InputError(f"borrows: {name!r} is no built-in. {did_you_mean(name, BUILT_INS)}")
        for role, part in (("player", self.player), ("partner", self.partner)):
            if part is not None and part.partner is not None:
                raise InputError(f"a {role} cannot have a partner of its own.")

    def __str__(self) -> str:
        """As a flag takes it."""
        table = plain(self, ["params_file"])
        return self.source if table.keys() == {"source"} else _inline(table)

    @property
    def spec(self) -> "PlayerSpec":
        from tichu_sim.plugins.players import PlayerSpec

        version = f"@{self.borrows[self.source]}" if self.source in self.borrows else ""
        player = self.player.spec if self.player else None
        return PlayerSpec(
            self.source + version, dict(self.params), player, self.weights, dict(self.borrows)
        )

    @property
    def team(self) -> tuple["PlayerSpec", "PlayerSpec"]:
        return self.spec, (self.partner or self).spec

    @property
    def label(self) -> str:
        """What to call it before its strategy is loaded."""
        if is_program(self.source):
            return self.name or Command.of(self.source).name
        return self.name or Path(unversioned(self.source)).stem

    @property
    def description(self) -> str:
        """Reports get published, so this names files without their folders."""
        details = [f"{name} = {value}" for name, value in self.params.items()]
        details += [f"weights: {Path(self.weights).name}"] if self.weights else []
        for role, part in (("player", self.player), ("partner", self.partner)):
            details += [f"{role}: {part.description}"] if part else []
        what = str(Command.of(self.source)) if is_program(self.source) else Path(self.source).name
        return what + (f" ({', '.join(details)})" if details else "")

    def parts(self) -> Iterator["Entry"]:
        yield self
        for part in filter(None, (self.player, self.partner)):
            yield from part.parts()

    def changed(self, change: Callable[["Entry"], Mapping[str, Any]]) -> Self:
        """With a change made to itself, its player and its partner."""
        player, partner = (part and part.changed(change) for part in (self.player, self.partner))
        return replace(self, player=player, partner=partner, **change(self))

    def pinned(self, borrows: Mapping[str, int]) -> Self:
        """With the versions that its bare names mean today, and those that it was lent."""
        named = self.changed(lambda part: {"source": pinned(part.spec.source, part.weights)})
        return replace(named, borrows={} if self.is_built_in else dict(borrows))

    @property
    def is_built_in(self) -> bool:
        return all(is_built_in(part.source) for part in self.parts())


def _inline(value: Any) -> str:
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "{" + ", ".join(f"{_inline(k)} = {_inline(v)}" for k, v in value.items()) + "}"


class LoneEntry(Entry):
    """One that plays its partner's seat too."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.partner is not None:
            raise InputError("here it plays both seats of a team, and takes no partner.")


class ParameterFile(Schema):
    format: Count = FORMAT
    strategy: str | None = None
    weights: str | None = None
    player: Entry | None = None
    params: dict[str, ParamValue]


def read_parameter_file(path: Path) -> ParameterFile:
    from tichu_sim.runs.toml_files import read_toml

    return validate(ParameterFile, read_toml(path), str(path), base=path.parent)


class ProgramFile(Schema):
    format: Count = FORMAT
    name: Name | None = None
    command: Any
    files: Any = ()
    base: Any = None


def _with_program(given: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """The table with a source in place of a command, or of a file that holds one."""
    from tichu_sim.runs.toml_files import read_toml

    table = folded(given)
    source = table.get("source")
    if _has_command(table):
        if source is not None:
            raise InputError("give a source or a command, not both.")
        own = {key: table.pop(key) for key in list(table) if key in PROGRAM_KEYS or _is_near(key)}
        program = validate(ProgramFile, own, "", base=base)
        return table | {"source": Command.written_in(base, vars(program)).source}
    if "base" in table:
        raise InputError("base: write it in the strategy's own file, as Strategy(..., base=...).")
    if _has_suffix(source, ".toml"):
        path = base / Path(source).expanduser()
        if _has_command(written := read_toml(path)):
            program = validate(ProgramFile, written, str(path), base=path.parent)
            try:
                command = Command.written_in(path.parent, vars(program))
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
            return {"name": program.name or path.stem, **table, "source": command.source}
    return table


def _has_suffix(source: object, suffix: str) -> TypeGuard[PathArgument]:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == suffix


def _has_command(table: Mapping[str, Any]) -> bool:
    return any(map(_is_near, table))


def _is_near(key: str) -> bool:
    """A misspelt command is taken for one, so that the complaint can name the right key."""
    return bool(get_close_matches(key.casefold(), ["command"]))


def _resolved(table: dict[str, Any], base: Path) -> dict[str, Any]:
    source = table.get("source")
    if _has_suffix(source, ".toml"):
        if "params" in table:
            raise InputError("give a parameter file as the source or as params, not both.")
        table = {"name": Path(source).stem, **table, "params": source, "source": None}
    if _has_suffix(source, ".npz"):
        if "weights" in table:
            raise InputError("give a weights file as the source or as weights, not both.")
        path = base / Path(source).expanduser()
        table = {"name": path.stem, **table, "weights": source, "source": _owner_of(path)}
    if isinstance(table.get("weights"), str | os.PathLike):
        table["weights"] = _existing(base / Path(table["weights"]).expanduser(), "weights")
    if isinstance(table.get("params"), str | os.PathLike):
        found = _from_file(base / Path(table["params"]).expanduser(), table.get("source"), base)
        table |= found | {key: table.get(key) or found[key] for key in ("weights", "player")}
    source = table.get("source") or table.get("name")
    if not isinstance(source, str | os.PathLike):
        raise InputError("needs a source: a strategy's name, or the path of its file.")
    source = _resolve_source(os.fspath(source), base)
    if source != unversioned(source) and not table.get("partner"):
        table = {"name": source} | table  # one that is asked for by version is shown with it
    return table | {"source": source}


def _resolve_source(source: str, base: Path) -> str:
    """A strategy's name as it is installed, or its file's absolute path. This loads nothing."""
    from tichu_sim.plugins.loading import canonical, is_path

    if is_program(str(base / source)):
        command = Command.of(str(base / source))
        return replace(command, folder=command.folder.resolve()).source
    if is_path(source):
        return _existing(base / Path(source).expanduser(), "strategy")
    return canonical(source)


def _owner_of(weights: Path) -> str:
    from tichu_sim.plugins.weight_files import strategy_named_in

    named = strategy_named_in(weights)
    try:
        return _resolve_source(named, weights.parent)
    except InputError as error:
        raise InputError(f"{weights}: {error}") from None


def _existing(path: Path, kind: str) -> str:
    if not path.is_file():
        raise InputError(f"no such {kind} file: {path}")
    return str(path.resolve())


def _from_file(path: Path, source: Any, base: Path) -> dict[str, Any]:
    from tichu_sim.plugins.loading import is_path

    file = read_parameter_file(path)
    named = file.strategy
    if source is None and named is not None:
        source = _resolve_source(named, path.parent)
    elif named is not None and not is_path(named):
        source = _resolve_source(str(source), base)
        if not is_path(source) and unversioned(source) != unversioned(named.casefold()):
            raise InputError(f"{path} holds parameters for {named!r}, not for {source!r}.")
    return {
        "source": source,
        "params": file.params,
        "params_file": str(path.resolve()),
        "weights": file.weights and _existing(path.parent / file.weights, "weights"),
        "player": plain(file.player),
    }


def entries_in(table: Schema) -> dict[str, Entry]:
    """By their places, such as `opponents[1]` and `opponents[1].partner`."""
    found: dict[str, Entry] = {}
    with_entries(table, lambda place, entry: found.setdefault(place, entry))
    return found


def with_entries(table: SchemaT, change: Callable[[str, Entry], Entry]) -> SchemaT:
    """A table in which each entry, and then its partner, is changed by a function of its place."""

    def changed(place: str, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(changed(f"{place}[{at}]", item) for at, item in enumerate(value))
        if not isinstance(value, Entry):
            return value
        entry = change(place, value)
        return replace(entry, partner=changed(f"{place}.partner", entry.partner))

    names = [one.name for one in fields(table)]
    return replace(table, **{name: changed(name, getattr(table, name)) for name in names})


def labelled(entries: Sequence[Entry], own_names: Mapping[str, str]) -> tuple[Entry, ...]:
    """The entries, each with a name of its own. `own_names` are the strategies', by source."""

    def default_name(entry: Entry) -> str:
        name = entry.name or own_names.get(entry.source) or entry.label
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
    return tuple(replace(entry, name=name) for entry, name in zip(entries, names, strict=True))
