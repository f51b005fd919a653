import argparse
import shutil
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play
from tichu_sim.cli.starting import StartCommand
from toy_study import TurnsSettings, turns


def test_a_new_kind_has_a_config_ray_resume_and_a_report(no_figures):
    Path("toy.toml").write_text('strategy = "random"\npairs = "1k"\nseed = 3')
    whole = turns("toy.toml", pairs=300, workers=2, progress=False)
    played = play("cup", ["random", "random"], deals=600, seed=3).deals
    assert whole.summary["turns"]["value"] == pytest.approx(played["turns"].mean())
    assert whole.folder == Path("results/toy")

    shutil.rmtree(whole.folder / "chunks")
    assert not ts.report(whole.folder).summary["complete"]
    assert ts.resume(whole.folder, workers=0, progress=False).summary == whole.summary
    assert "A deal takes" in (whole.folder / "report.html").read_text("utf-8")


def test_its_settings_make_its_command(capsys):
    command, parser = StartCommand(TurnsSettings), argparse.ArgumentParser()
    command.add_arguments(parser)
    parser.set_defaults(json=False)
    assert command.run(parser.parse_args(["--pairs", "20", "--workers", "0"])) == 0
    assert "A deal takes" in capsys.readouterr().out
