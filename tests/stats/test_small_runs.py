"""What the commands say of runs that are too small for an ordinary interval."""

import re
from decimal import Decimal

import pytest

import tichu_sim as ts
from running import play
from tichu_sim.cli.main import main

QUICK = {"workers": 0, "progress": False}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch, no_figures):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ts.Sweep, "figures", lambda self: {})


def test_a_strategy_that_wins_every_game_is_given_a_range(capsys):
    command = "tournament --strategies caller random --games 20 --workers 0"
    assert main(command.split()) == 0
    printed = capsys.readouterr().out
    assert "100 (69 to 100)" in printed and "0 (0 to 31)" in printed and "…" not in printed
    for value, reach in re.findall(r" ([\d.]+)%? ±([\d.]+)", printed):
        assert Decimal(value) - Decimal(reach) >= 0 and Decimal(value) + Decimal(reach) <= 100


def test_twenty_games_that_all_last_one_deal_have_an_interval():
    [pairing] = play("run", games=20, rules={"target_score": 1}, seed=3).summary["pairings"]
    assert pairing["deals"] == 20
    assert pairing["deals_per_game"] == pytest.approx({"value": 1, "low": 1, "high": 1.3085}, 1e-4)


def test_a_change_in_a_percentage_stays_within_its_bounds():
    sweep = ts.sweep(rule="target_score", values=[5000], games=4, strategy="caller", **QUICK)
    changes = sweep.effects.filter(regex="(rate|success)_change_(low|high)").astype(float)
    assert changes.abs().max().max() == 1


def test_a_lead_in_the_chance_to_win_the_game_stays_within_its_bounds():
    hand = "A A K Q Q J 9 9"
    summary = ts.analyze(hand=hand, score=(900, 900), strategy="caller", deals=2, **QUICK).summary
    assert (summary["game_gain"]["low"], summary["game_gain"]["high"]) == (-1, 1)


def test_a_difference_that_is_nothing_by_construction_is_exactly_0():
    [pairing] = play("twins", ["caller", "caller"], deals=20).summary["pairings"]
    assert pairing["points_per_deal"]["value"] == 0
    sweep = ts.sweep(rule="tichu_success", strategy="greedy", games=20, **QUICK)
    assert sweep.effects.filter(regex="_change$").astype(float).abs().max().max() == 0
