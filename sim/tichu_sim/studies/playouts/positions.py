"""A question's position as JSON, and from that in words and in drawn cards."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tichu_sim.engine import state
from tichu_sim.engine.cards import card_points
from tichu_sim.engine.notation import CARD_NAMES, RANK_LETTERS
from tichu_sim.reports.page import Fan
from tichu_sim.studies.playouts.choices import card_words
from tichu_sim.studies.playouts.questions import CALL_WORDS, DECISION_WORDS, Question

CARD_KEY = "A card is its rank (T is 10) and its suit: r red, g green, b blue, s black."
_CALLS = {"grand": "Grand Tichu", "tichu": "Tichu"}


def described(question: Question, suits: bool, fits: Sequence[str | None]) -> dict[str, Any]:
    """`fits` say how the layouts heed each call."""
    now = question.table.now
    turns = [
        (cards, f"{question.name_of(seat)}: {card_words(cards, suits=suits) or 'pass'}")
        for seat, cards in question.turns
    ]
    heard = zip(question.calls, fits, strict=True)
    unclaimed = question.loose & ~sum(now.taken.tolist())
    return {
        "decision": DECISION_WORDS[question.decision],
        "hand": card_words(question.hand, suits=suits),
        "exchanged": bool(now.exchanged),
        "cards": {
            question.name_of(seat): int(now.counts[seat % state.SEATS])
            for seat in range(question.seat, question.seat + state.SEATS)
        },
        "trick": [words for cards, words in turns if cards],
        "turns": [words for _, words in turns],
        "wish": int(now.wish) or None,
        "calls": [
            {"seat": question.name_of(seat), "call": CALL_WORDS[code], "fit": fit}
            for (seat, code), fit in heard
        ],
        "score": question.score and list(question.score),
        "unclaimed_points": card_points(unclaimed) if unclaimed else 0,
    }


def in_words(position: Mapping[str, Any]) -> Iterator[str]:
    yield f"Hand: {position['hand'] or 'empty'}"
    if position["turns"]:
        yield f"Trick: {', '.join(position['turns'])}"
    yield from (f"{label}: {text}" for label, text in _facts(position, {}))


def in_cards(position: Mapping[str, Any], names: Mapping[str, str]) -> Iterator[Fan]:
    """`names` stand in for the words for seats."""
    yield from (Fan(label, (), text) for label, text in _facts(position, names))
    for seat, _, words in (turn.partition(": ") for turn in position["turns"]):
        cards = cards_in(words)
        yield Fan(names.get(seat, seat), cards, "" if cards else words)
    cards = cards_in(position["hand"])
    yield Fan("Hand", cards, "" if cards else position["hand"] or "empty")


def cards_in(words: str) -> list[str]:
    """The cards that a hand or a choice names; none, if some lack their suits."""
    names = words.split()
    has_suits = not any(len(name) == 1 and name in RANK_LETTERS for name in names)
    return [name for name in names if name in CARD_NAMES and has_suits]


def _facts(position: Mapping[str, Any], names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    if position["wish"]:
        yield "Wish", RANK_LETTERS[position["wish"] - 2]
    if set(position["cards"].values()) not in ({8}, {14}) or position["trick"]:
        held = list(position["cards"].items())[1:]
        yield "Cards held", ", ".join(f"{names.get(seat, seat)} {count}" for seat, count in held)
    if calls := position["calls"]:
        said = (f"{names.get(one['seat'], one['seat'])} {_CALLS[one['call']]}" for one in calls)
        yield "Calls", ", ".join(said)
    if position["score"]:
        yield "Game score", "{} to {}".format(*position["score"])
