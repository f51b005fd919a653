import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import tichu_sim as ts
from running import play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.runs.settings import read_settings
from tichu_sim.studies.tune import evolution
from tichu_sim.studies.tune.settings import TuneSettings
from tichu_sim.studies.tune.space import Axis
from tichu_sim.studies.tune.stored import StoredTuning

# It starts by calling far too often; from about 4 and 5 on, it is as good as `caller`.
RASH = """
from tichu_strategies.caller import high_cards, play
P = Params(grand=Param(1.5, 0, 8), tichu=Param(2, 0, 10), idle=1, fixed=Param(7, 0, 9, tune=False))
@njit
def grand(view): return high_cards(view.hand) >= view.params[P.grand]
@njit
def tichu(view): return view.exchanged and high_cards(view.hand) >= view.params[P.tichu]
"""
SMALL = {"deals": 40, "generations": 4, "population": 6, "check": 200}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    hooks = "play=play, grand=grand, tichu=tichu, params=P"
    return write_bot(tmp_path_factory.mktemp("bot"), "rash", RASH, hooks)


def tune(bot, out, **options):
    return ts.tune(bot, out=out, **{"workers": 0, "progress": False, **SMALL, **options})


def test_it_finds_better_values_and_a_tournament_repeats_its_check(bot, tmp_path):
    options = {"deals": 100, "generations": 30, "population": 10, "check": 4000}
    tuning = tune(bot, tmp_path / "fit", opponents=["greedy", "caller"], **options)
    check = tuning.summary["check"]
    assert check["gain"]["low"] > 75
    assert tuning.progress["gain"].iloc[10:].min() > 30, "the search lost what it had found"
    assert list(tuning.changes.index) == ["grand", "tichu", "idle"] and tuning.params["fixed"] == 7

    against = check["opponents"][1]
    again = play(tmp_path / "t", [tuning.file, "caller"], deals=4000, seed=against["seed"])
    assert again.summary["pairings"][0]["points_per_deal"] == pytest.approx(against["tuned"])
    assert (tuning.folder / "progress.png").read_bytes().startswith(b"\x89PNG")


def test_games_can_be_the_objective(bot, tmp_path):
    tuning = tune(bot, tmp_path / "fit", deals=None, games=20, opponents=["greedy"])
    [against] = tuning.summary["check"]["opponents"]
    again = play(tmp_path / "t", [tuning.file, "greedy"], games=200, seed=against["seed"])
    rate = again.summary["pairings"][0]["game_win_rate"]
    assert 0 < against["tuned"]["value"] == pytest.approx(rate["value"])


def test_candidates_share_cards_and_generations_and_the_check_do_not(bot, tmp_path, monkeypatch):
    seeds, play_trials = [], evolution.play_trials

    def spy(pool, settings, candidates, purpose, *rest):
        seeds.append(settings.seed_for(purpose))
        return play_trials(pool, settings, candidates, purpose, *rest)

    monkeypatch.setattr(evolution, "play_trials", spy)
    tuning = tune(bot, tmp_path, params=["fixed"], opponents=["greedy"])
    assert len({0, *seeds}) == 6
    for file in tmp_path.glob("chunks/generations/*.json"):
        assert len(set(json.loads(file.read_text())["scores"])) == 1
    gain = tuning.summary["check"]["gain"]
    assert gain["low"] < gain["value"] == 0 < gain["high"]


@pytest.mark.parametrize("stop_after", [0, 2, 3])
def test_a_stopped_run_resumes_to_the_same_result(stop_after, bot, tmp_path, monkeypatch):
    whole, add = tune(bot, tmp_path / "whole"), StoredTuning.add

    def add_and_stop(run, number, generation):
        add(run, number, generation)
        if number == stop_after:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StoredTuning, "add", add_and_stop)
        tune(bot, tmp_path / "cut")
    assert not ts.report(tmp_path / "cut").summary["complete"]
    assert "unfinished" in (tmp_path / "cut" / "tuned.toml").read_text()
    resumed = ts.resume(tmp_path / "cut", workers=0, progress=False)
    assert resumed.summary == whole.summary and resumed.progress.equals(whole.progress)
    assert resumed.file.read_text() == whole.file.read_text()


def test_ray_plays_damaged_generations_again_to_the_same_result(bot, tmp_path, capsys):
    whole = tune(bot, tmp_path)
    sorted(tmp_path.glob("chunks/generations/*.json"))[1].write_text("{")
    assert main(["resume", str(tmp_path), "--workers", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == whole.summary | {"folder": str(tmp_path)}


def test_changed_code_is_not_resumed(tmp_path):
    bot = write_bot(tmp_path, "bot", "P = Params(a=1)", "params=P")
    tuning = tune(bot, tmp_path / "fit")
    max(tuning.folder.glob("chunks/generations/*.json")).unlink()
    bot.write_text(bot.read_text() + "# edited\n")
    with pytest.raises(ts.InputError, match=r"bot\.py differs"):
        ts.resume(tuning.folder, workers=0, progress=False)


def test_flags_choose_parameters_and_start_values(bot, tmp_path, capsys):
    words = "--params g* --start tichu=6 --deals 20 --generations 2 --workers 0 --out"
    assert main(["tune", str(bot), *words.split(), str(tmp_path)]) == 0
    assert "Tuned 1 parameter of rash" in capsys.readouterr().out
    params = ts.load(tmp_path).params
    assert params.pop("grand") != 1.5 and params == {"tichu": 6, "idle": 1, "fixed": 7}


def test_a_candidate_that_fails_leaves_a_way_to_repeat_it(tmp_path, capsys):
    body = "P = Params(a=Param(0, 0, 1))\ndef wish(view): return int(view.params[P.a] > 0.01)"
    bot = write_bot(tmp_path, "bot", body, "wish=wish, params=P")
    assert main(["tune", str(bot), "--workers", "0", "--out", str(tmp_path / "fit")]) == 1
    assert "illegal answer" in capsys.readouterr().out
    _, *again = shlex.split(ts.load(tmp_path / "fit").summary["fault"]["command"])
    assert main([*again, "--workers", "0", "--out", str(tmp_path / "again")]) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"params": ["grnd"]}, "Did you mean 'grand'"),
        ({"params": ["fix*"]}, "no tunable parameter"),
        ({"start": {"grand": 9}}, "from 0 to 8"),
        ({"games": 10}, "not both"),
        ({"step": 0}, "step"),
        ({"opponents": ["gredy"]}, "Did you mean 'greedy'"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(options, words, bot, tmp_path):
    with pytest.raises(ts.InputError, match=words):
        tune(bot, tmp_path / "fit", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("low", "high"), [(0, 1e-6), (-3, 5000), (0, None), (None, 1)])
def test_values_stay_in_range(low, high):
    axis = Axis("a", 0.0, low, high)
    values = [axis.rounded(axis.value_at(x)) for x in np.linspace(*axis.limits, 101)]
    assert axis.value_at(0) == 0 and len(set(values)) > 60
    assert (low is None or min(values) >= low) and (high is None or max(values) <= high)


def test_the_shipped_configs_are_valid():
    configs = list((Path(__file__).parents[2] / "configs").glob("tune-*.toml"))
    assert configs and all(read_settings(TuneSettings, config, {}).strategy for config in configs)
