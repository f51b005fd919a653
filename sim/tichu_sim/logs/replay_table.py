"""Put a log's moves to the engine one by one, and say why where it refuses one.

The engine asks many questions that a log answers by silence: no wish, no bomb, no Tichu. Such a
question stays open until a later move shows that it was declined.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from tichu_sim.engine import keys, state
from tichu_sim.engine.cards import DOG, MAHJONG, Cards
from tichu_sim.engine.keys import Key
from tichu_sim.engine.legal import readings
from tichu_sim.engine.notation import CARD_NAMES, RANK_LETTERS, format_cards
from tichu_sim.engine.position import Position
from tichu_sim.engine.rows import TICHU_CALL
from tichu_sim.logs.logged_deal import Action, Flaw

CARD_BITS = {name: 1 << bit for bit, name in enumerate(CARD_NAMES)}

_DECLINABLE = (state.WISH, state.BOMB_OFFER, state.TICHU, state.BOMB_TICHU)


class IllegalError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.flaw = Flaw(line, reason)

    @classmethod
    def too_late(cls, action: Action) -> Self:
        if action.verb == "give":
            return cls(action.line, f"seat {action.seat} gives cards a second time.")
        return cls(action.line, f"seat {action.seat} calls Grand Tichu after the exchange began.")


class IncompleteError(Exception):
    """The log lacks something without which the play cannot begin."""


def cards_in(names: Iterable[str]) -> Cards:
    return sum({CARD_BITS[name] for name in names})


def call_tichu(position: Position, call: Action) -> None:
    """A repeated call counts once."""
    earlier = position.now["calls"][call.seat]
    if position.may_call_tichu(call.seat):
        position.call_tichu(call.seat)
    elif earlier != TICHU_CALL:
        when = "on top of its Grand Tichu" if earlier else "after its first play"
        when = "after the deal is over" if position.decision == state.OVER else when
        raise IllegalError(call.line, f"seat {call.seat} calls Tichu {when}.")


@dataclass
class ReplayTable:
    position: Position
    taker: int | None = None
    """The seat that has just won a trick, and may log a pass of its own to take it."""

    def apply(self, move: Action) -> list[Self]:
        """Make the move, and return a table for each other way in which it can be understood."""
        match move.verb:
            case "play":
                return self._play(move)
            case "pass":
                self._pass(move)
            case "tichu":
                call_tichu(self.position, move)
            case "wish":
                self._wish(move)
            case "dragon":
                self._give_trick(move)
            case _:
                raise IllegalError.too_late(move)
        return []

    def _fork(self) -> Self:
        return replace(self, position=self.position.fork())

    def _decline(self, *, until_bomb_of: int | None = None) -> None:
        position = self.position
        while (decision := position.decision) in _DECLINABLE:
            if decision == state.BOMB_OFFER and position.actor == until_bomb_of:
                return
            position.answer(0)

    def _pass(self, move: Action) -> None:
        self._decline()
        taker, self.taker = self.taker, None
        if move.seat == taker:
            return
        position = self.position
        self._check_turn(move, "passes")
        owner = int(position.now["owner"])
        try:
            position.play(0, keys.PASS)
        except ValueError:
            why = self._unmet_wish() if position.now["top"] else "it must lead"
            raise IllegalError(move.line, f"seat {move.seat} passes, but {why}.") from None
        if position.now["turn"] == owner and position.hands[owner]:
            self.taker = owner

    def _play(self, move: Action) -> list[Self]:
        cards, self.taker = cards_in(move.cards), None
        self._check_cards(move, cards)
        self._decline(until_bomb_of=move.seat)
        if self.position.decision == state.BOMB_OFFER:
            for bomb, key in self.position.plays():
                if bomb == cards:
                    leads = self._as_next_lead(move, cards)
                    self._lay(cards, key)
                    return leads
        return self._play_on_turn(move, cards)

    def _as_next_lead(self, move: Action, cards: Cards) -> list[Self]:
        """No pass takes a finished seat's trick, so a bomb after it may be the next lead."""
        now = self.position.now
        if now["turn"] != now["owner"] or self.position.hands[now["owner"]]:
            return []
        lead = self._fork()
        try:
            return [lead, *lead._play_on_turn(move, cards)]
        except IllegalError:
            return []

    def _play_on_turn(self, move: Action, cards: Cards) -> list[Self]:
        self._decline()
        position = self.position
        if position.actor != move.seat and position.decision == state.PLAY:
            self._explain_a_stray_bomb(move, cards)
        self._check_turn(move, "plays")
        found = position.readings(cards)
        if not found:
            raise IllegalError(move.line, f"{_telling(move)}, {self._why_no_reading(cards)}.")
        # The server prints a Phoenix among the cards of the rank it stands for, highest first.
        likeliest, *others = found if "Phoenix" in move.cards[:2] else reversed(found)
        other_ways = [self._fork() for _ in others]
        try:
            for table, key in zip((self, *other_ways), (likeliest, *others), strict=True):
                table._lay(cards, key)
        except ValueError:
            raise IllegalError(move.line, f"{_telling(move)}, but {self._unmet_wish()}.") from None
        return other_ways

    def _lay(self, cards: Cards, key: Key) -> None:
        self.position.play(cards, key)
        if self.position.decision == state.BOMB_TICHU:
            self.position.answer(0)

    def _wish(self, move: Action) -> None:
        position = self.position
        if position.decision == state.WISH:
            position.answer(move.rank)
        elif not position.rules.wish:
            raise IllegalError(move.line, "a wish is made, but these house rules have none.")
        elif not self._ended_on_the_mahjong():
            raise IllegalError(move.line, "a wish is made, but not right after the Mahjong.")

    def _ended_on_the_mahjong(self) -> bool:
        """Then the engine asks for no wish, but making one does no harm."""
        if self.position.decision != state.OVER:
            return False
        events = self.position.record().events
        plays = [event.cards for event in events if keys.kind_of(event.key) <= keys.BOMB]
        return bool(plays[-1] & MAHJONG)

    def _give_trick(self, move: Action) -> None:
        self._decline()
        position, self.taker = self.position, None
        if position.decision != state.GIFT:
            raise IllegalError(move.line, "a trick is given away, but the Dragon has not won one.")
        try:
            position.answer((move.seat - position.actor) % state.SEATS)
        except ValueError:
            raise IllegalError(
                move.line,
                f"seat {position.actor} gives the Dragon's trick to seat {move.seat}, "
                "but it must go to an opponent.",
            ) from None

    def _check_cards(self, move: Action, cards: Cards) -> None:
        if cards.bit_count() != len(move.cards):
            raise IllegalError(move.line, f"seat {move.seat} plays a card twice.")
        if missing := cards & ~self.position.hands[move.seat]:
            reason = f"seat {move.seat} plays {format_cards(missing)}, which it does not hold."
            raise IllegalError(move.line, reason)

    def _check_turn(self, move: Action, does: str) -> None:
        decision, actor = self.position.decision, self.position.actor
        if decision == state.OVER:
            why = "the deal is over"
        elif decision == state.GIFT:
            why = f"seat {actor} must first give the Dragon's trick to an opponent"
        elif actor != move.seat:
            why = f"it is seat {actor}'s turn"
        else:
            return
        raise IllegalError(move.line, f"seat {move.seat} {does}, but {why}.")

    def _explain_a_stray_bomb(self, move: Action, cards: Cards) -> None:
        if keys.BOMB not in map(keys.kind_of, self._readings_as_a_lead(cards)):
            return
        if self.position.now["top"]:
            raise IllegalError(move.line, f"{_telling(move)}, {self._why_no_reading(cards)}.")
        why = f"only the leader, seat {self.position.actor}, may bomb an empty table"
        raise IllegalError(move.line, f"{_telling(move)}, but {why}.")

    def _readings_as_a_lead(self, cards: Cards) -> list[Key]:
        return readings(cards, 0, self.position.deal["table"]["rules"])

    def _why_no_reading(self, cards: Cards) -> str:
        if not self._readings_as_a_lead(cards):
            return "which is no combination"
        if cards == DOG:
            return "which can only be led"
        return f"which does not beat {format_cards(int(self.position.now['top_cards']))}"

    def _unmet_wish(self) -> str:
        rank = RANK_LETTERS[self.position.now["wish"] - 2]
        return f"it can meet the wish for {rank} and so must"


def _telling(move: Action) -> str:
    return f"seat {move.seat} plays {format_cards(cards_in(move.cards))}"
