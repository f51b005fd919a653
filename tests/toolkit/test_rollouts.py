from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

import tichu_sim as ts
from seats import at_random, lineup, player
from tichu_sim.plugins.faults import StrategyFault
from unseen_cards import agrees, all_layouts


def test_layouts_agree_with_all_that_the_seat_knows():
    def look(view, hook):
        layout = ts.sample_layout(view)
        assert layout[0] == view.hand and not sum(layout[1:]) & ~view.unseen
        assert tuple(hand.bit_count() for hand in layout) == view.counts
        assert sum(layout).bit_count() == sum(view.counts)
        assert agrees(view, layout)
        wishes.append(view.wish)

    wishes = []
    lineup(at_random(look)).play_deals(0, 150)
    assert np.count_nonzero(wishes) > 100


def test_layouts_are_uniform_among_those_that_agree():
    def look(view, hook):
        if view.wish and view.unseen.bit_count() <= 7 and len(chances) < 8:
            layouts = list(all_layouts(view))
            possible = [layout for layout in layouts if agrees(view, layout)]
            if 1 < len(possible) < len(layouts):
                drawn = Counter(ts.sample_layout(view) for _ in range(30 * len(possible)))
                assert set(drawn) == set(possible)
                chances.append(chisquare(list(drawn.values())).pvalue)

    def play(view):
        look(view, "play")
        late = [i for i, play in enumerate(view.plays) if not play.cards & ts.MAHJONG]
        return late[-1] if late and view.counts[0] > 3 else view.random_below(len(view.plays))

    chances = []
    lineup(replace(at_random(), play=play)).play_deals(0, 1500)
    assert len(chances) == 8 and min(chances) > 0.001


def test_a_rollout_on_the_true_layout_is_the_true_deal():
    """`caller` uses no chance, so imagining the deal and playing it must come to the same."""

    def hook(view):
        choice = ts.suggest(view)
        if view.exchanged:
            deal = table.board.deal
            truth = tuple(np.roll(deal.hands, -deal.actor).tolist())
            foreseen.add(ts.rollout(view, truth, choice, 0) * (-1) ** int(deal.actor))
        return choice

    hooks = dict.fromkeys(("grand", "tichu", "play", "bomb", "wish", "gift"), hook)
    echo = ts.Strategy("echo", exchange=lambda view: ts.suggest_exchange(view), **hooks)
    table = lineup(player(echo, model="caller"))
    for number in range(0, 40, 2):
        foreseen = set()
        row = table.play_deals(number, 1)
        assert row == lineup("caller").play_deals(number, 1)
        assert foreseen == {row["score"][0, 0] - row["score"][0, 1]}


def test_rollouts_before_the_play_deal_the_rest_and_count_the_call():
    def grand(view):
        layout = ts.sample_layout(view)
        gains.add(ts.rollout(view, layout, True, 7) - ts.rollout(view, layout, False, 7))
        return False

    def exchange(view):
        gifts = ts.suggest_exchange(view)
        assert abs(ts.rollout(view, ts.sample_layout(view), gifts, 0)) <= 200
        return gifts

    gains = set()
    lineup(player(ts.Strategy("x", grand=grand, exchange=exchange), "greedy")).play_deals(0, 10)
    assert gains == {-200, 200}


def test_the_shortlist_is_the_players_order_of_preference():
    def play(view):
        order = ts.shortlist(view, 10_000).tolist()
        assert sorted(order) == list(range(len(view.plays)))
        assert ts.shortlist(view, 2).tolist() == order[:2] and order[0] == ts.suggest(view)
        if view.top.kind == "pair" and view.owner != 2 and not view.hand & ts.PHOENIX:
            checked.append(order == [*range(1, len(order)), 0])
        return order[0]

    checked = []
    lineup(player(ts.Strategy("x", play=play), "greedy")).play_deals(0, 10)
    assert checked and all(checked)


@pytest.mark.parametrize(
    ("play", "model", "message"),
    [
        (lambda view: ts.suggest(view), None, "no player for its rollouts"),
        (lambda view: ts.rollout(view, (view.hand, 0, 0, 0), 0, 0), "greedy", "a layout is"),
        (lambda view: ts.rollout(view, ts.sample_layout(view), 9999, 0), "greedy", "not a legal"),
    ],
)
def test_misuse_is_explained(play, model, message):
    with pytest.raises(StrategyFault, match=message):
        lineup(player(ts.Strategy("x", play=play), model)).play_deals(0, 1)


ASKS = {"grand": lambda view: bool(ts.suggest(view))}


@pytest.mark.parametrize(
    ("hooks", "models_hooks", "message"),
    [
        (
            ASKS,
            {"grand": lambda view: {}["x"]},
            "KeyError",
        ),
        (
            ASKS,
            {"grand": lambda view: 7},
            "rollouts gave",
        ),
        (
            {"wish": lambda view: ts.rollout(view, ts.sample_layout(view), None, 0)},
            {"play": lambda view: 999},
            "rollouts gave",
        ),
    ],
)
def test_a_failing_player_is_the_fault_of_whoever_asked_it(hooks, models_hooks, message):
    asker = player(ts.Strategy("asker", **hooks), ts.Strategy("model", **models_hooks))
    with pytest.raises(StrategyFault, match=message) as caught:
        lineup("random", asker).play_deals(0, 20)
    assert caught.value.seat % 2 == 1


def test_a_players_rollouts_mean_the_shortened_list_of_plays():
    def last_resort(view):
        with pytest.raises(ValueError, match="not a legal answer"):
            ts.rollout(view, ts.sample_layout(view), len(view.plays), 0)
        lengths.add(len(view.plays))
        return 0

    lengths = set()
    model = player(ts.Strategy("model", play=last_resort), "greedy")
    asker = ts.Strategy("asker", play=lambda view: ts.shortlist(view, 3)[0])
    lineup(player(asker, model)).play_deals(0, 1)
    assert len(lengths) > 2
