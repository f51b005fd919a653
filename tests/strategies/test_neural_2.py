"""Version 2 of the network: its layers, its inputs, and its growth from version 1."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numba import njit

from seats import at_random, lineup, player
from tichu_sim import Rules
from tichu_sim.engine.rules import CHOICES, PRESETS
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.weight_files import flatten
from tichu_sim.studies.train.arrays import FIRST_WEIGHTS, fresh, read_policy
from tichu_strategies import neural_2
from tichu_strategies.neural import options as first_options, questions, situation as first
from tichu_strategies.neural.questions import Question, option_at, option_count
from tichu_strategies.neural_2.network import WEIGHTS
from tichu_strategies.neural_2.options import OPTION_WIDTH, describe_option
from tichu_strategies.neural_2.situation import SITUATION_WIDTH, describe_situation

ODD_RULES = Rules(wish=False, double_win=False, mahjong_points=1, target_score=1)
TOPICS = {"grand": questions.GRAND, "tichu": questions.TICHU, "exchange": questions.TO_PARTNER}
TOPICS |= {"play": questions.PLAY, "bomb": questions.BOMB}
TOPICS |= {"wish": questions.WISH, "gift": questions.GIFT}
FIRST_SITUATION, FIRST_OPTION = first.POINTS_LEFT + 2, first_options.PAIRS_GIFT + 1

LAYER_CHECK = """
import numpy as np
from numba import njit
from tichu_strategies.neural_2.layers import layer, readout

apply, read = layer(128, 448), readout(64)

@njit
def both(source, matrix, start, target, column):
    apply(source, matrix, start, target)
    return read(target, column)

generator, target = np.random.default_rng(1), np.zeros(512, np.int16)
matrix = generator.integers(-3000, 3000, (128, 448), np.int16)
start, column = generator.integers(-3000, 3000, (2, 448), np.int16)
for kind, low, high, scale in ((np.uint8, 0, 256, 64), (np.int16, -9000, 9000, 1)):
    for source in (np.zeros(128, kind), generator.integers(low, high, 128).astype(kind)):
        score = both(source, matrix.ravel(), start, target, column)
        sums = 1024 * start.astype(int) + scale * source.clip(min=0).astype(int) @ matrix
        expected = ((sums + 2048) >> 12).clip(-32768, 32767)
        assert target.tolist() == [*expected, *[0] * 64]
        assert score == expected[:64].clip(min=0) @ column[:64] / 2**22
"""


def grown():
    return Player(neural_2.strategy, weights=flatten(WEIGHTS, read_policy(FIRST_WEIGHTS.file, 1)))


@njit
def rows_of(view, topic):
    """Version 2's situation and options, and version 1's."""
    question = Question(topic, 0, 0)
    count = option_count(view, question)
    new, old = np.zeros((2, 1 + count, SITUATION_WIDTH), np.uint8)
    outlook = describe_situation(new[0], view, question)
    first_outlook = first.describe_situation(old[0], view, question)
    for index in range(count):
        option = option_at(view, question, index)
        describe_option(new[1 + index], new[0], view, topic, outlook, option)
        first_options.describe_option(old[1 + index], view, topic, first_outlook, option)
    return new, old


@pytest.mark.parametrize("left_out", [(), ("vnni",), ("avx512",), ("avx",)])
def test_a_layer_gives_the_exact_product_with_any_instructions(left_out):
    from llvmlite.binding import get_host_cpu_features

    features = [
        f"{'+' if is_there and not any(word in name for word in left_out) else '-'}{name}"
        for name, is_there in get_host_cpu_features().items()
    ]
    environment = os.environ | {"NUMBA_CPU_FEATURES": ",".join(features)}
    subprocess.run([sys.executable, "-c", LAYER_CHECK], check=True, env=environment)


@pytest.mark.parametrize("rules", [Rules(), PRESETS["greek"], ODD_RULES])
def test_its_inputs_begin_with_those_of_version_1(rules):
    def look(view, hook):
        new, old = rows_of(view, TOPICS[hook])
        assert np.array_equal(new[0, :FIRST_SITUATION], old[0, :FIRST_SITUATION])
        assert np.array_equal(new[1:, :FIRST_OPTION], old[1:, :FIRST_OPTION])
        assert not new[1:, OPTION_WIDTH:].any() and new.max() < 128

    lineup(at_random(look), "heuristic", rules).play_games(0, 6, 10)


def test_grown_from_version_1_it_plays_like_it():
    """Fixed point rounds the scores, which turns a few close choices."""
    same = lineup(grown()).play_deals(0, 1000) == lineup("neural@1").play_deals(0, 1000)
    assert same.mean() > 0.95


def test_it_sees_every_house_rule_and_the_score():
    def first_row(rules, score=None):
        seen = []
        spy = replace(
            neural_2.strategy, grand=lambda view: seen.append(rows_of(view, 0)[0][0]) or 0
        )
        table = Lineup([Player(spy, weights=grown().weights)] * 4, rules, 1)
        table.play_games(0, 1, 1) if score else table.play_deals(0, 1)
        return seen[0].tobytes()

    rows = [first_row(Rules(**{option: values[1]})) for option, values in CHOICES.items()]
    rows += [first_row(Rules(target_score=target), True) for target in (20, 200, 1000)]
    assert len({first_row(Rules()), *rows}) == 1 + len(rows)


@pytest.mark.parametrize("rules", [*PRESETS.values(), ODD_RULES, Rules(target_score=10**6)])
def test_any_weights_play_legally_and_repeatably(rules):
    wild = Player(neural_2.strategy, weights=flatten(WEIGHTS, fresh(WEIGHTS, 1)))
    games = lineup(wild, player("random"), rules).play_games(0, 10, 30)
    assert np.array_equal(lineup(wild, "random", rules).play_games(0, 10, 30), games)
