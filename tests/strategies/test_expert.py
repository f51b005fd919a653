"""Seeded, so these are no matter of luck. docs/ladder.md has the figures from larger runs."""

import numpy as np
import pytest

from seats import lead, lineup, player
from tichu_sim.engine.rules import PRESETS
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.weight_files import weights_file
from tichu_sim.studies.train.arrays import fresh
from tichu_strategies.expert.racing import PRIOR_SQUARES, lead_of
from tichu_strategies.neural_2.network import WEIGHTS


@pytest.mark.parametrize("rules", PRESETS.values(), ids=PRESETS)
def test_without_a_budget_it_plays_as_the_network(rules):
    idle = lineup(player("expert", effort=0, endgame=0), rules=rules).play_games(0, 4, 100)
    assert np.array_equal(idle, lineup("neural@2", rules=rules).play_games(0, 4, 100))


@pytest.mark.parametrize("rules", PRESETS.values(), ids=PRESETS)
def test_its_search_changes_deals_and_repeats(rules):
    expert = player("expert", effort=1000)
    rows = lineup(expert, rules=rules).play_deals(0, 6)
    assert not np.array_equal(rows, lineup("neural@2", rules=rules).play_deals(0, 6))
    assert np.array_equal(rows[4:], lineup(expert, rules=rules).play_deals(4, 2))


def test_exact_endgames_alone_beat_the_network():
    assert lead(player("expert", effort=0), "neural@2", 2000) > 0


def test_rollouts_alone_make_up_for_a_network_that_knows_nothing(tmp_path):
    """Over trained weights, it takes thousands of deals to see the gain."""
    (file := tmp_path / "novice.npz").write_bytes(
        weights_file("neural", WEIGHTS, fresh(WEIGHTS, 1))
    )
    searcher = PlayerSpec("expert", {"effort": 2000, "endgame": 0}, weights=str(file))
    novice = PlayerSpec("neural", weights=str(file))
    assert lead(build_player(searcher), build_player(novice), 100) > 0


def test_rollouts_outweigh_the_network_as_a_normal_posterior_would():
    costs, error = np.array([0.0, 10.0]), 30.0
    assert lead_of(np.empty((0, 2)), costs, error, 1, 0) == pytest.approx((-10, error))
    points = np.random.default_rng(1).normal([0, 20], 80, (40, 2))
    gains = points[:, 1] - points[:, 0]
    precisions = np.array([error**-2, 40 / (gains.var() + PRIOR_SQUARES / 40)])
    expected = np.average([-10, gains.mean()], weights=precisions), precisions.sum() ** -0.5
    assert lead_of(points, costs, error, 1, 0) == pytest.approx(expected)
