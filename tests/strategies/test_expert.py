"""`expert`, on the weights that version 2 of `neural` has reached."""

import numpy as np
import pytest

from manual import ROOT
from seats import lead, lineup
from tichu_sim.engine.rules import PRESETS
from tichu_sim.plugins.bases import inheriting
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.weight_files import flatten
from tichu_sim.studies.train.arrays import fresh
from tichu_strategies.expert import strategy
from tichu_strategies.expert.racing import PRIOR_SQUARES, lead_of
from tichu_strategies.neural_2.network import WEIGHTS


@pytest.fixture(scope="module")
def neural():
    return build_player(
        PlayerSpec("neural", weights=str(ROOT / "configs/checkpoints/neural-2.npz"))
    )


@pytest.fixture
def expert(neural):
    whole = inheriting(strategy, neural.strategy)
    return lambda **params: Player(whole, params, weights=neural.weights, base=neural)


@pytest.mark.parametrize("rules", PRESETS.values(), ids=PRESETS)
def test_without_a_budget_it_plays_as_the_network(expert, neural, rules):
    idle = lineup(expert(effort=0, endgame=0), rules=rules).play_games(0, 4, 100)
    assert np.array_equal(idle, lineup(neural, rules=rules).play_games(0, 4, 100))


@pytest.mark.parametrize("rules", PRESETS.values(), ids=PRESETS)
def test_its_search_changes_deals_and_repeats(expert, neural, rules):
    rows = lineup(expert(effort=1000), rules=rules).play_deals(0, 6)
    assert not np.array_equal(rows, lineup(neural, rules=rules).play_deals(0, 6))
    assert np.array_equal(rows[4:], lineup(expert(effort=1000), rules=rules).play_deals(4, 2))


def test_exact_endgames_alone_beat_the_network(expert, neural):
    assert lead(expert(effort=0), neural, 2000) > 0


def test_rollouts_alone_make_up_for_a_network_that_knows_nothing(neural):
    """Over trained weights, the gain takes thousands of deals: benchmarks/fit_expert.py has it."""
    weights = flatten(WEIGHTS, fresh(WEIGHTS, 1))
    novice, whole = Player(neural.strategy, weights=weights), inheriting(strategy, neural.strategy)
    searcher = Player(whole, {"effort": 2000, "endgame": 0}, weights=weights, base=novice)
    assert lead(searcher, novice, 100) > 0


def test_rollouts_outweigh_the_network_as_a_normal_posterior_would():
    costs, error = np.array([0.0, 10.0]), 30.0
    assert lead_of(np.empty((0, 2)), costs, error, 1, 0) == pytest.approx((-10, error))
    points = np.random.default_rng(1).normal([0, 20], 80, (40, 2))
    gains = points[:, 1] - points[:, 0]
    precisions = np.array([error**-2, 40 / (gains.var() + PRIOR_SQUARES / 40)])
    expected = np.average([-10, gains.mean()], weights=precisions), precisions.sum() ** -0.5
    assert lead_of(points, costs, error, 1, 0) == pytest.approx(expected)
