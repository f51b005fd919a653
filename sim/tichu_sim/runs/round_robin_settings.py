"""The settings of a tournament and of a match: docs/tournaments.md describes each key."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tomli_w
from pydantic import Field

from tichu_sim.engine.rows import DEALS_PER_GAME
from tichu_sim.errors import InputError
from tichu_sim.runs import config
from tichu_sim.runs.counts import MAX_COUNT
from tichu_sim.runs.entries import Entry, Name
from tichu_sim.runs.folder import PathArgument
from tichu_sim.runs.settings import PoolSettings

# With nothing else given, the main job. configs/round-robin.toml says the same.
DEFAULT_STRATEGIES = ("random", "greedy", "caller", "heuristic")
DEFAULT_DEALS = 200_000

MAX_STRATEGIES = 100
MAX_GAMES = 10**9


class Settings(PoolSettings):
    RIVALS = ({"deals", "games"},)

    title: Name | None = None
    deals: config.EvenCount | None = None
    games: Annotated[config.EvenCount, config.whole_number(1, MAX_GAMES)] | None = None
    start: Annotated[int, config.whole_number(0, MAX_COUNT)] = 0
    gauntlet: bool = False
    max_game_deals: Annotated[int, config.whole_number(1, DEALS_PER_GAME)] = 1000
    totals_only: bool = False
    strategies: tuple[Entry, ...] = ()

    @property
    def unit(self) -> str:
        return "deals" if self.games is None else "games"

    @property
    def count(self) -> int:
        """Deals or games in each pairing."""
        return self.games or self.deals or 0

    @property
    def opponents(self) -> list[tuple[int, int]]:
        """The pairings, as indices into `strategies`."""
        everyone = combinations(range(len(self.strategies)), 2)
        return [(a, b) for a, b in everyone if a == 0 or not self.gauntlet]

    def to_toml(self) -> bytes:
        return tomli_w.dumps(_tidy(self.to_json())).encode()


class MatchSettings(Settings):
    """Here `deals` or `games` is the most that may be played."""

    precision: Annotated[float, Field(gt=0)] | None = None
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05


def _tidy(value: Any) -> Any:
    """Without what is only noise in a config: empty tables, and where parameters came from."""
    if isinstance(value, dict):
        return {k: _tidy(v) for k, v in value.items() if v != {} and k != "params_file"}
    return [_tidy(item) for item in value] if isinstance(value, list) else value


SettingsT = TypeVar("SettingsT", bound=Settings)


def settle(
    model: type[SettingsT],
    path: PathArgument | None,
    options: Mapping[str, Any],
    default_deals: int = DEFAULT_DEALS,
) -> SettingsT:
    """Complete settings from a config and the options that override it."""
    if isinstance(options.get("strategies"), str):
        raise InputError("strategies is a list, such as ['random', 'greedy'].")
    settings = model.read(path, options)
    changes: dict[str, Any] = {}
    if not settings.count:
        changes["deals"] = default_deals
    if "strategies" not in settings.model_fields_set:
        changes["strategies"] = tuple(Entry(source=name) for name in DEFAULT_STRATEGIES)
    settings = settings.model_copy(update=changes)
    check(settings, "" if path is None else f"{Path(path)}: ")
    return settings


def check(settings: Settings, where: str = "") -> None:
    """The checks that span several keys."""
    if settings.deals is not None and settings.games is not None:
        raise InputError(f"{where}give deals or games, not both.")
    if settings.start % 2:
        raise InputError(f"{where}start must be even, for it begins a swapped pair.")
    if len(settings.strategies) < 2:
        raise InputError(
            f"{where}strategies: at least two are needed. For self-play, name the same one twice."
        )
    if len(settings.strategies) > MAX_STRATEGIES:
        raise InputError(f"{where}strategies: more than the limit of {MAX_STRATEGIES}.")
