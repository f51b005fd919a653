"""Seats, calls and cards as people type them. `--help` imports this, and not the engine."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.runs.schema import Read
from tichu_sim.spelling.reader import read_cards


def one_of(known: Iterable[str], given: Any) -> str:
    word = str(given).strip().casefold()
    if word not in known:
        raise InputError(f"unknown word {given!r:.40}. {did_you_mean(word, known)}")
    return word


def seat_number(given: Any) -> int:
    from tichu_sim.studies.playouts.questions import SEAT_NAMES

    word = str(given).strip().casefold()
    if word not in SEAT_NAMES:
        seats = ", ".join(SEAT_NAMES)
        raise InputError(f"unknown seat {given!r:.40}. In the order of play, they are {seats}.")
    return SEAT_NAMES.index(word)


def _call(given: Any) -> str:
    word = re.sub(r"(?i)^\s*grand[\s_-]*tichu\s*$", "grand", str(given)).strip() or "none"
    return one_of(("tichu", "grand", "none"), word)


def _card_text(given: Any) -> str:
    from tichu_sim.engine.notation import parse_cards

    if isinstance(given, list | tuple):
        given = " ".join(map(str, given))
    if not isinstance(given, str):
        raise InputError(f'cards are text in quotes, such as "5r 6g Phoenix", not {given!r:.40}.')
    parse_cards(given)  # here, so that a wrong card is refused with its place
    return given


def _hand_text(given: Any) -> str:
    from tichu_sim.engine.notation import format_cards

    return _card_text(format_cards(given) if hasattr(given, "__index__") else given)


def has_suits(text: str) -> bool:
    return any(card.has_suit for card in read_cards(text))


Seat = Annotated[int, Read(seat_number)]
Call = Annotated[str, Read(_call)]
CardText = Annotated[str, Read(_card_text)]
CardsOrText = Annotated[str, Read(_hand_text)]  # Python may pass what parse_cards gave
