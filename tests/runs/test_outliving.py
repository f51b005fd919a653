"""Stored runs outlive changes to the product, to their place, and to their parts."""

import dataclasses
import json
import os
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import tichu_sim as ts
from manual import ROOT
from running import play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.plugins import versions
from tichu_sim.studies.analyze import steps

pytestmark = pytest.mark.usefixtures("no_figures")

HERE = {"workers": 0, "progress": False}
TUNING = {"generations": 3, "population": 4, "deals": 20, "check": 20, **HERE}
WISHING = "P = Params(rank=Param(8, 2, 14))\ndef wish(view): return int(view.params[P.rank])"
FAILING = "P = Params(a=Param(0, 0, 1))\ndef wish(view): return 1 // int(view.params[P.a] < 1) * 2"


def edit_manifest(run, **changes):
    file = Path(run, "run.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_a_run_stores_versions_and_no_digest_of_a_built_in():
    partnered = {"source": "greedy", "partner": "Random@1"}
    results = play("cup", ["heuristic", "caller@1", partnered], deals=2)
    manifest = json.loads(Path("cup/run.json").read_text())
    first, second, third = manifest["settings"]["strategies"]
    assert (first["source"], second["source"]) == ("heuristic@1", "caller@1")
    assert (third["source"], third["partner"]["source"]) == ("greedy@1", "random@1")
    assert manifest["code"] == {} and manifest["play"] == versions.FOUNDATIONS
    assert set(results.strategies["name"]) == {"heuristic", "caller@1", "greedy+random@1"}


def test_a_built_in_whose_digest_was_another_is_shown_exported_and_extended():
    shutil.copytree(ROOT / "tests/fixtures/format-1/tournament", "old")
    code = json.loads(Path("old/run.json").read_text())["code"]
    other = {
        name: {source: dict.fromkeys(files, "0" * 16) for source, files in sources.items()}
        for name, sources in code.items()
    }
    edit_manifest("old", code=other)
    before = ts.load("old")
    pairing, unit = before.pairings.loc[0], "games" if before.summary["games"] else "deals"
    assert ts.show("old", pairing=[pairing["a"], pairing["b"]]).summary["status"] == "ok"
    assert ts.export("old", "old.tch", limit=3) == 3
    assert len(ts.extend("old", **{unit: int(pairing[unit]) + 2}, **HERE).deals) > len(before.deals)


def test_a_run_keeps_its_versions_when_newer_ones_come(monkeypatch):
    Path("mine.py").write_text("from tichu_strategies.greedy import strategy\n")
    whole = play("whole", ["greedy", "mine.py", "caller"], deals=40).deals
    play("cup", ["greedy", "mine.py", "caller"], deals=20)
    newer = (*versions.BUILT_INS["greedy"], *versions.BUILT_INS["random"])
    monkeypatch.setitem(versions.BUILT_INS, "greedy", newer)
    assert ts.extend("cup", deals=40, **HERE).deals.equals(whole)
    assert not play("new", ["greedy", "mine.py", "caller"], deals=40).deals.equals(whole)


def test_another_version_of_the_product_goes_on_but_another_engine_does_not():
    whole = play("cup", deals=20).deals
    shutil.rmtree("cup/chunks")
    edit_manifest("cup", version="0.0.1")
    assert ts.resume("cup", **HERE).deals.equals(whole)
    assert len(ts.extend("cup", deals=40, **HERE).deals) == 40
    edit_manifest("cup", play={"engine": 0, "toolkit": 1})
    assert len(ts.load("cup").deals) == 40
    for go_on in (lambda: ts.resume("cup", **HERE), lambda: ts.show("cup")):
        with pytest.raises(ts.InputError, match="version 0 of the engine"):
            go_on()


@pytest.mark.parametrize("has_columns", [True, False], ids=["format 2", "format 1"])
def test_an_analysis_keeps_its_table_when_choices_come_in_another_order(has_columns, monkeypatch):
    questions = {"move": {"source": ROOT / "configs/position.toml"}}
    questions["call"] = {"hand": "A A K Q Q J 9 9 8 7 6 5 3 2", "exchanged": True}
    tables = {
        out: ts.analyze(**asked, strategy="caller", deals=40, out=out, progress=False).choices
        for out, asked in questions.items()
    }
    legal = steps.legal_choices
    monkeypatch.setattr(steps, "legal_choices", lambda *given: legal(*given)[::-1])
    for out, table in tables.items():
        if has_columns:
            monkeypatch.setattr(steps, "in_engine_order", lambda _, choices: choices)
        else:
            edit_manifest(out, columns={})
        assert table["points"].nunique() > 1 and ts.load(out).choices.equals(table)


def test_a_tuning_that_lost_a_generation_is_unfinished_and_keeps_its_values(capsys):
    tuning = ts.tune(write_bot(Path(), "bot", WISHING, "wish=wish, params=P"), **TUNING)
    files = {path: path.read_bytes() for path in tuning.folder.glob("*.*")}
    sorted(tuning.folder.glob("chunks/generations/*"))[1].unlink()
    summary = ts.report(tuning.folder).summary
    assert (summary["complete"], summary["check"]) == (False, None)
    assert "not finished" in capsys.readouterr().err
    assert files == {path: path.read_bytes() for path in files}
    assert ts.resume(tuning.folder, **HERE).summary == tuning.summary
    assert tuning.file.read_bytes() == files[tuning.file]


@pytest.mark.parametrize(
    "more", [{"add": ["caller"]}, {"add": ["caller"], "deals": 60}, {"deals": 60}]
)
@pytest.mark.parametrize(
    "stop", ["tichu_sim.runs.store.ChunkStore.add", "tichu_sim.runs.run.write_report"]
)
def test_an_extension_that_is_given_again_is_made_once(more, stop, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    play("cup", ["greedy", "random"], deals=20)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stop, interrupt)
        ts.extend("cup", **more, **HERE)
    names = ["greedy", "random", *more.get("add", ())]
    whole = play("whole", names, deals=more.get("deals", 20))
    assert ts.extend("cup", **more, **HERE).deals.equals(whole.deals)


def test_a_finished_run_still_takes_a_strategy_a_second_time():
    play("cup", ["greedy", "random", "caller"], deals=2)
    assert "caller-2" in set(ts.extend("cup", add=["caller"], **HERE).strategies["name"])


def test_tuned_values_keep_their_player():
    write_bot(Path(), "model", WISHING, "wish=wish, params=P")
    bot = write_bot(Path(), "bot", WISHING, "wish=wish, params=P, player='greedy'")
    player = {"source": "model.py", "params": {"rank": 3}}
    file = ts.tune({"source": bot, "player": player}, out="fit", **TUNING).file
    assert tomllib.loads(file.read_text())["player"] == player | {"source": "../model.py"}
    play("cup", [file, "random"], deals=2)
    [tuned, _] = tomllib.loads(Path("cup/config.toml").read_text())["strategies"]
    assert tuned["player"] == player | {"source": str(Path("model.py").resolve())}


def test_a_run_moves_with_its_bots():
    for version, rank in (("a", "8"), ("b", "9")):
        Path("lab", version).mkdir(parents=True)
        write_bot(Path("lab", version), "bot", f"def wish(view): return {rank}", "wish=wish")
    bots = ["lab/a/bot.py", "lab/b/bot.py"]
    whole, _ = play("whole", bots, deals=40).deals, play("lab/runs/cup", bots, deals=20)
    shown = ts.show("lab/runs/cup", 3).text
    Path("lab").rename("renamed")
    assert ts.show("renamed/runs/cup", 3).text == shown
    assert ts.extend("renamed/runs/cup", deals=40, **HERE).deals.equals(whole)
    Path("renamed").rename("again")
    Path("again/b/bot.py").write_text(Path("again/a/bot.py").read_text())
    with pytest.raises(ts.InputError, match=r"b.bot\.py: no such strategy file"):
        ts.show("again/runs/cup", 3)


def test_results_outlast_a_change_of_directory():
    bot = write_bot(Path(), "bot", WISHING, "wish=wish, params=P")
    results, tuning = play("cup", deals=20), ts.tune(bot, out="fit", **TUNING)
    study = ts.calls(strategy="greedy", deals=20, out="calls", **HERE)
    assert results.folder == Path("cup")
    os.chdir("fit")
    assert len(results.deals) == len(study.deals) == 20
    assert (results.folder / "report.html").is_file() and tuning.file.is_file()


def test_a_sweep_names_the_value_that_failed():
    bot = write_bot(Path(), "bot", FAILING, "wish=wish, params=P")
    fault = ts.sweep(strategy=bot, param="a", values=[0.5, 1], deals=20, **HERE).summary["fault"]
    assert f"bot failed in deal {fault['deal']}, with a = 1: wish raised Zero" in fault["reason"]


def test_a_review_names_the_deal_that_failed():
    ts.export(play("cup", deals=4).folder, "deals.tch")
    failing = {
        "source": write_bot(Path(), "bot", FAILING, "wish=wish, params=P"),
        "params": {"a": 1},
    }
    fault = ts.review("deals.tch", deal=3, strategy=failing, **HERE).summary["fault"]
    assert "bot failed in deal 3 of deals.tch" in fault["reason"] and "--deal 3" in fault["command"]


def test_an_analysis_without_a_folder_returns_its_fault(capsys):
    failing = {
        "source": write_bot(Path(), "bot", FAILING, "wish=wish, params=P"),
        "params": {"a": 1},
    }
    summary = ts.analyze(hand="A A K Q 9 7 4 2", strategy=failing, progress=False).summary
    assert not summary["complete"] and "ZeroDivisionError" in capsys.readouterr().err
    assert main([*shlex.split(summary["fault"]["command"])[1:], "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["fault"] == summary["fault"]


def test_a_sweeps_config_says_where_to_play(monkeypatch):
    monkeypatch.setattr("tichu_sim.workers.ray_session.RaySession", None)
    Path("sweep.toml").write_text('rule = "wish"\nstrategy = "greedy"\ndeals = 20\nworkers = 0')
    assert ts.sweep("sweep.toml", progress=False).summary["complete"]


def test_a_sweep_flags_the_games_that_it_cut_off(capsys):
    words = "sweep --rule target_score --values 1000000 --games 4 --strategy greedy --workers 0"
    assert main([*words.split(), "--out", "sweep"]) == 0
    assert ts.load("sweep").effects["capped_games"].tolist() == [0, 4]
    printed = " ".join(capsys.readouterr().out.split())
    assert "With target_score = 1000000, 4 of 4 games were cut off" in printed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("tune heuristic --population 1000 --generations 100000 --deals 10M", "the limit is"),
        ("match greedy random --alpha 1e-300", "alpha: 1e-300 is below the limit"),
    ],
)
def test_sizes_past_their_limits_are_refused(words, cause, capsys):
    assert main(words.split()) == 2
    assert cause in capsys.readouterr().err and not list(Path().iterdir())


@pytest.mark.parametrize("rank", [8, 9], ids=["alike", "unlike"])
def test_a_bot_that_is_gone_is_not_taken_for_a_like_named_one(rank):
    Path("old").mkdir()
    write_bot(Path("old"), "bot", "def wish(view): return 8", "wish=wish")
    write_bot(Path(), "bot", f"def wish(view): return {rank}", "wish=wish")
    play("cup", ["old/bot.py", "bot.py"], deals=2)
    Path("old").rename("archive")
    with pytest.raises(ts.InputError, match=r"old.bot\.py: no such strategy file"):
        ts.extend("cup", deals=4, **HERE)


def test_adding_a_bot_again_forgets_no_module_that_it_loaded_in_play():
    body = "P = Params(k=0)\ndef wish(view): return __import__(f'style{view.params[0]:.0f}').RANK"
    bot = write_bot(Path(), "bot", body, "wish=wish, params=P")
    for k in (0, 1):
        Path(f"style{k}.py").write_text("RANK = 8")
    play("cup", ["random", bot], deals=20, gauntlet=True)
    ts.extend("cup", add=[{"source": bot, "params": {"k": 1}}], **HERE)
    Path("style0.py").write_text("RANK = 9")
    with pytest.raises(ts.InputError, match=r"style0\.py differs"):
        ts.extend("cup", deals=40, **HERE)


def test_a_study_that_varies_a_files_parameter_is_resumed():
    write_bot(Path(), "bot", WISHING, "wish=wish, params=P")
    Path("mine.toml").write_text('strategy = "bot.py"\n[params]\nrank = 5')
    sweep = ts.sweep(strategy="mine.toml", param="rank", values=[3], deals=4, **HERE)
    for results in (sweep, ts.tune("mine.toml", start={"rank": 7}, **TUNING)):
        shutil.rmtree(results.folder / "chunks")
        assert ts.resume(results.folder, **HERE) == results


def test_a_run_that_merely_lost_a_chunk_takes_its_last_strategy_again():
    play("cup", ["greedy", "random", "caller"], deals=2)
    shutil.rmtree("cup/chunks/00-01")
    assert len(ts.extend("cup", add=["caller"], **HERE).strategies) == 4


def test_a_match_overrides_the_strategies_of_its_config():
    Path("match.toml").write_text('strategies = ["gone.py", "random"]\ndeals = 2')
    assert ts.match("greedy", "caller", config="match.toml", **HERE).summary["deals"] == 2


def test_results_are_dataclasses():
    sweep = ts.sweep(rule="wish", strategy="greedy", deals=2, **HERE)
    assert dataclasses.asdict(sweep) == {"folder": sweep.folder, "summary": sweep.summary}
    assert dataclasses.replace(sweep, folder=Path("cup")) != dataclasses.replace(sweep) == sweep


@pytest.mark.parametrize("damage", [{"fault": 5}, {"play": None}, {"code": []}])
def test_a_damaged_manifest_is_called_so(damage):
    ts.sweep(rule="wish", strategy="greedy", deals=2, out="sweep", **HERE)
    edit_manifest("sweep", **damage)
    with pytest.raises(ts.InputError, match=r"run\.json: damaged"):
        ts.resume("sweep", **HERE)


def test_a_released_run_whose_bots_played_otherwise_is_not_extended():
    """As if both had played with one helper, which the first release let happen."""
    for version in "ab":
        Path(version).mkdir()
        body = "def grand(view):\n    import helper\n    return helper.BOLD"
        write_bot(Path(version), "bot", body, "grand=grand")
        Path(version, "helper.py").write_text("BOLD = False")
    play("cup", ["a/bot.py", "b/bot.py"], deals=20)
    edit_manifest("cup", begun_by="0.1.0")
    assert len(ts.extend("cup", deals=30, **HERE).deals) == 30
    Path("b/helper.py").write_text("BOLD = True")
    play("apart", ["a/bot.py", "b/bot.py"], deals=2)
    edit_manifest("cup", code=json.loads(Path("apart/run.json").read_text())["code"])
    with pytest.raises(ts.InputError, match="share like-named modules"):
        ts.extend("cup", deals=40, **HERE)
    assert ts.load("cup").summary["complete"]


def test_a_misspelt_borrowing_is_refused():
    with pytest.raises(ts.InputError, match="Did you mean 'greedy'"):
        play("cup", [{"source": "caller", "borrows": {"gredy": 1}}, "random"])
