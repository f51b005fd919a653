"""Sheds its low cards first, and lets its partner's tricks stand.

Try it:  tichu-sim check my_bot.py
         tichu-sim match my_bot.py greedy
"""

from numba import njit

from tichu_sim import Param, Params, Strategy, View

PARTNER = 2  # seats count from yours: 0 you, 1 next, 2 partner, 3 previous

# Numbers that a config can set, and that `tichu-sim tune` can fit.
# P.length is only an index: a hook reads the value as view.params[P.length].
P = Params(length=Param(2.5, 0, 10, "ranks that shedding one more card is worth"))


@njit  # without this line it runs as plain Python: slower, but easy to debug
def play(view: View) -> int:
    """Return an index into view.plays. The pass, where it is legal, is the first."""
    if view.owner == PARTNER and view.plays[0].kind == "pass":
        return 0
    best, best_worth = 0, -1e9
    for index, option in enumerate(view.plays):
        worth = view.params[P.length] * option.length - option.rank
        if option.kind != "pass" and worth > best_worth:
            best, best_worth = index, worth
    return best


# The other hooks have defaults: grand, exchange, tichu, bomb, wish and gift.
strategy = Strategy(name="my_bot", play=play, params=P)
