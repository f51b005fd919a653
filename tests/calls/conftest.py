import pytest

import tichu_sim as ts


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """Run a study in this process, without the figures, which take longer than its deals."""

    def run(strategy="caller", deals=2000, **options):
        options = {"out": tmp_path_factory.mktemp("study"), "workers": 0, **options}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("tichu_sim.studies.calls.figures.call_figures", lambda summary: {})
            return ts.calls(strategy=strategy, deals=deals, progress=False, **options)

    return run


@pytest.fixture(scope="session")
def grand(study):
    """Greedy neither calls nor listens to calls, so much of this study is known beforehand."""
    return study("greedy", 60_000, seed=1)
