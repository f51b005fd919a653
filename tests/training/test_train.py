import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.runs.settings import read_settings
from tichu_sim.studies.train import rounds, run as conduct
from tichu_sim.studies.train.settings import TrainSettings
from tichu_sim.studies.train.stored import StoredTraining
from tichu_sim.workers.pool import Pool

CONFIG = Path(__file__).parents[2] / "configs" / "train-neural.toml"
TINY = {"imitation": 60, "rounds": 2, "deals": 80, "match": 100, "progress": False}


def train(out, **options):
    """The shipped config, in steps so short that a round has several."""
    config = out.with_name(f"{out.name}.toml")
    config.write_text("step = 25\n" + CONFIG.read_text())
    return ts.train(config, out=out, **{"workers": 0, **TINY, **options})


def outcome(training):
    return training.progress.drop(columns="cpu_hours").to_csv(), training.file.read_bytes()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return train(tmp_path_factory.mktemp("training") / "run")


def test_a_tiny_run_leaves_weights_that_play(tiny, tmp_path):
    assert tiny.summary["complete"] and tiny.progress["deals"].tolist() == [60, 140, 220]
    assert tiny.progress["cpu_hours"].is_monotonic_increasing
    assert (tiny.folder / "progress.png").read_bytes().startswith(b"\x89PNG")
    assert ts.load(tiny.folder).summary == tiny.summary
    [pairing] = play(tmp_path, ["neural", tiny.file]).summary["pairings"]
    assert pairing["b"] == "trained" and pairing["points_per_deal"]["low"] > 50


def test_only_a_clear_winner_is_accepted(tmp_path, monkeypatch):
    leads = iter([{"value": 9, "low": 1, "high": 17}, {"value": 7, "low": -1, "high": 15}])
    lead = rounds.Coach._lead

    def scripted(coach, candidate, rival, role, number):
        return next(leads) if role == "champion" else lead(coach, candidate, rival, role, number)

    monkeypatch.setattr(rounds.Coach, "_lead", scripted)
    training = train(tmp_path)
    assert training.progress["accepted"].tolist() == [True, True, False]
    assert training.file.read_bytes() == (tmp_path / "versions" / "round-0001.npz").read_bytes()


def test_no_cards_are_played_twice_nor_are_they_a_tournaments(tmp_path, monkeypatch):
    played, run = [], Pool.run

    def spy(pool, series, **options):
        played.extend((one.job.seed, at) for one in series for at in range(one.start, one.stop))
        return run(pool, series, **options)

    monkeypatch.setattr(Pool, "run", spy)
    train(tmp_path)
    assert len(set(played)) == len(played) == 60 + 2 * 80 + 5 * 100
    assert min(seed for seed, _ in played) > 1_000_000


def test_a_damaged_folder_is_named_and_costs_no_good_file(tiny, tmp_path):
    run = shutil.copytree(tiny.folder, tmp_path / "run")
    for version in run.glob("versions/*"):
        version.write_bytes(version.read_bytes()[:1000])
    with pytest.raises(ts.InputError, match=r"round-000.\.npz"):
        ts.report(run)
    assert (run / "trained.npz").read_bytes() == tiny.file.read_bytes()

    manifest = json.loads((run / "run.json").read_text())
    del manifest["rounds"][-1]  # whose checkpoint is the only one
    (run / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(ts.InputError, match="start a new run with --teacher"):
        ts.resume(run, workers=0)

    manifest["rounds"][0]["over_teacher"] = None
    (run / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(ts.InputError, match=r"run.json: rounds\[0\].over_teacher"):
        ts.load(run)


def test_diverging_weights_stop_the_run(tmp_path):
    (config := tmp_path / "wild.toml").write_text("learning_rate = 1e9")
    with pytest.raises(ts.InputError, match="lower learning_rate"):
        ts.train(config, out=tmp_path / "run", workers=0, **TINY)


def test_a_stopped_run_resumes_on_ray_to_the_same_weights(tiny, tmp_path, monkeypatch, capsys):
    add = StoredTraining.add

    def stop_in_round_two(run, done, *files):
        if done.number == 2:
            raise KeyboardInterrupt
        add(run, done, *files)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(StoredTraining, "add", stop_in_round_two)
        train(tmp_path)
    assert len(ts.load(tmp_path).progress) == 2 and ts.load(tmp_path).file.is_file()
    capsys.readouterr()
    assert main(["resume", str(tmp_path), "--workers", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["complete"]
    assert outcome(ts.load(tmp_path)) == outcome(tiny)


@pytest.mark.parametrize("teacher", ["neural@1", "neural@2"])
def test_a_network_as_teacher_is_copied(tmp_path, teacher):
    [first] = train(tmp_path, teacher=teacher, rounds=0).summary["rounds"]
    assert first["over_teacher"]["value"] == 0


def test_going_on_from_any_weights_has_gentler_defaults(tiny):
    for teacher in ("neural", "expert", tiny.file):
        assert read_settings(TrainSettings, None, {"teacher": teacher}).trace == (1, 1)
    assert read_settings(TrainSettings, None, {}).trace == (0.9, 0.9)
    assert read_settings(TrainSettings, CONFIG, {"teacher": "neural"}).learning_rate == (1e-3, 3e-5)


def test_the_command_trains_by_rollouts_too(tmp_path, capsys):
    config = tmp_path / "mine.toml"
    config.write_text('method = "rollouts"\nimitation = 20\nrounds = 1\ndeals = 10\nmatch = 10')
    assert main(["train", str(config), "--workers", "0", "--out", str(tmp_path / "run")]) == 0
    assert "Over champion" in capsys.readouterr().out


def test_a_failing_teacher_is_named(tmp_path):
    bot = write_bot(tmp_path, "broken", "def play(view): return 1 // 0")
    fault = train(tmp_path / "run", teacher=bot).summary["fault"]
    assert fault["source"] == str(bot) and "ZeroDivisionError" in fault["reason"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("earlier = 0.9", "add up to 1.1"),
        ('method = "magic"', "method"),
        ("learning_rate = -1", "learning_rate"),
        ("learning_rate = inf", "learning_rate"),
        ("entropy = [1, 2, 3]", "entropy"),
        ("trace = 1.5", "trace"),
        ('teacher = { source = "greedy", partner = "random" }', "takes no partner"),
        ('teacher = "heuristc"', "Did you mean 'heuristic'"),
        ("round = 3", "Did you mean 'rounds'"),
    ],
)
def test_bad_settings_are_refused(tmp_path, text, problem):
    (config := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ts.InputError, match=problem):
        read_settings(TrainSettings, config, {})


def test_without_pytorch_training_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(conduct, "find_spec", lambda name: None)
    with pytest.raises(ts.InputError, match="pip install torch"):
        train(tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_playing_and_opening_a_training_run_need_no_pytorch(tiny):
    program = (
        "import sys; sys.modules['torch'] = None; import tichu_sim as ts; "
        f"file = ts.load({str(tiny.folder)!r}).file; "
        "print(ts.analyze(hand='A A A K Dragon Phoenix 9 8', strategy=file, deals=20, workers=0))"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
