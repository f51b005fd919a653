"""The engine's score of a deal, taken apart into the lines of a score sheet."""

from collections.abc import Iterator
from typing import NamedTuple

from tichu_sim.engine import scoring
from tichu_sim.engine.cards import Cards
from tichu_sim.engine.position import Position
from tichu_sim.engine.state import SEATS
from tichu_sim.records.named_deal import NamedDeal

CALLS = ("", "Tichu", "Grand Tichu")
LAST_HAND, LAST_TRICKS = "Last hand, to the opponents", "Last seat's tricks, to the first out"


class ScoreLine(NamedTuple):
    label: str
    points: tuple[int | None, int | None]


def points_in(cards: Cards, position: Position) -> int:
    return int(scoring.points_in(cards, position.deal["table"]["rules"]))


def score_lines(
    named: NamedDeal, end: Position, score: tuple[int, int], in_tricks: tuple[int, int]
) -> tuple[ScoreLine, ...]:
    table = end.deal["table"]
    if scoring.is_double_win(table):
        lines = [_for_team("Double win", int(end.now["first_out"]), scoring.DOUBLE_WIN_POINTS)]
    else:
        lines = [ScoreLine("Tricks", in_tricks), *_of_the_last_seat(end)]
    for seat, call in enumerate(end.now["calls"].tolist()):
        if call:
            is_made = scoring.would_make_call(table, seat, call)
            stake = scoring.POINTS_PER_CALL * call * (1 if is_made else -1)
            label = f"{CALLS[call]} of {named.who(seat)}, {'made' if is_made else 'lost'}"
            lines.append(_for_team(label, seat, stake))
    lines.append(ScoreLine("Score", score))
    if game := named.record.game_score:
        lines.append(ScoreLine("Game", (game[0] + score[0], game[1] + score[1])))
    return tuple(lines)


def _of_the_last_seat(end: Position) -> Iterator[ScoreLine]:
    last = end.now["places"].tolist().index(SEATS)
    yield _for_team(LAST_HAND, last + 1, points_in(end.hands[last], end))
    moved = points_in(int(end.now["taken"][last]), end)
    moved *= (last - int(end.now["first_out"])) % 2  # between partners they change nothing
    yield ScoreLine(LAST_TRICKS, (moved, -moved) if last % 2 else (-moved, moved))


def _for_team(label: str, seat: int, points: int) -> ScoreLine:
    return ScoreLine(label, (None, points) if seat % 2 else (points, None))
