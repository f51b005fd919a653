"""What `analyze` is asked about: a typed hand, a position file, or a move of a deal."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.cards import DECK, SUITED, cards_of_rank, rank_of
from tichu_sim.engine.notation import format_cards, parse_groups
from tichu_sim.engine.rows import GRAND_CALL, TICHU_CALL
from tichu_sim.engine.rules import Rules
from tichu_sim.errors import InputError
from tichu_sim.studies.analyze import typed
from tichu_sim.studies.analyze.position_files import read_position
from tichu_sim.studies.analyze.settings import AnalyzeSettings
from tichu_sim.studies.playouts.choices import Choice, each_card
from tichu_sim.studies.playouts.decision_points import find_decision
from tichu_sim.studies.playouts.questions import CALL_CODES, SEAT_NAMES, Question, opening_question
from tichu_sim.text import counted

_FOR_HANDS = ("hand", "exchanged", "called")
_FOR_DEALS = ("deal", "move", "seat", "decide", "pairing")


@dataclass(frozen=True)
class Subject:
    question: Question
    origin: str = ""
    suits: bool = True  # whether to show them: those of a hand typed without any are made up
    chosen: Choice | None = None  # in the deal as it was played


def subject_of(request: AnalyzeSettings) -> Subject:
    source = None if request.source is None else Path(request.source).expanduser()
    if source is None:
        _refuse(request, _FOR_DEALS, "a hand")
        subject = _typed_hand(request)
    elif source.suffix.lower() == ".toml":
        options = (*_FOR_HANDS, "known", *_FOR_DEALS)
        _refuse(request, options, "a position file, which says all of that itself")
        question, suits = read_position(source, request.rules)
        subject = Subject(question, source.name, suits)
    else:
        _refuse(request, _FOR_HANDS, "a move of a deal")
        subject = _move(source, request)
    question = subject.question.at_score(request.score)
    score, target = question.score, question.rules.target_score
    if score and max(score) >= target and score[0] != score[1]:
        raise InputError(f"score: at {score[0]} to {score[1]} a game to {target} is over.")
    return replace(subject, question=question)


def _refuse(request: AnalyzeSettings, options: Sequence[str], subject: str) -> None:
    for option in options:
        if getattr(request, option) != getattr(AnalyzeSettings(), option):
            raise InputError(f"{option} does not go with {subject}.")


def _typed_hand(request: AnalyzeSettings) -> Subject:
    if request.hand is None:
        raise InputError("give a hand, a position file, or a log or a run with a deal and a move.")
    said = {typed.seat_number(seat): call for seat, call in request.called.items()}
    calls = {seat: CALL_CODES[call] for seat, call in said.items() if call in CALL_CODES}
    held = _known_by_step(request)
    hand, *known = parse_groups([request.hand, *(held.get(seat, "") for seat in (1, 2, 3))])
    size = hand.bit_count()
    if size not in (8, 14):
        raise InputError(f"hand: it has {size} cards. Give 8 for Grand Tichu, or 14 for Tichu.")
    decision = _opening_decision(size, request.exchanged, calls)
    question = opening_question(request.rules or Rules(), decision, hand, calls, [0, *known])
    _check_known_counts(question)
    return Subject(question, suits=typed.has_suits(request.hand))


def _known_by_step(request: AnalyzeSettings) -> dict[int, str]:
    held = {typed.seat_number(seat): text for seat, text in request.known.items()}
    if 0 in held:
        raise InputError("known: it is for the other seats; your own cards are the hand.")
    return held


def _check_known_counts(question: Question) -> None:
    for seat, count in enumerate(question.table.now.counts):
        if (named := question.known[seat].bit_count()) > count:
            holds = f"{question.name_of(seat)} holds {counted(count, 'card')}"
            raise InputError(f"known: {holds}, not {named} ({format_cards(question.known[seat])}).")


def _with_known(question: Question, held: Mapping[int, str]) -> Question:
    """A rank without a suit means first a card that the seat is known to hold, such as a gift."""
    known = list(question.known)
    for step, text in sorted(held.items(), key=lambda item: not typed.has_suits(item[1])):
        seat = (question.seat + step) % state.SEATS
        possible = question.unseen & ~(sum(known) - known[seat])
        try:
            [cards] = parse_groups([text], DECK ^ possible)
        except InputError:
            raise InputError(
                f"known: {SEAT_NAMES[step]} cannot hold {text!r:.60}. Of the cards that are not "
                f"played, yours or another's, these are left: {format_cards(possible) or 'none'}."
            ) from None
        for card in each_card(0 if typed.has_suits(text) else known[seat] & SUITED & ~cards):
            alike = cards & ~known[seat] & cards_of_rank(rank_of(card))
            cards ^= alike & -alike
        known[seat] |= cards
    question = replace(question, known=tuple(known))
    _check_known_counts(question)
    return question


def _opening_decision(size: int, exchanged: bool, calls: dict[int, int]) -> int:
    if size == 8 and (exchanged or TICHU_CALL in calls.values()):
        raise InputError("with 8 cards in hand, nobody has called Tichu or exchanged yet.")
    if 0 in calls and (size == 8 or exchanged):
        call = "Grand Tichu" if calls[0] == GRAND_CALL else "Tichu"
        raise InputError(f"called: after your {call} there is no call left to decide.")
    if size == 8:
        return state.GRAND
    return state.TICHU if exchanged else state.EXCHANGE if 0 in calls else state.EARLY_TICHU


def _move(source: Path, request: AnalyzeSettings) -> Subject:
    from tichu_sim.records.lookup import find_deal

    named = find_deal(source, request.deal, pairing=request.pairing, rules=request.rules)
    try:
        point = find_decision(named.record, request.move, request.seat, request.decide)
    except InputError as error:
        raise InputError(f"{named.title}: {error}") from None
    seat = point.question.seat
    origin = f"{named.title}, move {point.move}: seat {seat} ({named.names[seat]})"
    return Subject(
        _with_known(point.question, _known_by_step(request)), origin, chosen=point.chosen
    )


def subject_to_json(subject: Subject) -> dict[str, Any]:
    """So that a stored analysis needs no position file, log or run.

    The table goes by its fields' names: how they lie in memory is no part of the format.
    """
    stored = asdict(subject)
    table = np.frombuffer(stored["question"].pop("table_bytes"), state.TABLE).reshape(())
    return stored | {"table": _fields_of(table)}


def subject_from_json(stored: Mapping[str, Any]) -> Subject:
    table = np.zeros((), state.TABLE)
    _fill_in(table, stored["table"])
    parts: dict[str, Any] = {
        key: tuple(part) if isinstance(part, list) else part
        for key, part in stored["question"].items()
    }
    question = Question(Rules(**parts.pop("rules")), table.tobytes(), **parts)
    chosen = None if stored["chosen"] is None else Choice(*stored["chosen"])
    return Subject(question, stored["origin"], stored["suits"], chosen)


def _fields_of(array: NDArray[Any]) -> Any:
    """A list ends with its last entry that is not zero, for most events are yet to come."""
    if array.dtype.names:
        return {name: _fields_of(array[name]) for name in array.dtype.names}
    return (np.trim_zeros(array, "b") if array.ndim == 1 else array).tolist()


def _fill_in(array: NDArray[Any], stored: Any) -> None:
    if array.dtype.names:
        for name in array.dtype.names:
            if name in stored or array[name].dtype.names:  # a field added since then stays zero
                _fill_in(array[name], stored[name])
    elif array.ndim == 1:
        array[: len(stored)] = stored
    else:
        array[...] = stored
