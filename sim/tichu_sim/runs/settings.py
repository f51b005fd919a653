"""The settings of a run. A field made with `option` is at once a flag, a keyword and a config key.

This and every kind's `settings.py` are imported for `--help`, so they import nothing slow.
"""

import shlex
from collections.abc import Mapping, Set
from dataclasses import Field, field, fields, replace
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from tichu_sim.engine.rules import Rules
from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.runs.schema import (
    FORMAT,
    Count,
    HouseRules,
    Schema,
    Seconds,
    Seed,
    plain,
    validate,
    whole_number,
)
from tichu_sim.workers.limits import DEFAULT_TIME_LIMIT, MAX_WORKERS

SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}
SWITCH: dict[str, Any] = {"action": "store_true"}
RULES_HELP = "official (the default), czech, greek, or your own, as in czech,wish=false"
_PLACE_OF_PLAY = ("workers", "address")


def option(default: Any, help: str, metavar: object = None, **flag: Any) -> Any:
    """A field that is also a flag and a keyword. `flag` holds further arguments for argparse."""
    flag |= {"help": help} | ({"metavar": metavar} if metavar else {})
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=flag)
    return field(default=default, metadata=flag)


class Settings(Schema):
    """What every kind of run can be told. A kind's docstring is the help of its command."""

    KIND: ClassVar[str]  # also the name of its command and of its function
    POSITIONAL: ClassVar[tuple[str, ...]] = ("config",)
    REQUIRED: ClassVar[tuple[str, ...]] = ()  # of those
    TAKES_CONFIG: ClassVar[bool] = True
    IS_ALWAYS_KEPT: ClassVar[bool] = True  # in a folder, even without `out`
    PLAYS_HERE: ClassVar[bool] = False  # in this process, unless workers or an address are given
    NOT_STORED: ClassVar[tuple[str, ...]] = _PLACE_OF_PLAY  # no play depends on these
    # Keys of which only one can be set, so that an option for one overrides them all.
    RIVALS: ClassVar[tuple[tuple[str, ...], ...]] = (("deals", "games"),)

    format: Count = FORMAT
    seed: Seed = option(0, "decides the cards", "S")
    rules: HouseRules = option(Rules(), RULES_HELP, "NAME")
    workers: Annotated[int, whole_number(0, MAX_WORKERS)] | None = option(
        None, "Ray workers; 0 plays in this process", "W"
    )
    address: str | None = option(None, "play on the Ray cluster at HOST:PORT, or 'auto'")
    time_limit: Seconds = option(
        DEFAULT_TIME_LIMIT, "what a strategy may take for one decision", "SECONDS"
    )

    @classmethod
    def options(cls) -> list[Field[Any]]:
        """A kind's own first, and then those that all share."""
        shared = {one.name for one in fields(Settings)}
        return sorted((one for one in fields(cls) if one.metadata), key=lambda f: f.name in shared)

    @classmethod
    def help_for(cls, option: Field[Any]) -> str:
        text, default = option.metadata["help"], option.default
        if option.name == "workers":
            return f"{text} (default: {0 if cls.PLAYS_HERE else 'one per core'})"
        if isinstance(default, Schema):
            return f"{text} (default: {default})"
        return f"{text} (default: {default:,g})" if type(default) in (int, float) else text

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        """Check and complete what spans several keys, of which some were options or in a config."""
        return self

    @property
    def unit(self) -> str:
        """What its progress counts."""
        return "deals"

    @property
    def folder_name(self) -> str:
        """For a run that has no `out` and no config."""
        return self.KIND

    def to_json(self) -> dict[str, Any]:
        return plain(self, self.NOT_STORED)

    def to_toml(self) -> bytes:
        import tomli_w

        return tomli_w.dumps(plain(self, (*self.NOT_STORED, "params_file"))).encode()

    def to_command(self) -> str:
        """The command that has these settings, of a kind that takes no config."""
        words = ["tichu-sim", self.KIND]
        for one in self.options():
            value = getattr(self, one.name)
            if value in (one.default, None, {}) or one.name in self.NOT_STORED:
                continue
            flag = [] if one.name in self.POSITIONAL else [flag_of(one.name)]
            if isinstance(value, dict):
                words += [word for item in value.items() for word in (*flag, "=".join(item))]
            else:
                words += flag + _spelled(value)
        return shlex.join(words)


SettingsT = TypeVar("SettingsT", bound=Settings)


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _spelled(value: Any) -> list[str]:
    if isinstance(value, Rules):
        return [",".join(f"{option}={setting}" for option, setting in plain(value).items())]
    return [] if value is True else list(map(str, value if isinstance(value, tuple) else [value]))


def read_settings(
    model: type[SettingsT], config: PathArgument | None, options: Mapping[str, Any]
) -> SettingsT:
    """The options that are not None, over the config, over the model's defaults."""
    chosen = {key: value for key, value in options.items() if value is not None}
    settings = validate(model, chosen, "", base=Path.cwd())
    written = {} if config is None else _written(model, config, chosen.keys())
    if written:
        path = Path(config or "").expanduser()
        below = validate(model, written, str(path), base=path.absolute().parent)
        settings = replace(below, **{key: getattr(settings, key) for key in chosen})
    # Where to play is one choice, so an option overrides both of its keys.
    if settings.workers == 0 and settings.address and len(chosen.keys() & _PLACE_OF_PLAY) == 1:
        moot: dict[str, Any] = dict.fromkeys(_PLACE_OF_PLAY - chosen.keys())
        settings = replace(settings, **moot)
    try:
        for rivals in model.RIVALS:
            if all(getattr(settings, key, None) for key in rivals):
                raise InputError(f"give {' or '.join(rivals)}, not both.")
        return settings.settled(chosen.keys(), model.prepare(written, None).keys())
    except InputError as error:
        raise InputError(f"{config}: {error}" if config else str(error)) from None


def _written(model: type[Settings], config: PathArgument, chosen: Set[str]) -> dict[str, Any]:
    """What a config says, but for what options override."""
    from tichu_sim.runs.toml_files import read_toml

    if not isinstance(config, str | PathLike):
        raise InputError(f"a config is the path of a TOML file, not {config!r:.60}.")
    if not (written := read_toml(path := Path(config).expanduser())):
        raise InputError(f"{path}: sets nothing. For the defaults, give no config.")
    overridden = set(chosen).union(*(keys for keys in model.RIVALS if not chosen.isdisjoint(keys)))
    return {key: value for key, value in written.items() if key.casefold() not in overridden}


def private_seed(purpose: str) -> int:
    """A seed that nobody would type, so that no tournament replays the cards of a fit."""
    digest = sha256(purpose.encode()).digest()
    return int.from_bytes(digest[:6], "big")  # small enough for any reader of JSON
