"""Hold an answer against the release's. Later versions may add keys, columns and files."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

# Timings, the product's version and folders.
IGNORED_KEYS = {"cpu_hours", "deals_per_second", "version", "folder"}


@dataclass(frozen=True)
class Correction:
    """A value that differs from the release's on purpose.

    `place` is a regular expression for a whole place, as a failing test prints it.
    `accepts(released, now)` says whether the new value is right.
    """

    reason: str
    place: str
    accepts: Callable[[Any, Any], bool]


def _tells_the_same_error(released: str, now: str) -> bool:
    error = re.search(r"wish raised .*\)", released)
    return error is not None and now.startswith("flaky failed ") and error[0] in now


def _has_every_key(released: Any, now: Any) -> bool:
    if isinstance(released, dict) and isinstance(now, dict):
        return all(key in now and _has_every_key(one, now[key]) for key, one in released.items())
    if isinstance(released, list) and isinstance(now, list):
        return all(map(_has_every_key, released, now))
    return None in (released, now) or not isinstance(released, dict | list)


CORRECTIONS = [
    Correction(
        "New advice comes from beliefs and two strategies. With the flags for the released way, "
        "test_program.py holds it to the released values.",
        r"program/(analyze [^/]*|review), (called|as a command)/(?!status$)[^/]+",
        _has_every_key,
    ),
    Correction(
        "From a few hundred deals, the correlation's interval missed the truth too often.",
        r"calls/\w+/(summary|printed|files/summary.json)/people_correlation",
        lambda _, now: now is None,
    ),
    Correction(
        "With that correlation goes its figure.",
        r"program/figures/calls",
        lambda released, now: list(now) == [name for name in released if name != "people"],
    ),
    Correction(
        "A fault that is met again is told alike in every study: who, when and what.",
        r"\w+-fault/resume/(summary|files/summary.json)/fault/reason",
        _tells_the_same_error,
    ),
]


def assert_as_released(place: str, released: Any, now: Any) -> None:
    __tracebackhide__ = True
    if found := list(islice(differences(place, released, now), 20)):
        raise AssertionError("\n".join(["Not as released:", *found]))


def differences(place: str, released: Any, now: Any) -> Iterator[str]:
    if any(re.fullmatch(one.place, place) and one.accepts(released, now) for one in CORRECTIONS):
        return
    if isinstance(released, dict) and isinstance(now, dict):
        for key, value in released.items():
            if key not in now:
                yield f"{place}/{key}: is missing"
            elif key not in IGNORED_KEYS:
                yield from differences(f"{place}/{key}", value, now[key])
    elif isinstance(released, list) and isinstance(now, list):
        if len(released) != len(now):
            yield f"{place}: had {len(released)} items, has {len(now)}"
        for index, pair in enumerate(zip(released, now, strict=False)):
            yield from differences(f"{place}/{index}", *pair)
    elif not _is_same(released, now):
        if isinstance(released, str) and isinstance(now, str):
            lines = enumerate(zip_longest(released.split("\n"), now.split("\n")), 1)
            number, (released, now) = next((at, two) for at, two in lines if two[0] != two[1])
            place += f" (line {number})" if number > 1 else ""
        yield f"{place}: was {released!r:.200}, is {now!r:.200}"


def _is_same(released: Any, now: Any) -> bool:
    if isinstance(released, float) and type(now) in (int, float):
        return math.isclose(released, now, rel_tol=1e-7, abs_tol=1e-9)
    return type(released) is type(now) and released == now
