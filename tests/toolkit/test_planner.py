import random
from functools import cache

import pytest

from tichu_sim import bomb_cards, format_cards, legal_plays, parse_cards, plan_hand
from tichu_strategies.cards import plan_without


def ranks(cards):
    return " ".join(name[0] if len(name) == 2 else name for name in format_cards(cards).split())


@pytest.mark.parametrize(
    ("hand", "plays", "part", "cards"),
    [
        ("2 3 4 5 6 6 7 8 9 T", 2, "runs", "2 3 4 5 6 6 7 8 9 T"),
        ("Mahjong 2 3 5 6 Phoenix A", 2, "runs", "Mahjong 2 3 5 6 Phoenix"),
        ("3 3 4 4 5 Phoenix K", 2, "runs", "3 3 4 4 5 Phoenix"),
        ("3 3 7 7 7 Q Q", 2, "riders", "3 3"),
        ("5 6 7 7 7 7 8 9", 5, "bombs", "7 7 7 7"),
        ("4 K K A A Phoenix Dog", 5, "pairs", "K K A A"),
        ("2r 3r 4r 5r 6r 7r 7g", 2, "singles", "7"),
    ],
)
def test_plans_that_a_player_would_make(hand, plays, part, cards):
    plan = plan_hand(parse_cards(hand))
    assert (plan.plays, ranks(getattr(plan, part))) == (plays, cards)


@cache
def fewest_plays(hand):
    """By trying everything: some play must hold the lowest bit."""
    plays = [play.cards for play in legal_plays(hand) if play.cards & hand & -hand]
    return 1 + min(fewest_plays(hand ^ cards) for cards in plays) if hand else 0


def test_a_plan_is_a_real_split_and_close_to_the_shortest():
    rng, excess = random.Random(1), []
    while len(excess) < 150:
        hand = sum(1 << bit for bit in rng.sample(range(56), rng.randint(8, 14)))
        plan = plan_hand(hand)
        parts = plan[1:7]
        assert sum(parts) == hand and sum(part.bit_count() for part in parts) == hand.bit_count()
        if not bomb_cards(hand):
            assert fewest_plays(plan.runs) <= plan.run_count
            excess.append(plan.plays - fewest_plays(hand))
    assert min(excess) == 0 and sum(excess) / len(excess) < 0.5


def test_a_plan_without_a_card_is_the_plan_of_the_rest():
    rng = random.Random(2)
    for _ in range(20_000):
        cards = [1 << bit for bit in rng.sample(range(56), rng.randint(1, 14))]
        hand, plan = sum(cards), plan_hand(sum(cards))
        for gone in (*cards, sum(cards[:2])):
            assert plan_without(gone, hand, plan) == plan_hand(hand ^ gone), format_cards(hand)
