"""Sheds its lowest cards, beats opponents as cheaply as it can, and never calls.

It leads its lowest card in the longest play that holds it, and overtakes its partner only when a
wish forces it to. It bombs on its own turn, when nothing else will do. All else is the defaults.

A fixed baseline: other strategies are measured against it, so its play must never change.
"""

from numba import njit

from tichu_sim import PHOENIX, Play, Strategy, View, lowest_card, rank_of

PARTNER = 2


@njit
def cost(play: Play) -> float:
    """Any bomb costs more than the Dragon, and the Phoenix more than an Ace."""
    if play.kind == "bomb":
        return 100.0 * play.length + play.rank
    if play.cards == PHOENIX:
        return 14.5
    return play.rank + (20 if play.cards & PHOENIX else 0)


@njit
def lead(view: View) -> int:
    best, best_order = 0, (99, 0, 0.0)
    for index, play in enumerate(view.plays):
        order = (rank_of(lowest_card(play.cards)), -play.length, cost(play))
        if order < best_order:
            best, best_order = index, order
    return best


@njit
def cheapest(view: View) -> int:
    best, best_cost = 0, 1e9
    for index, play in enumerate(view.plays):
        if play.kind != "pass" and cost(play) < best_cost:
            best, best_cost = index, cost(play)
    return best


@njit
def play(view: View) -> int:
    if view.top.kind == "pass":
        return lead(view)
    if view.owner == PARTNER and view.plays[0].kind == "pass":
        return 0
    return cheapest(view)


strategy = Strategy(name="greedy", play=play)
