"""A deal under way: its cards, and every step taken since they were dealt."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from tichu_sim.engine import state
from tichu_sim.engine.keys import Key
from tichu_sim.engine.position import DealRecord, Position

ME = 0  # the person's seat
CALL = "call"  # a Tichu at a moment of the person's own choosing
PLAYS = ("play", "bomb")


class Step(NamedTuple):
    seat: int
    kind: str  # the name of a hook, or CALL
    answer: int = 0  # a play's cards; otherwise as `engine.deal` describes an answer
    key: Key = 0  # of a play


@dataclass(frozen=True)
class Start:
    """The seed and the number decide the bots' random draws."""

    record: DealRecord
    seed: int
    number: int


class LiveDeal:
    def __init__(self, start: Start, steps: Iterable[Step] = ()) -> None:
        self.start, self.position = start, Position(start.record)
        self.steps: list[Step] = []
        for step in steps:
            self.take(step)

    def take(self, step: Step) -> None:
        """An illegal step is a ValueError, and changes nothing."""
        position = self.position
        if step.kind == CALL:
            position.call_tichu(step.seat)
        elif self.is_over or (step.seat, step.kind) != (position.actor, self.kind):
            raise ValueError("another decision is due")
        elif step.kind in PLAYS:
            position.play(step.answer, step.key)
        else:
            position.answer(step.answer)
        self.steps.append(step)

    def after(self, steps: Iterable[Step]) -> "LiveDeal":
        """A copy that has taken these steps too."""
        later = copy(self)
        later.position, later.steps = self.position.fork(), list(self.steps)
        for step in steps:
            later.take(step)
        return later

    def with_call(self) -> "LiveDeal":
        """After the person's Tichu. If it comes before the person's gifts, all bots hear it."""
        is_choosing = (ME, "exchange") not in (step[:2] for step in self.steps)
        kept = [step for step in self.steps if not (is_choosing and step.kind == "exchange")]
        return LiveDeal(self.start, [*kept, Step(ME, CALL)])

    @property
    def kind(self) -> str:
        return state.HOOK_NAMES[self.position.decision]

    @property
    def is_over(self) -> bool:
        return self.position.decision == state.OVER

    @property
    def asked(self) -> str | None:
        """What the person must decide now, if anything."""
        is_mine = not self.is_over and self.position.actor == ME
        return self.kind if is_mine and not self.is_unseen else None

    @property
    def is_unseen(self) -> bool:
        """Whether this decision is to be got past before the table is shown.

        That a bot is offered a bomb is a secret. The person calls Tichu without being asked, and
        throws a bomb on turn as one of the turn's plays.
        """
        decision, now = self.position.decision, self.position.now
        if self.is_over or self.position.actor != ME:
            return decision in (state.BOMB_OFFER, state.BOMB_TICHU)
        if decision == state.BOMB_OFFER:
            return bool(now["turn"] == ME != now["owner"])
        return self.kind == "tichu"

    def go_on(self, ask_bot: Callable[[], Step], *, moves: bool) -> None:
        """Get past what is unseen. With `moves`, first let the bots do one thing that all see."""
        before = self._progress
        while self.is_unseen or (
            moves and self._progress == before and not self.is_over and not self.asked
        ):
            self.take(Step(ME, self.kind) if self.position.actor == ME else ask_bot())

    @property
    def _progress(self) -> tuple[int, bool]:
        return self.position.event_count, self.position.decision == state.GRAND
