import errno
import json
from pathlib import Path

import pandas as pd
import pytest

import tichu_sim as ts
from running import chunk_files, play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.runs import store
from tichu_sim.runs.folder import reopened_run

pytestmark = pytest.mark.usefixtures("no_figures")
HERE = {"workers": 0, "progress": False}
CUP = Path("cup")


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "a flipped bit": flip_a_bit,
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "emptied": lambda path: path.write_bytes(b""),
    "another chunk's bytes": lambda path: path.write_bytes(chunk_files(CUP)[0].read_bytes()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_chunk_is_noticed_and_played_again(damage, capsys):
    unbroken = play(CUP).deals
    DAMAGE[damage](chunk_files(CUP)[1])
    for read in (ts.load, ts.report):
        with pytest.raises(ts.InputError, match=r"is damaged\. `tichu-sim resume cup`"):
            read(CUP)
    pd.testing.assert_frame_equal(ts.resume(CUP, **HERE).deals, unbroken)
    assert "is damaged, and will be played again" in capsys.readouterr().err


def test_the_command_that_mends_a_chunk_can_be_pasted():
    play(folder := Path("club cup"))
    flip_a_bit(chunk_files(folder)[0])
    with pytest.raises(ts.InputError, match="`tichu-sim resume 'club cup'`"):
        ts.load(folder)


def test_an_unfinished_run_says_so(capsys):
    play(CUP)
    chunk_files(CUP)[0].unlink()
    partial = ts.report(CUP)
    assert (partial.summary["complete"], len(partial.deals)) == (False, 198)
    assert "not finished" in capsys.readouterr().err
    assert "not finished" in (CUP / "report.html").read_text()
    assert ts.resume(CUP, **HERE).summary["complete"]


def test_a_full_disk_loses_nothing(monkeypatch, capsys):
    def fill_up(path, data, sync):
        if chunk_files(CUP):
            path.with_name(f".{path.name}.part").write_bytes(data[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    write = store.write_atomically
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_atomically", fill_up)
        command = "tournament --strategies caller random --deals 200 --workers 0 --out cup"
        assert main(command.split()) == 2
    said = capsys.readouterr().err
    assert "No space left" in said and "tichu-sim resume cup" in said
    assert main(["resume", "cup", "--workers", "0"]) == 0
    pd.testing.assert_frame_equal(ts.load(CUP).deals, play("unbroken").deals)
    assert not list(CUP.rglob("*.part"))


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("bot.py", "return 0", "return 0 * 1", "the code of bot has changed .*: bot.py differs"),
        ("advice.py", "1", "2", "the code of bot has changed .*: advice.py differs"),
        ("book.txt", "a", "b", "book.txt differs"),
        ("best.toml", "0.5", "0.75", "best.toml has changed .*: risk was 0.5 and is 0.75"),
        ("cup/config.toml", "0.5", "0.7", r"strategies\[0\].params.risk was 0.5 and is 0.7"),
        ("cup/config.toml", "\nwish = true", "\nwish = false", "rules.wish was True and is False"),
        ("cup/run.json", '"seed": 0', '"seed": 1', "seed was 1 and is 0"),
        ("cup/run.json", '"engine": 1', '"engine": 0', "version 0 of the engine"),
    ],
)
def test_a_change_is_refused_by_name(tmp_path, file, old, new, expected):
    Path("advice.py").write_text("BEST = 1")
    Path("book.txt").write_text("a")
    Path("best.toml").write_text("[params]\nrisk = 0.5")
    hooks = "play=play, params=Params(risk=0), files=['book.txt']"
    write_bot(tmp_path, "bot", "import advice\ndef play(view): return 0", hooks)
    unbroken = play(CUP, [{"source": "bot.py", "params": "best.toml"}, "random"], deals=20).deals
    chunk_files(CUP)[0].unlink()
    edit(file, old, new)
    with pytest.raises(ts.InputError, match=expected):
        ts.resume(CUP, **HERE)
    with pytest.raises(ts.InputError, match=expected):
        ts.extend(CUP, deals=40, **HERE)
    if "code" in expected:
        with pytest.raises(ts.InputError, match=expected):
            ts.show(CUP, 2, pairing=ts.load(CUP).pairings.loc[0, ["a", "b"]].tolist())
    edit(file, new, old)
    pd.testing.assert_frame_equal(ts.resume(CUP, **HERE).deals, unbroken)


def test_a_run_can_be_read_without_its_strategies(tmp_path):
    bot = write_bot(tmp_path, "bot", "def play(view): return 0")
    summary = play(CUP, [bot, "random"], deals=20).summary
    bot.unlink()
    assert ts.report(CUP.rename("moved")).summary == summary


def test_a_run_has_one_writer():
    play(CUP)
    with reopened_run(CUP):
        for write in (ts.resume, ts.report):
            with pytest.raises(ts.InputError, match="another process is writing"):
                write(CUP)
        assert ts.load(CUP).summary["complete"]


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        ({"format": 3, "version": "9.0"}, r"format 3 by a newer tichu-sim \(9.0\)"),
        ({"format": 1, "kind": "novelty"}, "knows no runs of kind 'novelty'"),
        ({"format": 1, "kind": "tournament"}, "damaged"),
        ([], "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_used_is_refused(manifest, expected):
    CUP.mkdir()
    (CUP / "run.json").write_text(json.dumps(manifest))
    for read in (ts.load, ts.report, ts.resume):
        with pytest.raises(ts.InputError, match=expected):
            read(CUP)


@pytest.mark.parametrize("unit", ["deals", "games"])
def test_extending_plays_only_what_is_new(unit):
    play(CUP, **{unit: 20})
    old = {path: path.stat().st_mtime_ns for path in chunk_files(CUP)}
    extended = ts.extend(CUP, add=["greedy", "caller"], **{unit: 50}, **HERE)
    fresh = play("fresh", ["caller", "random", "greedy", "caller"], **{unit: 50})
    pd.testing.assert_frame_equal(extended.deals, fresh.deals)
    assert extended.summary == fresh.summary == ts.resume(CUP, **HERE).summary
    assert {path: path.stat().st_mtime_ns for path in old} == old


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "give a higher number of deals"),
        ({"deals": 200}, "already has 200 deals"),
        ({"games": 400}, "this run counts deals"),
        ({"add": [{"source": "greedy", "params": {"x": 1}}]}, "no parameter 'x'"),
    ],
)
def test_a_refused_extension_changes_nothing(options, expected):
    summary = play(CUP).summary
    with pytest.raises(ts.InputError, match=expected):
        ts.extend(CUP, **options, **HERE)
    assert ts.resume(CUP, **HERE).summary == summary
