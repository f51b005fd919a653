"""The styles of play that the beliefs learn from: many, and none of them flawless.

A style is a built-in with habits laid over it: in the exchange, the wish and the calls, in slips,
and in a share of turns that it plays by a beginner's book.
"""

import numpy as np
from numba import njit

from tichu_sim import (
    DOG,
    DRAGON,
    MAHJONG,
    PHOENIX,
    Params,
    Strategy,
    View,
    card_points,
    cards_of_rank,
    count_cards,
    highest_card,
    lowest_card,
    plan_hand,
    rank_of,
    shortlist,
    suggest,
    suggest_exchange,
)
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import declared_params

ME, NEXT, PARTNER, PREVIOUS = range(4)
SPECIALS = DOG | MAHJONG | PHOENIX | DRAGON

# Each habit is drawn evenly from its range. Where it is a chance, a value below 0 means never.
HABITS = {
    "slips": (0.0, 0.15),  # takes its second choice
    "by_the_book": (-0.8, 0.9),
    "saves_from": (12.0, 16.0),  # the rank that the book keeps for a trick that matters
    "overtakes_to": (6.0, 13.0),  # the highest rank that the book plays over the partner
    "timid": (-0.2, 0.3),  # lets a call go
    "calls_early": (-0.3, 0.6),
    "own_exchange": (0.3, 1.3),
    "spares_to": (6.0, 12.0),  # the highest single that goes to an opponent before a pair is split
    "lowest_two": (-0.5, 0.5),  # gives opponents its lowest cards, whatever they are part of
    "direction": (0.0, 5.0),  # see `directed`
    "keeps_from": (2.0, 6.5),  # the high cards from which it keeps its best
    "dog_away": (0.0, 0.9),
    "own_wish": (0.2, 1.3),
}
P = Params(**dict.fromkeys(HABITS, 0.0))


@njit
def tends(view: View, habit: int) -> bool:
    return view.random() < view.params[habit]


@njit
def strength(hand: int) -> int:
    return count_cards(hand & cards_of_rank(14)) + 2 * count_cards(hand & (DRAGON | PHOENIX))


@njit
def grand(view: View) -> bool:
    return suggest(view) == 1 and not tends(view, P.timid)


@njit
def tichu(view: View) -> bool:
    if not view.exchanged and strength(view.hand) >= 5 and not max(view.calls):
        return tends(view, P.calls_early)
    return grand(view)


@njit
def spare_card(view: View, hand: int, is_careless: bool) -> int:
    plan, suited = plan_hand(hand), hand & ~SPECIALS
    single = lowest_card(plan.singles & suited)
    if single and not is_careless and rank_of(single) <= view.params[P.spares_to]:
        return single
    loose = suited & ~plan.bombs & (-1 if is_careless else ~plan.runs & ~plan.triples)
    return lowest_card(loose if 0 < rank_of(lowest_card(loose)) <= 10 else suited)


@njit
def partners_card(view: View, hand: int) -> int:
    is_strong = strength(hand) >= view.params[P.keeps_from] + view.random() - 0.5
    plan = plan_hand(hand)
    if view.calls[PARTNER] or not (view.calls[ME] or is_strong):
        tops = hand & (PHOENIX | DRAGON)
        if tops == PHOENIX | DRAGON:
            return PHOENIX if view.random() < 0.5 else DRAGON
        best = highest_card(hand & ~plan.bombs or hand)
        loose = highest_card(plan.singles & ~SPECIALS)
        is_mediocre = rank_of(best) < 14 and rank_of(loose) >= 10 and view.random() < 0.4
        return loose if is_mediocre else best
    if hand & DOG and view.random() < 0.6:
        return DOG
    loose = plan.singles & ~SPECIALS & ~cards_of_rank(14)
    return highest_card(loose) if loose and view.random() < 0.6 else spare_card(view, hand, False)


@njit
def directed(view: View, low: int, high: int) -> tuple[int, int]:
    """To the next and the previous seat: odd or even ranks first, low or high first, or any way."""
    if low == DOG and view.calls[NEXT] != view.calls[PREVIOUS]:
        return (low, high) if view.calls[NEXT] > view.calls[PREVIOUS] else (high, low)
    is_odd = rank_of(low) & 1 == 1
    ways = (is_odd, not is_odd, True, False, view.random() < 0.5)
    return (low, high) if ways[int(view.params[P.direction])] else (high, low)


@njit
def exchange(view: View) -> tuple[int, int, int]:
    if not tends(view, P.own_exchange):
        one, partners, other = suggest_exchange(view)
    else:
        hand, calls, is_careless = view.hand, view.calls, tends(view, P.lowest_two)
        is_opposed = calls[NEXT] + calls[PREVIOUS] > 0
        sheds_dog = view.random() < 0.85 if is_opposed else tends(view, P.dog_away)
        one = DOG if hand & DOG and sheds_dog and not calls[PARTNER] else 0
        one = one or spare_card(view, hand, is_careless)
        other = spare_card(view, hand ^ one, is_careless)
        partners = partners_card(view, hand ^ one ^ other)
    low = lowest_card(one | other)
    to_next, to_previous = directed(view, low, one ^ other ^ low)
    return to_next, partners, to_previous


@njit
def book_play(view: View) -> int:
    """Shed low plays that leave the rest whole, and keep high ones for the tricks that matter."""
    hand, owner = view.hand, view.owner
    needed, count = plan_hand(hand).plays, view.counts[max(owner, 0)]
    is_urgent = owner % 2 == 1 and (count <= 4 or view.calls[owner] > 0)
    matters = is_urgent or needed <= 3 or view.calls[ME] > 0 or card_points(view.trick) >= 15
    best, least = 0, 1e9
    for index, play in enumerate(view.plays):
        rank = 14.5 if play.cards == PHOENIX else play.rank
        cost = 15.0 * (plan_hand(hand ^ play.cards).plays + 1 - needed)
        cost += 25.0 * (play.kind == "bomb") + 5.0 * (play.cards & PHOENIX != 0)
        if not play.cards:
            cost = 35.0 if is_urgent else 21.0 if matters else view.params[P.saves_from]
            if owner == PARTNER:
                cost = 0.0 if view.calls[PARTNER] and count else view.params[P.overtakes_to]
        elif owner < 0:
            cost += rank_of(lowest_card(play.cards)) - 0.4 * play.length
            is_risky = play.length == 1 and (view.counts[NEXT] == 1 or view.counts[PREVIOUS] == 1)
            cost += 30.0 - 2 * rank if is_risky else 0.0
        else:
            cost += rank
        if cost < least:
            best, least = index, cost
    return best


@njit
def play(view: View) -> int:
    if view.plays[-1].length == view.counts[ME]:  # few wait to go out, but for a partner's call
        return suggest(view) if view.calls[PARTNER] or view.random() < 0.2 else len(view.plays) - 1
    if tends(view, P.slips):
        return shortlist(view, 2)[-1]
    return book_play(view) if tends(view, P.by_the_book) else suggest(view)


@njit
def wish(view: View) -> int:
    if not tends(view, P.own_wish):
        return suggest(view)
    chance, rank = view.random(), rank_of(view.gave[NEXT] & ~SPECIALS)
    if view.top.cards == MAHJONG and rank and chance < 0.7:
        return rank
    rank = 2 + view.random_below(13)
    return 0 if chance > 0.9 or view.hand & cards_of_rank(rank) else rank


@njit
def as_usual(view: View) -> int:
    return suggest(view)


HOOKS = {"grand": grand, "tichu": tichu, "exchange": exchange, "play": play, "wish": wish}
strategy = Strategy("styled", bomb=as_usual, gift=as_usual, params=P, **HOOKS)


def draw_styles(rng: np.random.Generator, count: int, network: str = "neural@1") -> list[Player]:
    """Half are the network underneath, and half `heuristic@1` with its parameters shaken."""
    neural, heuristic = (build_player(PlayerSpec(name)) for name in (network, "heuristic@1"))
    styles = []
    for index in range(count):
        base = neural if index % 2 else Player(heuristic.strategy, shaken(rng, heuristic.strategy))
        habits = {name: rng.uniform(*span) for name, span in HABITS.items()}
        styles.append(Player(strategy, habits, base))
    return styles


def shaken(rng: np.random.Generator, base: Strategy) -> dict[str, float]:
    spread = rng.uniform(0, 0.15)
    values = {
        name: float(np.clip(rng.normal(p.default, spread * (p.high - p.low)), p.low, p.high))
        for name, p in declared_params(base).items()
        if p.tune
    }
    return values | {"grand_needs": rng.uniform(0.5, 0.7), "tichu_needs": rng.uniform(0.42, 0.65)}
