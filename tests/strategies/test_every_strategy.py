"""What holds for all built-in strategies."""

import ast
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

import tichu_sim
import tichu_strategies
from seats import lineup, player
from tichu_sim import Rules
from tichu_sim.engine.rules import PRESETS
from tichu_sim.plugins.hooks import is_compiled
from tichu_sim.plugins.loading import load_strategy
from tichu_sim.plugins.strategy import HOOKS

BUILT_IN = ["random", "greedy", "caller", "heuristic", "neural@1", "neural", "search", "expert"]
# As in release 0.1.0. tests/playthroughs holds every version to its play.
SIGNATURES = {
    "random": (5000, "cd39ed7b3950"),
    "greedy": (5000, "2d1e4a55b02d"),
    "caller": (5000, "d8fc87532b8c"),
    "heuristic@1": (5000, "33231ff40a86"),
    "neural@1": (1000, "086c32b3635b"),
    "search@1": (20, "5d081cb71883"),
}
THRIFTY = {
    "search": {"rollouts": 16, "call_rollouts": 4, "gift_rollouts": 6, "horizon": 56, "swaps": 2},
    "expert": {"effort": 500},
}
ODD_RULES = Rules(wish=False, double_win=False, mahjong_points=1, target_score=1)


@pytest.mark.parametrize("rules", [*PRESETS.values(), ODD_RULES])
@pytest.mark.parametrize("name", BUILT_IN)
def test_it_plays_legally_and_repeatably_under_any_rules(name, rules):
    who = player(name, **THRIFTY.get(name, {}))
    deals = 30 if name in THRIFTY else 1000 if name.startswith("neural") else 3000
    rows = lineup(who, "random", rules).play_deals(0, deals)
    assert np.array_equal(lineup(who, "random", rules).play_deals(deals - 5, 5), rows[-5:])
    assert lineup(who, who, rules).play_games(0, 1, 50)["game_end"][-1] in (1, 2)


@pytest.mark.parametrize("name", BUILT_IN)
def test_it_is_compiled_and_says_how_it_plays(name):
    strategy = load_strategy(name)
    assert strategy.name == name.partition("@")[0] and strategy.description
    assert all(is_compiled(getattr(strategy, hook)) for hook in HOOKS if getattr(strategy, hook))


def test_they_use_public_names_only():
    files = list(Path(tichu_strategies.__file__).parent.rglob("*.py"))
    assert len(files) > len(BUILT_IN)
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_text()))):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("tichu_sim") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("tichu_sim"):
            assert node.module == "tichu_sim"
            assert {alias.name for alias in node.names} <= set(tichu_sim.__all__)
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")


@pytest.mark.parametrize("name", SIGNATURES)
def test_its_play_is_unchanged(name):
    """So are the shuffle, the streams and the order of the plays, which stored runs rely on."""
    deals, signature = SIGNATURES[name]
    rows = lineup(name).play_deals(0, deals)
    outcome = [rows[column].tolist() for column in ("score", "turns", "call", "place", "bombs")]
    assert sha256(repr(outcome).encode()).hexdigest()[:12] == signature
