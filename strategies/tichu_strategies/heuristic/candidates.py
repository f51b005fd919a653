"""Which plays deserve a thought. Weighing a hand is the slow step, and most plays are absurd."""

from tichu_sim import PHOENIX, Plan, Play, View, highest_card, inlined, lowest_card
from tichu_strategies.cards import SPECIALS, ranks_in

SMALL_HAND = 5  # with this many cards or fewer, every play deserves one


@inlined
def whole_ranks(cards: int) -> int:
    """All four cards of each rank that occurs."""
    return ranks_in(cards) * 15


@inlined
def sensible_singles(view: View, plan: Plan, playable: int) -> int:
    """The special cards, the highest card, and of the loose ones the lowest two and the highest."""
    if view.counts[0] <= SMALL_HAND:
        return view.hand
    suited = view.hand & playable & ~SPECIALS
    loose = plan.singles & suited
    lowest = lowest_card(loose or suited)
    chosen = lowest | lowest_card(loose & ~lowest) | highest_card(loose) | highest_card(suited)
    return whole_ranks(chosen) | SPECIALS


@inlined
def is_sensible_lead(view: View, plan: Plan, play: Play, singles: int) -> bool:
    if play.length == 1:
        return play.cards & singles != 0
    if view.counts[0] <= SMALL_HAND or play.length >= view.counts[0] - 2:
        return True
    if play.cards & PHOENIX and plan.singles & PHOENIX:
        return False
    if play.kind == "pair":
        return not play.cards & ~whole_ranks(plan.pairs | plan.riders)
    if play.kind == "full_house":
        spare = plan.triples | plan.riders | lowest_card(plan.pairs & ~SPECIALS)
        return not play.cards & ~(whole_ranks(spare) | spare)
    return not play.cards & PHOENIX or not play.cards & ~(whole_ranks(plan.runs) | plan.runs)


@inlined
def wastes_phoenix(view: View, index: int) -> bool:
    """Whether the Phoenix stands in for a card of the hand, in a run that is listed without it."""
    play = view.plays[index]
    if not play.cards & PHOENIX or play.length < 4 or play.kind == "full_house" or index == 0:
        return False
    before = view.plays[index - 1]
    return before.kind == play.kind and before.length == play.length and before.rank == play.rank
