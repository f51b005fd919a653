"""Every command in the docs, the configs and the help is run, at a small size."""

import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from manual import PAGES, ROOT, commands
from running import COMMAND
from tichu_sim.cli.main import build_parser, main

[PARSERS] = (action.choices for action in build_parser()._actions if action.choices)
IN_HELP = {
    name: re.findall(r"^  (tichu-sim .*)", parser.epilog, re.MULTILINE)
    for name, parser in PARSERS.items()
}
IN_CONFIGS = [
    found
    for config in ROOT.glob("configs/*.toml")
    for found in re.findall(r"^#.* (tichu-sim \w+ .*\.toml)$", config.read_text(), re.MULTILINE)
]
# tests/authors/test_tutorial.py follows that page at its full size.
IN_PAGES = [found for page in PAGES if page.stem != "tutorial" for found in commands(page)]
COMMANDS = sorted({*IN_PAGES, *IN_CONFIGS, *(one for some in IN_HELP.values() for one in some)})

PLACEHOLDERS = {"DIR": "results/round-robin", "LOGS": "more-logs", "NAME": "greedy"}
# Of a flag that is given twice, the later counts.
SMALL = {
    "analyze": "--deals 8",
    "calls": "--deals 100",
    "check": "--deals 20",
    "compare": "--deals 4",
    "experiment": "--deals 4",
    "extend": "--deals 60",
    "match": "--deals 4",
    "play": "--no-browser --port 0",
    "review": "--deals 100 --deal 3",
    "simulate": "--deals 4",
    "sweep": "--deals 4",
    "tournament": "--deals 2",
    "train": "--imitation 10 --rounds 1 --deals 10 --match 4",
    "tune": "--deals 4 --generations 1 --population 4 --check 4",
}
SMALL_SCRIPTS = {
    "benchmarks/ablation.py": "--deals 10",
    "benchmarks/advice_speed.py": "--only analyze --questions endgame --rounds 1",
    "benchmarks/belief_speed.py": "",
    "benchmarks/endgames.py": "--deals 40",
    "benchmarks/environments.py": "--size 8 --rounds 1 --calls 2",
    "benchmarks/fit_beliefs.py": "beliefs.npz --rounds 1",
    "benchmarks/fit_calls.py": "--deals 500",
    "benchmarks/judge_beliefs.py": "--strategy heuristic --deals 4",
    "benchmarks/judge_review.py": "greedy --deals 1 --blunders 1 --referee greedy --layouts 100",
    "benchmarks/logs.py": "--deals 20 --rounds 1",
    "benchmarks/memory.py": "--deals 10 --workers 0",
    "benchmarks/neural_weights.py": "--deals 10 --games 4",
    "benchmarks/programs.py": "--rounds 1 --seconds 0.01",
    "benchmarks/questions.py": "--deals 2000 --rounds 1 --strategies random",
    "benchmarks/speed.py": "--rounds 1 --seconds 0.01 --strategies random "
    "--only self-play workers start",
}


def starting_with(*programs):
    return [one for one in COMMANDS if re.sub(r"^(\w+=\S+ )*", "", one).split()[0] in programs]


def shrunk(words):
    name, more = words[0], SMALL.get(words[0], "").split()
    if "--games" in words or "configs/sweep-target-score.toml" in words:
        more = ["--games", "4"]
    return [*words, *more, *["--workers", "0"] * ("--workers" in PARSERS[name].format_help())]


@pytest.mark.parametrize("command", starting_with("tichu-sim"))
def test_it_runs(command, reader, no_figures, monkeypatch):
    typed = shlex.split(command.partition("tichu-sim")[2], comments=True)
    words = [PLACEHOLDERS.get(word, word) for word in typed]
    if len(words) == 1 and command not in IN_HELP.get(words[0], ()):
        with pytest.raises(SystemExit, match="0"):  # a sentence names the command
            main([*words, "--help"])
        return
    if words[0] == "play":
        monkeypatch.setattr(import_module("tichu_sim.play.server"), "_wait_for_ctrl_c", list)
    if words[0] == "new":
        Path("my_bot.py").unlink()
    if words[0] == "serve":  # it takes over the standard streams
        done = subprocess.run([*COMMAND, *words], input=b'{"protocol": 1}', capture_output=True)
        assert done.returncode == 0 and b'"hooks"' in done.stdout
        return
    if words[:2] == ["resume", "results/move-17"]:
        [begun] = (one for one in COMMANDS if one.endswith("--out results/move-17"))
        assert main(shrunk(shlex.split(begun)[1:])) == 0
    assert main(shrunk(words)) == 0


@pytest.mark.parametrize("name", PARSERS)
def test_the_help_has_an_example_and_fits_80_columns(name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert any(example.split()[1] == name for example in IN_HELP[name])
    assert max(map(len, PARSERS[name].format_help().splitlines())) <= 80


@pytest.mark.parametrize("script", sorted({one.split()[1] for one in starting_with("python")}))
def test_the_benchmark_runs(script, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(sys, "argv", [script, *SMALL_SCRIPTS[script].split()])
    runpy.run_path(str(ROOT / script), run_name="__main__")
    assert re.search(r"\d", capsys.readouterr().out)


@pytest.mark.parametrize("command", starting_with("make"))
def test_make_has_the_target(command):
    """What the targets run is either this suite, or among the commands above."""
    _, *words = shlex.split(command, comments=True)
    subprocess.run(["make", "--dry-run", *words], cwd=ROOT, check=True, capture_output=True)


@pytest.mark.parametrize("command", starting_with("pytest"))
def test_the_suite_has_the_file(command):
    assert (ROOT / command.split()[-1]).is_file()


@pytest.mark.parametrize("command", starting_with("pip"))
def test_the_project_has_the_extra(command):
    """tests/test_wheel.py builds what pip would install."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    [target] = shlex.split(command, comments=True)[2:]
    assert target in [".", *(f".[{name}]" for name in extras)]
