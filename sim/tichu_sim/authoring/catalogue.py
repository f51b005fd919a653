"""The strategies that have a name, with their parameters. Nothing is compiled for this."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.plugins.loading import installed, load
from tichu_sim.plugins.programs.command import is_program
from tichu_sim.plugins.strategy import HOOKS, Param, declared_params
from tichu_sim.plugins.versions import BUILT_INS, split
from tichu_sim.reports.display import Column, Table
from tichu_sim.reports.terminal import Printer
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.schema import validate
from tichu_sim.text import counted

if TYPE_CHECKING:
    import pandas as pd

_PARAMETERS_IN_BRIEF = 6


def strategies(*sources: PathArgument, params: bool = False) -> "pd.DataFrame":
    """A row for each installed strategy, or for each that is named; a file's path will do.

    With `params`, a row for each of their parameters instead.
    """
    import pandas as pd

    listed = describe_strategies(sources)
    if not params:
        rows = [
            one | {"params": {p["name"]: p["default"] for p in one["params"]}} for one in listed
        ]
        return pd.DataFrame(rows).set_index("name")
    rows = [{"strategy": one["name"], **param} for one in listed for param in one["params"]]
    columns = ["strategy", "name", "default", "low", "high", "tune", "about"]
    return pd.DataFrame(rows, columns=columns).set_index(["strategy", "name"])


def describe_strategies(sources: Sequence[PathArgument]) -> list[dict[str, Any]]:
    if sources:
        return [_describe(fspath(source)) for source in sources]
    return [_describe_installed(name) for name in sorted(installed())]


def _describe_installed(name: str) -> dict[str, Any]:
    """One broken package must not hide the others."""
    try:
        return _describe(name) | {"name": name}
    except InputError as error:
        nothing: dict[str, Any] = dict.fromkeys(("base", "player", "weights"))
        nothing |= {"hooks": [], "params": []}
        return {"name": name, "description": str(error), **nothing, **_versions(name, None)}


def _describe(source: str) -> dict[str, Any]:
    if Path(source).suffix.lower() == ".toml":
        written: Any = source
        found = validate(Entry, written, "", base=Path.cwd()).source
        source = found if is_program(found) else source
    if Path(source).suffix.lower() in (".npz", ".toml"):
        raise InputError(f"{source}: name the strategy itself, or its .py file.")
    loaded = load(source)
    strategy = loaded.strategy
    return {
        "name": strategy.name,
        "description": strategy.description,
        # A program names its hooks only once it is started.
        "hooks": None if loaded.command else [hook for hook in HOOKS if getattr(strategy, hook)],
        "base": loaded.base and Path(loaded.base.source).name,
        "player": strategy.player and Path(split(strategy.player)[0]).name,
        "weights": strategy.weights and asdict(strategy.weights),
        "params": [_describe_param(*item) for item in declared_params(strategy).items()],
        **_versions(loaded.source, strategy.player),
    }


def _versions(source: str, player: str | None) -> dict[str, Any]:
    """Only built-ins have them. A player without one is the newest when a run begins."""
    name, number = split(source)
    return {
        "version": number,
        "versions": list(range(1, len(BUILT_INS.get(name, ())) + 1)),
        "player_version": player and split(player)[1],
    }


def _describe_param(name: str, param: Param) -> dict[str, Any]:
    numbers = {key: float(getattr(param, key)) for key in ("default", "low", "high")}
    finite = {key: value if math.isfinite(value) else None for key, value in numbers.items()}
    return {"name": name, **asdict(param), **finite}


def print_strategies(listed: Sequence[Mapping[str, Any]], *, in_full: bool) -> None:
    printer = Printer()
    for place, one in enumerate(listed):
        if place:
            printer.say()
        printer.say(one["name"], style="bold")
        printer.say(one["description"] or "(It has no description.)")
        if one["version"]:
            printer.say(_about_versions(one), style="dim")
        if in_full:
            _print_details(printer, one)
        elif params := one["params"]:
            shown = [f"{p['name']}={_number(p['default'])}" for p in params[:_PARAMETERS_IN_BRIEF]]
            more = f", and {len(params) - len(shown)} more" if len(params) > len(shown) else ""
            printer.say(f"Parameters: {', '.join(shown)}{more}.", style="dim")
    if not in_full:
        printer.say()
        printer.say("`tichu-sim strategies NAME` explains each parameter of one.")


def _about_versions(one: Mapping[str, Any]) -> str:
    others = [f"{one['name']}@{number}" for number in one["versions"] if number != one["version"]]
    also = f" Others: {', '.join(others)}." if others else ""
    return f"Version: {one['name']}@{one['version']}.{also}"


def _print_details(printer: Printer, one: Mapping[str, Any]) -> None:
    if one["hooks"] is not None:
        printer.say(f"Hooks: {', '.join(one['hooks']) or 'none'}.")
    if one["base"]:
        printer.say(f"Its base, {one['base']}, makes the decisions for which it has no hook.")
    if one["player"]:
        version = f"@{one['player_version']}" if one["player_version"] else ""
        printer.say(f"Its rollouts are played by {one['player']}{version}.")
    if weights := one["weights"]:
        arrays = (f"{name} {'x'.join(map(str, size))}" for name, size in weights["shapes"].items())
        printer.say(f"Weights, of the version {weights['version']}: {', '.join(arrays)}.")
        printer.command(weights["file"])
    if not (params := one["params"]):
        printer.say("It has no parameters.")
        return
    columns = [
        Column("Name", [p["name"] + ("" if p["tune"] else "*") for p in params], is_text=True),
        Column("Default", [_number(p["default"]) for p in params]),
        Column("Range", [_range(p["low"], p["high"]) for p in params]),
        Column("Meaning", [p["about"] for p in params], is_text=True),
    ]
    note = "" if all(p["tune"] for p in params) else "* `tune` leaves it alone unless it is named."
    printer.table(Table(counted(len(params), "parameter"), columns, note))


def _range(low: float | None, high: float | None) -> str:
    if low is None:
        return "any" if high is None else f"up to {_number(high)}"
    return f"from {_number(low)}" if high is None else f"{_number(low)} to {_number(high)}"


def _number(value: float | None) -> str:
    return "inf" if value is None else f"{value:.10g}"
