"""The engine against the slow implementation. TICHU_SIM_POSITIONS sets how much is compared."""

import os
import random
from collections import Counter
from itertools import islice

import pytest
from numba import config

import tichu_sim as ts
from reference.cards import OFFICIAL, PHOENIX, RULE_SETS, cards_of, text_of
from reference.plays import Play, laid_on, legal_plays, readings
from reference.sampling import any_answer, biased_deal, positions
from reference.twins import OVER, Twins, as_bits, as_cards, as_rules, assert_one_of_each_class
from tichu_sim.engine.rules import PRESETS

POSITIONS = int(os.environ.get("TICHU_SIM_POSITIONS", 2500)) // len(RULE_SETS)
DEALS = POSITIONS // 50


def test_bounds_are_checked():
    assert config.BOUNDSCHECK


def test_every_preset_is_compared():
    assert {name: as_rules(RULE_SETS[name]) for name in PRESETS} == PRESETS


def top_read_high(trick, rules):
    """The top play as `legal_plays` reads a table, or False if the trick is illegal so read."""
    top = None
    for play in trick:
        choices = legal_plays(play.cards, top, None, rules)
        fitting = [choice for choice in choices if choice.cards == play.cards]
        if not fitting:
            return False
        top = max(fitting, key=lambda choice: choice.rank)
    return top


def compare(hand, table, top, wish, rules):
    plays = ts.legal_plays(as_bits(hand), table=table, wish=wish, rules=as_rules(rules))
    listed = [Play(as_cards(play.cards), play.kind, play.rank) for play in plays]
    legal = [play._replace(pair_rank=0) for play in legal_plays(hand, top, wish, rules)]
    assert_one_of_each_class(listed, legal, hand, f"{text_of(hand)} on {table}, wish {wish}")
    return listed


@pytest.mark.parametrize("name", RULE_SETS)
def test_the_same_plays_are_legal(name):
    rules, kinds = RULE_SETS[name], Counter()
    read = (
        (hand, [text_of(play.cards) for play in trick], top, wish)
        for hand, trick, wish in positions(random.Random(f"positions {name}"), rules)
        if (top := top_read_high(trick, rules)) is not False
    )
    for position in islice(read, POSITIONS):
        kinds.update(play.kind for play in compare(*position, rules))
    assert len(kinds) >= 8, "the sample must reach nearly every kind of play"


@pytest.mark.parametrize(
    "hand",
    [
        "Mahjong 2r 3r 4r 5r 6r 7r 8r 9r Tr Jr Qr Kr Ar",
        "2r 3r 4r 5r 6r 7r 8r 9r Tr Jr Qr Kr Ar Phoenix",
        "2r 3r 4r 5r 6r 7r 2g 3g 4g 5g 6g 7g Mahjong Phoenix",
        "2s 3s 4s 5s 6s 2g 3g 4g 5g 6g 4r 4b 5r Phoenix",
        "Tr Jr Qr Kr Ar Tb Jb Qb Kb Ab Ts Js Qs Phoenix",
        "2r 2g 2b 2s 3r 3g 3b 3s 4r 4g 4b 4s 5r Phoenix",
        "8r 8g 9r 9b Tr Ts Jg Jb Qg Qs Kb Ks Ar Phoenix",
        "Dog Mahjong Phoenix Dragon",
        "4r 5r 6r 7r 8r 9s Ts Js Qs Ks",
        "2b 3b 4b 5b 6b 7g 8g 9g Tg Jg 7b Qg Phoenix",
    ],
)
def test_the_most_tangled_hands_have_the_same_leads(hand):
    assert compare(cards_of(hand), [], None, None, OFFICIAL)


@pytest.mark.parametrize("name", RULE_SETS)
def test_whole_deals_ask_the_same_and_score_the_same(name):
    rng, decisions = random.Random(f"deals {name}"), set()
    for _ in range(DEALS):
        twins = Twins.dealt(biased_deal(rng), rng.randrange(4), RULE_SETS[name])
        while twins.question is not OVER:
            decisions.add(twins.question.decision)
            twins.answer(any_answer(rng, twins.question))
    assert decisions >= {"grand", "tichu", "exchange", "play", "bomb"}


def test_the_comparison_notices_a_missing_an_extra_and_a_repeated_play():
    hand = cards_of("5r 5g Phoenix")
    legal = legal_plays(hand, None, None, OFFICIAL)
    listed = compare(hand, [], None, None, OFFICIAL)
    too_high = laid_on(readings([PHOENIX])[0], Play(frozenset(), "single", 9), OFFICIAL)
    for wrong in (listed[1:], [*listed, too_high], legal):
        with pytest.raises(AssertionError):
            assert_one_of_each_class(wrong, legal, hand, "")
