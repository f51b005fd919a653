"""The settings of a training run: docs/neural.md describes each key."""

from collections.abc import Set
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from annotated_types import Ge, Le

from tichu_sim.errors import InputError
from tichu_sim.plugins.versions import unversioned
from tichu_sim.runs.entries import LoneEntry
from tichu_sim.runs.schema import HouseRules, Read, Schema, whole_number, whole_pairs
from tichu_sim.runs.settings import Settings, option, private_seed

# A match's result for each swapped pair is held in memory, and so is the buffer of one step.
MAX_MATCH, MAX_STEP = 10_000_000, 50_000
# The defaults for a teacher whose weights are copied. The usual ones would undo the end of its
# training, and trust a new critic that knows less than the policy does.
_FINE_TUNING: dict[str, Any] = {
    "learning_rate": (2e-4, 2e-5),
    "entropy": (0.5, 0.4),
    "trace": (1.0, 1.0),
}

_Share = Annotated[float, Ge(0), Le(1)]
_Amount = Annotated[float, Ge(0)]
# From the first step to the last, in a straight line. One number stands for both ends.
_ENDS = Read(lambda given: [given] * 2 if isinstance(given, int | float) else given)


class Guest(LoneEntry):
    """One that the learner meets. Each step moves its parameters by `vary` of their ranges."""

    share: _Share = 0.1
    vary: _Share = 0.0


class Variant(Schema):
    """Self-play under other house rules."""

    rules: HouseRules
    share: _Share = 0.05


class TrainSettings(Settings):
    """Make new weights for the neural player.

    The network imitates a teacher, then improves in rounds against itself, its
    earlier versions and other bots. A round's result is accepted only if it beats
    the last accepted one on fresh cards. Flags override the config. It needs
    PyTorch, which the extra `train` installs.

    Examples:
      tichu-sim train --rounds 3 --deals 100k
      tichu-sim train --teacher neural --rules greek
      tichu-sim train configs/train-neural.toml
    """

    KIND = "train"

    teacher: LoneEntry = option(LoneEntry(source="heuristic"), "a strategy or a weights file", "A")
    imitation: Annotated[int, whole_number(0, 10**9)] = option(40_000, "the teacher's deals", "N")
    method: Literal["ppo", "rollouts"] = "ppo"
    rounds: Annotated[int, whole_number(0, 100_000)] = option(5, "after the imitation", "N")
    deals: Annotated[int, whole_number(1, 10**9)] = option(100_000, "in each round", "N")
    step: Annotated[int, whole_number(1, MAX_STEP)] = 1000
    match: Annotated[int, whole_pairs(4, MAX_MATCH)] = option(10_000, "deals to judge a round", "N")
    opponents: tuple[Guest, ...] = (
        Guest(source="heuristic", share=0.15),
        Guest(source="greedy", share=0.03),
        Guest(source="random", share=0.02),
    )
    partners: tuple[Guest, ...] = ()
    earlier: _Share = 0.1
    variants: tuple[Variant, ...] = ()
    in_games: _Share = 0.3
    learning_rate: Annotated[tuple[_Amount, _Amount], _ENDS] = (1e-3, 1e-4)
    entropy: Annotated[tuple[_Amount, _Amount], _ENDS] = (2.0, 0.5)
    trace: Annotated[tuple[_Share, _Share], _ENDS] = (0.9, 0.9)
    threads: Annotated[int, whole_number(1, 1024)] = 1

    @property
    def self_play(self) -> float:
        """The share of the deals that the others leave."""
        shares = [one.share for one in (*self.opponents, *self.partners)]
        shares += [one.share for one in self.variants]
        return 1 - self.earlier - sum(shares)

    def seed_for(self, purpose: str) -> int:
        return private_seed(f"train {self.seed} {purpose}")

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        if self.self_play < -1e-9:
            raise InputError(
                "the shares of earlier, opponents, partners and variants add up to "
                f"{1 - self.self_play:.3g}, which is more than 1."
            )
        if unversioned(self.teacher.source) not in ("neural", "expert"):
            return self
        return replace(self, **{key: _FINE_TUNING[key] for key in _FINE_TUNING.keys() - written})
