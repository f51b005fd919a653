"""Monte Carlo search: tries its player's best few choices on likely layouts of the hidden cards.

The player, `heuristic` unless a config names another, proposes the choices, plays all four seats
in the rollouts, and is the yardstick for which layouts explain the play so far. Its own choice is
the anchor: another must beat it by a margin, since the best of several noisy means is often just
the luckiest. The budget counts rollouts, never time, so results repeat.
"""

import numpy as np
from numba import njit

from tichu_sim import (
    Strategy,
    View,
    highest_card,
    lowest_card,
    shortlist,
    suggest,
    suggest_exchange,
)
from tichu_strategies.search.params import P
from tichu_strategies.search.racing import race


@njit
def play(view: View) -> int:
    # Early in a deal a rollout is long and says little, so a small budget is better spent later.
    budget = int(view.params[P.rollouts]) if sum(view.counts) <= view.params[P.horizon] else 0
    choices = shortlist(view, max(1, min(int(view.params[P.candidates]), budget // 8)))
    return choices[race(view, choices, budget)]


@njit
def bomb(view: View) -> int:
    """The chance comes again after every pass, so think only at the last one."""
    return play(view) if view.turn == view.owner and view.owner != 0 else suggest(view)


@njit
def call(view: View) -> bool:
    advice = suggest(view)
    choices = np.array([advice, 1 - advice])
    return bool(choices[race(view, choices, int(view.params[P.call_rollouts]))])


@njit
def tichu(view: View) -> bool:
    """Waiting for the exchange and a play to make costs nothing, so it needs no rollouts."""
    has_play = view.exchanged and view.plays[-1].kind != "pass"
    return call(view) if has_play else bool(suggest(view))


@njit
def exchange(view: View) -> tuple[int, int, int]:
    """Besides the player's choice, try giving the partner the best card, or the worst."""
    first, partners, last = suggest_exchange(view)
    kept = view.hand ^ first ^ partners ^ last
    choices = np.empty((3, 3), np.int64)
    for row, card in enumerate((partners, highest_card(kept), lowest_card(kept))):
        choices[row, 0], choices[row, 1], choices[row, 2] = first, card, last
    return first, choices[race(view, choices, int(view.params[P.gift_rollouts])), 1], last


@njit
def follow_player(view: View) -> int:
    return suggest(view)


strategy = Strategy(
    name="search",
    grand=call,
    exchange=exchange,
    tichu=tichu,
    play=play,
    bomb=bomb,
    wish=follow_player,
    gift=follow_player,
    params=P,
    player="heuristic@1",
)
