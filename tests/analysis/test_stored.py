import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tichu_sim as ts
from reference.logs import random_log
from running import write_bot
from tichu_sim.cli.main import main
from tichu_sim.runs.store import ChunkStore
from tichu_sim.studies.analyze.settings import AnalyzeSettings
from tichu_sim.studies.analyze.subjects import subject_from_json, subject_of, subject_to_json
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool

POSITION = Path(__file__).parents[2] / "configs/position.toml"
EIGHT = "Dragon Phoenix A A Q 8 6 2"
FOURTEEN = {"hand": "Dr A K K Q 9 9 8 7 6 5 3 2 Ma", "called": {"next": "grand"}, "score": (50, 90)}
QUICK = {"workers": 0, "progress": False}


@pytest.fixture
def log():
    Path("game.tch").write_text(random_log(1), encoding="utf-8")
    return Path("game.tch")


def test_without_a_folder_nothing_is_written(analyze, tmp_path):
    assert analyze(hand=EIGHT, deals=20).folder is None
    assert not list(tmp_path.iterdir())


def test_what_only_a_folder_needs_is_not_imported_at_the_start():
    code = (
        "import sys, tichu_sim.studies.analyze.run, tichu_sim.studies.analyze.page\n"
        "assert not {'jinja2', 'matplotlib', 'pandas', 'ray'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


def test_an_interrupted_analysis_resumes_to_the_unbroken_result(analyze, monkeypatch):
    add = ChunkStore.add

    def add_and_stop(store, chunk):
        add(store, chunk)
        if chunk.series.name == "round-1":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ChunkStore, "add", add_and_stop)
        with pytest.raises(KeyboardInterrupt) as stop:
            analyze(**FOURTEEN, deals=60, out="run")
    assert "tichu-sim resume run" in stop.value.__notes__[0]
    kept = {path: path.stat().st_mtime_ns for path in Path("run").glob("chunks/*/*")}
    whole, part = analyze(**FOURTEEN, deals=60).summary, ts.report("run")
    assert (part.summary["complete"], part.summary["verdict"]) == (False, None)
    assert list(part.summary) == list(whole) and part.choices.empty
    assert ts.resume("run", **QUICK).summary == whole == ts.load("run").summary
    assert json.loads(Path("run/summary.json").read_text()) == whole
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    for name in ("choices", "exchanges"):
        assert Path(f"run/tables/{name}.csv").exists() and Path(f"run/figures/{name}.png").exists()


def test_a_damaged_analysis_resumes_without_its_log(log, capsys):
    asked = f"analyze {log} --deal 1 --move 9 --strategy caller --deals 40 --json".split()
    assert main(asked) == 0
    whole = capsys.readouterr().out
    assert main([*asked, "--out", "run"]) == 0
    assert capsys.readouterr().out == whole
    assert main([*asked, "--out", "run"]) == 2
    log.unlink()
    shutil.rmtree("run/chunks/groundwork")
    min(Path("run").glob("chunks/choices/*")).write_bytes(b"torn")
    assert main(["report", "run"]) == 0
    assert "not finished" in capsys.readouterr().out
    assert main(["resume", "run", "--workers", "0", "--json"]) == 0
    assert capsys.readouterr().out == whole
    assert "(played)" in Path("run/report.html").read_text("utf-8")


def test_a_subject_comes_back_from_json(log):
    subjects = [subject_of(AnalyzeSettings(source=log, deal=1, move=move)) for move in (1, 9, 30)]
    for subject in [*subjects, subject_of(AnalyzeSettings(source=POSITION))]:
        stored = json.loads(json.dumps(subject_to_json(subject)))
        assert subject_from_json(stored) == subject


def test_a_damaged_question_is_refused(analyze):
    analyze(POSITION, deals=20, out="run")
    manifest = json.loads(Path("run/run.json").read_text())
    del manifest["subject"]["table"]["now"]
    Path("run/run.json").write_text(json.dumps(manifest))
    with pytest.raises(ts.InputError, match="damaged"):
        ts.load("run")


def test_bad_input_leaves_nothing_behind(analyze):
    with pytest.raises(ts.InputError, match="at most"):
        analyze(hand=EIGHT, deals="40M", out="run")
    assert not Path("run").exists()


def test_a_fault_is_kept_and_changed_code_is_refused(analyze, tmp_path):
    bot = write_bot(tmp_path, "wild", "def play(view):\n    return 500")
    fault = analyze(hand=EIGHT, strategy=bot, deals=20, out="run").summary["fault"]
    assert fault["hook"] == "play" and "illegal answer: 500" in fault["reason"]
    assert main(["report", "run"]) == 1
    bot.write_text(bot.read_text().replace("500", "0"))
    with pytest.raises(ts.InputError, match=r"wild\.py differs"):
        ts.resume("run", **QUICK)


@pytest.mark.parametrize(
    "command",
    ["analyze game.tch --deal 1 --move 9 --alone", "review game.tch --alone", "sweep --rule wish"],
)
def test_a_strategy_that_dies_while_loading_gives_status_one(command, log, monkeypatch, capsys):
    # A real death needs a process of its own, and so a Ray. The pool's tests have those.
    fault = Fault(0, None, None, "died while it was being loaded")
    monkeypatch.setattr(Pool, "inspect", lambda _, specs, **options: dict.fromkeys(specs, fault))
    assert main(f"{command} --strategy greedy --workers 0 --out run".split()) == 1
    assert "greedy died while it was being loaded" in " ".join(capsys.readouterr().out.split())
    assert not ts.load("run").summary["complete"]


def test_a_sweep_loads_a_hanging_strategy_only_once(tmp_path):
    bot = write_bot(tmp_path, "slow", "time.sleep(1000)", "")
    flags = f"sweep --rule wish --strategy {bot} --workers 0 --time-limit 0.3"
    code = "import sys; from tichu_sim.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", code, *flags.split()]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert ended.returncode == 1
    assert "slow hung for 10 s" in ended.stdout


@pytest.mark.parametrize("command", ["show", "analyze"])
def test_a_missing_path_is_called_missing_even_with_a_pairing(command, log, capsys):
    for path, complaint in (("nowhere", "no such file or folder"), (log, "has no pairings")):
        assert main(f"{command} {path} --deal 1 --pairing a b".split()) == 2
        assert complaint in capsys.readouterr().err
