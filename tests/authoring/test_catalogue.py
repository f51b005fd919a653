import json
import os
import resource
from importlib.metadata import EntryPoint

import pytest

import tichu_sim as ts
from running import start, write_bot
from tichu_sim.cli.main import main
from tichu_sim.jit.cache import on_compile
from tichu_sim.plugins.loading import installed


def test_every_strategy_is_listed_briefly_and_nothing_is_compiled(capsys):
    compiled = []
    with on_compile(lambda *what: compiled.append(what)):
        assert main(["strategies"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert {"random", "greedy", "caller", "heuristic", "search"} <= set(lines)
    assert len(lines) < 8 * len(installed()) and max(map(len, lines)) <= 80
    assert not compiled


def test_a_named_strategy_shows_every_parameter(capsys):
    assert main(["strategies", "heuristic"]) == 0
    first_words = {line.split(" ")[0].rstrip("*") for line in capsys.readouterr().out.splitlines()}
    assert set(ts.strategies().loc["heuristic", "params"]) <= first_words


def test_a_file_is_described(tmp_path, capsys):
    body = "P = Params(a=Param(1, 0, 2, 'first'), b=3)"
    bot = write_bot(tmp_path, "two", body, "params=P, description='Idles.'")
    assert main(["strategies", str(bot), "--json"]) == 0
    [listed] = json.loads(capsys.readouterr().out)["strategies"]
    assert listed["description"] == "Idles."
    assert [(p["low"], p["high"]) for p in listed["params"]] == [(0, 2), (None, None)]
    assert ts.strategies(bot, params=True).loc[("two", "a"), "about"] == "first"


def test_a_broken_package_does_not_hide_the_others(monkeypatch):
    monkeypatch.setitem(installed(), "broken", EntryPoint("broken", "no_such_module:x", "group"))
    descriptions = ts.strategies()["description"]
    assert "cannot be imported" in descriptions["broken"] and "lowest" in descriptions["greedy"]


def test_new_never_overwrites(tmp_path):
    path = ts.new(tmp_path / "bots" / "ace-high")
    assert list(ts.strategies(path).index) == ["ace-high"]
    path.write_text("mine")
    with pytest.raises(ts.InputError, match="never overwritten"):
        ts.new(path)
    assert path.read_text() == "mine"


def test_new_on_a_full_disk_leaves_nothing_behind(tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    bot = tmp_path / "bots/mine/ace.py"
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would cache cut-off modules
    process = start("new", bot, preexec_fn=fill_the_disk, env=env)
    assert "File too large" in process.communicate()[1] and process.returncode == 2
    assert not list(tmp_path.iterdir())
    assert ts.new(bot) == bot


@pytest.mark.parametrize("name", ["", "..", 'a"b', "two words", "random", "numba.py", "x" * 300])
def test_new_refuses_a_name_that_would_not_work(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["new", name]) == 2
    assert not list(tmp_path.iterdir())
