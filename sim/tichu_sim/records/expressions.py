"""A parsed condition: the steps that `language` makes and `evaluator` runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from tichu_sim.records.vocabulary import WORDS, Stage, Type

LARGEST_NUMBER = 1e15  # what grows beyond it is missing, as is a division by zero

# Those before ADD read the deal or sets of cards, and those from EQUAL on give true or false.
Op = IntEnum(
    "Op",
    "CONSTANT SEAT_FACT TABLE_FACT CHOICE_FACT CARDS_FACT FACE OF_RANK COUNT DIFFERENT_CARDS "
    "ADD SUBTRACT MULTIPLY DIVIDE FLOOR_DIVIDE MODULO EQUAL UNEQUAL LESS AT_MOST AND OR NOT",
)


class Step(NamedTuple):
    """`a` and `b` are earlier steps, but for a fact `b` is its code."""

    op: int
    a: int = 0
    b: int = 0
    cards: int = 0
    number: float = 0.0


@dataclass(frozen=True)
class Expression:
    """Its value is that of its last step."""

    text: str
    steps: tuple[Step, ...]
    type: Type
    stage: Stage  # the latest of its facts'
    sees_hidden: bool

    def word_for(self, number: float, names: Sequence[str]) -> bool | int | float | str | None:
        """A value as JSON holds it."""
        if not math.isfinite(number):
            return None
        if self.type is Type.NUMBER:
            return int(number) if number.is_integer() else number
        return bool(number) if self.type is Type.TRUTH else WORDS.get(self.type, names)[int(number)]

    def rank_of(self, value: Any) -> tuple[bool, Any]:
        """For sorting such values: words in the order of the game, and a missing one last."""
        if value is None:
            return True, 0
        return False, WORDS[self.type].index(value) if self.type in WORDS else value

    @property
    def unit(self) -> float:
        """About how far its value moves when one fact in it moves by 1."""
        sizes: list[float] = []
        for step in self.steps:
            if step.op in (Op.ADD, Op.SUBTRACT):
                facts = [at for at in (step.a, step.b) if self.steps[at].op != Op.CONSTANT]
                sizes.append(max(sizes[at] for at in facts or (step.a, step.b)))
            elif step.op == Op.MULTIPLY:
                sizes.append(min(sizes[step.a] * sizes[step.b], LARGEST_NUMBER))
            elif step.op == Op.DIVIDE:
                sizes.append(min(sizes[step.a] / (sizes[step.b] or 1), LARGEST_NUMBER))
            else:
                sizes.append(abs(step.number) if step.op == Op.CONSTANT else 1)
        return sizes[-1]
