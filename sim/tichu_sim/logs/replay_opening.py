"""Take the engine through the part of a logged deal before the play: cards, calls and gifts."""

from collections.abc import Sequence

from tichu_sim.engine import state
from tichu_sim.engine.cards import Cards
from tichu_sim.engine.deal import pack_gifts
from tichu_sim.engine.notation import format_cards
from tichu_sim.engine.position import DealRecord, Position
from tichu_sim.engine.rules import Rules
from tichu_sim.logs.logged_deal import Action, LoggedDeal
from tichu_sim.logs.replay_table import (
    CARD_BITS,
    IllegalError,
    IncompleteError,
    call_tichu,
    cards_in,
)

_SEATS = range(state.SEATS)


def open_deal(logged: LoggedDeal, rules: Rules) -> tuple[Position, Sequence[Action]]:
    """The position after the exchange, and the actions that follow it."""
    first_eight, dealt = _dealt_cards(logged)
    grands, tichus, gifts = _before_the_play(logged.actions)
    # Logs name no starting seat. Starting from the first caller keeps the order of most calls.
    position = Position(DealRecord(rules, first_eight, dealt, starter=next(iter(grands), 0)))
    while position.decision == state.GRAND:
        position.answer(int(position.actor in grands))
    for call in tichus:
        if call.line < logged.hands[call.seat].line:
            raise IllegalError(call.line, f"seat {call.seat} calls Tichu before it has 14 cards.")
        call_tichu(position, call)
    while position.decision == state.EARLY_TICHU:
        position.answer(0)
    while position.decision == state.EXCHANGE:
        if position.actor not in gifts:
            raise IncompleteError(f"the gifts of seat {position.actor} are missing.")
        _give(position, gifts[position.actor])
    last_gift = max(gift.line for gift in gifts.values())
    return position, [action for action in logged.actions if action.line > last_gift]


def _dealt_cards(logged: LoggedDeal) -> tuple[tuple[Cards, ...], tuple[Cards, ...]]:
    for hands, what in ((logged.first_eight, "first eight"), (logged.hands, "fourteen")):
        seen = 0
        for line, cards in hands.values():
            for card in cards:
                if seen & CARD_BITS[card]:
                    raise IllegalError(line, f"the card {card} is dealt twice.")
                seen |= CARD_BITS[card]
        for seat in _SEATS:
            if seat not in hands:
                raise IncompleteError(f"the {what} cards of seat {seat} are missing.")
    first_eight = tuple(cards_in(logged.first_eight[seat].cards) for seat in _SEATS)
    dealt = tuple(cards_in(logged.hands[seat].cards) for seat in _SEATS)
    for seat in _SEATS:
        if lost := first_eight[seat] & ~dealt[seat]:
            reason = f"seat {seat} no longer has {format_cards(lost)} of its first eight cards."
            raise IllegalError(logged.hands[seat].line, reason)
    return first_eight, dealt


def _before_the_play(
    actions: Sequence[Action],
) -> tuple[list[int], list[Action], dict[int, Action]]:
    """The seats that call Grand Tichu, the calls of Tichu, and each seat's gifts."""
    grands: list[int] = []
    tichus: list[Action] = []
    gifts: dict[int, Action] = {}
    for action in actions:
        if len(gifts) == state.SEATS:
            break
        if action.verb == "grand" and not gifts:
            grands.append(action.seat)
        elif action.verb == "tichu":
            tichus.append(action)
        elif action.verb == "give" and action.seat not in gifts:
            gifts[action.seat] = action
        elif action.verb in ("grand", "give"):
            raise IllegalError.too_late(action)
        else:
            raise IllegalError(action.line, "the play begins before every seat has given cards.")
    return grands, tichus, gifts


def _give(position: Position, gifts: Action) -> None:
    try:
        position.answer(pack_gifts(*(CARD_BITS[card] for card in gifts.cards)))
    except ValueError:
        missing = cards_in(gifts.cards) & ~position.hands[gifts.seat]
        fault = f"{format_cards(missing)}, which it does not hold" if missing else "a card twice"
        raise IllegalError(gifts.line, f"seat {gifts.seat} gives {fault}.") from None
