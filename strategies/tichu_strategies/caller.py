"""Plays like greedy, and calls from a count of its high cards.

An Ace counts 1, the Dragon and the Phoenix 2 each. It calls Grand Tichu on 4 or more, and Tichu,
after the exchange, on 5 or more; but not over its partner's call, nor once a seat is out.

A fixed baseline: other strategies are measured against it, so its play must never change.
"""

from numba import njit

from tichu_sim import DRAGON, PHOENIX, Strategy, View, cards_of_rank, count_cards
from tichu_strategies.greedy import PARTNER, play


@njit
def high_cards(hand: int) -> int:
    return count_cards(hand & cards_of_rank(14)) + 2 * count_cards(hand & (DRAGON | PHOENIX))


@njit
def grand(view: View) -> bool:
    return high_cards(view.hand) >= 4 and not view.calls[PARTNER]


@njit
def tichu(view: View) -> bool:
    is_open = view.exchanged and not view.calls[PARTNER] and max(view.places) == 0
    return is_open and high_cards(view.hand) >= 5


strategy = Strategy(name="caller", grand=grand, tichu=tichu, play=play)
