"""Seeded, so these are no matter of luck. docs/ladder.md has the figures from larger runs."""

from pathlib import Path

import numpy as np
import pytest
from numba import njit

from seats import lead, lineup, player
from tichu_sim.engine.rows import A_WON
from tichu_sim.plugins.loading import load_strategy
from tichu_strategies.neural.layers import layer, readout


def test_it_beats_heuristic_in_deals_and_in_games():
    assert lead("neural", "heuristic", 6000) > 50
    assert (lineup("neural", "heuristic").play_games(0, 400, 100)["game_end"] == A_WON).sum() > 280


@pytest.mark.parametrize("rival", ["greedy", "random"])
def test_it_beats_the_baselines_by_more_than_heuristic_does(rival):
    assert lead("neural", rival, 3000) > lead("heuristic", rival, 20_000) + 4


def test_search_can_take_it_as_its_player():
    idle = player("search", "neural", rollouts=0)
    assert (lineup(idle).play_deals(0, 50) == lineup("neural").play_deals(0, 50)).all()
    busy = lineup(player("search", "neural", rollouts=32, horizon=16, trust=0)).play_deals(0, 20)
    assert (busy != lineup("neural").play_deals(0, 20)).any()


def test_its_weights_are_small():
    assert Path(load_strategy("neural").weights.file).stat().st_size < 2_000_000


@pytest.mark.parametrize("kind", [np.uint8, np.float32])
def test_a_layer_is_a_product_of_matrices(kind):
    apply, read = layer(128, 512), readout(512)

    @njit
    def both(source, matrix, start, target, column):
        apply(source, matrix, start, target)
        return read(target, column)

    generator, target = np.random.default_rng(1), np.empty(512, np.float32)
    matrix = generator.normal(size=(128, 512)).astype(np.float32)
    start, column = generator.normal(size=(2, 512)).astype(np.float32)
    for source in (np.zeros(128), np.full(128, 255), generator.integers(-100, 100, 128)):
        source = source.astype(kind)
        score = both(source, matrix.ravel(), start, target, column)
        expected = start + source.clip(min=0).astype(float) @ matrix
        np.testing.assert_allclose(target, expected, atol=0.01)
        assert score == pytest.approx(expected.clip(min=0) @ column, rel=1e-4)
