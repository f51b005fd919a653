from pathlib import Path

import pandas as pd
import pytest

import tichu_sim as ts
from running import chunk_files
from tichu_sim.cli.main import main
from tichu_sim.stats.sequential import look_points

pytestmark = pytest.mark.usefixtures("no_figures")
HERE = {"workers": 0, "progress": False}


def test_a_clear_difference_stops_at_the_first_look(capsys):
    assert main(["match", "random", "greedy", "--workers", "0", "--out", "duel"]) == 0
    assert "greedy is better than random" in capsys.readouterr().out
    results = ts.load("duel")
    assert results.summary["match"]["verdict"] == "b_better" and results.summary["complete"]
    assert len(results.deals) == look_points(10**6)[0]


def test_equals_play_until_the_precision_is_reached():
    results = ts.match("random", "random", precision=6, **HERE)
    verdict, points = results.summary["match"], results.summary["pairings"][0]["points_per_deal"]
    assert verdict["verdict"] == "precision_reached"
    assert 4 < (points["high"] - points["low"]) / 2 <= 6
    assert len(results.deals) in look_points(10**6)[1:]


def test_the_limit_ends_an_undecided_match():
    summary = ts.match("greedy", "greedy", games=150, **HERE).summary
    assert (summary["match"]["verdict"], summary["games"]) == ("undecided", 150)


def test_where_it_stops_depends_on_the_seed_alone(monkeypatch):
    unbroken = ts.match("random", "random", precision=8, seed=4, out="unbroken", **HERE)
    monkeypatch.setattr("tichu_sim.runs.pairings.PairingJob.at_once", 98)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("tichu_sim.studies.tournament.run.decide", interrupt)
        ts.match(config="unbroken/config.toml", out="cut", **HERE)
    chunk_files(Path("cut"))[1].unlink()
    resumed = ts.resume("cut", **HERE)
    pd.testing.assert_frame_equal(resumed.deals, unbroken.deals)
    chunk_files(Path("cut"))[3].unlink()
    assert ts.resume("cut", **HERE).summary == resumed.summary == unbroken.summary
    with pytest.raises(ts.InputError, match="cannot be extended"):
        ts.extend("cut", deals="2M")


def interrupt(*_, **__):
    raise KeyboardInterrupt
