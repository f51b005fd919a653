"""The fork, the sample and its weights, against what is known without them."""

from itertools import product
from math import comb, prod

import numpy as np
import pytest

import tichu_sim as ts
from running import write_bot
from tichu_sim.engine.state import DEAL
from tichu_sim.engine.streams import STREAM, open_stream
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.studies.calls.people import rule_of_thumb
from tichu_sim.studies.calls.sampling import deal_around

MOMENTS = [(None, 200), ("before_exchange", 100), ("first_turn", 100)]


def is_near(estimate, truth):
    """Within twice the interval, four standard errors, for many are compared."""
    return abs(estimate["value"] - truth) <= estimate["high"] - estimate["low"]


@pytest.mark.parametrize("strategy", ["greedy", "random"])
@pytest.mark.parametrize(("when", "stake"), MOMENTS)
def test_a_call_that_nobody_minds_gains_its_stake_or_loses_it(study, strategy, when, stake):
    """With `random`, this holds only if both branches draw from the same streams."""
    results = study(strategy, 700, when=when)
    deals = results.deals
    assert len(deals) == 700
    assert (deals.made == deals.made_uncalled).all()
    assert (deals.gain == np.where(deals.made, stake, -stake)).all()
    for group in results.summary["groups"]:
        if group["gain"]:
            expected = stake * (2 * group["success"]["value"] - 1)
            assert group["gain"]["value"] == pytest.approx(expected, abs=1e-9)


def test_a_call_that_nobody_minds_needs_an_even_chance(grand):
    needed = grand.summary["break_even"]
    assert needed["value"] == pytest.approx(0.5, abs=0.003)
    assert needed["low"] < 0.5 < needed["high"]


def test_the_rule_of_thumb_fires_on_the_published_share_of_all_hands():
    sizes = {"aces": 4, "kings": 4, "dragon": 1, "phoenix": 1, "mahjong": 1, "dog": 1}
    held = [one for one in product(*(range(n + 1) for n in sizes.values())) if sum(one) <= 8]
    hands = [prod(map(comb, sizes.values(), one)) * comb(44, 8 - sum(one)) for one in held]
    fires = rule_of_thumb(dict(zip(sizes, np.array(held, np.int8).T, strict=True)))
    assert np.average(fires, weights=hands) == pytest.approx(0.0912116, abs=5e-8)


def test_the_weights_undo_the_oversampling(grand):
    [thumb] = (one for one in grand.summary["rules"] if one["rule"] == "thumb")
    assert is_near(thumb["call_rate"], 0.0912116)
    assert rule_of_thumb({name: grand.deals[name].to_numpy() for name in grand.deals}).mean() > 0.3


@pytest.mark.parametrize("cards", [8, 14])
def test_groups_and_bombs_have_their_exact_shares(study, grand, cards):
    summary = (grand if cards == 8 else study("greedy", 20_000, when="before_exchange")).summary
    odds = ts.odds(cards)
    exact = odds.tables["high_cards"].set_index(["aces", "dragon", "phoenix"]).chance
    for group in summary["groups"]:
        assert is_near(group["share"], exact[group["aces"], group["dragon"], group["phoenix"]])
        assert group["hands"] > summary["deals"] / 1000
    rows = {(one["among"], one["by"], one["level"]): one for one in summary["breakdowns"]}
    assert is_near(
        rows["all", "bomb", "yes"]["share"], odds.summary["bomb"] / odds.summary["hands"]
    )
    assert is_near(rows["all", "dog", "yes"]["share"], cards / 56)


@pytest.mark.parametrize("when", [None, "first_turn"])
def test_among_four_equal_seats_each_is_first_out_a_quarter_of_the_time(study, grand, when):
    deals = (study("greedy", 20_000, when=when) if when else grand).deals
    assert np.average(deals.made, weights=deals.weight) == pytest.approx(0.25, abs=0.015)
    assert deals.made.mean() > 0.3


@pytest.mark.parametrize("size", [8, 14])
def test_the_rest_of_the_deal_is_whole_and_fair(size):
    hand = ts.parse_cards("Dragon Ar Ag 2r 3r 4g 9s Ks" + " 5b 6b 7b 8g Jr Qr" * (size == 14))
    deal, stream, phoenixes = new_record(DEAL), new_record(STREAM), np.zeros(4)
    for number in range(2000):
        open_stream(stream, 0, number, 0)
        deal_around(deal, stream, hand)
        dealt, first = deal["dealt"].tolist(), deal["first_eight"].tolist()
        assert sum(dealt) == 2**56 - 1
        assert [one.bit_count() for one in dealt + first] == [14] * 4 + [8] * 4
        assert all(eight & ~whole == 0 for eight, whole in zip(first, dealt, strict=True))
        assert (first if size == 8 else dealt)[0] == hand
        phoenixes += [bool(one & ts.PHOENIX) for one in dealt]
    unseen = np.array([14 - size, 14, 14, 14])
    assert phoenixes / 2000 == pytest.approx(unseen / unseen.sum(), abs=0.04)


def test_the_features_are_those_of_the_hand_at_the_decision(study):
    for row in study(deals=300, when="first_turn").deals.itertuples():
        cards = ts.format_cards(row.hand).split()
        ranks = [card[0] for card in cards if len(card) == 2]
        plan = ts.plan_hand(row.hand)
        singles = [card[0] for card in ts.format_cards(plan.singles).split() if len(card) == 2]
        assert len(cards) == 14
        assert (row.aces, row.kings) == (ranks.count("A"), ranks.count("K"))
        for name in ("dragon", "phoenix", "dog", "mahjong"):
            assert getattr(row, name) == (name.capitalize() in cards)
        assert row.bomb == bool(ts.bomb_cards(row.hand))
        assert row.plays == plan.plays
        assert row.low_singles == sum(rank not in "QKA" for rank in singles)


@pytest.mark.parametrize(
    ("when", "later_tichu", "calls_later"),
    [
        (None, None, True),
        (None, False, False),
        ("before_exchange", None, True),
        ("before_exchange", False, False),
        ("first_turn", None, False),
        ("first_turn", True, True),
    ],
)
def test_what_not_calling_means(study, tmp_path, when, later_tichu, calls_later):
    body = "def tichu(view): return True\ndef play(view): return 0  # passes, so is asked again"
    bot = write_bot(tmp_path, "eager", body, "tichu=tichu, play=play")
    results = study(bot, 20, when=when, later_tichu=later_tichu)
    deals, stake = results.deals, 100 if when else 200
    assert results.summary["later_tichu"] == deals.called_later.any() == calls_later
    at_risk = np.where(deals.called_later, stake - 100, stake)
    assert (deals.gain == np.where(deals.made, at_risk, -at_risk)).all()


def test_the_others_hear_the_call(study, tmp_path):
    body = "def tichu(view): return view.calls[2] != 0"
    deals = study(write_bot(tmp_path, "echo", body, "tichu=tichu"), 100).deals
    # The partner answers the call with its own, which is lost whenever the first is made.
    assert set(deals.gain[deals.made]) == {200 - 100}
    assert set(deals.gain[~deals.made]) == {-200 - 100, -200 + 100}


def test_calls_heard_are_those_before_the_seat_in_a_random_order(study, tmp_path):
    deals = study(write_bot(tmp_path, "loud", "def grand(view): return True", "grand=grand")).deals
    assert deals.opponent_called.mean() == pytest.approx(3 / 4, abs=0.04)
    assert deals.partner_called.mean() == pytest.approx(2 / 4, abs=0.04)


def test_house_rules_decide_what_makes_a_call(study):
    deals = study("greedy", 4000, call="tichu", rules="greek").deals
    assert (deals.gain == np.where(deals.made, 100, -100)).all()
    assert np.average(deals.made, weights=deals.weight) > 0.35  # before the partner, not first
