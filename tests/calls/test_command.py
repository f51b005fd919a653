"""A study as a user meets it: the command, the folder, the page, logs, and the manual."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import tichu_sim as ts
from running import write_bot
from tichu_sim.cli.main import main
from tichu_sim.runs.settings import read_settings
from tichu_sim.studies.calls.settings import CallSettings

ROOT = Path(__file__).parents[2]
SMALL = ["calls", "--strategy", "caller", "--workers", "0", "--out", "run"]


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("tichu_sim.studies.calls.figures.call_figures", lambda summary: {})


def test_json_is_the_interface_s_and_is_saved(capsys, no_figures):
    assert main([*SMALL, "--call", "tichu", "--deals", "2k", "--seed", "3", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary == json.loads(Path("run/summary.json").read_text()) == ts.load("run").summary
    assert (summary["call"], summary["when"], summary["complete"]) == ("tichu", "first_turn", True)
    assert sum(group["hands"] for group in summary["groups"]) == 2000
    for group in summary["groups"]:
        kinds = [type(group[key]) for key in ("aces", "dragon", "phoenix", "hands")]
        assert kinds == [int, bool, bool, int]
        for estimate in (group["success"], group["gain"]):
            assert (estimate is None) == (group["hands"] == 0)
            assert estimate is None or estimate["low"] <= estimate["value"] <= estimate["high"]


def test_the_report_holds_everything_and_the_terminal_fits(capsys):
    Path("mine.toml").write_text('title = "<script>mine</script>"\ndeals = 12k\n')
    assert main([*SMALL, "mine.toml"]) == 0
    printed, page = capsys.readouterr().out, Path("run/report.html").read_text()
    summary = json.loads(Path("run/summary.json").read_text())
    assert max(map(len, printed.splitlines())) <= 80
    for text in (" ".join(printed.split()), page):
        assert f"count of {summary['rule']['threshold']} or more" in text
        assert f"at {summary['people_correlation']['value']:.3f}" in text
        assert "by caller in all four seats" in text
    assert "<script>" not in page
    assert page.count("<img") == len(list(Path("run/figures").iterdir())) == 7
    assert not re.search(r'(src|href)="(?!data:)', page)
    pd.testing.assert_frame_equal(
        pd.read_csv("run/tables/groups.csv"), ts.load("run").tables["groups"]
    )


@pytest.mark.parametrize("deals", [1, 5, 450])
def test_a_tiny_study_says_what_little_it_can(capsys, deals):
    assert main([*SMALL, "--deals", str(deals)]) == 0
    assert ("too few deals to derive a rule" in capsys.readouterr().out) == (deals < 400)


def test_a_resumed_study_is_an_unbroken_one(study, capsys, no_figures):
    whole = study(deals=3000, out="run")
    deals = whole.deals
    chunks = sorted(Path("run/chunks/forks").iterdir())
    chunks[0].write_bytes(b"torn")
    chunks[-1].unlink()
    shutil.rmtree("run/chunks/plain")
    assert main(["resume", "run", "--workers", "0", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == whole.summary
    pd.testing.assert_frame_equal(ts.load("run").deals, deals)
    assert not study(deals=3000, seed=1).deals.hand.equals(deals.hand)


def test_an_unfinished_study_is_reported_as_such(study, capsys):
    study(out="run")
    shutil.rmtree("run/chunks")
    assert main(["report", "run"]) == 0
    assert "not finished" in capsys.readouterr().out
    assert "not finished" in Path("run/report.html").read_text()
    assert ts.load("run").deals.empty


def test_ray_plays_the_same_deals(study):
    assert study(workers=2).summary == study().summary


def test_resume_refuses_changed_code_and_a_newer_format(study, tmp_path):
    bot = write_bot(tmp_path, "mine", "def grand(view): return False", "grand=grand")
    study(bot, 20, out="run")
    bot.write_text(bot.read_text().replace("False", "True"))
    with pytest.raises(ts.InputError, match=r"mine\.py differs"):
        ts.resume("run", workers=0, progress=False)
    manifest = Path("run/run.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"calls_format": 2}))
    with pytest.raises(ts.InputError, match="Upgrade"):
        ts.load("run")


def test_a_strategy_that_fails_gives_no_results(tmp_path, capsys):
    body = "def play(view): return 1 // int(not view.calls[2]) - 1"
    bot = write_bot(tmp_path, "shy", body)
    assert main([*SMALL, "--strategy", str(bot), "--deals", "50", "--json"]) == 1
    printed = capsys.readouterr()
    assert "shy failed in deal 0: play raised ZeroDivisionError" in printed.err
    assert not any(group["hands"] for group in json.loads(printed.out)["groups"])


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--call", "grand", "--when", "first-turn"], "for Tichu only"),
        (["--when", "later"], "'before_exchange' or 'first_turn'"),
        (["--strategy", "heuristc"], "Did you mean 'heuristic'"),
        (["--logs", "nowhere"], "no such file"),
        (["--seed", "-1"], "seed"),
        (["--score", "1000", "300"], "the game is over"),
        (["--score", "0", "-5000"], "the lowest that can be studied is -2,000"),
        (["--score", "0", "many"], "score"),
        (["--score", "0", "0", "--rules", "target_score=20k"], "more than 10,000"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(capsys, flags, complaint):
    assert main([*SMALL, *flags]) == 2
    assert complaint in capsys.readouterr().err
    assert not Path("run").exists()


def test_the_configs_are_large_studies_that_flags_override():
    grand, tichu = (ROOT / "configs" / f"calls-{name}.toml" for name in ("grand", "tichu"))
    for path, moment in ((grand, "eight_cards"), (tichu, "first_turn")):
        settings = read_settings(CallSettings, path, {})
        assert (settings.moment, settings.strategy.source) == (moment, "heuristic")
        assert settings.deals >= 1_000_000
    assert read_settings(CallSettings, tichu, {"call": "grand"}).moment == "eight_cards"
    assert (
        read_settings(CallSettings, tichu, {"when": "Before-Exchange"}).moment == "before_exchange"
    )
    assert read_settings(CallSettings, grand, {"call": "tichu"}).moment == "first_turn"


def test_logged_calls_are_those_that_were_played(study, monkeypatch):
    monkeypatch.setattr("tichu_sim.studies.tournament.page.draw", lambda summary: {})
    played = ts.tournament(
        strategies=["caller", "greedy"], deals=200, workers=0, out="cup", progress=False
    )
    assert main(["export", "cup", "--format", "tch", "--limit", "200", "--out", "cup.tch"]) == 0
    calls, made = (played.deals.filter(like=name).to_numpy() for name in ("call_", "made_"))
    grands = int((calls == "grand").sum())
    for when, word in ((None, "grand"), ("before_exchange", "never"), ("first_turn", "tichu")):
        results = study(deals=50, when=when, logs="cup.tch")
        logs, groups = results.summary["logs"], results.tables["logged_groups"]
        assert logs["hands"] == (800 - grands if when else 800)
        assert (logs["calls"], logs["made"]) == ((calls == word).sum(), made[calls == word].sum())
        assert (logs["calls"] > 0) == (word != "never")
        high_cards = groups.aces + 2 * groups.dragon + 2 * groups.phoenix
        assert not groups.calls[high_cards < (5 if when else 4)].any()  # as caller decides
    Path("cup.tch").unlink()
    assert ts.load(results.folder).summary["logs"] == logs
    assert "The calls in your logs" in (results.folder / "report.html").read_text()


def test_the_worked_example_of_the_manual(capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/calls.md").read_text(), re.DOTALL)
    names = {}
    exec(example.replace("deals=", "workers=0, deals="), names)
    assert names["strong"].gain_low > 0 > names["weak"].gain_high
    assert Path("sweep.png").stat().st_size > 10_000


def test_house_rules_can_be_typed_and_the_study_names_them(tmp_path, capsys):
    rules = ["--rules", "czech, Wish=False,full_house=both,target_score=2k"]
    assert main([*SMALL, *rules, "--deals", "100", "--out", str(tmp_path)]) == 0
    changed = {"target_score": 2000, "phoenix_lead": 0.5, "full_house": "both", "wish": False}
    assert ts.load(tmp_path).summary["house_rules"] == changed
    assert "full_house = both, wish = false" in " ".join(capsys.readouterr().out.split())
    assert main(["calls", "--rules", "wsh=false"]) == 2
    assert "Did you mean 'wish'" in capsys.readouterr().err
