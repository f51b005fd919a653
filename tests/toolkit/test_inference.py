from collections import Counter

import numpy as np

import tichu_sim as ts
from seats import lineup, player
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.toolkit import hindsight
from unseen_cards import agrees, all_layouts


def watch(model, look, deals):
    """Let the model play itself, and show `look` each turn with the true hands."""

    def play(view):
        deal = table.board.deal
        look(view, tuple(np.roll(deal.hands, -deal.actor).tolist()), table.board.seats[deal.actor])
        return ts.suggest(view)

    hooks = dict.fromkeys(("tichu", "bomb", "wish", "gift"), lambda view: ts.suggest(view))
    table = lineup(player(ts.Strategy("watcher", play=play, **hooks), model))
    for number in range(0, 2 * deals, 2):
        table.play_deals(number, 1)


def surprises(seat, layout):
    past = new_record(hindsight.HINDSIGHT)
    hindsight.look_back(past, seat, layout)
    others = [((seat.number + step) % 4, layout[step]) for step in (1, 2, 3)]
    return sum(hindsight.count_surprises(past, number, hand, 99) for number, hand in others)


def test_the_true_hands_explain_everything_and_most_others_do_not():
    def look(view, truth, seat):
        assert surprises(seat, truth) == 0
        if 15 < sum(view.counts) < 40:
            guesses.append(surprises(seat, ts.sample_layout(view)))

    guesses = []
    watch("caller", look, 30)
    assert np.count_nonzero(guesses) > 0.7 * len(guesses) > 100


def test_likely_layouts_are_possible_and_closer_to_the_truth():
    def look(view, truth, seat):
        for doubt, right in placed_right.items():
            layout = tuple(ts.likely_layouts(view, 1, doubt, 20)[0].tolist())
            assert tuple(hand.bit_count() for hand in layout) == view.counts
            assert sum(layout[1:]) == view.unseen and agrees(view, layout)
            right.append(sum((a & b).bit_count() for a, b in zip(layout, truth, strict=True)))

    placed_right = {0.1: [], 1.0: []}
    watch("heuristic", look, 15)
    assert np.mean(placed_right[0.1]) > np.mean(placed_right[1.0]) + 0.5


def test_the_chain_draws_layouts_in_proportion_to_their_weights():
    def look(view, truth, seat):
        if view.unseen.bit_count() == 6 and len(gaps) < 5:
            possible = [layout for layout in all_layouts(view) if agrees(view, layout)]
            weights = np.array([0.4 ** surprises(seat, layout) for layout in possible])
            if weights.max() > 2 * weights.min():
                drawn = Counter(map(tuple, ts.likely_layouts(view, 20_000, 0.4, 5).tolist()))
                shares = np.array([drawn[layout] for layout in possible]) / 20_000
                gaps.append(abs(shares - weights / weights.sum()).sum())

    gaps = []
    watch("greedy", look, 100)
    assert len(gaps) == 5 and max(gaps) < 0.08
