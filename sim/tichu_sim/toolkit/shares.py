"""Share the hidden cards out among three seats, exactly, by odds on how many of a rank each holds.

A layout's weight is the product of its odds, one for each seat and group. A group is a rank or a
special card. All layouts are summed group by group, over the room that two of the seats have left;
the third takes the rest. Here seats are 0, 1 and 2: the viewer's next, partner and previous.
"""

import numpy as np

from tichu_sim.engine.cards import (
    ACE,
    DRAGON,
    PHOENIX,
    Cards,
    cards_of_rank,
    count_cards,
    rank_of,
)
from tichu_sim.engine.state import INT
from tichu_sim.engine.streams import draw_card, draw_fraction
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import clear_record, record_on_stack, struct
from tichu_sim.toolkit.layouts import HANDS, agrees

OTHERS = 3
# The Dog, the Mahjong, the ranks from 2 to 14 under their own numbers, the Phoenix and the Dragon.
PHOENIX_GROUP, DRAGON_GROUP, GROUPS = 15, 16, 17
SIZES = 5  # a seat holds from none to four of a group
_ROOMS = 15
# The product of all 51 odds then stays within a float's range.
MOST_LOG_ODDS = 12.0

# What is certain. The `free` cards are those whose holder is not.
BOUNDS = struct(
    ("free", INT),
    ("known", INT, OTHERS),
    ("room", INT, OTHERS),
    ("most", np.int8, (OTHERS, GROUPS)),  # free cards that the seat can hold
)
# By seat, group and the number of its cards held, the known ones included.
BY_SIZE = struct(("values", np.float64, (OTHERS, GROUPS, SIZES)))
_BY_ROOM = struct(("values", np.float64, (GROUPS + 1, _ROOMS, _ROOMS)))
SHARES = struct(
    ("bounds", BOUNDS),
    ("odds", np.float64, (OTHERS, GROUPS, SIZES)),  # by the number of free cards taken
    ("ways", _BY_ROOM),  # the weight of all ways to fill this room from this group on
)

_hands_on_stack, _by_room_on_stack = record_on_stack(HANDS), record_on_stack(_BY_ROOM)


@kernel
def cards_of_group(group: int) -> Cards:
    if group > ACE:
        return PHOENIX if group == PHOENIX_GROUP else DRAGON
    return cards_of_rank(group) if group > 1 else 1 << group


@kernel
def group_of(card: Cards) -> int:
    return DRAGON_GROUP if card == DRAGON else rank_of(card)


@kernel
def count_in(cards: Cards, group: int) -> int:
    return count_cards(cards & cards_of_group(group))


@kernel
def set_bounds(bounds: Record, seat: int, known: Record, free: Cards, clues: Record) -> None:
    """From a viewer's known `HANDS` and its `CLUES`."""
    bounds.free = free
    for other in range(OTHERS):
        number = (seat + 1 + other) & 3
        bounds.known[other], bounds.room[other] = known.cards[number], known.room[number]
        for group in range(GROUPS):
            bounds.most[other, group] = min(count_in(free, group), known.room[number])
        if clues.lacking >> number & 1:
            bounds.most[other, clues.wish] = 0


@kernel
def bound_wished_cards(bounds: Record, seat: int, clues: Record, rules: Record) -> None:
    """No seat holds so many of the wished rank that they alone would have met the wish."""
    hands, wished = _hands_on_stack(), bounds.free & cards_of_rank(clues.wish)
    for other in range(OTHERS if clues.count else 0):
        clear_record(hands)
        most, some = 0, wished
        while some:
            hands.cards[(seat + 1 + other) & 3] = bounds.known[other] | some
            if agrees(hands, clues, rules):
                most = max(most, count_cards(some))
            some = (some - 1) & wished
        bounds.most[other, clues.wish] = min(most, bounds.most[other, clues.wish])


@kernel
def exponential(power: float) -> float:
    """Good to five digits. Unlike the C library's, it gives the same bits on every machine."""
    small = min(max(power, -MOST_LOG_ODDS), MOST_LOG_ODDS) / 256
    value = 1 + small * (1 + small * (1 / 2 + small * (1 / 6 + small / 24)))
    for _ in range(8):
        value *= value
    return value


@kernel
def weigh_layouts(shares: Record, log_odds: Record) -> float:
    """Fill in `odds` and `ways` from the `bounds`. The total is 0 if no layout is within them."""
    bounds, ways = shares.bounds, shares.ways.values
    for other in range(OTHERS):
        for group in range(GROUPS):
            known, orders = count_in(bounds.known[other], group), 1
            for taken in range(SIZES):
                orders *= max(taken, 1)
                shares.odds[other, group, taken] = (
                    exponential(log_odds.values[other, group, known + taken]) / orders
                    if taken <= bounds.most[other, group]
                    else 0.0
                )
    clear_record(shares.ways)
    ways[GROUPS, 0, 0], dealt = 1.0, 0
    for group in range(GROUPS - 1, -1, -1):
        size = count_in(bounds.free, group)
        for first in range(size + 1):
            for second in range(size + 1 - first):
                odds = odds_of_split(shares, group, first, second, size)
                for a in range(min(bounds.room[0] - first, dealt) + 1 if odds else 0):
                    least = max(dealt - a - bounds.room[2], 0)
                    for b in range(least, min(bounds.room[1] - second, dealt - a) + 1):
                        ways[group, a + first, b + second] += odds * ways[group + 1, a, b]
        dealt += size
    return ways[0, bounds.room[0], bounds.room[1]]


@inlined
def odds_of_split(shares: Record, group: int, first: int, second: int, size: int) -> float:
    odds = shares.odds
    return odds[0, group, first] * odds[1, group, second] * odds[2, group, size - first - second]


@kernel
def find_chances(chances: Record, shares: Record) -> None:
    """Fill a `BY_SIZE` with the chance that each seat holds that many of each group."""
    bounds, ways, before = shares.bounds, shares.ways.values, _by_room_on_stack()
    clear_record(chances)
    clear_record(before)
    reached, left = before.values, count_cards(bounds.free)
    reached[0, bounds.room[0], bounds.room[1]] = 1 / ways[0, bounds.room[0], bounds.room[1]]
    for group in range(GROUPS):
        size = count_in(bounds.free, group)
        left -= size
        for first in range(size + 1):
            for second in range(size + 1 - first):
                odds, chance = odds_of_split(shares, group, first, second, size), 0.0
                for a in range(min(bounds.room[0] - first, left) + 1 if odds else 0):
                    least = max(left - a - bounds.room[2], 0)
                    for b in range(least, min(bounds.room[1] - second, left - a) + 1):
                        weight = odds * reached[group, a + first, b + second]
                        reached[group + 1, a, b] += weight
                        chance += weight * ways[group + 1, a, b]
                for other, taken in enumerate((first, second, size - first - second)):
                    held = count_in(bounds.known[other], group) + taken
                    chances.values[other, group, held] += chance


@kernel
def draw_shares(hands: Record, seat: int, shares: Record, stream: Record) -> None:
    """Fill the other seats of a viewer's `HANDS`, in proportion to the layouts' weights."""
    bounds = shares.bounds
    a, b = bounds.room[0], bounds.room[1]
    for other in range(OTHERS):
        hands.cards[(seat + 1 + other) & 3] = bounds.known[other]
    for group in range(GROUPS):
        cards = bounds.free & cards_of_group(group)
        if cards:
            first, second = draw_split(shares, group, a, b, draw_fraction(stream))
            a, b = a - first, b - second
            for index in range(first + second):
                card = draw_card(stream, cards)
                hands.cards[(seat + 1 + (index >= first)) & 3] |= card
                cards ^= card
            hands.cards[(seat + 3) & 3] |= cards


@kernel
def draw_split(shares: Record, group: int, a: int, b: int, fraction: float) -> tuple[int, int]:
    """How many of a group go to the two seats that have room for `a` and `b` cards."""
    ways, size = shares.ways.values, count_in(shares.bounds.free, group)
    left, split = fraction * ways[group, a, b], (0, 0)
    for first in range(min(size, a) + 1):
        for second in range(min(size - first, b) + 1):
            odds = odds_of_split(shares, group, first, second, size)
            weight = odds * ways[group + 1, a - first, b - second]
            if weight and left >= 0:  # whatever rounding leaves goes to the last possible split
                left, split = left - weight, (first, second)
    return split
