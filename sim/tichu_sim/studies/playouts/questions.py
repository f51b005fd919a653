"""A question: a decision, and all that the deciding seat knows. No hidden card is in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

import numpy as np

from tichu_sim.engine import keys, state
from tichu_sim.engine.cards import DECK, MAHJONG, Cards
from tichu_sim.engine.position import Position
from tichu_sim.engine.rows import GRAND_CALL, TICHU_CALL
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.state import SEATS
from tichu_sim.jit.dispatcher import Record
from tichu_sim.jit.intrinsics import new_record

# Counted from the seat that decides, in the order of play.
SEAT_NAMES = ("me", "next", "partner", "previous")
CALL_CODES = {"tichu": TICHU_CALL, "grand": GRAND_CALL}
CALL_WORDS = {code: word for word, code in CALL_CODES.items()}
DECISION_WORDS = dict(enumerate(state.HOOK_NAMES))
NO_CARDS = (0, 0, 0, 0)

CALLS_BY_EVENT = {keys.TICHU_CALLED: TICHU_CALL, keys.GRAND_CALLED: GRAND_CALL}
_CALL_EVENTS = {code: kind for kind, code in CALLS_BY_EVENT.items()}


@dataclass(frozen=True)
class Question:
    """Seats are absolute. A TICHU question may come at any moment after the exchange."""

    rules: Rules
    table_bytes: bytes  # a `state.TABLE`
    seat: int
    decision: int
    hand: Cards
    known: tuple[Cards, ...] = NO_CARDS  # by seat: cards that it is known to hold
    gave: tuple[Cards, ...] = (0, 0, 0)
    received: tuple[Cards, ...] = (0, 0, 0)
    loose: Cards = 0  # played by nobody knows whom; the table's attribution of them is arbitrary
    pending: int = state.PLAY  # for TICHU: WISH or GIFT, if one is still to be chosen

    @property
    def table(self) -> Record:
        """A copy that may be changed."""
        return np.frombuffer(bytearray(self.table_bytes), state.TABLE)[0]

    @property
    def score(self) -> tuple[int, int] | None:
        """The game's score, the own team's first."""
        table, team = self.table, self.seat & 1
        own, other = int(table.game_score[team]), int(table.game_score[1 - team])
        return (own, other) if table.in_game else None

    @property
    def calls(self) -> list[tuple[int, int]]:
        """Each call so far, in order: its seat and its code."""
        kinds = ((seat, key >> 24) for _, key, seat in events(self.table))
        return [(seat, CALLS_BY_EVENT[kind]) for seat, kind in kinds if kind in CALLS_BY_EVENT]

    @property
    def unseen(self) -> Cards:
        return DECK ^ self.hand ^ sum(self.table.now.played.tolist())

    @property
    def turns(self) -> list[tuple[int, Cards]]:
        """The open trick's plays and passes in order: the seat, and its cards or none."""
        table = self.table
        moves = [(seat, cards) for cards, key, seat in events(table) if key >> 24 <= keys.BOMB]
        return list(dropwhile(lambda move: not move[1] & table.now.trick, moves))

    def name_of(self, seat: int) -> str:
        return SEAT_NAMES[(seat - self.seat) % SEATS]

    def at_score(self, score: tuple[int, int] | None) -> "Question":
        if score is None:
            return self
        table = self.table
        table.in_game, table.game_score = True, score[::-1] if self.seat & 1 else score
        return replace(self, table_bytes=table.tobytes())


def events(table: Record) -> list[tuple[Cards, int, int]]:
    """Each event's cards, key and seat."""
    return list(table.events[: table.now.event_count].tolist())


def new_table(rules: Rules, counts: Sequence[int], calls: Mapping[int, int]) -> Record:
    """A table at which these calls, by seat, have been heard: every Grand Tichu first."""
    table = new_record(state.TABLE)
    state.write_rules(table.rules, rules)
    table.now.counts = counts
    for seat, code in sorted(calls.items(), key=lambda call: -call[1]):
        table.now.calls[seat] = code
        add_event(table, seat, 0, _CALL_EVENTS[code] << 24)
    return table


def add_event(table: Record, seat: int, cards: Cards, key: int) -> None:
    table.events[table.now.event_count] = cards, key, seat
    table.now.event_count += 1


def note_exchange(table: Record) -> None:
    table.now.exchanged = True
    add_event(table, 0, 0, keys.EXCHANGED << 24)


def opening_question(
    rules: Rules,
    decision: int,
    hand: Cards,
    calls: Mapping[int, int],
    known: Sequence[Cards] = NO_CARDS,
    seat: int = 0,
) -> Question:
    """Before any card is played. Whoever has not called is yet to be asked."""
    table = new_table(rules, [hand.bit_count()] * SEATS, calls)
    table.starter = seat
    if decision == state.TICHU:
        note_exchange(table)
    return Question(rules, table.tobytes(), seat, decision, hand, tuple(known))


def question_at(position: Position, seat: int, decision: int) -> Question:
    """What a seat knows at a position. This is the only reader of a true deal."""
    deal, table = position.deal, position.deal.table
    hand = position.hands[seat]
    pending = position.decision if position.decision in (state.WISH, state.GIFT) else state.PLAY
    question = Question(position.rules, table.tobytes(), seat, decision, hand, pending=pending)
    if not table.now.exchanged:
        return question
    gifts = deal.gifts.tolist()
    unseen, known = question.unseen, [0] * SEATS
    for step, card in enumerate(gifts[seat], 1):
        known[(seat + step) % SEATS] = card & unseen
    first_leader = next((who for cards, _, who in events(table) if cards), int(table.now.turn))
    known[first_leader] |= MAHJONG & unseen
    received = tuple(gifts[(seat + step) % SEATS][3 - step] for step in (1, 2, 3))
    return replace(question, known=tuple(known), gave=tuple(gifts[seat]), received=received)
