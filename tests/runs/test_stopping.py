"""Real processes, stopped by real signals. TICHU_SIM_KILLS=20 makes the full proof."""

import os
import random
import signal
import time
from pathlib import Path

import pandas as pd
import pytest

import tichu_sim as ts
from running import chunk_files, play, start, survivors, wait_until, write_bot

KILLS = int(os.environ.get("TICHU_SIM_KILLS", 1))
CUP = Path("cup")
DEALS = 20_000

# Dawdles until it is told to hurry, so that no machine is quick enough to finish before the signal.
DAWDLER = """
def wish(view):
    if not os.environ.get("HURRY"):
        time.sleep(0.002)
"""


def begin(tmp_path, workers):
    bot = write_bot(tmp_path, "dawdler", DAWDLER, "wish=wish")
    options = [f"--deals={DEALS}", f"--workers={workers}", f"--out={CUP}"]
    return start("tournament", *options, "--strategies", "caller", "random", bot, process_group=0)


def assert_resumes_as_unbroken(workers, monkeypatch):
    monkeypatch.setenv("HURRY", "1")
    resumed = ts.resume(CUP, workers=workers, progress=False)
    unbroken = play("unbroken", ["caller", "random", "dawdler.py"], deals=DEALS)
    pd.testing.assert_frame_equal(resumed.deals, unbroken.deals)
    assert resumed.summary == unbroken.summary


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("trial", range(KILLS))
def test_a_run_killed_at_any_moment_resumes_row_for_row(trial, tmp_path, monkeypatch):
    chance = random.Random(trial)
    before, after = chance.sample([0, 1, 2, 3], 2) if trial else (2, 0)
    with begin(tmp_path, before) as process:
        try:
            if trial % 4 == 3:  # while it starts
                wait_until((CUP / "run.json").exists, "the run exists")
            else:
                wait_until(lambda: chunk_files(CUP), "a chunk is stored")
            time.sleep(chance.uniform(0, 3))
            with pytest.raises(ts.InputError, match="another process is writing"):
                ts.resume(CUP)
            family = process.children(recursive=True)
        finally:
            process.kill()
        assert process.wait() == -signal.SIGKILL
    wait_until(lambda: not survivors(family), "its processes are gone", seconds=30)
    assert_resumes_as_unbroken(after, monkeypatch)


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(
    ("workers", "stop"),
    [
        (1, lambda process: os.killpg(process.pid, signal.SIGINT)),
        (1, lambda process: process.terminate()),
        (0, lambda process: os.killpg(process.pid, signal.SIGINT)),
    ],
    ids=["Ctrl-C", "SIGTERM", "Ctrl-C without Ray"],
)
def test_a_stop_leaves_no_process_and_says_how_to_resume(workers, stop, tmp_path, monkeypatch):
    with begin(tmp_path, workers) as process:
        try:
            wait_until(lambda: len(chunk_files(CUP)) > 3, "chunks are stored")
            family = process.children(recursive=True)
            stop(process)
            printed, said = process.communicate(timeout=60)
        finally:
            for left in survivors([process]):
                left.kill()
    assert (process.returncode, printed) == (130, "")
    assert said.endswith("tichu-sim resume cup\n") and "Traceback" not in said
    assert bool(family) == bool(workers) and not survivors(family)
    assert_resumes_as_unbroken(0, monkeypatch)
