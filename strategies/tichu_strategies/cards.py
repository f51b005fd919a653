"""Seats, and bit tricks on sets of cards, that several strategies share."""

from tichu_sim import DOG, DRAGON, MAHJONG, PHOENIX, Plan, count_cards, inlined, plan_hand

ME, NEXT, PARTNER, PREVIOUS = range(4)
SPECIALS = DOG | MAHJONG | PHOENIX | DRAGON
DECK = (1 << 56) - 1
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


@inlined
def plan_without(cards: int, hand: int, plan: Plan) -> Plan:
    """What `plan_hand(hand ^ cards)` gives, from the plan of the whole hand.

    Without a card that is alone of its rank and in no combination, the best plan for the rest
    stays the best, unless the Phoenix could now stand in for that card.
    """
    of_its_rank = ranks_in(cards) * 15 | PHOENIX * (cards & (DOG | DRAGON) == 0)
    is_alone = count_cards(hand & (cards | of_its_rank)) == 1
    if not (is_alone & (cards & plan.singles & ~PHOENIX != 0)):
        return plan_hand(hand ^ cards)
    return Plan(plan.plays - 1, plan.singles ^ cards, *plan[2:])
