import re
import shutil
from pathlib import Path

import pytest

import tichu_sim as ts

ROOT = Path(__file__).parents[2]


def example(language):
    [text] = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/analysis.md").read_text(), re.S)
    return text


def test_the_worked_example_runs(tmp_path, capsys):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    exec(example("python"), {})
    assert capsys.readouterr().out.startswith("Call Grand Tichu: it gains")
    assert (tmp_path / "choices.png").stat().st_size > 5000


def test_the_position_file_of_the_page_is_read(analyze, position):
    choices = analyze(position(example("toml")), deals=20).choices
    assert set(choices["choice"]) == {"pass", "Kg", "Dragon"}


@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/sweep-*.toml")), ids=lambda p: p.stem)
def test_the_example_sweeps_run(config):
    size = {"games" if "games =" in config.read_text() else "deals": 20}
    sweep = ts.sweep(config, workers=0, progress=False, **size)
    assert sweep.summary["complete"] and len(sweep.effects) >= 5
