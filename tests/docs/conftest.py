import shutil

import pytest

import tichu_sim as ts
from manual import ROOT


@pytest.fixture(scope="session")
def furnished(tmp_path_factory):
    """A folder with the files that the docs take a reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    shutil.copytree(ROOT / "configs", folder / "configs")
    ts.new(folder / "my_bot")
    run, log = folder / "results" / "round-robin", folder / "game.tch"
    ts.tournament(ROOT / "configs/round-robin.toml", deals=50, workers=0, out=run, progress=False)
    ts.export(run, limit=3, out=log, pairing=("greedy", "heuristic"))
    log.write_text(log.read_text().replace("greedy_0", "Anna"))
    for name in ("more-logs", "my-games"):
        (folder / name).mkdir()
        shutil.copy(log, folder / name)
    shutil.make_archive(folder / "archive", "zip", folder / "more-logs")
    shutil.make_archive(folder / "years", "gztar", folder / "more-logs")
    return folder


@pytest.fixture
def reader(furnished, tmp_path, monkeypatch):
    """Work in a copy of that folder."""
    monkeypatch.chdir(shutil.copytree(furnished, tmp_path / "reader"))
