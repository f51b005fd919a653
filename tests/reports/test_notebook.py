import shutil
from types import SimpleNamespace

import pytest

import tichu_sim as ts
from manual import ROOT
from tichu_sim.cli.main import main
from tichu_sim.studies.kinds import KINDS


@pytest.mark.parametrize("kind", KINDS)
def test_a_notebook_shows_what_the_command_prints(kind, tmp_path, capsys, no_figures):
    run, shown = shutil.copytree(ROOT / "tests/fixtures/format-1" / kind, tmp_path / "run"), []
    ts.load(run)._repr_pretty_(SimpleNamespace(text=shown.append), False)
    assert main(["report", str(run)]) == 0
    [text] = shown
    assert "±" in text and capsys.readouterr().out.split()[:40] == text.split()[:40]
