"""Versions of play: numbers that change with behaviour, and with nothing else.

A run stores no moves, so it is whole only while its strategies can still play as they did.
`NAME@N` is version N of a built-in's play for ever; tests/playthroughs holds each to its word.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tichu_sim.errors import InputError

PACKAGE = "tichu_strategies"


class Version(NamedTuple):
    module: str
    """Where `strategy` is defined. A bot that imports `tichu_strategies.NAME` is given this."""
    architecture: str | None = None
    """The text entry "version" of the weights files that it plays with."""


FOUNDATIONS = {"engine": 1, "toolkit": 1}
# Version N is the Nth of its name, so a new one is appended, and none is ever removed.
BUILT_INS: dict[str, tuple[Version, ...]] = {
    "random": (Version(f"{PACKAGE}.random"),),
    "greedy": (Version(f"{PACKAGE}.greedy"),),
    "caller": (Version(f"{PACKAGE}.caller"),),
    "heuristic": (Version(f"{PACKAGE}.heuristic"),),
    "search": (Version(f"{PACKAGE}.search"),),
    "neural": (
        Version(f"{PACKAGE}.neural", "neural-1"),
        Version(f"{PACKAGE}.neural_2", "neural-2"),
    ),
    "expert": (Version(f"{PACKAGE}.expert"),),
}
# What a bare name means in a run that stores no versions.
RELEASED = dict.fromkeys(("random", "greedy", "caller", "heuristic", "search", "neural"), 1)

_NAME = re.compile(r"(\w+)(?:@([0-9]{1,9}))?")


def split(source: str) -> tuple[str, int | None]:
    """A built-in's name, and its version if one is given. Any other source comes back whole."""
    found = _NAME.fullmatch(source.strip().casefold())
    if found is None or found[1] not in BUILT_INS:
        return source, None
    return found[1], int(found[2]) if found[2] else None


def unversioned(source: str) -> str:
    return split(source)[0]


def is_built_in(source: str) -> bool:
    return unversioned(source) in BUILT_INS


def newest() -> dict[str, int]:
    return {name: len(versions) for name, versions in BUILT_INS.items()}


def pinned(source: str, weights: str | None = None) -> str:
    """A bare built-in with its newest version, or the newest that plays with a weights file."""
    return pinned_to(chosen_by(weights, newest()), source) if is_built_in(source) else source


def pinned_to(versions: Mapping[str, int], source: str) -> str:
    """A bare built-in with its version among `versions`. Anything else is unchanged."""
    name, number = split(source)
    is_bare = number is None and name in BUILT_INS
    return f"{name}@{versions[name]}" if is_bare and name in versions else source


def chosen_by(weights: str | None, otherwise: Mapping[str, int] = {}) -> dict[str, int]:
    """Where `otherwise` has no version that can play with a weights file, the newest that can."""
    chosen = dict(otherwise)
    if weights is None:
        return chosen
    from tichu_sim.plugins.weight_files import architecture_of  # NumPy is slow to import

    wanted = architecture_of(weights)
    for name, known in BUILT_INS.items():
        able = [n for n, one in enumerate(known, 1) if wanted and one.architecture == wanted]
        if able and chosen.get(name) not in able:
            chosen[name] = able[-1]
    return chosen


def module_of(name: str, number: int | None) -> str:
    """The module of a built-in's version, by default the newest."""
    if number is None:
        return BUILT_INS[name][-1].module
    if not 1 <= number <= len(BUILT_INS[name]):
        advice = " A later tichu-sim may have it." if number else ""
        raise InputError(f"{name} has no version {number}. {versions_offered(name)}{advice}")
    return BUILT_INS[name][number - 1].module


def are_plain_imports(versions: Mapping[str, int]) -> bool:
    """Whether these are the versions that `tichu_strategies.NAME` gives outside of any bot."""
    return all(
        1 <= number <= len(BUILT_INS[name]) and module_of(name, number) == f"{PACKAGE}.{name}"
        for name, number in versions.items()
    )


def versions_offered(name: str) -> str:
    names = (f"{name}@{number + 1}" for number in range(len(BUILT_INS[name])))
    return f"Choose from: {', '.join(names)}."


def play_of_this_installation() -> dict[str, int]:
    """Two machines play alike if they agree in this."""
    return FOUNDATIONS | newest()
