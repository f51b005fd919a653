"""Step a deal on the engine, and take a picture of the table after each thing that all can see.

There is a frame for each event, not for each decision: a frame for a declined bomb would tell
the other seats that someone holds one.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tichu_sim.engine import state
from tichu_sim.engine.cards import DOG, Cards
from tichu_sim.engine.facts import Event
from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.position import DealRecord, Position
from tichu_sim.engine.rows import GRAND_CALL, TICHU_CALL
from tichu_sim.engine.state import SEATS
from tichu_sim.logs.narrator import narrate
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.text import counted
from tichu_sim.viewer.scoresheet import CALLS, ScoreLine, points_in, score_lines
from tichu_sim.viewer.words import a_rank, play_name, rank_name, readable

PLACES = ("", "first", "second", "third", "last")


class HeldCard(NamedTuple):
    name: str | None  # None once it is hidden
    seen_by: int  # a bit for each seat that knows it to be in this hand
    badge: int | None  # around the exchange: the seat that gets it, then the one that gave it


class SeatFrame(NamedTuple):
    hand: tuple[HeldCard, ...]
    call: str
    place: int
    points: int  # in the tricks that it took
    has_passed: bool  # since the top play


@dataclass(frozen=True)
class Frame:
    kind: str  # an event's kind, or eight, fourteen, choose, score or stop
    text: str  # what `seat` does, or a whole sentence if there is no seat
    seats: tuple[SeatFrame, ...]
    trick: tuple[tuple[int, tuple[str, ...]], ...]  # who played what, in order
    trick_points: int
    wish: str
    seat: int | None = None
    move: int | None = None  # plays and passes count from 1
    cards: tuple[str, ...] = ()
    rank: float | None = None
    remark: str = ""
    why: str = ""  # the rule by which a lead or a trick went to another seat
    score_lines: tuple[ScoreLine, ...] = ()

    @property
    def points(self) -> tuple[int, int]:
        """Each team's points in tricks so far."""
        a, b = (sum(seat.points for seat in self.seats[team::2]) for team in range(2))
        return a, b


def frames_of(named: NamedDeal, seat: int | None = None) -> list[Frame]:
    """The deal from its first eight cards to its score. With a seat, only what that seat knows."""
    frames = list(_Camera(named).frames())
    return frames if seat is None else [_as_seen(frame, seat) for frame in frames]


def frames_so_far(named: NamedDeal, now: Position, seat: int) -> list[Frame]:
    """Of a deal under way, whose record ends at `now`. For the scoring, all hands are shown."""
    frames = _Camera(named).frames(has_fourteen=now.decision != state.GRAND)
    shown = (_face_up(one) if one.kind == "score" else one for one in frames if one.kind != "stop")
    return [_as_seen(frame, seat) for frame in shown]


def _face_up(frame: Frame) -> Frame:
    seats = (
        seat._replace(hand=tuple(card._replace(seen_by=(1 << SEATS) - 1) for card in seat.hand))
        for seat in frame.seats
    )
    return replace(frame, seats=tuple(seats))


def _as_seen(frame: Frame, viewer: int) -> Frame:
    """Hidden cards are put together, so that their places tell nothing about their ranks."""
    seats = []
    for seat in frame.seats:
        known = [c._replace(seen_by=1 << viewer) for c in seat.hand if c.seen_by >> viewer & 1]
        hidden = [HeldCard(None, 0, None)] * (len(seat.hand) - len(known))
        seats.append(seat._replace(hand=(*known, *hidden)))
    return replace(frame, seats=tuple(seats))


class _Before(NamedTuple):
    """How the trick stood before a step."""

    is_open: bool
    on_turn: int | None  # None once all have passed


def _events(record: DealRecord) -> Iterator[tuple[Event, _Before, Position]]:
    """Each event, with the position after the step that caused it."""
    told, before = 0, _Before(False, None)
    for position in _positions(record):
        for raw in record.events[told : position.event_count]:
            yield readable(raw), before, position
        told, now = position.event_count, position.now
        is_open, turn, owner = bool(now["top"]), int(now["turn"]), int(now["owner"])
        before = _Before(is_open, None if is_open and turn == owner else turn)


def _positions(record: DealRecord) -> Iterator[Position]:
    position = None
    for position, _ in record.steps():
        yield position
    if position is not None:
        yield position  # the same object, now at the record's end


class _Camera:
    """One step of the engine can hold several events, such as a last pass and the trick's taking.

    So each part of the picture is read from the engine only at the event that changes it.
    """

    def __init__(self, named: NamedDeal) -> None:
        self._named, self._record = named, named.record
        actions = narrate(named.record, named.names).actions
        self._as_laid = (action.cards[::-1] for action in actions if action.verb == "play")
        self._hands: Sequence[Cards] = self._record.first_eight
        self._givers: dict[str, int] = {}
        self._calls, self._places, self._points = [0] * SEATS, [0] * SEATS, [0] * SEATS
        self._passed: set[int] = set()
        self._trick: list[tuple[int, tuple[str, ...]]] = []
        self._trick_points = self._wish = 0

    def frames(self, has_fourteen: bool = False) -> Iterator[Frame]:
        """No event tells of the last six cards, so a record may end after them and not say so."""
        yield self._frame("eight", "Each seat gets eight cards, and may call Grand Tichu.")
        for event, before, position in _events(self._record):
            if event.kind != "grand":
                yield from self._last_six()
            yield from self._frames_of(event, before, position)
        if has_fourteen:
            yield from self._last_six()
        if self._record.score is None or self._named.status == "illegal":
            yield self._frame("stop", "The deal can be followed no further.")
        else:
            yield self._score(position, self._record.score)

    def _last_six(self) -> Iterator[Frame]:
        if self._hands is self._record.first_eight:
            self._hands = self._record.dealt
            yield self._frame("fourteen", "Each seat gets six more cards.")

    def _frames_of(self, event: Event, before: _Before, after: Position) -> Iterator[Frame]:
        match event.kind:
            case "grand" | "tichu":
                self._calls[event.seat] = call = GRAND_CALL if event.kind == "grand" else TICHU_CALL
                yield self._deed(event, f"calls {CALLS[call]}")
            case "exchange":
                yield from self._exchange(after)
            case "wish":
                self._wish = int(event.rank)
                yield replace(
                    self._deed(event, f"wishes for {a_rank(self._wish)}"), rank=event.rank
                )
            case "trick" | "gift":
                yield self._taking(event)
            case "pass":
                self._passed.add(event.seat)
                yield replace(self._deed(event, "passes"), move=int(after.now["turns"]))
            case _:
                yield self._play(event, before, after)

    def _exchange(self, after: Position) -> Iterator[Frame]:
        gifts = [
            (format_cards(card), giver, (giver + step) % SEATS)
            for giver, cards in enumerate(self._record.gifts)
            for step, card in enumerate(cards, start=1)
        ]
        takers = {card: taker for card, _, taker in gifts}
        yield self._frame("choose", "Each seat chooses a card for each of the others.", takers)
        self._hands, self._givers = after.hands, {card: giver for card, giver, _ in gifts}
        yield self._frame("exchange", "The cards are exchanged.", self._givers)

    def _play(self, play: Event, before: _Before, after: Position) -> Frame:
        seat, cards, now = play.seat, next(self._as_laid), after.now
        if not before.is_open:
            self._trick, self._trick_points = [], 0
        self._trick.append((seat, cards))
        self._trick_points += points_in(play.cards, after)
        self._hands, self._passed = after.hands, set()
        remarks = ["the wish is met"] if self._wish and not now["wish"] else []
        self._wish = int(now["wish"])
        if not self._hands[seat]:
            self._places[seat] = int(now["places"][seat])
            remarks.append(f"out {PLACES[self._places[seat]]}")
        text = f"{'plays' if before.is_open else 'leads'} {play_name(play)}"
        text += "" if seat == before.on_turn else ", out of turn"
        frame = replace(self._deed(play, text), move=int(now["turns"]), remark=", ".join(remarks))
        why = self._after_the_dog(seat, after) if play.cards == DOG else ""
        return replace(frame, cards=cards, rank=play.rank, why=why)

    def _after_the_dog(self, seat: int, after: Position) -> str:
        if after.decision in (state.GIFT, state.OVER):
            return ""
        partner, leader = self._named.who(seat ^ 2), self._named.who(int(after.now["turn"]))
        if leader == partner:
            return f"The Dog hands the lead to {partner}."
        return f"The lead passes over {partner}, already out, and goes on to {leader}."

    def _taking(self, event: Event) -> Frame:
        self._points[event.seat] += self._trick_points
        winner = self._named.who(self._trick[-1][0])
        how = "takes the trick" if event.kind == "trick" else f"gets the trick from {winner}"
        frame = self._deed(event, f"{how}: {counted(self._trick_points, 'point')}")
        if event.kind == "gift":
            which = "won by the Dragon" if self._trick[-1][1] == ("Dragon",) else "with the Dragon"
            frame = replace(frame, why=f"A trick {which} goes to an opponent.")
        self._trick, self._trick_points, self._passed = [], 0, set()
        return replace(frame, cards=tuple(format_cards(event.cards).split()))

    def _score(self, end: Position, score: tuple[int, int]) -> Frame:
        self._trick, self._passed, self._wish = [], set(), 0
        self._places = end.now["places"].tolist()
        frame = self._frame("score", f"The deal ends {score[0]} to {score[1]}.")
        return replace(frame, score_lines=score_lines(self._named, end, score, frame.points))

    def _deed(self, event: Event, text: str) -> Frame:
        return replace(self._frame(event.kind, text), seat=event.seat)

    def _frame(self, kind: str, text: str, badges: Mapping[str, int] | None = None) -> Frame:
        seats = tuple(
            SeatFrame(
                self._hand(seat, badges or {}),
                CALLS[self._calls[seat]],
                self._places[seat],
                self._points[seat],
                seat in self._passed,
            )
            for seat in range(SEATS)
        )
        wish = rank_name(self._wish) if self._wish else ""
        return Frame(kind, text, seats, tuple(self._trick), self._trick_points, wish)

    def _hand(self, seat: int, badges: Mapping[str, int]) -> tuple[HeldCard, ...]:
        return tuple(
            HeldCard(name, 1 << seat | 1 << self._givers.get(name, seat), badges.get(name))
            for name in format_cards(self._hands[seat]).split()
        )
