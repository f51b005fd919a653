"""What is said beside the table: a verdict on a move, or a hint."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tichu_sim.engine.cards import Cards
from tichu_sim.engine.notation import format_cards


class RankedChoice(NamedTuple):
    label: str
    worth: str  # as it is to be read, with its interval
    cards: Cards = 0  # drawn under the label
    remark: str = ""


class Note(NamedTuple):
    """All of it is shown as plain text."""

    text: str
    choices: Sequence[RankedChoice] = ()  # the best first
    unit: str = "Worth"  # the heading over the choices' worth

    def as_json(self) -> dict[str, Any]:
        choices = [
            choice._asdict() | {"cards": format_cards(choice.cards).split()}
            for choice in self.choices
        ]
        return self._asdict() | {"choices": choices}
