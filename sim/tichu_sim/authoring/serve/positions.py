"""Read a question back into the engine's records.

Compiled strategies trust their view, and another program wrote this one. So it is checked to be a
position that the engine could have posed, as far as a seat can tell.
"""

import operator
from functools import lru_cache, reduce
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, JsonValue

from tichu_sim.engine import keys, state
from tichu_sim.engine.cards import ACE, Cards, cards_of_rank
from tichu_sim.engine.keys import Key
from tichu_sim.engine.legal import plays_on, readings
from tichu_sim.engine.notation import CARD_BY_NAME, format_cards
from tichu_sim.engine.rows import GRAND_CALL, TICHU_CALL
from tichu_sim.engine.rules import Rules, resolve_rules
from tichu_sim.engine.scoring import team_of
from tichu_sim.errors import InputError
from tichu_sim.jit.dispatcher import Record
from tichu_sim.jit.intrinsics import new_record

_CALLS = {keys.GRAND_CALLED: GRAND_CALL, keys.TICHU_CALLED: TICHU_CALL}
_ANY_RULES = new_record(state.RULES)
state.write_rules(_ANY_RULES, Rules())


def _cards(names: Any) -> Cards:
    if not isinstance(names, list):
        raise InputError('cards are a list, such as ["5r", "Phoenix"]')
    for name in names:
        if not isinstance(name, str) or name not in CARD_BY_NAME:
            raise InputError(f"unknown card {name!r:.40}")
    if len(set(names)) < len(names):
        raise InputError("a card is there twice")
    return sum(CARD_BY_NAME[name] for name in names)


def _kind(name: str) -> str:
    if name not in keys.KINDS:
        raise InputError(f"unknown kind {name!r:.40}")
    return name


_Cards = Annotated[Cards, BeforeValidator(_cards)]
_Gift = Annotated[Cards, BeforeValidator(lambda name: _cards([] if name is None else [name]))]
_Score = Annotated[int, Field(ge=-(10**9), le=10**9)]


class _Play(BaseModel):
    kind: Annotated[str, AfterValidator(_kind)]
    rank: Annotated[float, Field(ge=0, le=15, multiple_of=0.5)]
    cards: _Cards

    @property
    def key(self) -> Key:
        return _key_of(self.kind, self.rank, self.cards)


class _Event(_Play):
    seat: Annotated[int, Field(ge=0, lt=state.SEATS)]


def _event(text: Any) -> dict[str, Any]:
    if not isinstance(text, str) or len(words := text.split()) < 3:
        raise InputError('an event is a seat, a kind, a rank and any cards: "1 pair 5 5r 5g"')
    return {"seat": words[0], "kind": words[1], "rank": words[2], "cards": words[3:]}


class Question(BaseModel):
    """The keys that the others follow from."""

    id: int
    ask: Literal["grand", "tichu", "exchange", "play", "bomb", "wish", "gift"]
    seed: Annotated[int, Field(ge=0, lt=1 << 63)]
    hand: _Cards
    plays: Annotated[list[_Play], Field(max_length=state.MAX_PLAYS)]
    turn: Annotated[int, Field(ge=-1, lt=state.SEATS)]
    gave: tuple[_Gift, _Gift, _Gift, _Gift]
    received: tuple[_Gift, _Gift, _Gift, _Gift]
    in_game: bool
    score: tuple[_Score, _Score]
    rules: Annotated[Any, AfterValidator(resolve_rules)]
    history: Annotated[
        list[Annotated[_Event, BeforeValidator(_event)]], Field(max_length=state.MAX_EVENTS)
    ]
    notes: JsonValue = None


@lru_cache(maxsize=1 << 16)
def _key_of(name: str, rank: float, cards: Cards) -> Key:
    kind, halves = keys.KINDS.index(name), int(2 * rank)
    if kind > keys.BOMB or (kind == keys.PASS and not cards):
        return keys.make_key(kind, 0, int(rank) * (kind == keys.WISHED))
    for key in readings(cards, 0, _ANY_RULES):
        if keys.kind_of(key) == kind and keys.half_ranks_of(key) == halves:
            return key
    if kind == keys.SINGLE and cards == CARD_BY_NAME["Phoenix"] and halves % 2:
        return keys.make_key(kind, 1, halves // 2) + keys.HALF_RANK
    raise InputError(f"[{format_cards(cards)}] is no {name} of the rank {rank:g}")


def pose(question: Question, seat: Record, table: Record) -> None:
    """Fill in a seat, which is number 0, and its table."""
    state.write_rules(table["rules"], question.rules)
    table["in_game"], table["game_score"] = question.in_game, question.score
    events = [(event.cards, event.key, event.seat) for event in question.history]
    table["events"][: len(events)] = events
    now = _progress(question)
    table["now"] = tuple(now[name] for name in state.PROGRESS.names or ())
    plays = [(play.cards, play.key) for play in question.plays]
    count = now["counts"][0]
    _require(question.hand.bit_count() == count, f"hand: by the history it has {count} cards")
    seat["decision"] = decision = _decision(question, now, table["rules"])
    _require_possible(question, now, decision)
    # A view does not say who was asked first. Those who have made this call must have come before.
    call = GRAND_CALL if decision == state.GRAND else TICHU_CALL
    first = [event.seat for event in question.history if event.kind == "exchange"]
    table["starter"] = [*first, *(at for at in (1, 2, 3) if now["calls"][at] == call), 0][0]
    seat["hand"], seat["plays"]["count"] = question.hand, len(plays)
    seat["plays"]["items"][: len(plays)] = plays
    seat["gave"], seat["received"] = question.gave[1:], question.received[1:]
    seat["stream"]["state"] = question.seed


def _progress(question: Question) -> dict[str, Any]:
    """`state.PROGRESS` after the history."""
    now: dict[str, Any] = {
        name: [0] * field[0].shape[0] if field[0].shape else 0
        for name, field in (state.PROGRESS.fields or {}).items()
    }
    now["counts"] = [8 if question.ask == "grand" else 14] * state.SEATS
    now["turn"], now["event_count"] = max(question.turn, 0), len(question.history)
    for event in question.history:
        kind = keys.KINDS.index(event.kind)
        if kind <= keys.BOMB:
            _take_turn(now, event)
        elif kind in _CALLS:
            _require(not now["calls"][event.seat], f"history: seat {event.seat} calls twice")
            now["calls"][event.seat] = _CALLS[kind]
        elif kind == keys.EXCHANGED:
            now["exchanged"] = 1
        elif kind == keys.WISHED:
            _require(event.rank in range(2, ACE + 1), "history: a wish is a rank from 2 to 14")
            now["wish"] = int(event.rank)
        else:
            now["taken"][event.seat] |= now["trick"]
        if kind in (keys.DOG_LEAD, keys.TRICK_TAKEN, keys.TRICK_GIVEN):
            now["trick"] = now["top_cards"] = now["top"] = 0
    return now


def _take_turn(now: dict[str, Any], event: _Event) -> None:
    seat, cards = event.seat, event.cards
    _require(now["exchanged"], "history: a play comes before the exchange")
    _require(cards or now["top"], "history: a seat passes on an empty table")
    now["turns"] += 1
    if not cards:
        return
    _require(not cards & _union(now["played"]), "history: a card is played twice")
    now["counts"][seat] -= cards.bit_count()
    _require(now["counts"][seat] >= 0, f"history: seat {seat} plays more than 14 cards")
    now["played"][seat] |= cards
    now["trick"] |= cards
    now["top_cards"], now["top"], now["owner"] = cards, event.key, seat
    now["bombs"][team_of(seat)] += event.kind == "bomb"
    if cards & cards_of_rank(now["wish"]):
        now["wish"] = 0
    if not now["counts"][seat]:
        now["first_out"] = now["first_out"] if now["seats_out"] else seat
        now["places"][seat] = now["seats_out"] = now["seats_out"] + 1


def _decision(question: Question, now: dict[str, Any], rules: Record) -> int:
    if question.ask != "tichu":
        return state.HOOK_NAMES.index(question.ask)
    if not now["exchanged"]:
        return state.EARLY_TICHU
    if not now["top"] or [play.kind for play in question.plays] != ["bomb"]:
        return state.TICHU
    # One bomb is on offer. It has been chosen out of turn, unless the wish leaves nothing else.
    on_turn = plays_on(question.hand, now["top"], now["wish"], rules)
    return state.TICHU if question.turn == 0 and len(on_turn) == 1 else state.BOMB_TICHU


def _require_possible(question: Question, now: dict[str, Any], decision: int) -> None:
    hand, plays = question.hand, question.plays
    _require(not hand & _union(now["played"]), "hand: one of its cards has been played")
    is_early = decision <= state.EXCHANGE
    order = "before" if is_early else "after"
    _require(is_early != now["exchanged"], f"history: {question.ask} comes {order} the exchange")
    _require(now["seats_out"] < 3 + (decision == state.GIFT), "history: the deal is over")
    _require(is_early or decision <= state.PLAY or now["top"], "history: the table is empty")
    has_plays = state.TICHU <= decision <= state.BOMB_TICHU
    _require(has_plays == bool(plays), f"plays: there must be {'some' if has_plays else 'none'}")
    for play in plays:
        _require(play.kind in keys.PLAY_KINDS, f"plays: {play.kind} is no play")
        _require(not play.cards & ~hand, "plays: one has a card that is not in the hand")
    _require(all(play.cards for play in plays[1:]), "plays: the pass must be the first")
    _require(decision != state.BOMB_OFFER or not plays[0].cards, "plays: the pass is missing")
    gifts = question.gave[1:]
    _require(is_early or _union(gifts).bit_count() == 3, "gave: three different cards are needed")
    for other, card in enumerate(gifts, 1):
        elsewhere = (hand | _union(now["played"])) ^ now["played"][other]
        is_held = card & ~now["played"][other]
        is_possible = not card & elsewhere and (now["counts"][other] or not is_held)
        _require(is_early or is_possible, f"gave: seat {other} cannot have got that card")


def _union(sets: Any) -> Cards:
    return reduce(operator.or_, sets)


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise InputError(complaint)
