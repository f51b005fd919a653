import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tichu_sim as ts
from running import chunk_files, play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.engine.rules import PRESETS
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player

BRAVE = "P = Params(brave=Param(0, 0, 1))\ndef grand(view): return view.params[P.brave] > 0"


def test_the_command_writes_a_whole_run(capsys):
    assert main(["tournament", "--deals", "1e3", "--workers", "0", "--out", "cup", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads(Path("cup/summary.json").read_text()) == ts.load("cup").summary
    assert {pairing["deals"] for pairing in printed["pairings"]} == {1000}
    for name in ("config.toml", "report.html", "tables/pairings.csv", "figures/head_to_head.png"):
        assert Path("cup", name).stat().st_size
    page = Path("cup/report.html").read_bytes()
    Path("cup/report.html").unlink()
    assert main(["report", "cup"]) == 0
    assert Path("cup/report.html").read_bytes() == page
    assert "Ranking" in capsys.readouterr().out


@pytest.mark.usefixtures("no_figures")
class TestRows:
    def test_they_are_the_engines(self):
        deals = play("cup", ["caller", "greedy"], deals=2000, seed=5, rules="greek").deals
        players = [build_player(PlayerSpec(name)) for name in ("caller", "greedy") * 2]
        rows = Lineup(players, PRESETS["greek"], 5).play_deals(0, 2000)
        assert set(zip(deals.a, deals.b, strict=True)) == {("caller", "greedy")}
        assert deals.deal.tolist() == list(range(2000))
        assert deals.pair.equals(deals.deal // 2)
        assert np.array_equal(deals.turns, rows["turns"])
        for field in ("score", "double_win", "bombs"):
            assert np.array_equal(deals[[f"{field}_a", f"{field}_b"]], rows[field])
        for field in ("made", "place"):
            assert np.array_equal(deals[[f"{field}_{seat}" for seat in range(4)]], rows[field])
        words = np.array(["none", "tichu", "grand"])[rows["call"]]
        assert np.array_equal(deals[[f"call_{seat}" for seat in range(4)]], words)
        assert set(deals.call_0) == {"none", "tichu", "grand"}

    def test_the_summary_is_theirs(self):
        results = play("cup", ["caller", "greedy", "random"], deals=1000)
        deals = results.deals
        margins = (deals.score_a - deals.score_b).groupby([deals.a, deals.b], observed=True).mean()
        assert results.pairings.points_per_deal.tolist() == pytest.approx(margins.tolist())
        assert results.strategies.name.tolist()[-1] == "random"

    @pytest.mark.parametrize("size", [{"deals": 300}, {"games": 40}])
    def test_they_do_not_depend_on_the_chunks(self, size, monkeypatch):
        whole = play("whole", **size)
        monkeypatch.setattr("tichu_sim.runs.pairings.PairingJob.at_once", 6)
        cut, summed = play("cut", **size), play("summed", totals_only=True, **size)
        assert len(chunk_files(cut.folder)) > len(chunk_files(whole.folder))
        pd.testing.assert_frame_equal(cut.deals, whole.deals)
        assert cut.summary == whole.summary == summed.summary
        with pytest.raises(ts.InputError, match="keeps totals only"):
            _ = summed.deals

    def test_another_seed_gives_others(self):
        assert not play("one", seed=1).deals.equals(play("two", seed=2).deals)

    def test_games_end_at_the_target_or_the_cap(self):
        Path("short.toml").write_text("max_game_deals = 4\n[rules]\ntarget_score = 300")
        results = play("cup", ["caller", "greedy"], config="short.toml", games=60)
        games = results.deals.groupby("game")
        ends, best = games.game_end.last(), games[["score_a", "score_b"]].sum().max(axis=1)
        assert set(ends) == {"a", "b", "capped"} and len(ends) == 60
        assert games.size().max() == 4 and (best[ends != "capped"] >= 300).all()
        assert results.summary["capped_games"] == (ends == "capped").sum()

    def test_the_runs_own_config_plays_them_again(self, tmp_path):
        bot = write_bot(tmp_path, "bot", BRAVE, "grand=grand, params=P")
        entry = {"source": bot, "params": {"brave": 1}, "partner": "greedy"}
        first = play("one", [entry, "random"], seed=9, rules="czech")
        again = ts.tournament("one/config.toml", workers=0, progress=False)
        pd.testing.assert_frame_equal(again.deals, first.deals)

    @pytest.mark.parametrize("size", [{"deals": 20}, {"games": 2}])
    def test_a_deal_is_played_again_from_its_number(self, size):
        deals = play("cup", seed=3, **size).deals
        play("summed", seed=3, totals_only=True, **size)
        for run in ("summed", "cup"):
            assert ts.export(run, f"{run}.tch", limit="1M", overwrite=True) == len(deals)
        assert Path("summed.tch").read_text() == Path("cup.tch").read_text()
        last = int(deals.deal.iloc[-1])
        assert ts.show("summed", last).text == ts.show("cup", last).text != ts.show("cup", 0).text


@pytest.mark.usefixtures("no_figures")
class TestEntries:
    def test_parameters_and_partners_reach_their_seats(self, tmp_path):
        bot = write_bot(tmp_path, "bot", BRAVE, "grand=grand, params=P")
        brave = {"source": bot, "params": {"brave": True}}
        deals = play("cup", [{**brave, "partner": bot}, {"source": bot, "partner": brave}]).deals
        calls = [set(deals[f"call_{seat}"]) for seat in range(4)]
        assert calls == [{"grand"}, {"none"}, {"none"}, {"grand"}]

    def test_self_play_has_two_names(self):
        assert play("cup", ["random", "RANDOM"]).deals.b.unique().tolist() == ["random-2"]

    def test_a_gauntlet_plays_only_the_first_strategys_pairings(self):
        pairings = play("cup", ["caller", "greedy", "random"], gauntlet=True).pairings
        assert pairings[["a", "b"]].to_numpy().tolist() == [
            ["caller", "greedy"],
            ["caller", "random"],
        ]

    def test_a_name_stays_text(self, tmp_path):
        name = '../=[red]$x$ "<b>\x1b[2J'
        results = play("cup", [{"source": "random", "name": name}, "greedy"])
        assert set(results.deals.a) == {name}
        assert ts.resume("cup", workers=0, progress=False).summary == results.summary
        assert [path.name for path in tmp_path.iterdir()] == ["cup"]

    @pytest.mark.parametrize(
        ("body", "params", "expected"),
        [
            (BRAVE, {"brav": 1}, r"strategies\[1\]: bot has no parameter 'brav'. Did you mean"),
            ("def grand(view:", {}, r"strategies\[1\]: .*cannot be imported: SyntaxError"),
        ],
    )
    def test_one_that_cannot_be_loaded_leaves_nothing_behind(
        self, tmp_path, body, params, expected
    ):
        bot = write_bot(tmp_path, "bot", body, "grand=grand, params=P")
        with pytest.raises(ts.InputError, match=expected):
            play("cup", ["random", {"source": bot, "params": params}])
        assert not Path("cup").exists()

    def test_what_a_strategy_prints_stays_out_of_the_json(self, tmp_path, capsys):
        bot = write_bot(tmp_path, "bot", "def play(view):\n    print('hm')\n    return 0")
        main(
            ["tournament", "--strategies", str(bot), "random", "--deals=2", "--workers=0", "--json"]
        )
        printed = capsys.readouterr()
        assert json.loads(printed.out)["deals"] == 2 and "hm" in printed.err


@pytest.mark.usefixtures("no_figures")
class TestFolders:
    def test_each_run_gets_a_fresh_one(self):
        folders = [play(None).folder for _ in range(2)]
        assert folders == [Path("results/tournament"), Path("results/tournament-2")]

    def test_nothing_is_overwritten(self):
        summary = play("cup").summary
        Path("mine").mkdir()
        Path("mine/report.html").write_text("precious")
        for out in ("cup", "mine", "mine/report.html"):
            with pytest.raises(ts.InputError, match=r"Choose another"):
                play(out, seed=1)
        assert ts.load("cup").summary == summary
        assert Path("mine/report.html").read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("tournament --strategies random gredy", "Did you mean 'greedy'?"),
        ("tournament --rules czek", "Did you mean 'czech'?"),
        ("tournament nowhere.toml", "nowhere.toml: cannot be read"),
        ("tournament --workers 9999", "workers must be a whole number from 0 to"),
        ("tournament --workers 0 --address auto", "cannot go with an address"),
        ("tournament --address nonsense", "neither HOST:PORT nor 'auto'"),
        ("match greedy", "a match needs two strategies"),
        ("match greedy random --alpha 2", "alpha: should be less than 1"),
        ("resume nowhere", "nowhere: not a run"),
        ("report .", "it has no run.json"),
    ],
)
def test_bad_usage_exits_with_2(arguments, expected, capsys):
    assert main(arguments.split()) == 2
    assert expected in capsys.readouterr().err
    assert not list(Path().glob("results/*"))


def test_a_worker_imports_no_slow_library():
    script = """
import sys, numpy, tichu_sim.workers.supervisors
assert "numba" not in sys.modules
from tichu_sim.runs.pairings import ROW, PairingJob, Totals
PairingJob((), None, 0, None, ("a", "b"), False).encode(numpy.zeros(2, ROW), Totals.empty())
assert not {"pandas", "matplotlib", "pydantic", "ray"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
