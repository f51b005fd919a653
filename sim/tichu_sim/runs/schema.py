"""Tables of typed values, read as people write them: the stuff of settings and of users' files.

A `Schema` is a plain dataclass, so that `--help` can read one at once. Pydantic, which is slow to
import, comes in only to validate.
"""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import (
    Annotated,
    Any,
    ClassVar,
    Self,
    TypeVar,
    cast,
    dataclass_transform,
    get_type_hints,
)

from annotated_types import Gt

from tichu_sim.engine.rules import Rules, resolve_rules
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.runs.counts import parse_count

FORMAT = 1  # of configs, parameter files and position files
MAX_SEED = 2**63 - 1


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Schema:
    """A table whose keys may be in any letter case, with hyphens for underscores."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def prepare(cls, given: Any, base: Path | None) -> dict[str, Any]:
        """What was given, as a table of known keys. `base` is as in `validate`."""
        if not isinstance(given, Mapping):
            raise InputError(f"should be a table, not {given!r:.60}.")
        table, known = folded(given), [one.name for one in fields(cls)]
        if "format" in known and parse_count(version := table.get("format", FORMAT)) > FORMAT:
            raise InputError(
                f"it has format {version}, and this tichu-sim reads format {FORMAT}. "
                "Upgrade tichu-sim."
            )
        for key in table:
            if key not in known:
                raise InputError(f"unknown key {key!r:.60}. {did_you_mean(key, known)}")
        return table

    @classmethod
    def _read(cls, given: Any, info: Any) -> Self:
        table = cls.prepare(given, info.context)
        checked = _model(cast(Any, cls)).model_validate(table, context=info.context)
        return cls(**{key: getattr(checked, key) for key in table})

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.with_info_plain_validator_function(cls._read)


SchemaT = TypeVar("SchemaT", bound=Schema)


@cache
def _model(schema: Any) -> Any:
    from pydantic import create_model

    hints, parts = get_type_hints(schema, include_extras=True), dict[str, Any]()
    for one in fields(schema):
        is_required = one.default is one.default_factory is MISSING
        parts[one.name] = hints[one.name], ... if is_required else None
    return create_model(schema.__name__, __config__={"allow_inf_nan": False}, **parts)


def validate(schema: type[SchemaT], given: Any, where: str, *, base: Path | None) -> SchemaT:
    """Paths are relative to `base`. With None, they come from a stored run and are not checked."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(schema).validate_python(given, context=base)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in problem["loc"])
        parts = (where, place.removeprefix("."), _complaint(problem))
        raise InputError(": ".join(filter(None, parts))) from None


def _complaint(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] == "missing":
        return "is missing."
    message = problem["msg"].removeprefix("Input ").partition(", unable")[0]
    return f"{message.replace('valid tuple', 'list')}, not {problem['input']!r:.60}."


def plain(value: Any, without: Collection[str] = ()) -> Any:
    """As JSON and TOML hold it: without the fields that are named, None or an empty table."""
    if is_dataclass(value):
        found = {one.name: getattr(value, one.name) for one in fields(value)}
        kept = {key: plain(part, without) for key, part in found.items() if key not in without}
        return {key: part for key, part in kept.items() if part not in (None, {})}
    return [plain(item, without) for item in value] if isinstance(value, tuple) else value


def folded(table: Mapping[Any, Any]) -> dict[str, Any]:
    result = {}
    for key, value in table.items():
        word = str(key).strip().casefold().replace("-", "_")
        if word in result:
            raise InputError(f"the key {word!r} is given twice.")
        result[word] = value
    return result


@dataclass(frozen=True)
class Read:
    """In `Annotated`: turn what was given into the type, or raise an InputError."""

    function: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_before_validator_function(self.function, handler(source))


class _FromBase:
    """In `Annotated`: a path, which is made absolute from the `base` of `validate`."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        def absolute(given: Any, info: Any) -> Any:
            is_path = info.context and given and isinstance(given, str | PathLike)
            return str(info.context / Path(given).expanduser()) if is_path else given

        return core_schema.with_info_before_validator_function(absolute, handler(source))


def whole_number(least: int, most: int) -> Read:
    return Read(partial(parse_count, least=least, most=most))


def whole_pairs(least: int, most: int) -> Read:
    def even(given: Any) -> int:
        from tichu_sim.text import notice

        if (count := parse_count(given, least=least, most=most)) % 2:
            more = count + 1
            notice(f"Cards are played twice, once from each side, so {count:,} becomes {more:,}.")
        return count + count % 2

    return Read(even)


def house_rules(given: Any) -> Rules:
    """From a preset's name, a table, or text such as `czech,wish=false`."""
    if isinstance(given, str) and "=" in given:
        parts = (part if "=" in part else f"preset={part}" for part in given.split(","))
        given = {key: _literal(key, text) for key, text in folded(_by_name(list(parts))).items()}
    if isinstance(given, Mapping) and "target_score" in (given := folded(given)):
        given["target_score"] = parse_count(given["target_score"])
    return resolve_rules(given)


def _literal(option: str, text: str) -> Any:
    try:
        return text if option == "target_score" else json.loads(text.lower())
    except ValueError:
        return text


def _by_name(given: Any) -> Any:
    if not isinstance(given, list):
        return given
    table: dict[str, str] = {}
    for text in map(str, given):
        name, sign, value = (text if "=" in text else text.replace(":", "=", 1)).partition("=")
        if not sign:
            raise InputError(f"say what {text!r:.40} is for, as in NAME={text[:40]}.")
        if name.strip().casefold() in map(str.casefold, table):
            raise InputError(f"{name.strip()} is given twice.")
        table[name.strip()] = value.strip()
    return table


BY_NAME = Read(_by_name)  # a table that flags give as a list of NAME=VALUE
ONE_OR_MORE = Read(lambda given: [given] if isinstance(given, str | Path | dict) else given)
Count = Annotated[int, Read(parse_count)]
Seed = Annotated[int, whole_number(0, MAX_SEED)]
HouseRules = Annotated[Rules, Read(house_rules)]
FilePath = Annotated[str, _FromBase()]
Seconds = Annotated[float, Gt(0)]
