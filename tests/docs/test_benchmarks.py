"""Each benchmark runs at a small size, and prints the figures that the docs take from it."""

import re
import runpy
import sys

import pytest

from manual import PAGES, ROOT, commands
from tichu_sim.plugins.strategy import HOOKS

PLACES = {
    "<n>": r"[-+]?\d[\d,]*(\.\d+)?",
    "<range>": r"\([\d,.]+ to [\d,.]+\)",
    "<interval>": r"(±[\d.]+|\(.+ to .+\)|\(too few\))",
}
# By script: its small size, and parts of lines that it must print.
SCRIPTS = {
    "ablation": ("--deals 10", [f"{hook}: <n> <interval> points per deal" for hook in HOOKS]),
    "advice_speed": (
        "--only analyze --questions endgame --rounds 1",
        ["endgame: <n> <range> s, <n> <range> of CPU: m"],
    ),
    "belief_speed": (
        "",
        [f"{call}: a median of <n> micro" for call in ("card_chances", "believed_layouts, 100")],
    ),
    "endgames": (
        "--deals 40",
        ["<n>% of deals have a choice", "9 to 12, <n>, (", "leads itself by <n> <interval> a deal"],
    ),
    "environments": (
        "--size 8 --rounds 1 --calls 2",
        [f"{loop}: batched is <n> <range> times AEC: m" for loop in ("alone", "sampling")],
    ),
    "fit_beliefs": ("beliefs.npz --rounds 1", ["half unmet: <n>% at <n>", "are scaled by <n>"]),
    "fit_calls": ("--deals 500", ["grand_dragon = <n>", "tichu_bias = <n>"]),
    "fit_reading": ("reading.npz --turns 1 --openings 1", ["turns 1: <n>", "openings 1: <n>"]),
    "judge_beliefs": (
        "--strategy heuristic --deals 4 --expert",
        ["4 deals, <n> moves", "all moves: <n>% <interval>", "25 or fewer: <n>% <interval>"],
    ),
    "judge_review": (
        "greedy --deals 1 --blunders 1 --referee greedy --layouts 100",
        ["<n> decisions in <n> deals", "1 blunders that cost 30 points or more", "mistake: <n>%"],
    ),
    "logs": (
        "--deals 20 --rounds 1",
        ["one core: <n> <range> deals", "<n> <range> times one core: m", "memory x<n>"],
    ),
    "memory": (
        "--deals 10 --workers 0",
        ["run, 100 deals: <n> MB in all", "report alone, 100 deals: <n> MB", "memory x<n>"],
    ),
    "neural_weights": (
        "--deals 20 --games 4",
        [
            "greek rules: <n> <interval>",
            "Games won, %: <n>",
            "against search@1: <n> <interval>",
            "of neural@1's: <n> <range>",
        ],
    ),
    "programs": (
        "--rounds 1 --seconds 0.01",
        [f"{hooks}, by the clock: <n> <range> deals/s" for hooks in ("alone", "seven hooks")],
    ),
    "questions": (
        "--deals 2000 --rounds 1 --strategies random",
        ["simulate runs at <n> <range> times", "records take <n> <range> times"],
    ),
    "speed": (
        "--rounds 1 --seconds 0.01 --strategies random --only self-play workers start",
        ["random: <n> <range> deals/s", "<n> <range> times one: m", "--help: <n> <range> s"],
    ),
}


def pattern_of(line):
    return re.sub(r"<\w+>", lambda place: PLACES[place[0]], re.escape(line))


@pytest.mark.parametrize("name", SCRIPTS)
def test_it_prints_its_figures(name, monkeypatch, capsys, tmp_path):
    size, lines = SCRIPTS[name]
    script = ROOT / "benchmarks" / f"{name}.py"
    monkeypatch.syspath_prepend(script.parent)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [script.name, *size.split()])
    runpy.run_path(str(script), run_name="__main__")
    printed = capsys.readouterr().out
    for line in lines:
        assert re.search(pattern_of(line), printed), f"no {line!r} in:\n{printed}"
    assert not re.search(r"\b(nan|inf)\b", printed)


def test_every_script_is_tried_here_and_named_in_the_docs():
    scripts = {one.stem for one in ROOT.glob("benchmarks/*.py") if "__main__" in one.read_text()}
    named = {
        found
        for page in PAGES
        for command in commands(page)
        for found in re.findall(r"python benchmarks/(\w+)\.py", command)
    }
    assert scripts == named == set(SCRIPTS)
