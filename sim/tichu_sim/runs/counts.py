"""Counts as people write them: 1000000, 1_000_000, 1,000,000, 1e6, 1M."""

import re
from decimal import Decimal
from numbers import Integral, Real

from tichu_sim.errors import InputError

MAX_COUNT = 10**12

_MULTIPLIERS = {
    **{"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9},
    **{"thousand": 10**3, "million": 10**6, "billion": 10**9},
}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:[,'\u2019\s]\d{3})+|(?:\.\d{3}){2,})")
_COUNT = re.compile(r"([+-]?\d+(?:\.\d+)?(?:e[+-]?\d{1,3})?)\s*([a-z]*)")
_POINT_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


def parse_count(count: object, *, least: int = 1, most: int = MAX_COUNT) -> int:
    """A whole number within limits. The message of an InputError leaves the place to the caller."""
    if isinstance(count, bool) or not isinstance(count, str | Real):
        raise InputError(f"{count!r:.40} is not a number.")
    number = Decimal(int(count)) if isinstance(count, Integral) else _read(str(count))
    shown = f"{number:.3e}" if abs(number) >= 10**30 else str(count)[:40]
    if not least <= number <= most:
        raise InputError(f"{shown} is outside the limits of {least:,} to {most:,}.")
    if number != int(number):
        raise InputError(f"{shown} is not a whole number.")
    return int(number)


def named_count(name: str, count: object, least: int = 1, most: int = MAX_COUNT) -> int:
    """As `parse_count`, for a function's argument, whose name begins the message."""
    try:
        return parse_count(count, least=least, most=most)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _read(written: str) -> Decimal:
    text = written.strip().casefold().replace("_", "")
    if _POINT_OR_THOUSANDS.fullmatch(text):
        raise InputError(
            f"{text} is ambiguous: the point may mark decimals or thousands. "
            f"For thousands, write {text.replace('.', '_')}."
        )
    if _GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    parts = _COUNT.fullmatch(text) if len(text) < 100 else None
    if parts is None or parts[2] not in _MULTIPLIERS:
        raise InputError(f"{written!r:.40} is not a count. Write it like 50000, 50k, 1.5M or 1e6.")
    return Decimal(parts[1]) * _MULTIPLIERS[parts[2]]
