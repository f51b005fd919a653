import pytest

import tichu_sim as ts


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def analyze():
    def quietly(source=None, **options):
        usual = {"strategy": "caller", "alone": "second" not in options, "progress": False}
        return ts.analyze(source, **usual | options)

    return quietly


@pytest.fixture
def position(tmp_path):
    def write(text):
        (tmp_path / "position.toml").write_text(text)
        return tmp_path / "position.toml"

    return write
