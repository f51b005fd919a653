"""A Tichu laboratory. The names in `__all__` are public; every submodule is internal."""

from importlib import import_module
from typing import Any

from tichu_sim._version import __version__

_HOMES = {
    "errors": ["InputError"],
    "engine.rules": ["Rules"],
    "runs.tournaments": ["tournament", "resume", "extend"],
    "runs.matches": ["match"],
    "runs.results": ["load", "report", "Results"],
    "runs.exporting": ["export"],
    "studies.replaying": ["replay"],
    "studies.showing": ["show"],
    "studies.exact_odds": ["odds"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = ["__version__", *_HOME_OF]


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    return value
