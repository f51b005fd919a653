"""Weigh a hand: which of its plays will win tricks, and which will need a lead to get rid of."""

from typing import NamedTuple

from tichu_sim import (
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    Plan,
    Play,
    View,
    cards_of_rank,
    count_cards,
    inlined,
)
from tichu_strategies.cards import (
    EVERY_RANK,
    NEXT,
    PARTNER,
    PREVIOUS,
    SPECIALS,
    plan_without,
    ranks_in,
    repeated_ranks,
)
from tichu_strategies.heuristic.params import P


class Threats(NamedTuple):
    """What the opponents may hold. `pairs` and `triples` have a bit for each possible rank."""

    cards: int
    pairs: int
    triples: int
    share: float  # of those cards, the part that is really in their hands
    longest: int  # the larger of their two hands
    per_card: float


class Weight(NamedTuple):
    burden: float  # leads needed minus leads won; the lower, the better the hand
    run_out: float  # the chance to play the whole hand from the lead without losing it
    plays: int
    best_single: float  # the chance that the best single holds
    best_pair: float


@inlined
def read_threats(view: View) -> Threats:
    counts = view.counts
    cards = view.unseen & ~view.gave[PARTNER]
    pairs, triples, _ = repeated_ranks(cards)
    per_card = 1 / max(count_cards(cards), 1)
    share = min(1.0, (counts[NEXT] + counts[PREVIOUS]) * per_card)
    return Threats(cards, pairs, triples, share, max(counts[NEXT], counts[PREVIOUS]), per_card)


@inlined
def chance_against(beaters: float, danger: float) -> float:
    """The chance that a play holds, when each possible beater is a danger of this size."""
    risk = beaters * danger
    return 1 / (1 + risk + risk * risk)


@inlined
def single_holds(view: View, threats: Threats, higher: int) -> float:
    """`higher` has the bits of all ranks above the single's."""
    beaters = count_cards(threats.cards & (higher | PHOENIX | DRAGON))
    return chance_against(beaters, threats.share * view.params[P.single_danger])


@inlined
def pair_holds(view: View, threats: Threats, higher: int) -> float:
    beaters = count_cards(threats.pairs & higher) + count_cards(threats.triples & higher)
    danger = threats.share * view.params[P.pair_danger] if threats.longest >= 2 else 0.0
    return chance_against(beaters + (0.3 if threats.cards & PHOENIX and higher else 0.0), danger)


@inlined
def triple_holds(view: View, threats: Threats, higher: int) -> float:
    danger = threats.share * view.params[P.triple_danger] if threats.longest >= 3 else 0.0
    return chance_against(count_cards(threats.triples & higher), danger)


@inlined
def run_holds(view: View, threats: Threats, higher: int, length: int) -> float:
    room = max(threats.longest - length + 1, 0) / (length * length)
    return chance_against(count_cards(threats.pairs & higher), room * view.params[P.run_danger])


@inlined
def above_lowest(ranks: int) -> int:
    """The bits of all ranks above the lowest of these."""
    return -((ranks & -ranks) << 4) & (EVERY_RANK * 15)


@inlined
def play_holds(view: View, threats: Threats, play: Play) -> float:
    """The chance that no opponent beats this play."""
    if play.kind == "bomb" or play.cards == DRAGON:
        return 1.0
    higher = -(1 << 4 * int(play.rank)) & (EVERY_RANK * 15)
    if play.length == 1:
        return single_holds(view, threats, higher)
    if play.kind == "pair":
        return pair_holds(view, threats, higher)
    if play.kind == "triple":
        return triple_holds(view, threats, higher)
    return run_holds(view, threats, higher, play.length)


@inlined
def weigh_plan(view: View, threats: Threats, hand: int, plan: Plan) -> Weight:
    p = view.params
    burden = plan.run_count * p[P.run_cost] - plan.bomb_count * p[P.bomb_worth]
    burden += count_cards(plan.riders) * p[P.rider_cost]
    all_hold, weakest = 1.0, 1.0
    if plan.run_count:
        weakest = run_holds(view, threats, -1 << 32, count_cards(plan.runs) // plan.run_count)
        all_hold = weakest if plan.run_count == 1 else weakest * weakest

    best_single = best_pair = 0.0
    ranks = ranks_in(plan.singles)
    while ranks:
        higher, ranks = above_lowest(ranks), ranks & ranks - 1
        best_single = single_holds(view, threats, higher)
        lowness = count_cards(threats.cards & higher) * threats.per_card
        burden += p[P.single_cost] + p[P.single_low] * lowness - p[P.single_win] * best_single
        all_hold, weakest = all_hold * best_single, min(weakest, best_single)

    ranks = ranks_in(plan.pairs)
    while ranks:
        higher, ranks = above_lowest(ranks), ranks & ranks - 1
        best_pair = pair_holds(view, threats, higher)
        lowness = count_cards(threats.cards & higher) * threats.per_card
        burden += p[P.pair_cost] + p[P.pair_low] * lowness - p[P.pair_win] * best_pair
        all_hold, weakest = all_hold * best_pair, min(weakest, best_pair)

    ranks = ranks_in(plan.triples)
    while ranks:
        higher, ranks = above_lowest(ranks), ranks & ranks - 1
        holds = triple_holds(view, threats, higher)
        lowness = count_cards(threats.cards & higher) * threats.per_card
        burden += p[P.triple_cost] + p[P.triple_low] * lowness - p[P.triple_win] * holds
        all_hold, weakest = all_hold * holds, min(weakest, holds)

    aces = count_cards(hand & cards_of_rank(14))
    burden -= aces * p[P.ace_worth] + count_cards(hand & cards_of_rank(13)) * p[P.king_worth]
    if aces:
        best_single = single_holds(view, threats, 0)
    if plan.singles & SPECIALS:
        loose = plan.singles
        burden += (p[P.dog_cost] if loose & DOG else 0) + (
            p[P.mahjong_cost] if loose & MAHJONG else 0
        )
        burden -= p[P.dragon_worth] if loose & DRAGON else 0
        burden -= p[P.phoenix_worth] if loose & PHOENIX else 0
        best_single = 1.0 if loose & (DRAGON | PHOENIX) else best_single
        losers = count_cards(
            loose & (DOG | MAHJONG | PHOENIX)
        )  # a led Phoenix is the lowest single
        if losers:
            all_hold, weakest = all_hold * (0.01 if losers == 1 else 0.0), min(weakest, 0.01)
    return Weight(burden, all_hold / weakest, plan.plays, best_single, best_pair)


@inlined
def weigh_without(view: View, threats: Threats, cards: int, hand: int, plan: Plan) -> Weight:
    """The hand that is left. `plan` is that of the whole hand."""
    return weigh_plan(view, threats, hand ^ cards, plan_without(cards, hand, plan))
