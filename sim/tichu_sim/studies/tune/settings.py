"""The settings of a tuning run: docs/author-tools.md describes each key."""

from collections.abc import Mapping, Set
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Self

from annotated_types import Gt, Le

from tichu_sim.errors import InputError
from tichu_sim.runs.entries import ENTRY_HELP, Entry, ParamValue
from tichu_sim.runs.round_robin_settings import Contest
from tichu_sim.runs.schema import BY_NAME, ONE_OR_MORE, Read, whole_number, whole_pairs
from tichu_sim.runs.settings import SEVERAL, option, private_seed
from tichu_sim.text import file_stem

CHECK_FACTOR = 25
# A result for each swapped pair is held in memory, for every candidate of a generation.
MAX_COUNT = 10_000_000
MAX_IN_A_GENERATION = 10**9
_LARGEST_USUAL_POPULATION = 36

_Count = Annotated[int, whole_pairs(4, MAX_COUNT)] | None
_Generations = Annotated[int, whole_number(1, 100_000)]


def _number(given: Any) -> Any:
    """Flags give text."""
    with suppress(ValueError):
        return float(given) if isinstance(given, str) else given
    return given


class TuneSettings(Contest):
    """Fit a strategy's parameters against given opponents.

    CMA-ES plays all candidates of a generation on the same cards. The winner is
    checked against the start values on fresh cards, and written as a parameter file
    that --strategies and configs load. Flags override the config.

    Examples:
      tichu-sim tune my_bot.py --opponents greedy caller
      tichu-sim tune heuristic --params 'single_*' --deals 10k --generations 60
      tichu-sim tune --config configs/tune-heuristic.toml
    """

    KIND = "tune"
    POSITIONAL = ("strategy",)
    DEFAULT_DEALS = 4000

    strategy: Entry | None = option(None, ENTRY_HELP, "STRATEGY")
    opponents: Annotated[tuple[Entry, ...], ONE_OR_MORE] = option(
        (), "default: the strategy at its start values", "A", **SEVERAL
    )
    params: Annotated[tuple[str, ...], ONE_OR_MORE] = option(
        (), "names or patterns (default: all tunable)", "NAME", **SEVERAL
    )
    start: Annotated[dict[str, Annotated[ParamValue, Read(_number)]], BY_NAME] = option(
        {}, "other start values", "NAME=X", **SEVERAL
    )
    deals: _Count = option(None, "deals per candidate and opponent, as 4000 or 4k", "N")
    games: _Count = option(None, "whole games per candidate and opponent", "N")
    generations: _Generations = option(40, "rounds of the search", "N")
    population: Annotated[int, whole_number(4, 1000)] | None = option(
        None, "candidates in a generation", "N"
    )
    step: Annotated[float, Gt(0), Le(1)] = option(
        0.15, "first spread, as a share of each range", "X"
    )
    average: _Generations | None = option(None, "last generations in the winner", "N")
    check: _Count = option(None, "deals or games of the final check", "N")

    @property
    def subject(self) -> Entry:
        if self.strategy is None:
            raise InputError("name the strategy to tune, as in `tichu-sim tune my_bot.py`.")
        return self.strategy

    def with_values(self, values: Mapping[str, float]) -> Entry:
        return replace(self.subject, params=self.subject.params | dict(values))

    @property
    def rivals(self) -> tuple[Entry, ...]:
        return self.opponents or (self.subject,)

    @property
    def check_count(self) -> int:
        return self.check or min(CHECK_FACTOR * self.count, MAX_COUNT)

    @property
    def folder_name(self) -> str:
        return f"tune-{file_stem(replace(self.subject, name=None).label)}"

    def seed_for(self, purpose: str) -> int:
        return private_seed(f"tune {self.seed} {purpose}")

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        size = (self.population or _LARGEST_USUAL_POPULATION) * len(self.rivals) * self.count
        if size > MAX_IN_A_GENERATION:
            raise InputError(
                f"a generation would play {size:,} {self.unit}, and the limit is "
                f"{MAX_IN_A_GENERATION:,}. Lower the population or the {self.unit}."
            )
        return replace(self, strategy=self.with_values(self.start), start={})
