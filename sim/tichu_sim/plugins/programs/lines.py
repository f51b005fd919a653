"""Read the protocol's lines: each a JSON object in UTF-8, of a bounded length and depth."""

import json
import math
import re
from typing import Any, NoReturn

from tichu_sim.plugins.faults import ProgramError

VERSION = 1
MAX_LINE = 1 << 16  # bytes that a program writes in one line
MAX_DEPTH = 32
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)


class Lines:
    """Cuts what a program writes into lines. It never holds more than the limit and one read."""

    def __init__(self) -> None:
        self._held = b""

    def add(self, data: bytes) -> None:
        if len(self._held) > MAX_LINE:
            raise _flood()
        self._held += data

    def take(self) -> bytes | None:
        line, newline, rest = self._held.partition(b"\n")
        if len(line) > MAX_LINE:
            raise _flood()
        if not newline:
            return None
        self._held = rest
        return line


def _flood() -> ProgramError:
    return ProgramError(f"flooded its standard output: over {MAX_LINE:,} bytes for one answer")


def _no_number(text: str) -> NoReturn:
    raise ValueError(text)


def _finite(text: str) -> float:
    return number if math.isfinite(number := float(text)) else _no_number(text)


_DECODER = json.JSONDecoder(parse_constant=_no_number, parse_float=_finite)


def parse_line(line: bytes) -> dict[str, Any]:
    """A ValueError says what the line is instead, as in "is not JSON"."""
    try:
        text = line.decode().removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise ValueError("is not UTF-8") from None
    if len(text) > MAX_DEPTH and _is_too_deep(text):
        raise ValueError(f"is nested more than {MAX_DEPTH} deep")
    try:
        found = _DECODER.decode(text)
    except ValueError:
        raise ValueError("is not JSON") from None
    if not isinstance(found, dict):
        raise ValueError("is not a JSON object")
    return found


def _is_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return False
    depth = 0
    for bracket in re.findall(r"[][{}]", _STRING.sub("", text)):
        if (depth := depth + (1 if bracket in "[{" else -1)) > MAX_DEPTH:
            return True
    return False
