"""What the person asks to do, as a step that the engine allows or as the rule that forbids it."""

from typing import Annotated, Literal

from annotated_types import MaxLen

from tichu_sim.engine import keys
from tichu_sim.engine.cards import ACE, DOG, DRAGON, MAHJONG, PHOENIX, Cards
from tichu_sim.engine.deal import pack_gifts
from tichu_sim.engine.keys import Key
from tichu_sim.engine.legal import HAND_SIZE, readings
from tichu_sim.engine.notation import CARD_NAMES
from tichu_sim.engine.position import Position, RawEvent
from tichu_sim.errors import InputError
from tichu_sim.play.deal import ME, PLAYS, LiveDeal, Step
from tichu_sim.runs.schema import Schema
from tichu_sim.viewer.words import a_rank, play_name, readable

WISHES = (*range(2, ACE + 1), 0)


class Action(Schema):
    """A request from the page. `at` names the moment that the page was showing."""

    at: str
    do: Literal["next", "deal", "seat", "tichu", "grand", "exchange", "play", "wish", "gift"]
    cards: Annotated[tuple[str, ...], MaxLen(HAND_SIZE)] = ()  # gifts go right, partner, left
    value: int | None = None  # 1 to call; a play's key; a rank; or a seat
    bot: str | None = None  # to take a failed bot's seat; with none, that one tries again


def step_for(deal: LiveDeal, action: Action) -> Step:
    kind = deal.asked
    if kind is None or action.do != ("play" if kind in PLAYS else kind):
        raise InputError(f"It is not your turn to decide on {action.do!r}.")
    if kind in PLAYS:
        found = plays_of(deal, action.cards)
        if action.value is None and len(found) == 1:
            return found[0]
        for step in found:
            if step.key == action.value:
                return step
        raise InputError(f"Say which play these cards are: {' or '.join(names_of(found))}.")
    if kind == "exchange":
        if len(gifts := _held(deal.position, action.cards)) != 3:
            raise InputError("Give one card to each of the other three.")
        return Step(ME, kind, pack_gifts(*gifts))
    allowed = {"grand": (0, 1), "wish": WISHES, "gift": (1, 3)}[kind]
    if action.value is None or action.value not in allowed:
        raise InputError(f"The value of {kind!r} is one of {sorted(allowed)}, not {action.value}.")
    return Step(ME, kind, action.value)


def plays_of(deal: LiveDeal, names: tuple[str, ...]) -> list[Step]:
    """Each way in which the person may now play these cards. With no cards, the pass."""
    position, kind = deal.position, deal.asked
    if kind is None or kind not in PLAYS:
        raise InputError("It is not your turn to play.")
    cards = sum(_held(position, names))
    found = position.readings(cards) if cards else [keys.PASS]
    if legal := [Step(ME, kind, cards, key) for key in found if position.may_play(cards, key)]:
        return legal
    raise InputError(_rule_against(position, cards, is_on_turn=kind == "play"))


def names_of(plays: list[Step]) -> list[str]:
    return [_name(play.answer, play.key) for play in plays]


def _name(cards: Cards, key: Key) -> str:
    return play_name(readable(RawEvent(ME, cards, key)))


def _held(position: Position, names: tuple[str, ...]) -> list[Cards]:
    cards = [1 << CARD_NAMES.index(name) if name in CARD_NAMES else 0 for name in names]
    for name, card in zip(names, cards, strict=True):
        if not card & position.hands[ME]:
            raise InputError(f"You do not hold {name[:20]!r}.")
        if cards.count(card) > 1:
            raise InputError(f"{name} is there twice.")
    return cards


def _rule_against(position: Position, cards: Cards, *, is_on_turn: bool) -> str:
    """The engine has refused these cards. This only finds the words."""
    top, as_a_lead = int(position.now["top"]), readings(cards, 0, position.deal.table.rules)
    if not cards and not top:
        return "You have the lead, so you must play."
    if cards and not as_a_lead:
        return _no_combination(cards)
    if not is_on_turn and keys.kind_of(as_a_lead[0]) != keys.BOMB:
        return "Only a bomb can be played out of turn."
    if cards and not position.readings(cards):
        return _does_not_beat(position, cards, as_a_lead[0])
    wished = a_rank(int(position.now["wish"]))
    return f"The wish is for {wished}. You can play one, so you must."


def _no_combination(cards: Cards) -> str:
    if cards & (DOG | DRAGON):
        return f"The {'Dog' if cards & DOG else 'Dragon'} is only played alone."
    if cards & MAHJONG:
        return "The Mahjong is played alone, or as the 1 of a straight of five or more."
    if cards & PHOENIX and cards.bit_count() == 4:
        return "These cards are no combination. The Phoenix is never part of a bomb."
    return (
        "These cards are no combination: no pair, triple, stairs, full house, bomb, "
        "or straight of five or more."
    )


def _does_not_beat(position: Position, cards: Cards, key: Key) -> str:
    top = int(position.now["top"])
    mine, theirs = _name(cards, key), _name(int(position.now["top_cards"]), top)
    if cards == DOG:
        return "The Dog can only be led."
    if keys.kind_of(top) == keys.BOMB:
        return f"Only a longer bomb, or a higher one of the same length, beats {theirs}."
    if top == keys.DRAGON_KEY:
        return "Only a bomb beats the Dragon."
    if keys.kind_of(key) != keys.kind_of(top) or keys.length_of(key) != keys.length_of(top):
        return f"Follow {theirs} with the same kind and number of cards, or with a bomb."
    if keys.kind_of(top) == keys.FULL_HOUSE and position.rules.full_house == "both":
        return "By these rules, both the triple and the pair of a full house must be higher."
    if position.now["top_cards"] == PHOENIX:
        theirs += f", which counts {keys.half_ranks_of(top) / 2:g} here"
    return f"You must play higher: {mine} does not beat {theirs}."
