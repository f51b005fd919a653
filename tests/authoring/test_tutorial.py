"""Follow docs/tutorial.md as a reader would, and hold it to the leads that it promises."""

import re
import shlex
from pathlib import Path

import tichu_sim as ts
from tichu_sim.cli.main import main

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()


def edit(bot, code):
    """A block with a docstring is the whole file; any other replaces the last line."""
    kept = [] if code.startswith('"""') else bot.read_text().splitlines(keepends=True)[:-1]
    bot.write_text("".join(kept) + code)


def lead(run):
    [pairing] = ts.load(run).summary["pairings"]
    assert pairing["b"] == "greedy"
    return pairing["points_per_deal"]


def test_the_tutorial_leads_to_a_bot_that_beats_greedy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "python":
            edit(tmp_path / "my_bot.py", block)
            continue
        for _, *words in map(shlex.split, block.splitlines()):
            assert main(words + ["--workers", "0"] * ("--out" in words)) == 0

    promised = map(int, re.findall(r"more\s+than\s+(\d+)", PAGE))
    leads = {run: lead(run) for run in ("first", "planned", "calling", "tuned")}
    print(leads)
    assert abs(leads.pop("first")["value"]) < 5
    for (run, found), least in zip(leads.items(), promised, strict=True):
        assert found["low"] > least, run
