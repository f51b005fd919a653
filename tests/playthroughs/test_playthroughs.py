"""Stored runs are played again from their numbers, so no version's play may ever change."""

import pytest

from playthroughs.record import FOLDER, first_change, lines_of, record, subjects
from tichu_sim.plugins import versions


@pytest.mark.parametrize("subject", subjects())
def test_each_version_plays_as_it_did(subject):
    stored = (FOLDER / f"{subject}.txt").read_text().splitlines()
    if change := first_change(subject, stored, lines_of(subject)):
        pytest.fail(f"{change}\nOther play needs a new version, and then `make playthroughs`.")


def test_no_version_has_been_dropped():
    assert {file.stem for file in FOLDER.glob("*.txt")} == set(subjects())


def test_changed_play_is_not_recorded_under_an_unchanged_version(tmp_path, monkeypatch, capsys):
    file, stored = tmp_path / "greedy@1.txt", (FOLDER / "greedy@1.txt").read_text()
    file.write_text(stored)
    monkeypatch.setitem(versions.BUILT_INS, "greedy", versions.BUILT_INS["caller"])
    assert record(["greedy@1"], tmp_path) == 1 and file.read_text() == stored
    assert "greedy@1.txt, line " in capsys.readouterr().out
    monkeypatch.setitem(versions.FOUNDATIONS, "engine", versions.FOUNDATIONS["engine"] + 1)
    assert record(["greedy@1"], tmp_path) == 0 and file.read_text() != stored


def test_a_new_version_and_new_lines_are_recorded(tmp_path):
    stored = (FOLDER / "greedy@1.txt").read_text()
    (tmp_path / "greedy@1.txt").write_text("".join(stored.splitlines(keepends=True)[:-2]))
    assert record(["greedy@1", "caller@1"], tmp_path) == 0
    assert (tmp_path / "greedy@1.txt").read_text() == stored
    assert (tmp_path / "caller@1.txt").exists()
