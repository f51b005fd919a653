"""Say why the engine refused a logged move."""

from tichu_sim.engine import keys, state
from tichu_sim.engine.cards import DOG, Cards
from tichu_sim.engine.keys import Key
from tichu_sim.engine.legal import readings
from tichu_sim.engine.notation import RANK_LETTERS, format_cards
from tichu_sim.jit.dispatcher import Record
from tichu_sim.logs.logged_deal import Action
from tichu_sim.logs.replay_moves import cards_in, too_late
from tichu_sim.logs.replay_table import NOT_ALLOWED, NOT_HELD, NOT_NOW


def explain(refusal: int, move: Action, deal: Record) -> str:
    """`deal` is as the refusal left it."""
    seat = f"seat {move.seat}"
    match move.verb:
        case "play":
            return f"{seat} plays{_of_a_play(refusal, move, deal)}."
        case "pass" if refusal == NOT_ALLOWED:
            return f"{seat} passes, but it must lead."
        case "pass":
            why = _out_of_turn(deal) if refusal == NOT_NOW else _unmet_wish(deal)
            return f"{seat} passes, but {why}."
        case "tichu" if deal.decision == state.OVER:
            return f"{seat} calls Tichu after the deal is over."
        case "tichu":
            return f"{seat} calls Tichu after its first play."
        case "wish" if deal.table.rules.wish:
            return "a wish is made, but not right after the Mahjong."
        case "wish":
            return "a wish is made, but these house rules have none."
        case "dragon" if refusal == NOT_NOW:
            return "a trick is given away, but the Dragon has not won one."
        case "dragon":
            gives = f"seat {deal.actor} gives the Dragon's trick to {seat}"
            return f"{gives}, but it must go to an opponent."
        case "give" if refusal == NOT_ALLOWED:
            return f"{seat} gives {_not_held(move, deal)}."
    return too_late(move)


def _of_a_play(refusal: int, move: Action, deal: Record) -> str:
    cards = cards_in(move.cards)
    if refusal == NOT_HELD:
        is_twice = cards.bit_count() != len(move.cards)
        return " a card twice" if is_twice else f" {_not_held(move, deal)}"
    if refusal == NOT_NOW:
        is_bomb = keys.BOMB in map(keys.kind_of, _readings_as_a_lead(cards, deal))
        if deal.decision != state.PLAY or not is_bomb:
            return f", but {_out_of_turn(deal)}"
        why = f"but only the leader, seat {deal.actor}, may bomb an empty table"
        why = _why_no_reading(cards, deal) if deal.table.now.top else why
    elif refusal == NOT_ALLOWED:
        why = _why_no_reading(cards, deal)
    else:
        why = f"but {_unmet_wish(deal)}"
    return f" {format_cards(cards)}, {why}"


def _not_held(move: Action, deal: Record) -> str:
    missing = cards_in(move.cards) & ~int(deal.hands[move.seat])
    return f"{format_cards(missing)}, which it does not hold" if missing else "a card twice"


def _out_of_turn(deal: Record) -> str:
    if deal.decision == state.OVER:
        return "the deal is over"
    if deal.decision == state.GIFT:
        return f"seat {deal.actor} must first give the Dragon's trick to an opponent"
    return f"it is seat {deal.actor}'s turn"


def _readings_as_a_lead(cards: Cards, deal: Record) -> list[Key]:
    return readings(cards, 0, deal.table.rules)


def _why_no_reading(cards: Cards, deal: Record) -> str:
    if not _readings_as_a_lead(cards, deal):
        return "which is no combination"
    if cards == DOG:
        return "which can only be led"
    return f"which does not beat {format_cards(deal.table.now.top_cards)}"


def _unmet_wish(deal: Record) -> str:
    return f"it can meet the wish for {RANK_LETTERS[deal.table.now.wish - 2]} and so must"
