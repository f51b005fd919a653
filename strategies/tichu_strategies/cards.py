"""Seats, and bit tricks on sets of cards, that several strategies share."""

from tichu_sim import DOG, DRAGON, MAHJONG, PHOENIX
from tichu_sim.jit.dispatcher import inlined

ME, NEXT, PARTNER, PREVIOUS = range(4)
SPECIALS = DOG | MAHJONG | PHOENIX | DRAGON
EVERY_RANK = 0x11111111111110  # the lowest bit of each rank from 2 to Ace


@inlined
def ranks_in(cards: int) -> int:
    """The lowest bit of each rank that occurs."""
    return (cards | cards >> 1 | cards >> 2 | cards >> 3) & EVERY_RANK


@inlined
def repeated_ranks(cards: int) -> tuple[int, int, int]:
    """Those that occur at least two, three and four times."""
    red, green = cards & EVERY_RANK, cards >> 1 & EVERY_RANK
    blue, black = cards >> 2 & EVERY_RANK, cards >> 3 & EVERY_RANK
    two = red & green | blue & black | (red | green) & (blue | black)
    three = red & green & (blue | black) | blue & black & (red | green)
    return two, three, red & green & blue & black
