import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numba import njit
from scipy.stats import chisquare

import tichu_sim as ts
from seats import at_random, lineup
from tichu_sim.engine import state
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.studies.analyze.position_files import read_position
from tichu_sim.studies.playouts.beliefs import Beliefs
from tichu_sim.studies.playouts.questions import opening_question, question_at
from tichu_sim.toolkit import belief_network, evidence, shares
from unseen_cards import agrees, all_layouts

NEXT, PARTNER, PREVIOUS = 1, 2, 3


def flags(hands):
    """By card, in one more axis: 1 where the hand has it."""
    return np.asarray(hands)[..., None] >> np.arange(56) & 1


def chance_of(beliefs, seat, card):
    return beliefs.chances()[seat, ts.parse_cards(card).bit_length() - 1]


def typed(tmp_path, text):
    (tmp_path / "position.toml").write_text(text)
    return Beliefs(read_position(tmp_path / "position.toml")[0])


def test_layouts_and_chances_agree_with_all_that_the_seat_knows():
    def look(view, hook):
        chances, layouts = ts.card_chances(view), ts.believed_layouts(view, 2)
        assert np.allclose(chances.sum(axis=1), view.counts) and chances.min() >= 0
        unseen = flags(view.unseen) * (0.5 if hook == "grand" else 1)
        assert np.allclose(chances.sum(axis=0), flags(view.hand) + unseen)
        truth = np.roll(table.board.deal.hands, -table.board.deal.actor)
        assert chances[flags(truth) == 1].min() > 0
        for layout in layouts.tolist():
            assert layout[0] == view.hand and not sum(layout[1:]) & ~view.unseen
            assert tuple(hand.bit_count() for hand in layout) == view.counts
            assert sum(layout).bit_count() == sum(view.counts)
            assert agrees(view, layout)
        wishes.append(view.wish)

    wishes, table = [], lineup(at_random(look))
    table.play_deals(0, 50)
    assert np.count_nonzero(wishes) > 50


def test_layouts_are_drawn_with_the_chances_that_are_given():
    def look(view, hook):
        if len(view.history) % 7 == 1 and not view.wish:
            chances, drawn = ts.card_chances(view), flags(ts.believed_layouts(view, 1000))
            error = np.sqrt(chances * (1 - chances) / 1000)
            assert (abs(drawn.mean(axis=0) - chances) <= 5 * error + 0.002 * (error > 0)).all()
            checked.append(hook)

    checked = []
    lineup(replace(at_random(look), wish=None)).play_deals(0, 6)
    assert len(checked) > 30


def test_under_a_wish_every_possible_layout_is_drawn_and_no_other():
    def play(view):
        if view.wish and view.unseen.bit_count() <= 6 and len(checked) < 5:
            layouts = list(all_layouts(view))
            possible = {layout for layout in layouts if agrees(view, layout)}
            if 1 < len(possible) < len(layouts):
                drawn = set(map(tuple, ts.believed_layouts(view, 50_000).tolist()))
                assert drawn == possible
                checked.append(view.wish)
        late = [i for i, play in enumerate(view.plays) if not play.cards & ts.MAHJONG]
        return late[-1] if late and view.counts[0] > 3 else view.random_below(len(view.plays))

    checked, table = [], lineup(replace(at_random(), play=play))
    for first in range(0, 2000, 50):
        if len(checked) < 5:
            table.play_deals(first, 50)
    assert len(checked) == 5


def test_chances_and_draws_are_those_of_all_layouts_weighed_one_by_one():
    class Seen:
        hand, unseen, counts = 0, ts.parse_cards("Dog 5r 5g 5b 9r 9g Dragon"), (0, 3, 2, 2)

    five, found = ts.parse_cards("5s"), new_record(shares.SHARES)
    log_odds, chances = new_record(shares.BY_SIZE), new_record(shares.BY_SIZE)
    log_odds["values"] = np.random.default_rng(0).normal(0, 0.5, log_odds["values"].shape)
    most = [[shares.count_in(Seen.unseen, group) for group in range(shares.GROUPS)]] * 3
    found["bounds"] = Seen.unseen, (0, five, 0), Seen.counts[1:], most
    found["bounds"]["most"][0, 9] = 1
    weights, expected = {}, np.zeros_like(log_odds["values"])
    for _, first, second, third in all_layouts(Seen):
        hands = first, second | five, third
        sizes = np.array([[shares.count_in(h, g) for g in range(shares.GROUPS)] for h in hands])
        if sizes[0, 9] <= 1:
            held = sizes[..., None] == np.arange(shares.SIZES)
            weights[hands] = math.exp(log_odds["values"][held].sum())
            expected += weights[hands] * held
    total = sum(weights.values())
    shares.weigh_layouts(found, log_odds)
    shares.find_chances(chances, found)
    assert np.allclose(chances["values"], expected / total)

    hands, stream, drawn = new_record(shares.HANDS), lineup("greedy").board.seats[0]["stream"], []
    for _ in range(20_000):
        shares.draw_shares(hands, 0, found, stream)
        drawn.append(tuple(hands["cards"][1:].tolist()))
    counts = Counter(drawn)
    assert set(counts) <= set(weights)
    due = [len(drawn) * weight / total for weight in weights.values()]
    assert chisquare([counts[layout] for layout in weights], due).pvalue > 0.001


def test_the_network_is_its_plain_twin():
    with np.load(Path(belief_network.__file__).with_name("beliefs.npz")) as file:
        w = {name: file[name].astype(float) for name in file}
    rng, inputs = np.random.default_rng(0), new_record(evidence.EVIDENCE)
    raw = inputs.base.view(np.uint8)
    raw[:] = rng.integers(0, 32, len(raw)) * (rng.random(len(raw)) < 0.2)
    seats, groups = np.split(raw / evidence.ONE, [inputs["seats"].nbytes])
    trunk = np.maximum(seats.reshape(3, 1, -1) @ w["trunk"] + w["trunk_bias"], 0)
    joint = groups.reshape(3, shares.GROUPS, -1) @ w["group"] + w["group_bias"]
    last = np.maximum(joint + trunk @ w["context"], 0) @ w["head"] + w["head_bias"]
    direct = (trunk @ w["direct"] + w["direct_bias"]).reshape(3, shares.GROUPS, -1)
    bounds, log_odds = new_record(shares.BOUNDS), new_record(shares.BY_SIZE)
    bounds["room"], bounds["most"] = 1, 1
    belief_network.find_log_odds(log_odds, inputs, bounds)
    expected = np.maximum(last, 0) @ w["odds"] + direct
    assert np.allclose(log_odds["values"][..., 1:], expected, atol=1e-4)


def guesses_in(strategy, deals):
    """For each free card and other seat: the belief, the chance by counting, and the truth."""
    table, rows = lineup(strategy), []
    for number in range(0, 2 * deals, 2):
        for position, _ in table.record(number).steps():
            if position.decision == state.PLAY and position.event_count % 5 == 0:
                question = question_at(position, position.actor, state.PLAY)
                hidden = np.array(position.hands) & ~np.array(question.known)
                truth = flags(np.roll(hidden, -question.seat)[1:])
                counting = truth.sum(axis=1, keepdims=True) / max(truth.sum(), 1) + 0 * truth
                guesses = np.stack([Beliefs(question).chances()[1:], counting, truth], axis=-1)
                rows.append(guesses[:, truth.any(axis=0)].reshape(-1, 3))
    return np.concatenate(rows).T


@pytest.mark.parametrize("strategy", ["neural@1", "heuristic@1"])
def test_beliefs_beat_counting_and_come_true_as_often_as_they_say(strategy):
    beliefs, counting, truth = guesses_in(strategy, 150)
    assert np.square(beliefs - truth).sum() < 0.94 * np.square(counting - truth).sum()
    for fifth in range(5):
        chosen = np.minimum(beliefs // 0.2, 4) == fifth
        assert truth[chosen].mean() == pytest.approx(beliefs[chosen].mean(), abs=0.07)


@njit
def guess(view):
    return ts.card_chances(view), ts.believed_layouts(view, 3)


def test_the_hidden_hands_make_no_difference():
    def play(view):
        deal = table.board.deal
        stream, hands = table.board.seats[deal.actor]["stream"], deal.hands.copy()
        start, first = stream["state"], guess(view)
        stream["state"] = start
        deal.hands, deal.dealt, deal.first_eight, deal.gifts = 0, 0, 0, 0
        second = ts.card_chances(view), ts.believed_layouts(view, 3)
        deal.hands = hands
        assert all(map(np.array_equal, first, second))
        return view.random_below(len(view.plays))

    table = lineup(ts.Strategy("blind", play=play))
    table.play_deals(0, 2)


def test_a_question_gives_the_beliefs_of_its_view():
    seen = []
    table = lineup(at_random(lambda view, hook: hook == "play" and seen.append(guess(view)[0])))
    for number in range(6):
        seen.clear()
        asked = [
            Beliefs(question_at(position, position.actor, state.PLAY)).chances()
            for position, _ in table.record(number).steps()
            if position.decision == state.PLAY and len(position.plays()) > 1
        ]
        assert np.array_equal(asked, seen)


def test_a_seat_with_one_card_that_passed_on_a_three_holds_the_three(tmp_path):
    position = """
        hand = "6r 9g"
        trick = ["me: 3g", "next: pass", "previous: 5s"]
        unseen = "3r Tg Kb"
        next.cards = 1
        partner.cards = 0
        previous.cards = 2
    """
    beliefs = typed(tmp_path, position)
    assert chance_of(beliefs, NEXT, "3r") > 0.95
    assert (beliefs.layouts(200, seed=1)[:, NEXT] == ts.parse_cards("3r")).mean() > 0.9


UNMET_WISH = """
    hand = "2r 3g"
    trick = ["next: 5r 5g", "partner: pass", "previous: pass"]
    wish = 9
    unseen = "{} 4s Js Qs Ks Phoenix"
    next = {{ cards = 3, holds = "Ab" }}
    partner.cards = 3
    previous.cards = 2
"""


def test_a_typed_position_keeps_its_known_cards_and_its_unmet_wish(tmp_path):
    beliefs = typed(tmp_path, UNMET_WISH.format("9r 9g"))
    layouts, nines = beliefs.layouts(500, seed=1), ts.cards_of_rank(9)
    assert chance_of(beliefs, NEXT, "Ab") == 1 and (layouts[:, NEXT] & ts.parse_cards("Ab")).all()
    assert np.array_equal(layouts, beliefs.layouts(500, seed=1))
    assert (layouts[:, NEXT] & ts.PHOENIX).all() and not (layouts[:, NEXT] & nines).any()
    assert (np.bitwise_count(layouts[:, PARTNER:] & nines) == 1).all()


def test_a_position_that_no_layout_fits_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no layout"):
        typed(tmp_path, UNMET_WISH.format("9r 9g 9b").replace("4s ", ""))


@pytest.mark.parametrize("decision", [state.EARLY_TICHU, state.EXCHANGE, state.TICHU])
def test_a_grand_tichu_draws_the_dragon(decision):
    hand = ts.parse_cards("2r 3g 4b 5s 6r 7g 8b 9s Tr Jg Qb Ks Kr Ag")
    beliefs = Beliefs(opening_question(ts.Rules(), decision, hand, {PREVIOUS: 2}))
    assert chance_of(beliefs, PREVIOUS, "Dragon") > 0.55
