import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tichu_sim as ts
from made_up_rows import rows_with_margins
from running import chunk_files
from tichu_sim.cli.main import main
from tichu_sim.stats.sequential import decide, look_points
from tichu_sim.stats.totals import Totals
from tichu_sim.studies.tournament.page import findings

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


@pytest.mark.parametrize(
    ("a", "b", "options", "verdict", "sentence"),
    [
        ("greedy", "greedy", {"tolerance": 2}, "a_no_worse", "not worse than greedy-2 by more"),
        ("random", "greedy", {"tolerance": 2}, "a_worse", "is worse than greedy by more than 2"),
        # That it is clearly worse at the first look settles nothing.
        ("random", "greedy", {"tolerance": 400}, "a_no_worse", "is not worse"),
        ("random", "random", {"tolerance": 0.1, "deals": 600}, "undecided", "too close to tell"),
        ("greedy", "greedy", {"tolerance": 0.1, "games": 2000}, "a_no_worse", "wins over 40% of"),
    ],
)
def test_a_tolerance_asks_whether_a_is_no_worse(a, b, options, verdict, sentence):
    summary = ts.match(a, b, **options, **HERE).summary
    assert (summary["match"]["verdict"], sentence in findings(summary)[0]) == (verdict, True)


def test_a_bot_that_is_worse_by_just_the_tolerance_rarely_passes():
    def passes(seed):
        rows = rows_with_margins(np.random.default_rng(seed).normal(-5, 100, 4000).round())
        looks = (Totals.from_rows(rows[:look]) for look in look_points(len(rows)))
        return any(decide(totals, tolerance=5).verdict == "a_no_worse" for totals in looks)

    assert sum(map(passes, range(100))) <= 2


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


def test_a_short_match_shows_no_rating_beyond_what_a_deal_can_score(capsys, tmp_path):
    flags = ["--deals", "20", "--workers", "0", "--out", str(tmp_path / "run")]
    assert main(["match", "caller", "greedy", *flags]) == 0
    ranking = capsys.readouterr().out.partition("Ranking")[2].partition("Ratings are")[0]
    assert 700 < max(map(int, re.findall(r"\d+", ranking.replace(",", "")))) <= 1600
