"""A deal's frames as lines of text, and as JSON."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from tichu_sim.engine.notation import SPECIALS, format_cards
from tichu_sim.engine.state import SEATS
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.text import printable
from tichu_sim.viewer.frames import Frame, SeatFrame
from tichu_sim.viewer.scoresheet import LAST_HAND, LAST_TRICKS

_WIDTH = 80
_HEADINGS = {
    "eight": "First eight cards",
    "fourteen": "All fourteen",
    "exchange": "After the exchange",
}
_NO_EVENTS = ("eight", "fourteen", "choose", "score", "stop")


def transcript(named: NamedDeal, frames: Sequence[Frame], seat: int | None) -> str:
    view = "" if seat is None else f" As {named.who(seat)} saw it."
    lines = _wrapped("", printable(named.title))
    lines += _wrapped("", f"{named.team(0)} against {named.team(1)}. {named.setting}{view}")
    for frame in frames:
        lines += _lines_of(named, frame, seat)
    if named.problem:
        reason = named.reason if seat is None else ""
        lines += ["", *_wrapped("", named.problem, printable(reason))]
    return "\n".join(lines).replace("\n\n\n", "\n\n")


def _lines_of(named: NamedDeal, frame: Frame, viewer: int | None) -> Iterator[str]:
    if frame.kind in _HEADINGS:
        yield from ("", _HEADINGS[frame.kind])
        for seat in range(SEATS) if viewer is None else [viewer]:
            yield from _wrapped(_margin(named, seat), _held(frame.seats[seat]))
        if frame.kind == "exchange":
            yield from ("", "The moves, and after each trick the teams' points so far")
    elif frame.kind == "choose":
        yield from ("", "The exchange")
        for seat, gifts in enumerate(_gifts(named, viewer)):
            if known := [f"{card} to {taker}" for taker, card in enumerate(gifts) if card]:
                yield from _wrapped(_margin(named, seat), f"gives {', '.join(known)}")
    elif frame.kind == "score":
        yield from _score(named, frame)
    elif frame.seat is not None:
        yield from _deed(named, frame, frame.seat)


def _deed(named: NamedDeal, frame: Frame, seat: int) -> Iterator[str]:
    margin = _margin(named, seat, frame.move)
    if frame.kind in ("trick", "gift"):
        a, b = frame.points
        yield from (*_wrapped(margin, frame.text, f"({a} to {b})"), "")
    else:
        is_named = len(frame.cards) == 1 and frame.cards[0] in SPECIALS
        cards = "" if is_named else " ".join(frame.cards)
        remark = f"({frame.remark})" if frame.remark else ""
        yield from _wrapped(margin, f"{frame.text}:" if cards else frame.text, cards, remark)


def _score(named: NamedDeal, frame: Frame) -> Iterator[str]:
    rows = [("Seats", "0 and 2", "1 and 3")]
    for label, (a, b) in frame.score_lines:
        if label == LAST_HAND:
            hand = a or 0, b or 0
            continue
        if label == LAST_TRICKS:  # programs read this text, which has one line for the two
            label, a, b = "Last seat's hand and tricks", hand[0] + (a or 0), hand[1] + (b or 0)
        rows.append((label, "" if a is None else str(a), "" if b is None else str(b)))
    width = max(len(label) for label, _, _ in rows)
    yield ""
    for label, left, right in rows:
        yield f"{label:<{width}}  {left:>7}  {right:>7}".rstrip()


def _margin(named: NamedDeal, seat: int, move: int | None = None) -> str:
    width = max(len(named.who(other)) for other in range(SEATS))
    return f"{move or '':>4}  {named.who(seat):<{width}}  "


def _wrapped(margin: str, *parts: str) -> list[str]:
    """Lines that break between the parts, and within one only if it is too long by itself."""
    room, lines = _WIDTH - len(margin), [""]
    for part in filter(None, parts):
        if len(joined := f"{lines[-1]} {part}".lstrip()) <= room:
            lines[-1] = joined
        else:
            lines += textwrap.wrap(part, room, break_on_hyphens=False)
    return [
        (" " * len(margin) if index else margin) + line
        for index, line in enumerate(filter(None, lines))
    ]


def _held(seat: SeatFrame) -> str:
    return " ".join(card.name for card in seat.hand if card.name)


def _gifts(named: NamedDeal, viewer: int | None) -> list[list[str | None]]:
    """By giver, then by taker."""
    gifts: list[list[str | None]] = [[None] * SEATS for _ in range(SEATS)]
    for giver, cards in enumerate(named.record.gifts):
        for step, card in enumerate(cards, start=1):
            taker = (giver + step) % SEATS
            if viewer in (None, giver, taker):
                gifts[giver][taker] = format_cards(card)
    return gifts


def as_json(named: NamedDeal, frames: Sequence[Frame], viewer: int | None) -> dict[str, Any]:
    """docs/viewer.md describes the keys."""

    def hands(kind: str) -> list[str | None]:
        seats = next(frame.seats for frame in frames if frame.kind == kind)
        return [_held(one) if viewer in (None, seat) else None for seat, one in enumerate(seats)]

    record = named.record
    return {
        "title": named.title,
        "names": list(named.names),
        "seat": viewer,
        "rules": asdict(record.rules),
        "game_score": record.game_score and list(record.game_score),
        "first_eight": hands("eight"),
        "dealt": hands("fourteen"),
        "gifts": _gifts(named, viewer),
        "hands": hands("exchange"),
        "events": [_event(frame) for frame in frames if frame.kind not in _NO_EVENTS],
        "score": list(record.score) if record.score and frames[-1].kind == "score" else None,
        "status": named.status,
    }


def _event(frame: Frame) -> dict[str, Any]:
    return {
        "move": frame.move,
        "seat": frame.seat,
        "kind": frame.kind,
        "cards": " ".join(frame.cards),
        "rank": frame.rank,
        "points_a": frame.points[0],
        "points_b": frame.points[1],
    }
