"""The decisions of a deal that was played, each as the question that its seat faced."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tichu_sim.engine import keys, state
from tichu_sim.engine.position import DealRecord, Position
from tichu_sim.errors import InputError
from tichu_sim.studies.playouts.choices import CALL, NEVER, WAIT, Choice
from tichu_sim.studies.playouts.questions import (
    CALLS_BY_EVENT,
    DECISION_WORDS,
    Question,
    opening_question,
    question_at,
)


@dataclass(frozen=True)
class DecisionPoint:
    """Moves are plays and passes, from 1. What comes before the first lead belongs to move 0.

    A call or a bomb that was not thrown belongs to the next move; a wish or a gift to the last.
    """

    move: int
    question: Question
    chosen: Choice

    @property
    def decision(self) -> str:
        return DECISION_WORDS[self.question.decision]

    @property
    def is_move(self) -> bool:
        return self.decision == "play" or (self.decision == "bomb" and self.chosen.answer != 0)


def decision_points(record: DealRecord) -> list[DecisionPoint]:
    found = list(_calls_made(record))
    for position, chosen in record.steps():
        choice = Choice(*chosen) if isinstance(chosen, tuple) else Choice(chosen)
        found += _decisions_at(position, choice)
    return sorted(found, key=lambda point: point.move)


def _decisions_at(position: Position, chosen: Choice) -> Iterator[DecisionPoint]:
    seat, decision, now = position.actor, position.decision, position.now
    moves = int(now["turns"])
    if decision in (state.GRAND, state.EXCHANGE, state.WISH, state.GIFT):
        yield DecisionPoint(moves, question_at(position, seat, decision), chosen)
    elif decision == state.BOMB_OFFER and (seat != now["turn"] or seat == now["owner"]):
        yield DecisionPoint(moves + 1, question_at(position, seat, decision), chosen)
    elif decision == state.PLAY or (decision == state.BOMB_OFFER and chosen.answer):
        # A bomb on turn is one of the turn's choices, although the engine offers it beforehand.
        if decision == state.PLAY and position.may_call_tichu(seat):
            silence = NEVER if chosen.answer else WAIT
            yield DecisionPoint(moves + 1, question_at(position, seat, state.TICHU), silence)
        yield DecisionPoint(moves + 1, question_at(position, seat, state.PLAY), chosen)


def _calls_made(record: DealRecord) -> Iterator[DecisionPoint]:
    """People call Tichu at any time, so each call is found by playing up to it."""
    heard: dict[int, int] = {}
    exchanged = False
    for index, (seat, _, key) in enumerate(record.events):
        kind = key >> 24
        exchanged |= kind == keys.EXCHANGED
        if kind == keys.TICHU_CALLED and exchanged:
            *_, (position, _) = replace(record, events=record.events[:index]).steps()
            question = question_at(position, seat, state.TICHU)
            yield DecisionPoint(int(position.now["turns"]) + 1, question, CALL)
        elif kind == keys.TICHU_CALLED:
            hand = record.dealt[seat]
            question = opening_question(record.rules, state.EARLY_TICHU, hand, heard, seat=seat)
            score = record.game_score
            yield DecisionPoint(
                0, question.at_score(score and (score[seat & 1], score[~seat & 1])), CALL
            )
        if kind in CALLS_BY_EVENT:
            heard[seat] = CALLS_BY_EVENT[kind]


def find_decision(
    record: DealRecord, move: int | None, seat: int | None, decide: str | None
) -> DecisionPoint:
    """By default the move itself; `decide` and `seat` pick another decision that belongs to it."""
    everything = decision_points(record)
    last = max((point.move for point in everything if point.is_move), default=0)
    if (move is None and decide is None) or (move or 0) > last:
        raise InputError(f"give a move from 1 to {last}; each play and each pass is one.")
    near = [point for point in everything if move is None or point.move == move]
    wanted = [one for one in near if (one.decision == decide if decide else one.is_move)]
    wanted = [one for one in wanted if seat is None or one.question.seat == seat]
    if len(wanted) == 1:
        return wanted[0]
    offers = "; ".join(
        f"{one.decision} by seat {one.question.seat} at move {one.move}"
        for one in (wanted or near)[:12]
    )
    if wanted:
        raise InputError(f"several decisions fit, so give the seat or the move: {offers}.")
    raise InputError("it has no such decision." + ("" if move is None else f" There is: {offers}."))
