"""What goes to other seats: the exchange, the wish and the Dragon's trick."""

from numba import njit

from tichu_sim import (
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    Plan,
    View,
    cards_of_rank,
    count_cards,
    highest_card,
    inlined,
    kernel,
    lowest_card,
    plan_hand,
    rank_of,
)
from tichu_strategies.cards import ME, NEXT, PARTNER, PREVIOUS, SPECIALS, plan_without
from tichu_strategies.heuristic.hands import Threats, read_threats, weigh_plan, weigh_without
from tichu_strategies.heuristic.params import P


@inlined
def worth(view: View, card: int) -> float:
    """What a card is worth to whoever gets it, an Ace being 1."""
    if card & (PHOENIX | DRAGON):
        return view.params[P.gift_phoenix] if card == PHOENIX else view.params[P.gift_dragon]
    height = rank_of(card) / 14
    return height * height * height * height


@inlined
def spare_cards(hand: int, plan: Plan) -> int:
    """The few cards that are worth a thought as gifts for an opponent."""
    singles, suited = plan.singles & ~SPECIALS, hand & ~SPECIALS & ~plan.bombs
    lowest = lowest_card(singles)
    cards = lowest | lowest_card(singles ^ lowest) | lowest_card(plan.pairs & ~SPECIALS)
    return cards | lowest_card(suited or hand & ~SPECIALS) | hand & DOG


@kernel
def for_opponent(view: View, threats: Threats, hand: int, plan: Plan) -> tuple[int, Plan]:
    """The gift, and the plan for the rest of the hand."""
    p, has_called = view.params, view.calls[NEXT] + view.calls[PREVIOUS] > 0
    best, least, options = (0, plan), 1e9, spare_cards(hand, plan)
    while options:
        card = options & -options
        options ^= card
        after = plan_without(card, hand, plan)
        cost = weigh_plan(view, threats, hand ^ card, after).burden
        cost += p[P.gift_harm] * worth(view, card)
        cost += p[P.gift_rank] * rank_of(card)
        if card == DOG:
            cost += p[P.dog_to_caller] if has_called else p[P.dog_to_opponent]
            cost += p[P.keep_dog_for_call] if view.calls[PARTNER] else 0.0
        if cost < least:
            best, least = (card, after), cost
    return best


@kernel
def for_partner(view: View, threats: Threats, hand: int, plan: Plan) -> int:
    """The best card for a partner who has called; otherwise as good a one as can be spared."""
    p = view.params
    burden = weigh_plan(view, threats, hand, plan).burden
    generosity = p[P.generosity] + p[P.generosity_weak] * burden
    generosity += p[P.generosity_call] if view.calls[PARTNER] else 0.0
    generosity -= p[P.generosity_own_call] if view.calls[ME] else 0.0
    singles = plan.singles & ~SPECIALS
    options = hand & (DOG | PHOENIX | DRAGON) | highest_card(hand & ~SPECIALS)
    options |= lowest_card(singles) | highest_card(singles & ~cards_of_rank(14))
    best, least = 0, 1e9
    while options:
        card = options & -options
        options ^= card
        cost = weigh_without(view, threats, card, hand, plan).burden
        cost -= generosity * worth(view, card)
        if card == DOG:
            cost += p[P.dog_to_partner] + p[P.dog_to_partner_weak] * generosity
        if cost < least:
            best, least = card, cost
    return best


@njit
def exchange(view: View) -> tuple[int, int, int]:
    threats, calls = read_threats(view), view.calls
    first, plan = for_opponent(view, threats, view.hand, plan_hand(view.hand))
    second, plan = for_opponent(view, threats, view.hand ^ first, plan)
    partners = for_partner(view, threats, view.hand ^ first ^ second, plan)
    low = lowest_card(first | second)
    high = first ^ second ^ low
    if low == DOG:
        return (low, partners, high) if calls[NEXT] > calls[PREVIOUS] else (high, partners, low)
    # Partners who both send odd ranks one way rarely hand an opponent a pair between them.
    odd, even = (low, high) if rank_of(low) & 1 else (high, low)
    return odd, partners, even


@njit
def wish(view: View) -> int:
    """Draw out a card that the next seat is known to hold, or the Ace of one who has called."""
    if view.top.cards != MAHJONG or view.calls[PARTNER] or not view.counts[NEXT]:
        return 0
    aces = cards_of_rank(14)
    if view.calls[NEXT] == 200 and count_cards(view.unseen & aces & ~view.gave[PARTNER]) >= 3:
        return 14
    return rank_of(view.gave[NEXT] & view.unseen & ~SPECIALS)


@inlined
def slowness(view: View, seat: int) -> int:
    return view.counts[seat] * (1 if view.calls[seat] else 2)


@njit
def gift(view: View) -> int:
    """Give the trick to the opponent who is likelier to be last, and so to lose it."""
    return NEXT if slowness(view, NEXT) > slowness(view, PREVIOUS) else PREVIOUS
