"""A deal that Python steps through, and the record from which one can be stepped again."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tichu_sim.engine import deal as machine, keys, state, tricks
from tichu_sim.engine.cards import Cards
from tichu_sim.engine.keys import Key
from tichu_sim.engine.legal import listed, readings
from tichu_sim.engine.plays import can_meet_wish, wish_allows
from tichu_sim.engine.rows import TICHU_CALL
from tichu_sim.engine.rules import Rules
from tichu_sim.jit.dispatcher import Record
from tichu_sim.jit.intrinsics import new_record

_PLAIN_PROGRESS = np.dtype((np.void, state.PROGRESS))


class RawEvent(NamedTuple):
    """An event as the engine stores it; `facts.describe_event` makes it readable."""

    seat: int
    cards: Cards
    key: Key


@dataclass(frozen=True)
class DealRecord:
    """All that happened in a deal. Seats are absolute."""

    rules: Rules
    first_eight: tuple[Cards, ...]
    dealt: tuple[Cards, ...]
    starter: int = 0
    game_score: tuple[int, int] | None = None
    gifts: tuple[tuple[Cards, ...], ...] = ()
    events: tuple[RawEvent, ...] = ()
    score: tuple[int, int] | None = None

    @classmethod
    def of(cls, deal: Record, rules: Rules) -> Self:
        table = deal.table
        events = table.events[: table.now.event_count].tolist()
        return cls(
            rules=rules,
            first_eight=tuple(deal.first_eight.tolist()),
            dealt=tuple(deal.dealt.tolist()),
            starter=int(table.starter),
            game_score=tuple(table.game_score.tolist()) if table.in_game else None,
            gifts=tuple(map(tuple, deal.gifts.tolist())),
            events=tuple(RawEvent(seat, cards, key) for cards, key, seat in events),
            score=tuple(deal.score.tolist()) if deal.decision == state.OVER else None,
        )

    def steps(self) -> Iterator[tuple["Position", int | tuple[Cards, Key]]]:
        """Each decision in turn, with what was chosen: an answer, or a play's cards and key.

        The one position is changed in place, and ends where the record does: fork it to keep it.
        A Tichu that was called when nobody asked is made at its moment, but is not a step.
        """
        position = Position(self)
        while position.decision != state.OVER and position.event_count < len(self.events):
            event = self.events[position.event_count]
            choice = self._choice_before(position, event)
            if choice is None:
                position.call_tichu(event.seat)
                continue
            yield position, choice
            if isinstance(choice, int):
                position.answer(choice)
            else:
                position.play(*choice)

    def _choice_before(self, at: "Position", event: RawEvent) -> int | tuple[Cards, Key] | None:
        """What the actor must have chosen for `event` to come next; None for an unasked Tichu."""
        kind, is_actors = keys.kind_of(event.key), event.seat == at.actor
        if at.decision == state.GRAND:
            return int(is_actors and kind == keys.GRAND_CALLED)
        if kind == keys.TICHU_CALLED:
            return self._choice_before_tichu(at, event.seat)
        if at.decision == state.EXCHANGE:
            return machine.pack_gifts(*self.gifts[at.actor])
        if at.decision == state.WISH:
            return keys.whole_rank_of(event.key) if kind == keys.WISHED else 0
        if at.decision == state.GIFT:
            return (event.seat - at.actor) % state.SEATS
        if at.decision == state.BOMB_OFFER:
            return (event.cards, event.key) if is_actors and kind == keys.BOMB else (0, keys.PASS)
        return (event.cards, event.key) if at.decision == state.PLAY else 0

    def _choice_before_tichu(self, at: "Position", caller: int) -> int | tuple[Cards, Key] | None:
        """Where the engine would ask the caller before anything else happens, wait for that."""
        if at.decision in (state.EARLY_TICHU, state.TICHU, state.BOMB_TICHU) and at.actor == caller:
            return 1
        if at.decision == state.EARLY_TICHU:
            is_yet_to_be_asked = (caller - self.starter) % 4 > (at.actor - self.starter) % 4
            return 0 if is_yet_to_be_asked else None
        later = self.events[at.event_count + 1 :]
        action = next((e for e in later if keys.kind_of(e.key) != keys.TICHU_CALLED), None)
        if action is None:
            return None
        kind = keys.kind_of(action.key)
        if at.decision == state.WISH and kind != keys.WISHED:
            return 0
        if at.decision != state.BOMB_OFFER or action.seat != caller or action != later[0]:
            return None
        if kind == keys.BOMB:
            return (action.cards, action.key) if at.actor == caller else (0, keys.PASS)
        return (0, keys.PASS) if kind < keys.BOMB else None


class Position:
    """The engine's deal, one decision at a time. An illegal choice is a ValueError.

    `deal` is the engine's own record: see `state.DEAL` for what can be read from it.
    """

    def __init__(self, start: DealRecord) -> None:
        """The position before the first decision of the record's deal."""
        self.rules = start.rules
        self._hold(new_record(state.DEAL))
        table = self.deal.table
        state.write_rules(table.rules, start.rules)
        table.in_game, table.game_score = start.game_score is not None, start.game_score or (0, 0)
        self.deal.first_eight, self.deal.dealt = start.first_eight, start.dealt
        machine.start(self.deal, start.starter)

    def fork(self) -> Self:
        copy = object.__new__(type(self))
        copy.rules = self.rules
        copy._hold(self.deal.base.copy()[0])
        return copy

    def _hold(self, deal: Record) -> None:
        self.deal, self._plays = deal, new_record(state.PLAY_LIST)
        # Views, taken once: NumPy needs microseconds to find a field of a record.
        fields = deal.base
        self._decision, self._actor = fields["decision"], fields["actor"]
        self._hands, self._rules = fields["hands"][0], deal["table"]["rules"]
        self._now = fields["table"]["now"].view(_PLAIN_PROGRESS)[0]

    def record(self) -> DealRecord:
        return DealRecord.of(self.deal, self.rules)

    @property
    def decision(self) -> int:
        return int(self._decision.item())

    @property
    def actor(self) -> int:
        return int(self._actor.item())

    @property
    def hands(self) -> list[Cards]:
        return list(self._hands.tolist())

    @property
    def now(self) -> Record:
        """The open facts: see `state.PROGRESS`."""
        return self._now

    @property
    def event_count(self) -> int:
        return int(self.now["event_count"])

    def plays(self) -> list[tuple[Cards, Key]]:
        """The plays that a strategy would be offered."""
        machine.list_choices(self.deal, self._plays)
        return listed(self._plays)

    def readings(self, cards: Cards) -> list[Key]:
        """The ways in which these cards beat the top play, highest first, whoever holds them."""
        return readings(cards, int(self.now["top"]), self._rules)

    def may_play(self, cards: Cards, key: Key) -> bool:
        """Whether the actor may make this play, in any suits that it holds, or this pass."""
        if self.decision not in (state.PLAY, state.BOMB_OFFER) or cards & ~self.hands[self.actor]:
            return False
        offered = self.plays()
        if not cards or self.decision == state.BOMB_OFFER:
            return (cards, key) in offered
        top, wish = int(self.now["top"]), int(self.now["wish"])
        if can_meet_wish(self._plays, wish) and not wish_allows(cards, key, top, wish):
            return False
        return key in self.readings(cards)

    def play(self, cards: Cards, key: Key) -> None:
        if not self.may_play(cards, key):
            raise ValueError("the actor may not make this play")
        choose = tricks.take_turn if self.decision == state.PLAY else machine.choose_bomb
        choose(self.deal, cards, key)

    def answer(self, answer: int) -> None:
        """Decide with an answer as `engine.deal` describes them."""
        machine.list_choices(self.deal, self._plays)
        if not machine.is_legal(self.deal, self._plays, answer):
            raise ValueError("the actor may not give this answer")
        machine.apply(self.deal, self._plays, answer)

    def may_call_tichu(self, seat: int) -> bool:
        return self.decision != state.OVER and tricks.may_call_tichu(self.deal, seat)

    def call_tichu(self, seat: int) -> None:
        """A call at a moment of the seat's own choosing, as people make them."""
        if not self.may_call_tichu(seat):
            raise ValueError("this seat may not call Tichu now")
        if seat == self.actor and self.decision in (
            state.EARLY_TICHU,
            state.TICHU,
            state.BOMB_TICHU,
        ):
            self.answer(1)
        else:
            machine.call(self.deal, seat, TICHU_CALL)
