import json
import shlex
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import tichu_sim as ts
from running import COMMAND, play, write_bot
from tichu_sim.cli.main import main

# Each fails only when its first eight cards hold the Dragon and the Phoenix.
RARELY = """
RARE = DRAGON | PHOENIX
{decorator}
def grand(view):
    if view.hand & RARE == RARE:
        {deed}
    return False
"""
SPIN = "while view.random_below(2) < 2: pass"
DEEDS = {
    "raising": ("@njit", "raise ValueError('no idea')", "raised ValueError: no idea"),
    "illegal": ("", "return 'maybe'", "illegal answer"),
    "dying": ("", "os.kill(os.getpid(), signal.SIGKILL)", "killed its process (SIGKILL)"),
    "hanging": ("@njit", SPIN, "no answer within the time limit of 2 s"),
    "spinning": ("", SPIN, "no answer within the time limit"),
    "exiting": ("", "raise SystemExit(0)", "raised SystemExit"),
}


def bad_bot(folder, name):
    decorator, deed, _ = DEEDS[name]
    return write_bot(folder, name, RARELY.format(decorator=decorator, deed=deed), "grand=grand")


def faults_of(summary):
    return {one["name"]: one["fault"] for one in summary["strategies"] if one["status"] != "ok"}


def first_rare_deal(folder, team):
    """Found without a fault, by a bot that calls where the others fail."""
    honest = write_bot(
        folder, "honest", RARELY.format(decorator="", deed="return True"), "grand=grand"
    )
    deals = play(f"honest-{team}", [honest, "random"][:: -1 if team else 1], seed=1).deals
    return deals.deal[(deals[[f"call_{team}", f"call_{team + 2}"]] == "grand").any(axis=1)].min()


@pytest.mark.usefixtures("no_figures")
def test_exactly_the_four_bad_bots_are_disqualified(tmp_path):
    four = ["raising", "illegal", "dying", "hanging"]
    bots = [bad_bot(tmp_path, name) for name in four]
    options = ["--deals=2000", "--seed=1", "--workers=2", "--time-limit=2", "--out=cup", "--json"]
    command = [*COMMAND, "tournament", *options, "--strategies", "greedy", *bots, "caller"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 1, done.stderr
    faults = faults_of(json.loads(done.stdout))
    assert list(faults) == four
    page, deal = Path("cup/report.html").read_text(), first_rare_deal(tmp_path, team=1)
    for name, fault in faults.items():
        assert DEEDS[name][2] in fault["reason"] and fault["command"] in page
        assert (fault["deal"], fault["hook"], fault["pairing"]) == (deal, "grand", ["greedy", name])
    clean = play("clean", ["greedy", "caller"], deals=2000, seed=1)
    pd.testing.assert_frame_equal(ts.load("cup").deals, clean.deals, check_categorical=False)


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("name", ["raising", "illegal", "spinning", "exiting"])
@pytest.mark.parametrize("size", ["deals = 2000\nstart = 1M", "games = 50"])
def test_the_command_in_the_report_repeats_the_fault(tmp_path, capsys, name, size):
    Path("late.toml").write_text(f"{size}\ntime_limit = 0.5\nrules = 'greek'")
    entries = [{"source": "greedy", "partner": bad_bot(tmp_path, name), "name": "team"}, "random"]
    results = ts.tournament("late.toml", strategies=entries, workers=0, out="my cup")
    [(blamed, fault)] = faults_of(results.summary).items()
    assert (blamed, fault["seat"]) == ("team", 2) and DEEDS[name][2] in fault["reason"]
    assert results.deals.empty
    capsys.readouterr()
    assert main([*shlex.split(fault["command"])[1:], "--workers=0", "--json"]) == 1
    again = faults_of(json.loads(capsys.readouterr().out))["team"]
    assert (again["deal"], again["reason"]) == (fault["deal"], fault["reason"])


def test_a_compiled_hang_is_left_behind_without_workers(tmp_path):
    strategies = ["--strategies", bad_bot(tmp_path, "hanging"), "greedy", "random"]
    options = ["--deals=200", "--workers=0", "--time-limit=1", "--json"]
    done = subprocess.run(
        [*COMMAND, "tournament", *strategies, *options], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 1, done.stderr
    summary = json.loads(done.stdout)
    assert list(faults_of(summary)) == ["hanging"] and summary["deals"] == 200


@pytest.mark.usefixtures("no_figures")
def test_a_hang_while_loading_disqualifies_and_the_mended_bot_can_be_added(tmp_path):
    bot = write_bot(tmp_path, "bot", "while True: time.sleep(0.01)")
    results = play("cup", [bot, "greedy", "random"], time_limit=0.2)
    assert "while it was being loaded" in faults_of(results.summary)["bot"]["reason"]
    write_bot(tmp_path, "bot", "def play(view): return 0")
    summary = ts.extend("cup", add=[bot], workers=0, time_limit=30).summary
    assert [(one["name"], one["status"]) for one in summary["strategies"]] == [
        ("bot", "disqualified"),
        *[(name, "ok") for name in ("greedy", "random", "bot-2")],
    ]


@pytest.mark.usefixtures("no_figures")
def test_the_limit_is_for_one_decision_not_for_a_chunk(tmp_path):
    slow = write_bot(
        tmp_path, "slow", "def grand(view): return bool(time.sleep(0.4))", "grand=grand"
    )
    assert not faults_of(play("cup", [slow, "random"], deals=2, time_limit=1).summary)


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("wait", ["time.sleep(0.35)", "while time.monotonic() < until: pass"])
def test_a_tiny_limit_is_raised_to_the_least_and_that_holds(tmp_path, capsys, wait):
    body = f"def grand(view):\n    until = time.monotonic() + 0.35\n    {wait}\n    return False"
    slow = write_bot(tmp_path, "slow", body, "grand=grand")
    [(name, fault)] = faults_of(play("cup", [slow, "random"], time_limit=0.01).summary).items()
    assert name == "slow" and "the time limit of 0.2 s" in fault["reason"]
    assert "The least time limit is 0.2 s" in capsys.readouterr().err
