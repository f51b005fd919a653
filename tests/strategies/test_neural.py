"""Seeded, so these are no matter of luck. docs/ladder.md has the figures from larger runs."""

from pathlib import Path

import numpy as np
import pytest
from numba import njit

from manual import ROOT
from running import play
from seats import lead, lineup, player
from tichu_sim.engine.rows import A_WON
from tichu_sim.engine.rules import PRESETS
from tichu_sim.plugins.loading import load_strategy
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_strategies.neural.layers import layer, readout

both_versions = pytest.mark.parametrize("neural", ["neural@1", "neural@2"])


def games_won(one, other, games):
    return (lineup(one, other).play_games(0, games, 100)["game_end"] == A_WON).sum()


@both_versions
def test_it_beats_heuristic_in_deals_and_in_games(neural):
    assert lead(neural, "heuristic", 6000) > 50
    assert games_won(neural, "heuristic", 400) > 280


def test_the_second_version_beats_the_first():
    assert all(lead("neural@2", "neural@1", 4000, rules) > 10 for rules in PRESETS.values())
    assert games_won("neural@2", "neural@1", 400) > 230


def test_the_checkpoint_goes_on_from_the_weights_that_are_built_in():
    checkpoint = ROOT / "configs/checkpoints/neural-2.npz"
    trained = build_player(PlayerSpec("neural", weights=str(checkpoint)))
    assert trained.weights.tobytes() == player("neural@2").weights.tobytes()


@both_versions
@pytest.mark.parametrize("rival", ["greedy", "random"])
def test_it_beats_the_baselines_by_more_than_heuristic_does(neural, rival):
    assert lead(neural, rival, 3000) > lead("heuristic", rival, 20_000) + 4


def test_search_can_take_it_as_its_player():
    idle = player("search", "neural", rollouts=0)
    assert (lineup(idle).play_deals(0, 50) == lineup("neural").play_deals(0, 50)).all()
    busy = lineup(player("search", "neural", rollouts=32, horizon=16, trust=0)).play_deals(0, 100)
    assert (busy != lineup("neural").play_deals(0, 100)).any()


@both_versions
def test_its_weights_are_small(neural):
    assert Path(load_strategy(neural).weights.file).stat().st_size < 2_000_000


def test_another_strategy_can_borrow_its_hooks_and_weights(tmp_path, no_figures):
    (bot := tmp_path / "shy.py").write_text(
        "from dataclasses import replace\nfrom tichu_strategies import neural\n"
        "strategy = replace(neural.strategy, name='shy', grand=None, tichu=None)"
    )
    [pairing] = play(tmp_path / "run", [bot, "random"]).summary["pairings"]
    assert pairing["points_per_deal"]["low"] > 150


@pytest.mark.parametrize(("kind", "width"), [(np.uint8, 384), (np.float32, 512)])
def test_a_layer_is_a_product_of_matrices(kind, width):
    apply, read = layer(128, width), readout(256)

    @njit
    def both(source, matrix, start, target, column):
        apply(source, matrix, start, target)
        return read(target, column)

    generator, target = np.random.default_rng(1), np.zeros(2 * width, np.float32)
    matrix = generator.normal(size=(128, width)).astype(np.float32)
    start, column = generator.normal(size=(2, width)).astype(np.float32)
    for source in (np.zeros(128), np.full(128, 255), generator.integers(-100, 100, 128)):
        source = source.astype(kind)
        score = both(source, matrix.ravel(), start, target, column)
        expected = start + source.clip(min=0).astype(float) @ matrix
        np.testing.assert_allclose(target, [*expected, *[0] * width], atol=0.01)
        assert score == pytest.approx(expected[:256].clip(min=0) @ column[:256], rel=1e-4)
