"""Call when the chance of making it, a logistic fit to simulated deals, is high enough."""

import math

from numba import njit

from tichu_sim import (
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    View,
    bomb_cards,
    cards_of_rank,
    count_cards,
    inlined,
    plan_hand,
    rank_of,
)
from tichu_strategies.cards import NEXT, PARTNER, PREVIOUS
from tichu_strategies.heuristic.hands import read_threats, weigh_plan
from tichu_strategies.heuristic.params import P

POINTS_PER_DEAL = 110  # how fast the leading team nears the target
SWING_PER_DEAL = 110  # the scale of a logistic curve with the spread of one deal's margin


@inlined
def grand_features(view: View) -> tuple[float, ...]:
    """In the order of the parameters from `grand_bias` on."""
    hand = view.hand
    return (
        1.0,
        float(count_cards(hand & cards_of_rank(14))),
        float(count_cards(hand & cards_of_rank(13))),
        float(count_cards(hand & cards_of_rank(12))),
        1.0 * (hand & DRAGON != 0),
        1.0 * (hand & PHOENIX != 0),
        1.0 * (hand & MAHJONG != 0),
        1.0 * (hand & DOG != 0),
        1.0 * (bomb_cards(hand) != 0),
        1.0 * (view.calls[NEXT] + view.calls[PREVIOUS] != 0),
    )


@inlined
def tichu_features(view: View) -> tuple[float, ...]:
    """In the order of the parameters from `tichu_bias` on."""
    hand, counts, threats = view.hand, view.counts, read_threats(view)
    weight = weigh_plan(view, threats, hand, plan_hand(hand))
    return (
        1.0,
        weight.burden,
        float(weight.plays),
        weight.run_out,
        float(count_cards(hand & cards_of_rank(14))),
        float(count_cards(hand & cards_of_rank(13))),
        1.0 * (hand & DRAGON != 0),
        1.0 * (hand & PHOENIX != 0),
        1.0 * (hand & DOG != 0),
        1.0 * (bomb_cards(hand) != 0),
        1.0 * (view.owner < 0),
        1.0 * (view.calls[NEXT] + view.calls[PREVIOUS] != 0),
        14 / max(min(counts[NEXT], counts[PREVIOUS]), 1) - 1,
        float(count_cards(threats.cards & (cards_of_rank(14) | PHOENIX | DRAGON))),
        1.0 * (rank_of(view.received[PARTNER]) >= 14),
    )


@inlined
def chance(view: View, features: tuple[float, ...], first_weight: int) -> float:
    logit = 0.0
    for index, feature in enumerate(features):
        logit += view.params[first_weight + index] * feature
    return 1 / (1 + math.exp(-logit))


@inlined
def game_chance(view: View, own_gain: int) -> float:
    """A rough chance to win the game after an even deal and this gain from a call."""
    own, other = view.score[0] + 50 + own_gain, view.score[1] + 50
    deals_left = max((view.rules.target_score - max(own, other)) / POINTS_PER_DEAL, 0) + 0.3
    return 1 / (1 + math.exp(min((other - own) / (SWING_PER_DEAL * math.sqrt(deals_left)), 20)))


@inlined
def score_shift(view: View, stake: int) -> float:
    """How much surer than usual a call must be: more when ahead, less when behind."""
    if not view.in_game:
        return 0.0
    lost, kept, won = game_chance(view, -stake), game_chance(view, 0), game_chance(view, stake)
    break_even = (kept - lost) / (won - lost) if won - lost > 1e-12 else 0.5
    return view.params[P.mind_the_score] * (break_even - 0.5)


@njit(error_model="numpy")
def grand(view: View) -> bool:
    needed = view.params[P.grand_needs] + score_shift(view, 200)
    return not view.calls[PARTNER] and chance(view, grand_features(view), P.grand_bias) >= needed


@inlined
def may_call(view: View) -> bool:
    """After the exchange, with a play to make, and while a call can be made and hurts no other."""
    if not view.exchanged or view.calls[PARTNER] or view.plays[-1].kind == "pass":
        return False
    return max(view.places) == 0


@njit(error_model="numpy")
def tichu(view: View) -> bool:
    if not may_call(view):
        return False
    needed = view.params[P.tichu_needs] + score_shift(view, 100)
    if view.rules.tichu_success == "before_partner":
        needed -= view.params[P.before_partner]
    return chance(view, tichu_features(view), P.tichu_bias) >= needed
