"""Every decision as a choice among a list of options. The exchange is three choices of a card."""

from typing import NamedTuple

from tichu_sim import View, bomb_cards, count_cards, inlined
from tichu_strategies.cards import EVERY_RANK, NEXT, SPECIALS, ranks_in

TOPICS = 10
GRAND, EARLY_TICHU, TICHU, TO_PARTNER, TO_NEXT, TO_PREVIOUS, PLAY, BOMB, WISH, GIFT = range(TOPICS)


class Question(NamedTuple):
    topic: int
    to_partner: int  # the cards already set aside in the exchange, else 0
    to_next: int


@inlined
def is_call(topic: int) -> bool:
    return topic <= TICHU


@inlined
def is_exchange(topic: int) -> bool:
    return TO_PARTNER <= topic <= TO_PREVIOUS


@inlined
def is_open(view: View, topic: int) -> bool:
    """Whether to think at all. Declining costs nothing where the same chance will come again."""
    if topic == TICHU:
        can_be_made = max(view.places) == 0 or view.rules.tichu_success == "before_partner"
        return can_be_made and view.plays[-1].cards != 0
    if topic == BOMB:
        turn = view.turn
        opponent_may_go_out = turn & 1 == 1 and view.counts[turn] == view.top.length
        return turn == view.owner or opponent_may_go_out or view.plays[-1].cards == view.hand
    return True


@inlined
def hand_in(view: View, question: Question) -> int:
    return view.hand ^ question.to_partner ^ question.to_next


@inlined
def distinct_cards(hand: int) -> int:
    """The special cards, and one of each rank: if possible, one that is in no straight flush."""
    loose = hand & ~bomb_cards(hand)
    pool = (loose | hand & ~(ranks_in(loose) * 15)) & ~SPECIALS
    later_suits = (
        pool << 1 & EVERY_RANK * 0b1110
        | pool << 2 & EVERY_RANK * 0b1100
        | pool << 3 & EVERY_RANK * 0b1000
    )
    return pool & ~later_suits | hand & SPECIALS


@inlined
def option_count(view: View, question: Question) -> int:
    if question.topic == PLAY or question.topic == BOMB:
        return len(view.plays)
    if is_exchange(question.topic):
        return count_cards(distinct_cards(hand_in(view, question)))
    return 14 if question.topic == WISH else 2


@inlined
def option_at(view: View, question: Question, index: int) -> int:
    """An option, as its hook would return it; in the exchange, one card."""
    if is_exchange(question.topic):
        cards = distinct_cards(hand_in(view, question))
        for _ in range(index):
            cards &= cards - 1
        return cards & -cards
    if question.topic == WISH:
        return index + 1 if index else 0
    return NEXT + 2 * index if question.topic == GIFT else index
