import pytest


@pytest.fixture(autouse=True)
def quick_reports_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tichu_sim.studies.tournament.page.draw", lambda summary: {})
