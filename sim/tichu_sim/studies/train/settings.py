"""The settings of a training run: docs/neural.md describes each key."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from tichu_sim.errors import InputError
from tichu_sim.runs import config
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.folder import PathArgument
from tichu_sim.runs.settings import PoolSettings, private_seed

# A match's result for each swapped pair is held in memory, and so is the buffer of one step.
MAX_MATCH, MAX_STEP = 10_000_000, 50_000
# The defaults for a teacher that is copied. The usual ones would undo the end of its training,
# and trust a new critic that knows less than the policy does.
_FINE_TUNING = {"learning_rate": (2e-4, 2e-5), "entropy": (0.5, 0.4), "trace": (1.0, 1.0)}

_Share = Annotated[float, Field(ge=0, le=1)]
_Amount = Annotated[float, Field(ge=0)]
# From the first step to the last, in a straight line. One number stands for both ends.
_ENDS = BeforeValidator(lambda given: [given] * 2 if isinstance(given, int | float) else given)


class Opponent(Entry):
    share: _Share = 0.1


class Variant(config.Table):
    """Self-play under other house rules."""

    rules: config.HouseRules
    share: _Share = 0.05


class TrainSettings(PoolSettings):
    teacher: Entry = Entry(source="heuristic")
    imitation: Annotated[int, config.whole_number(0, 10**9)] = 40_000
    method: Literal["ppo", "rollouts"] = "ppo"
    rounds: Annotated[int, config.whole_number(0, 100_000)] = 5
    deals: Annotated[int, config.whole_number(1, 10**9)] = 100_000
    step: Annotated[int, config.whole_number(1, MAX_STEP)] = 1000
    match: Annotated[config.EvenCount, config.whole_number(4, MAX_MATCH)] = 10_000
    opponents: tuple[Opponent, ...] = (
        Opponent(source="heuristic", share=0.15),
        Opponent(source="greedy", share=0.03),
        Opponent(source="random", share=0.02),
    )
    earlier: _Share = 0.1
    variants: tuple[Variant, ...] = ()
    learning_rate: Annotated[tuple[_Amount, _Amount], _ENDS] = (1e-3, 1e-4)
    entropy: Annotated[tuple[_Amount, _Amount], _ENDS] = (2.0, 0.5)
    trace: Annotated[tuple[_Share, _Share], _ENDS] = (0.9, 0.9)
    threads: Annotated[int, config.whole_number(1, 1024)] = 1

    @property
    def self_play(self) -> float:
        """The share of the deals that the others leave."""
        shares = [one.share for one in self.opponents] + [one.share for one in self.variants]
        return 1 - self.earlier - sum(shares)

    def scheduled(self, ends: tuple[float, float], deal: int) -> float:
        """A schedule's value at this deal, counted over all the rounds."""
        first, last = ends
        return first + deal / (self.rounds * self.deals) * (last - first)

    def seed_for(self, purpose: str) -> int:
        return private_seed(f"train {self.seed} {purpose}")


def settle(path: PathArgument | None, options: Mapping[str, Any]) -> TrainSettings:
    """Settings from a config and the options that override it."""
    settings, where = TrainSettings.read(path, options), f"{path}: " if path else ""
    if settings.self_play < -1e-9:
        raise InputError(
            f"{where}the shares of earlier, opponents and variants add up to "
            f"{1 - settings.self_play:.3g}, which is more than 1."
        )
    if any(one.partner for one in (settings.teacher, *settings.opponents)):
        raise InputError(f"{where}a teacher or an opponent plays both seats, and takes no partner.")
    if settings.teacher.source == "neural":
        unset = _FINE_TUNING.keys() - settings.model_fields_set
        return settings.model_copy(update={key: _FINE_TUNING[key] for key in unset})
    return settings
