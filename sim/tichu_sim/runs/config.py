"""Read a TOML config as people write it, and lay a caller's options over it.

Any kind of run describes its settings as a `Table` and calls `read_settings`.
"""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from tichu_sim.engine.rules import Rules, resolve_rules
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.runs.counts import parse_count
from tichu_sim.runs.toml_files import read_toml
from tichu_sim.workers.progress import notice

FORMAT = 1
MAX_SEED = 2**63 - 1


class Table(BaseModel):
    """A table whose keys may be in any letter case, with hyphens for underscores."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    RIVALS: ClassVar[tuple[set[str], ...]] = ()
    """Keys of which only one can be set, so that an option for one overrides them all."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        return cls.known_keys(given) if isinstance(given, Mapping) else given

    @classmethod
    def known_keys(cls, given: Mapping[Any, Any]) -> dict[str, Any]:
        table = folded(given)
        if "format" in cls.model_fields:
            _check_format(table.get("format", FORMAT))
        for key in table:
            if key not in cls.model_fields:
                raise InputError(f"unknown key {key!r:.60}. {did_you_mean(key, cls.model_fields)}")
        return table


def folded(table: Mapping[Any, Any]) -> dict[str, Any]:
    result = {}
    for key, value in table.items():
        plain = str(key).strip().casefold().replace("-", "_")
        if plain in result:
            raise InputError(f"the key {plain!r} is given twice.")
        result[plain] = value
    return result


def _check_format(version: object) -> None:
    if parse_count(version) > FORMAT:
        raise InputError(
            f"it has format {version}, and this tichu-sim reads format {FORMAT}. Upgrade tichu-sim."
        )


def _whole_pairs(count: int) -> int:
    if count % 2:
        notice(f"Cards are played twice, once from each side, so {count:,} becomes {count + 1:,}.")
    return count + count % 2


def _rules(given: Any) -> Rules:
    if not isinstance(given, Mapping):
        return resolve_rules(given)
    options = folded(given)
    if "target_score" in options:
        options["target_score"] = parse_count(options["target_score"])
    return resolve_rules(options)


def whole_number(least: int, most: int) -> BeforeValidator:
    return BeforeValidator(partial(parse_count, least=least, most=most))


Count = Annotated[int, BeforeValidator(parse_count)]
EvenCount = Annotated[Count, AfterValidator(_whole_pairs)]
Seed = Annotated[int, whole_number(0, MAX_SEED)]
HouseRules = Annotated[Rules, PlainValidator(_rules), PlainSerializer(lambda rules: asdict(rules))]
Seconds = Annotated[float, Field(gt=0)]

TableT = TypeVar("TableT", bound=Table)


def validate(
    model: type[TableT], given: Mapping[str, Any], where: str, *, base: Path | None
) -> TableT:
    """Paths are relative to `base`. With None, they come from a stored run and are not checked."""
    try:
        return model.model_validate(given, context=base)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in problem["loc"])
        parts = (where, place.removeprefix("."), _complaint(problem))
        raise InputError(": ".join(filter(None, parts))) from None


def _complaint(problem: ErrorDetails) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] == "missing":
        return "is missing."
    message = problem["msg"].removeprefix("Input ").partition(", unable")[0]
    return f"{message.replace('valid tuple', 'list')}, not {problem['input']!r:.60}."


def read_settings(
    model: type[TableT], config: str | PathLike[str] | None, options: Mapping[str, Any]
) -> TableT:
    """The options that are not None, over the config, over the model's defaults.

    Every field needs a default, and checks that span fields belong after this call.
    """
    chosen = {key: value for key, value in options.items() if value is not None}
    top = validate(model, chosen, "", base=Path.cwd())
    if config is None:
        return top
    if not isinstance(config, str | PathLike):
        raise InputError(f"a config is the path of a TOML file, not {config!r:.60}.")
    path = Path(config).expanduser()
    if not (written := read_toml(path)):
        raise InputError(f"{path}: sets nothing. For the defaults, give no config.")
    overridden = set(chosen).union(*(keys for keys in model.RIVALS if keys & chosen.keys()))
    kept = {key: value for key, value in written.items() if key.casefold() not in overridden}
    bottom = validate(model, kept, str(path), base=path.absolute().parent)
    return bottom.model_copy(update={key: getattr(top, key) for key in chosen})
