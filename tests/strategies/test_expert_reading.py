"""How `expert` reads the other seats, and the layouts that it draws from that."""

from collections import Counter

import numpy as np
import pytest

import tichu_sim as ts
from manual import ROOT
from seats import at_random, lineup, player
from tichu_sim.engine.state import PLAY
from tichu_sim.jit.intrinsics import python_address
from tichu_sim.plugins.bases import inheriting
from tichu_sim.plugins.seating import Player
from tichu_sim.studies.analyze.position_files import read_position
from tichu_sim.studies.playouts.beliefs import Beliefs
from tichu_strategies.cards import DECK
from tichu_strategies.expert.actions import actions_of
from tichu_strategies.expert.holdings import breaks_wish, ranks_that_beat
from tichu_strategies.expert.layouts import begin_chains, next_layouts, read_hand
from tichu_strategies.expert.reading import log_likelihood, reading_of
from unseen_cards import agrees, all_layouts, beats

OTHERS = (1, 2, 3)
NOT_TURNS = ("grand", "tichu", "exchange", "wish", "trick", "gift")


def watch(look, deals, against="neural@2"):
    """Show `look` each turn of two seats that play as the network, with the true hands."""

    def play(view):
        look(view, np.roll(table.board.deal.hands, -table.board.deal.actor).tolist())
        return ts.suggest(view)

    watcher = ts.Strategy("watcher", play=play, base="neural@2")
    table = lineup(build(watcher), against)
    table.play_deals(0, deals)


def build(strategy):
    network = player("neural@2")
    return Player(inheriting(strategy, network.strategy), weights=network.weights, base=network)


def flags(hands):
    return np.asarray(hands)[..., None] >> np.arange(56) & 1


def drawn(view, chains, steps, swaps=50):
    chains = begin_chains(view, chains, swaps)
    return np.concatenate([next_layouts(view, chains).copy() for _ in range(steps)])


def test_each_action_knows_the_cards_of_its_time_and_what_would_have_beaten_the_top():
    def look(view, hook):
        if hook != "play" or len(view.history) % 9:
            return
        history, hands = (
            list(view.history),
            np.roll(table.board.deal.hands, -table.board.deal.actor),
        )
        for seat in OTHERS:
            for action in actions_of(view, seat)[1:]:
                before, event = history[: action["time"]], history[action["time"]]
                turns = [one for one in before if one.kind not in NOT_TURNS]
                hand = int(hands[seat] | action["later"])
                assert (event.seat, event.cards) == (seat, action["cards"])
                assert action["unplayed"] == DECK - sum(one.cards for one in turns)
                assert action["later"] == view.played[seat] & action["unplayed"]
                assert action["bombs"] or not breaks_wish(hand, action)
                kinds["left a wish"] += action["left_wish"]
                if action["floor"] > 1:
                    top = next(one for one in reversed(turns) if one.cards)
                    check_answers(hand, action, top)

    def check_answers(hand, action, top):
        if top.kind in ("pair", "triple", "stairs", "straight"):
            plays = [one for one in ts.legal_plays(hand) if one.kind == top.kind]
            wanted = {one.rank for one in plays if beats(one, top)}
            found = sum(ranks_that_beat(hand, action))
            if not ts.bomb_cards(hand):  # a straight flush is not listed as a straight
                assert {rank for rank in range(2, 15) if found & ts.cards_of_rank(rank)} == wanted
                kinds[top.kind] += bool(wanted)

    kinds, table = Counter(), lineup(at_random(look), "heuristic")
    table.play_deals(0, 150)
    assert all(kinds[kind] for kind in ("pair", "triple", "stairs", "straight", "left a wish"))


def test_the_layouts_keep_what_is_known_and_hardly_ever_overlook_a_wish():
    def look(view, _):
        for layout in drawn(view, 4, 1).tolist():
            assert layout[0] == view.hand and sum(layout[1:]) == view.unseen
            assert tuple(hand.bit_count() for hand in layout) == view.counts
            assert not any(view.gave[seat] & view.unseen & ~layout[seat] for seat in OTHERS)
            if any(event.kind == "wish" for event in view.history):
                fits.append(agrees(view, layout))

    fits = []
    watch(look, 30)
    assert len(fits) > 1000 and np.mean(fits) > 0.99


def test_layouts_come_as_often_as_their_likelihood_says():
    def look(view, _):
        if 5 <= view.unseen.bit_count() <= 7 and view.counts.count(0) < 2 and len(gaps) < 8:
            known = [view.gave[seat] & view.unseen for seat in range(4)]
            layouts = [one for one in all_layouts(view) if not (known & ~np.array(one)).any()]
            readings = [reading_of(view, seat) for seat in OTHERS]
            weights = np.exp([sum(map(log_likelihood, readings, one[1:])) for one in layouts])
            exact = np.average(flags(layouts), 0, weights)
            assert abs(flags(drawn(view, 50, 100)).mean(0) - exact).max() < 0.04
            gaps.append(abs(flags(layouts).mean(0) - exact).max())

    gaps = []
    watch(look, 100)
    assert len(gaps) == 8 and max(gaps) > 0.3  # or equal weights would have passed


def test_the_cache_changes_no_likelihood():
    def look(view, _):
        chains = begin_chains(view, 4, 50)
        for layout in next_layouts(view, chains).tolist():
            for seat, reading in zip(OTHERS, chains.readings, strict=True):
                hand = layout[seat]
                values.append((read_hand(chains, seat, hand), log_likelihood(reading, hand)))

    values = []
    watch(look, 20)
    assert len(values) > 3000 and np.array_equal(*np.transpose(values))


def test_a_typed_position_has_nothing_to_read_and_still_gets_new_layouts():
    question = read_position(ROOT / "configs/position.toml")[0]
    beliefs = Beliefs(question)
    beliefs._seat.decision = PLAY
    layouts = drawn(ts.View(python_address(beliefs._seat)), 4, 25)
    assert len(np.unique(layouts, axis=0)) > 30  # four chains that stood still would give four


def test_without_swaps_each_layout_is_a_new_one_from_the_beliefs():
    def look(view, _):
        if 20 <= view.unseen.bit_count() <= 30:
            gaps.append(abs(flags(drawn(view, 4, 200, 0)).mean(0) - ts.card_chances(view)).mean())

    gaps = []
    watch(look, 3)
    assert gaps and max(gaps) < 0.02


@pytest.mark.parametrize("against", ["neural@1", "heuristic@1"])
def test_its_layouts_guess_better_than_the_beliefs_that_they_start_from(against):
    def look(view, hands):
        if sum(view.counts) <= 30:
            guesses = flags(drawn(view, 8, 8)).mean(0), ts.card_chances(view)
            errors.append([np.square(guess - flags(hands)).sum() for guess in guesses])

    errors = []
    watch(look, 60, against)
    read, believed = np.mean(errors, 0)
    assert read < 0.95 * believed
