"""Every kind of run lives the same life."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.studies.kinds import SETTINGS

COMMANDS = {
    "tournament": "--strategies bot.py greedy random --deals 40",
    "match": "bot.py greedy --deals 200",
    "calls": "--strategy bot.py --deals 60",
    "analyze": "--strategy bot.py --hand 'A A K Q 9 7 4 2' --called next=grand --score -50 300 "
    "--rules czech,double_win=false --deals 40",
    "review": "deals.tch --strategy bot.py --player greedy_0 --deals 100",
    "simulate": "--strategy bot.py --measure me.wish --by me.place --deals 60",
    "experiment": "--strategy bot.py --at wish --option ace=choice.wish==14 --deals 60",
    "compare": "bot.py greedy --deals 60",
    "sweep": "--strategy bot.py --param rank --values 3 4 --deals 40",
    "tune": "bot.py --generations 2 --population 4 --deals 20 --check 20",
    "train": "--teacher bot.py --imitation 20 --rounds 1 --deals 20 --match 20",
}
BOT = """
P = Params(rank=Param(8, 2, 14))
def wish(view):
    return int(view.params[P.rank])
"""
# As `kill -9` would, at the moment when a second chunk is written but not yet in its place.
KILLED = """
import os, pathlib, signal, sys
from tichu_sim.cli.main import main
replace, chunks = pathlib.Path.replace, []
def replace_or_die(draft, path):
    chunks.extend(["chunks"] if "chunks" in path.parts else [])
    if len(chunks) == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(draft, path)
pathlib.Path.replace = replace_or_die
main(sys.argv[1:])
"""
HERE = {"workers": 0, "progress": False}


def findings(results):
    summary = json.loads(json.dumps(results.summary))
    for one in summary.get("rounds", ()):
        del one["cpu_hours"]
    return summary


def fault_of(results):
    faults = [one["fault"] for one in results.summary.get("strategies", [results.summary])]
    [fault] = filter(None, faults)
    return fault


@pytest.mark.parametrize("kind", [one.KIND for one in SETTINGS])
def test_the_life_of_a_run(kind, capsys):
    bot = write_bot(Path(), "bot", BOT, "wish=wish, params=P")
    if kind == "review":
        ts.export(play("played", ["greedy", "random"], deals=2).folder, "deals.tch", limit=1)
    command = [kind, *shlex.split(COMMANDS[kind]), "--workers", "0", "--out"]

    # Unbroken, it ends with its page.
    assert main([*command, "whole"]) == 0
    assert f"Report: {Path('whole/report.html')}" in capsys.readouterr().out
    whole, page = findings(ts.load("whole")), Path("whole/report.html").read_text("utf-8")
    assert whole["complete"] and "bot.py" in page and ts.__version__ in page
    assert "not finished" not in page and str(Path.cwd()) not in page
    assert ("<img" in page) == bool(ts.load("whole").figures())

    # Killed, it is unfinished and says so.
    killed = subprocess.run([sys.executable, "-c", KILLED, *command, "cut"], capture_output=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert not ts.report("cut").summary["complete"]
    assert "`tichu-sim resume cut` plays the rest" in capsys.readouterr().err
    assert "not finished" in Path("cut/report.html").read_text("utf-8")

    # It goes on only with the code that it began with, and keeps a new time limit.
    code = bot.read_text()
    bot.write_text(code + "# edited\n")
    with pytest.raises(ts.InputError, match=r"the code of bot has changed.* bot\.py differs"):
        ts.resume("cut", **HERE)
    bot.write_text(code)
    assert findings(ts.resume("cut", time_limit=77, **HERE)) == whole
    assert json.loads(Path("cut/run.json").read_text())["settings"]["time_limit"] == 77

    # A lost chunk is noticed, and played again. A finished training has no use for its checkpoint.
    min(Path("whole/chunks").rglob("*.*")).unlink()
    assert ts.load("whole").summary["complete"] == (kind == "train")
    assert findings(ts.resume("whole", **HERE)) == whole

    # A bad bot is named on the page, with a command that meets its fault again.
    bot.write_text(code.replace("return int", "return 1 // 0 + int"))
    assert main([*command, "bad"]) == 1
    fault = fault_of(ts.load("bad"))
    assert (fault["name"], fault["hook"]) == ("bot", "wish") and "ZeroDivision" in fault["reason"]
    assert fault["command"] in capsys.readouterr().out
    assert "To repeat the fault" in Path("bad/report.html").read_text("utf-8")
    assert main([*shlex.split(fault["command"])[1:], "--workers", "0", "--out", "again"]) == 1
    again = fault_of(ts.load("again"))
    assert (again["hook"], again["deal"]) == (fault["hook"], fault["deal"])
