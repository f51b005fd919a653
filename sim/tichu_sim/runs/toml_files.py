"""Read a TOML file as people write it."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tichu_sim.decoding import read_text
from tichu_sim.errors import InputError

MAX_CONFIG_BYTES = 1_000_000

_MOST_REPAIRS = 50
_LINE_OF_ERROR = re.compile(r"\(at line (\d+), column \d+\)")
# `deals = 1M`, `rules = Czech`, `wish = False`: not TOML, but only one thing can be meant.
_BARE_VALUE = re.compile(r"(\s*[\w-]+\s*=\s*)(\w[\w.,' +-]*?)(\s*(?:#.*)?)")
# What a word processor or a web page makes of spaces and quotes.
_TYPOGRAPHY = str.maketrans("\xa0\u201c\u201d\u201e", ' """')
# "C:\temp\new.py" is valid TOML, for a name with a tab and a line break in it.
_GARBLED_PATH = re.compile(r"(?is)(?=.*[\b\t\n\f\r]).*\.(?:py|toml|npz)")
_BACKSLASHES = (
    "Between double quotes, backslashes start escapes such as \\t and \\n. "
    "Write a path with forward slashes, or in single quotes: 'C:\\bots\\bot.py'."
)


class _WrittenFloat(float):
    """A float that remembers its spelling, because `deals = 10.000` may not mean ten."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __str__(self) -> str:
        return self._text


def read_toml(path: Path) -> dict[str, Any]:
    lines = read_text(path, MAX_CONFIG_BYTES).split("\n")
    for _ in range(_MOST_REPAIRS):
        try:
            table = tomllib.loads("\n".join(lines) + "\n", parse_float=_WrittenFloat)
            garbled = next(filter(_GARBLED_PATH.fullmatch, _texts(table)), None)
        except tomllib.TOMLDecodeError as error:
            found = _LINE_OF_ERROR.search(str(error))
            number = min(int(found[1]), len(lines)) - 1 if found else None
            if number is None or (repaired := _repair(lines[number])) == lines[number]:
                quoted = "" if number is None else f"\n  {lines[number].strip()[:76]}"
                hint = f"\n{_BACKSLASHES}" if number is not None and "\\" in lines[number] else ""
                raise InputError(f"{path}: not valid TOML: {error}.{quoted}{hint}") from None
            lines[number] = repaired
        except (RecursionError, ValueError):
            raise InputError(f"{path}: nested too deeply, or a number is too long.") from None
        else:
            if garbled:
                raise InputError(f"{path}: {garbled!r:.200} is not read as written. {_BACKSLASHES}")
            return table
    raise InputError(f"{path}: not valid TOML: put its text values in quotes.")


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _repair(line: str) -> str:
    if (plain := line.translate(_TYPOGRAPHY)) != line:
        return plain
    parts = _BARE_VALUE.fullmatch(line) if len(line) < 1000 else None  # the pattern is quadratic
    if parts is None:
        return line
    key, value, rest = parts.groups()
    if value.lower() in ("true", "false"):
        return key + value.lower() + rest
    return f'{key}"{value}"{rest}'
