"""The settings of a tuning run: docs/author-tools.md describes each key."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from tichu_sim.engine.rows import DEALS_PER_GAME
from tichu_sim.errors import InputError
from tichu_sim.runs import config
from tichu_sim.runs.entries import Entry, Params
from tichu_sim.runs.folder import PathArgument
from tichu_sim.runs.settings import PoolSettings, private_seed

DEFAULT_DEALS = 4000
CHECK_FACTOR = 25
# A result for each swapped pair is held in memory, for every candidate of a generation.
MAX_COUNT = 10_000_000

_Count = Annotated[config.EvenCount, config.whole_number(4, MAX_COUNT)]
_Generations = Annotated[int, config.whole_number(1, 100_000)]
_one_or_more = BeforeValidator(lambda given: [given] if isinstance(given, str | dict) else given)


class TuneSettings(PoolSettings):
    RIVALS = ({"deals", "games"},)

    strategy: Entry | None = None
    opponents: Annotated[tuple[Entry, ...], _one_or_more] = ()
    params: Annotated[tuple[str, ...], _one_or_more] = ()
    start: Params = {}  # noqa: RUF012 (pydantic copies defaults)
    deals: _Count | None = None
    games: _Count | None = None
    generations: _Generations = 40
    population: Annotated[int, config.whole_number(4, 1000)] | None = None
    step: Annotated[float, Field(gt=0, le=1)] = 0.15
    average: _Generations | None = None
    check: _Count | None = None
    max_game_deals: Annotated[int, config.whole_number(1, DEALS_PER_GAME)] = 1000

    @property
    def subject(self) -> Entry:
        """The strategy at its start values."""
        if self.strategy is None:
            raise InputError("name the strategy to tune, as in `tichu-sim tune my_bot.py`.")
        return self.strategy.model_copy(update={"params": self.strategy.params | self.start})

    @property
    def rivals(self) -> tuple[Entry, ...]:
        return self.opponents or (self.subject,)

    @property
    def unit(self) -> str:
        return "deals" if self.games is None else "games"

    @property
    def count(self) -> int:
        """Deals or games for a candidate, against each opponent."""
        return self.games or self.deals or DEFAULT_DEALS

    @property
    def check_count(self) -> int:
        return self.check or min(CHECK_FACTOR * self.count, MAX_COUNT)

    def seed_for(self, purpose: str) -> int:
        return private_seed(f"tune {self.seed} {purpose}")


def settle(path: PathArgument | None, options: Mapping[str, Any]) -> TuneSettings:
    """Settings from a config and the options that override it."""
    settings = TuneSettings.read(path, options)
    changes: dict[str, Any] = {"strategy": settings.subject, "start": {}}
    settings = settings.model_copy(update=changes)
    if settings.deals and settings.games:
        raise InputError(f"{f'{path}: ' if path else ''}give deals or games, not both.")
    return settings
