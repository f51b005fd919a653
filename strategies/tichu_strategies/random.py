"""Chooses uniformly among its legal choices, and never calls.

A fixed baseline: other strategies are measured against it, so its play must never change.
"""

from numba import njit

from tichu_sim import Strategy, View, count_cards


@njit
def play(view: View) -> int:
    return view.random_below(len(view.plays))


@njit
def any_card(view: View, cards: int) -> int:
    """Found by halving the deck, which is quicker than counting through the cards."""
    below, place = view.random_below(count_cards(cards)), 0
    for step in (32, 16, 8, 4, 2, 1):
        place += step * (count_cards(cards & (1 << place + step) - 1) <= below)
    return 1 << place


@njit
def exchange(view: View) -> tuple[int, int, int]:
    first = any_card(view, view.hand)
    second = any_card(view, view.hand ^ first)
    return first, second, any_card(view, view.hand ^ first ^ second)


@njit
def wish(view: View) -> int:
    rank = 1 + view.random_below(14)
    return 0 if rank == 1 else rank


@njit
def gift(view: View) -> int:
    return 1 + 2 * view.random_below(2)


strategy = Strategy(name="random", exchange=exchange, play=play, bomb=play, wish=wish, gift=gift)
