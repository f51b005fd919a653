"""Write a logged deal as the BrettspielWelt server would, trailing spaces and all."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tichu_sim.logs.logged_deal import Action, LoggedDeal
from tichu_sim.logs.tch_words import CARD_WORDS, RANK_WORDS, rules_line

MAX_NAME_LENGTH = 32


def player_name(name: str) -> str:
    """A name that any reader of logs can take: one word, without the format's punctuation."""
    return re.sub(r"[^\w.!+-]", "_", name)[:MAX_NAME_LENGTH]


def format_deal(deal: LoggedDeal) -> str:
    """The text of a whole deal."""
    return "".join(f"{line}\n" for line in _lines(deal))


def _lines(deal: LoggedDeal) -> Iterator[str]:
    players = [f"({seat}){name}" for seat, name in enumerate(deal.names)]
    gifts = [index for index, action in enumerate(deal.actions) if action.verb == "give"]
    first_gift, first_move = gifts[0], gifts[-1] + 1

    def told(actions: Iterable[Action]) -> Iterator[str]:
        return (_action_line(action, players, deal.names) for action in actions)

    if deal.rules and (stated := rules_line(deal.rules)):
        yield stated
    for heading, hands in (("Gr.Tichukarten", deal.first_eight), ("Startkarten", deal.hands)):
        yield _heading(heading)
        yield from (f"{players[seat]} {_words(hands[seat].cards)}" for seat in range(4))
    yield from told(deal.actions[:first_gift])
    yield "Schupfen:"
    yield from told(deal.actions[first_gift:first_move])
    if deal.bomb_holders:
        yield "BOMBE: " + "".join(f"{players[seat]} " for seat in deal.bomb_holders)
    yield _heading("Rundenverlauf")
    yield from told(deal.actions[first_move:])
    if deal.score:
        yield f"Ergebnis: {deal.score[0]} - {deal.score[1]}"


def _action_line(action: Action, players: Sequence[str], names: Sequence[str]) -> str:
    player = players[action.seat]
    match action.verb:
        case "grand":
            return f"Grosses Tichu: {player}"
        case "tichu":
            return f"Tichu: {player}"
        case "give":
            return f"{player} gibt: " + "".join(
                f"{names[(action.seat + step) % 4]}: {CARD_WORDS[card]} - "
                for step, card in enumerate(action.cards, start=1)
            )
        case "play":
            return f"{player}: {_words(action.cards)}"
        case "pass":
            return f"{player} passt."
        case "wish":
            return f"Wunsch:{RANK_WORDS[action.rank]}"
        case "dragon":
            return f"Drache an: {player}"


def _heading(title: str) -> str:
    return f"{'-' * 15}{title}{'-' * 18}"


def _words(cards: Iterable[str]) -> str:
    return "".join(f"{CARD_WORDS[card]} " for card in cards)
