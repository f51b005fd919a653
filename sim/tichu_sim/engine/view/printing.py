"""A view as text: a line or a few for each of its facts, under the fact's own name."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tichu_sim.engine.cards import Cards
from tichu_sim.engine.facts import Event
from tichu_sim.engine.notation import format_cards

_SEATS = ("self", "next", "partner", "previous")
_LABEL, _WIDTH = 12, 100
_GLUE = "\N{NO-BREAK SPACE}"
_DEEDS = {
    "grand": "calls Grand Tichu",
    "tichu": "calls Tichu",
    "pass": "passes",
    "trick": "takes the trick",
    "gift": "is given the trick",
}


def describe_view(view: Any, hook: str) -> str:
    lines = [f"View for {hook}. Seats: {', '.join(f'{n} {s}' for n, s in enumerate(_SEATS))}."]
    for name, parts in _facts(view).items():
        for at, part in enumerate(parts or ["none"]):
            label = f"  {'' if at else name}".ljust(_LABEL)
            lines += textwrap.wrap(
                part, _WIDTH, initial_indent=label, subsequent_indent=" " * _LABEL
            )
    return "\n".join(lines).replace(_GLUE, " ")


def _facts(view: Any) -> dict[str, list[str]]:
    as_they_are = ("counts", "calls", "places", "points", "exchanged", "in_game", "score")
    kept = ", ".join(f"[{at}] = {word}" for at, word in enumerate(view.memory) if word)
    return {
        "hand": [_cards(view.hand)],
        "plays": [f"{at} {play!r}" for at, play in enumerate(view.plays)],
        "top": [repr(view.top)],
        "owner": [_seat(view.owner)],
        "trick": [_cards(view.trick)],
        "turn": [_seat(view.turn)],
        "wish": [str(view.wish)],
        **{name: [str(getattr(view, name))] for name in as_they_are},
        **{name: _by_seat(getattr(view, name)) for name in ("gave", "received", "played")},
        "unseen": [_cards(view.unseen)],
        "history": list(_tricks(view.history)),
        "rules": [", ".join(f"{name}={value}" for name, value in view.rules._asdict().items())],
        "params": [", ".join(f"{value:g}" for value in view.params) or "none"],
        "weights": [f"{len(view.weights):,} numbers" if len(view.weights) else "none"],
        "memory": [kept or "all zero"],
    }


def _cards(cards: Cards) -> str:
    return format_cards(cards) or "none"


def _seat(seat: int) -> str:
    return f"{seat} ({_SEATS[seat] if seat >= 0 else 'nobody'})"


def _by_seat(cards: Sequence[Cards]) -> list[str]:
    return [f"{_SEATS[seat]}: {_cards(some)}" for seat, some in enumerate(cards) if some]


def _tricks(history: Iterable[Event]) -> Iterator[str]:
    """A line for each trick."""
    told = []
    for event in history:
        told.append(_event(event).replace(" ", _GLUE))
        if event.kind in ("exchange", "dog", "trick", "gift"):
            yield "; ".join(told)
            told = []
    if told:
        yield "; ".join(told)


def _event(event: Event) -> str:
    if event.kind == "exchange":
        return "the exchange"
    if event.kind == "wish":
        return f"{_SEATS[event.seat]} wishes for {event.rank:g}"
    deed = _DEEDS.get(event.kind) or f"plays {format_cards(event.cards)}"
    return f"{_SEATS[event.seat]} {deed}"
