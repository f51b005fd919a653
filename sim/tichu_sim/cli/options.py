"""Flags, made from the options of settings. `--help` imports this, so it imports nothing slow."""

import argparse
from collections.abc import Container
from typing import Any

from tichu_sim.errors import InputError
from tichu_sim.runs.counts import parse_count
from tichu_sim.runs.settings import Settings, flag_of

WORKERS = ("workers", "address", "time_limit")


def count(text: str) -> int:
    """An argparse type: 1000000, 1_000_000, 1e6 or 1M."""
    try:
        return parse_count(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_options(
    parser: argparse.ArgumentParser, model: type[Settings], names: Container[str] | None = None
) -> None:
    """All of them, or those named. What is not given is None, so that it overrides no config."""
    for option in model.options():
        if names is None or option.name in names:
            flag: dict[str, Any] = {
                **option.metadata,
                "help": model.help_for(option),
                "default": None,
            }
            if option.name in model.POSITIONAL:
                parser.add_argument(
                    option.name, nargs=None if option.name in model.REQUIRED else "?", **flag
                )
            else:
                parser.add_argument(flag_of(option.name), **flag)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, not tables")


def given(args: argparse.Namespace) -> dict[str, Any]:
    """As keywords for the function of the same name."""
    return {
        name: value
        for name, value in vars(args).items()
        if value is not None and name not in ("run", "json")
    }
