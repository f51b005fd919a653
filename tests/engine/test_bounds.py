"""The play buffer is large enough for every hand there is."""

from math import comb

import numpy as np
from numba import njit

from tichu_sim import legal_plays
from tichu_sim.engine.state import MAX_PLAYS

CHOOSE = np.array([[comb(n, k) for k in range(5)] for n in range(5)])
ONE_CHOICE = np.minimum(CHOOSE, 1)


@njit
def ways(counts, phoenix):
    """All leads of a hand with these counts of the ranks 1 to Ace: with every choice of suits
    (`CHOOSE`), plus with one choice, which is the working room that listing them needs."""
    total = 0
    for choose in (CHOOSE, ONE_CHOICE):
        for rank in range(14):
            held = choose[counts[rank]]
            total += held[1] + held[2] + held[3] + held[4] + phoenix * (held[1] + held[2])
            for other in range(14 if counts[rank] > 1 else 0):
                pair = choose[counts[other]] if other != rank else choose[0]
                total += held[3] * pair[2] + phoenix * (held[3] * pair[1] + held[2] * pair[2])
            for width, shortest in ((1, 5), (2, 2)):
                whole, patched = 1, 0
                for top in range(rank, 14):
                    step = choose[counts[top]]
                    patched = patched * step[width] + phoenix * whole * step[width - 1]
                    whole *= step[width]
                    if whole + patched == 0:
                        break
                    total += (whole + patched) * (top - rank + 1 >= shortest)
    return total + 4  # the pass, the Dog, the Phoenix and the Dragon


@njit
def most_ways(cards, phoenix):
    """Count through all ways to spread the cards over the ranks; more cards never mean fewer."""
    counts, held, most = np.zeros(14, np.int64), 0, 0
    while True:
        if held == cards:
            most = max(most, ways(counts, phoenix))
        rank = 0
        while rank < 14 and (held == cards or counts[rank] == (4 if rank else 1)):
            held, counts[rank] = held - counts[rank], 0
            rank += 1
        if rank == 14:
            return most
        held, counts[rank] = held + 1, counts[rank] + 1


def test_no_hand_overflows_the_buffer():
    """With a place to spare, for `add_if` writes past the end."""
    most = max(most_ways(14, 0), most_ways(13, 1))
    assert len(legal_plays("Mahjong 2 3 4 5 6 7 8 9 T J Q K Phoenix")) < most < MAX_PLAYS
