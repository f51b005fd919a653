"""Read a position from a TOML file, and refuse one that cannot arise. See docs/analysis.md."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from tichu_sim.engine import state
from tichu_sim.engine.cards import DECK, MAHJONG, Cards
from tichu_sim.engine.legal import HAND_SIZE
from tichu_sim.engine.notation import format_cards, parse_groups
from tichu_sim.engine.rules import Rules
from tichu_sim.errors import InputError
from tichu_sim.jit.dispatcher import Record
from tichu_sim.runs.schema import FORMAT, Count, HouseRules, Read, Schema, validate, whole_number
from tichu_sim.runs.toml_files import read_toml
from tichu_sim.spelling.reader import read_cards
from tichu_sim.studies.analyze import typed
from tichu_sim.studies.analyze.typed_tricks import Action, lay_out_trick
from tichu_sim.studies.playouts.questions import (
    CALL_CODES,
    SEAT_NAMES,
    Question,
    new_table,
    note_exchange,
)
from tichu_sim.studies.shared_settings import Score

_DECISIONS = {
    **{"play": state.PLAY, "bomb": state.BOMB_OFFER, "tichu": state.TICHU},
    **{"wish": state.WISH, "gift": state.GIFT},
}


def _wished_rank(given: Any) -> int:
    text = str(given).strip().upper()
    numbers = {str(rank): rank for rank in range(2, 15)} | {"": 0, "NONE": 0}
    if text in numbers:
        return numbers[text]
    with suppress(InputError):
        if len(cards := read_cards(text)) == 1 and cards[0].rank:
            return cards[0].rank
    raise InputError(f"a wish is a rank from 2 to A, not {given!r:.40}.")


def _action(given: Any) -> tuple[int, str]:
    parts = re.fullmatch(r"\s*(\w+)\s*[:=\s]\s*(\S.*)", str(given), re.DOTALL)
    if not isinstance(given, str) or parts is None:
        raise InputError(f'write a seat and what it did, as "next: 9r 9g", not {given!r:.60}.')
    return typed.seat_number(parts[1]), "" if parts[2].strip().lower() == "pass" else parts[2]


class OwnSeat(Schema):
    call: typed.Call = "none"
    taken: typed.CardText = ""


class OtherSeat(OwnSeat):
    cards: Annotated[int, whole_number(0, HAND_SIZE)] | None = None
    holds: typed.CardText = ""


class PositionFile(Schema):
    format: Count = FORMAT
    hand: typed.CardText
    decide: Annotated[str, Read(partial(typed.one_of, _DECISIONS))] = "play"
    trick: tuple[Annotated[tuple[int, str], Read(_action)], ...] = ()
    wish: Annotated[int, Read(_wished_rank)] = 0
    unseen: typed.CardText | None = None
    gone: typed.CardText = ""
    out: tuple[typed.Seat, ...] = ()
    score: Score | None = None
    rules: HouseRules = Rules()
    me: OwnSeat = OwnSeat()
    next: OtherSeat = OtherSeat()
    partner: OtherSeat = OtherSeat()
    previous: OtherSeat = OtherSeat()

    @property
    def others(self) -> tuple[OtherSeat, ...]:
        return self.next, self.partner, self.previous


@dataclass(frozen=True)
class _Whereabouts:
    hand: Cards
    known: list[Cards]
    taken: list[Cards]
    actions: list[Action]
    gone: Cards  # all cards of earlier tricks, the taken ones too
    counts: list[int]


def read_position(path: Path, rules: Rules | None = None) -> tuple[Question, bool]:
    """The question, and whether the file gives the suits of the hand."""
    given = validate(PositionFile, read_toml(path), str(path), base=path.parent)
    try:
        question = _question(given, rules or given.rules)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return question.at_score(given.score), typed.has_suits(given.hand)


def _question(given: PositionFile, rules: Rules) -> Question:
    cards, decision = _whereabouts(given), _DECISIONS[given.decide]
    said = enumerate(one.call for one in (given.me, *given.others))
    calls = {seat: CALL_CODES[call] for seat, call in said if call in CALL_CODES}
    table = new_table(rules, cards.counts, calls)
    note_exchange(table)
    table.now.taken, table.now.turns = cards.taken, bool(cards.gone)
    _note_places(table, given.out, decision)
    known = _with_first_leader(cards, decision)
    lay_out_trick(table, cards.actions, given.wish, decision, [cards.hand, *known[1:]])
    _share_out(table, cards.gone)
    if given.wish and not (rules.wish and sum(table.now.played.tolist()) & MAHJONG):
        why = "the Mahjong has not been played" if rules.wish else "these rules have none"
        raise InputError(f"wish: there can be no wish, for {why}.")
    if decision == state.TICHU and (cards.counts[0] != HAND_SIZE or 0 in calls):
        raise InputError("decide: Tichu is for a seat that holds 14 cards and has not called.")
    return Question(rules, table.tobytes(), 0, decision, cards.hand, tuple(known), loose=cards.gone)


def _whereabouts(given: PositionFile) -> _Whereabouts:
    seats = (given.me, *given.others)
    groups = [given.hand, *(one.holds for one in given.others), *(one.taken for one in seats)]
    parsed = parse_groups([*groups, given.unseen or "", given.gone, *(t for _, t in given.trick)])
    hand, known, taken, (unseen, gone) = parsed[0], [0, *parsed[1:4]], parsed[4:8], parsed[8:10]
    actions = [Action(seat, c) for (seat, _), c in zip(given.trick, parsed[10:], strict=True)]
    unnamed = DECK ^ sum(parsed)
    if given.unseen is None:
        unseen = unnamed
    else:
        gone |= unnamed
    in_trick = [sum(one.cards.bit_count() for one in actions if one.seat == s) for s in range(4)]
    counts = [hand.bit_count()] + [
        one.cards if one.cards is not None else 0 if s in given.out else HAND_SIZE - in_trick[s]
        for s, one in enumerate(given.others, 1)
    ]
    for name, count, played, held in zip(SEAT_NAMES, counts, in_trick, known, strict=True):
        if count + played > HAND_SIZE:
            more = f" and has played {played} in this trick" if played else ""
            raise InputError(f"{name} holds {count} cards{more}, but was dealt only 14.")
        if held.bit_count() > count:
            raise InputError(f"{name}.holds names {held.bit_count()} cards, but it has {count}.")
    _check_total(counts, unseen | sum(known), given.unseen is not None)
    return _Whereabouts(hand, known, taken, actions, gone | sum(taken), counts)


def _check_total(counts: list[int], hidden: Cards, is_listed: bool) -> None:
    if hidden.bit_count() != sum(counts[1:]):
        sizes = " + ".join(map(str, counts[1:]))
        found = "`unseen` and `holds` name" if is_listed else "the cards not played or yours are"
        listing = f" ({format_cards(hidden)})" if 0 < hidden.bit_count() <= HAND_SIZE else ""
        raise InputError(
            f"the other seats hold {sizes} = {sum(counts[1:])} cards, but {found} "
            f"{hidden.bit_count()}{listing}. Give each seat's `cards`, and list either the cards "
            "that they hold as `unseen` or those of earlier tricks as `gone`."
        )


def _note_places(table: Record, out: tuple[int, ...], decision: int) -> None:
    now = table.now
    empty = [seat for seat in range(state.SEATS) if not now.counts[seat]]
    order = list(out) or empty
    if 0 in empty and decision not in (state.WISH, state.GIFT):
        raise InputError("hand: it is empty, so there is nothing to play.")
    if sorted(order) != empty or (len(empty) > 1 and not out):
        names = ", ".join(SEAT_NAMES[seat] for seat in empty) or "none"
        raise InputError(f"out: list the seats without cards ({names}) as they went out.")
    if len(order) > 1 and order[0] ^ 2 == order[1] and table.rules.double_win:
        raise InputError("the deal is over: partners went out first and second.")
    if len(order) > (3 if decision == state.GIFT else 2):
        raise InputError("the deal is over: three seats are out.")
    for place, seat in enumerate(order, 1):
        now.places[seat] = place
    now.seats_out, now.first_out = len(order), order[0] if order else 0


def _with_first_leader(cards: _Whereabouts, decision: int) -> list[Cards]:
    """In the first trick it is known who has, or had, the Mahjong."""
    if cards.gone or (decision == state.TICHU and not cards.actions):
        return cards.known
    leader = cards.actions[0].seat if cards.actions else 0
    held = [cards.hand, *cards.known[1:]]
    for seat, played in cards.actions:
        held[seat] |= played
    if held[leader] & MAHJONG:
        return cards.known
    if (
        leader == 0
        or sum(held) & MAHJONG
        or cards.known[leader].bit_count() == cards.counts[leader]
    ):
        raise InputError(f"{SEAT_NAMES[leader]} cannot lead the first trick without the Mahjong.")
    return [known | MAHJONG * (seat == leader) for seat, known in enumerate(cards.known)]


def _share_out(table: Record, gone: Cards) -> None:
    """The engine wants a player for each card of an earlier trick, and any will do."""
    now = table.now
    for seat in range(state.SEATS):
        for _ in range(HAND_SIZE - int(now.counts[seat]) - int(now.played[seat]).bit_count()):
            now.played[seat] |= gone & -gone
            gone &= gone - 1
