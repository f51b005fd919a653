import pytest


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than a small run, and tests/reports looks at it."""
    monkeypatch.setattr("tichu_sim.reports.tournament.tournament_figures", lambda summary: {})
