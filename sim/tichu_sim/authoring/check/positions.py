"""A position in words, as the seat that was asked saw it. Labels are the view's own names."""

from collections.abc import Iterable
from dataclasses import asdict

from tichu_sim.engine import state
from tichu_sim.engine.deal import gift_in
from tichu_sim.engine.facts import describe_play
from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.position import DealRecord, Position
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.scoring import POINTS_PER_CALL

_PLAYS_SHOWN = 8


def position_after(start: DealRecord, answers: Iterable[int]) -> Position:
    position = Position(start)
    for answer in answers:
        position.answer(answer)
    return position


def describe_position(position: Position) -> dict[str, str]:
    now, me, table = position.now, position.actor, position.deal["table"]
    seats = [(me + step) % state.SEATS for step in range(state.SEATS)]
    facts = {"hand": format_cards(position.hands[me])}
    if now["exchanged"]:
        facts["top"] = repr(describe_play(int(now["top_cards"]), int(now["top"])))
        facts["owner"] = str(seats.index(now["owner"]) if now["top"] else -1)
        facts["wish"] = str(now["wish"])
    facts["plays"] = _describe_plays(position)
    facts["counts"] = str(tuple(now["counts"][seats].tolist()))
    facts["calls"] = str(tuple((POINTS_PER_CALL * now["calls"][seats]).tolist()))
    if now["seats_out"]:
        facts["places"] = str(tuple(now["places"][seats].tolist()))
    if table["in_game"]:
        facts["score"] = str(tuple(table["game_score"][[me % 2, 1 - me % 2]].tolist()))
    changed = dict(asdict(position.rules).items() - asdict(Rules()).items())
    facts["rules"] = ", ".join(f"{key}={changed[key]}" for key in sorted(changed)) or "official"
    return facts


def _describe_plays(position: Position) -> str:
    plays = position.plays()
    shown = [f"{at} {describe_play(*play)!r}" for at, play in enumerate(plays[:_PLAYS_SHOWN])]
    if len(plays) > len(shown):
        shown.append(f"and {len(plays) - len(shown)} more")
    return "\n".join(shown) or "none"


def describe_answer(position: Position, answer: int) -> str:
    if position.decision in (state.PLAY, state.BOMB_OFFER):
        return repr(describe_play(*position.plays()[answer]))
    if position.decision == state.EXCHANGE:
        return " ".join(format_cards(gift_in(answer, gift)) for gift in range(3))
    return str(answer if position.decision in (state.WISH, state.GIFT) else bool(answer))
