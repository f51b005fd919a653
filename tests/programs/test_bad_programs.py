"""A bad program is disqualified like any other strategy, and no process is left behind."""

import gc
import json
import shlex
import subprocess
from pathlib import Path

import pandas as pd
import psutil
import pytest

import tichu_sim as ts
from running import COMMAND, play, start, survivors, wait_until
from seats import lineup
from small_programs import as_flag, entry_of, started, write_program
from tichu_sim.cli.main import main
from tichu_sim.plugins.faults import StrategyFault
from tichu_sim.workers.pool import Pool

pytestmark = pytest.mark.usefixtures("no_figures")
LAST_WORDS = repr(b"<b>last</b> words\x1b\n")
FAREWELL = f"os.write(2, {LAST_WORDS})\n"
CHILD = "subprocess.Popen(['sleep', '600'])\n"
IN_PLAY = {
    "exits": ("sys.exit(3)", "exited with status 3"),
    "leaves-a-child": (f"{CHILD}os._exit(0)", "exited with status 0"),
    "crashes": ("os.kill(os.getpid(), signal.SIGKILL)", "was killed"),
    "hangs": (f"{CHILD}time.sleep(600)", "no answer within the time limit of 1 s"),
    "closes": ("os.close(1); time.sleep(600)", "closed its standard output"),
    "floods": ("while True: print('x' * 999, end='')", "flooded its standard output"),
    "repeats": ("while True: print(json.dumps(reply))", 'without the "id"'),
    "chatters": (f"while True: os.write(2, {LAST_WORDS} * 3000)", "flooded its standard error"),
    "babbles": ("print('hm')", "wrote 'hm', which is not JSON"),
    "cheats": ("reply['answer'] = 999", "gave an illegal answer: 999"),
    "gives-up": ("reply = dict(error='no idea')", "gave up: no idea"),
}
AT_THE_START = {
    "never-starts": ("sys.exit(1)", "exited with status 1 while it was being loaded"),
    "never-greets": ("time.sleep(600)", "hung for 10 s while it was being loaded"),
    "too-new": ("print('{\"protocol\": 2}')", "named protocol 2"),
}


def bad_program(name):
    if name in AT_THE_START:
        return write_program(name, before=FAREWELL + AT_THE_START[name][0])
    return write_program(name, FAREWELL + IN_PLAY[name][0], hooks=["play"])


def running_here():
    """The programs, their children and their reapers that are still about."""
    everyone = psutil.process_iter(["cwd"])
    here = [one for one in everyone if one.info["cwd"] == str(Path.cwd())]
    return survivors(one for one in here if one != psutil.Process())


def faults_of(summary):
    return {one["name"]: one["fault"] for one in summary["strategies"] if one["status"] != "ok"}


def test_every_kind_is_disqualified_in_one_tournament_whose_other_pairings_finish():
    bad, good = IN_PLAY | AT_THE_START, write_program("good")
    entries = ["greedy", *map(as_flag, (*map(bad_program, bad), good)), "caller"]
    options = ["--deals=20", "--workers=2", "--time-limit=1", "--out=cup", "--json"]
    command = [*COMMAND, "tournament", *options, "--strategies", *entries]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 1, done.stderr[-3000:]
    faults = faults_of(json.loads(done.stdout))
    assert list(faults) == list(bad)
    for name, fault in faults.items():
        assert bad[name][1] in fault["reason"] and "<b>last</b> words\\x1b" in fault["reason"]
    assert "must flush its standard output" in faults["never-greets"]["reason"]
    page = Path("cup/report.html").read_text()
    assert page.count("&lt;b&gt;last&lt;/b&gt; words") >= len(bad) and "<b>last" not in page
    assert "\x1b" not in page
    wait_until(lambda: not running_here(), "every process has ended", 20)
    clean = play("clean", ["greedy", good, "caller"], deals=20)
    pd.testing.assert_frame_equal(ts.load("cup").deals, clean.deals, check_categorical=False)


@pytest.mark.parametrize("name", ["hangs", "exits"])
def test_without_workers_too_and_the_reports_command_repeats_it(name, capsys):
    results = play("cup", [bad_program(name), "greedy", "random"], deals=4, time_limit=1)
    [fault] = faults_of(results.summary).values()
    assert IN_PLAY[name][1] in fault["reason"] and "last</b> words" in fault["reason"]
    wait_until(lambda: not running_here(), "every process has ended", 20)
    capsys.readouterr()
    assert main([*shlex.split(fault["command"])[1:], "--workers=0", "--json"]) == 1
    assert faults_of(json.loads(capsys.readouterr().out))[name]["reason"] == fault["reason"]


@pytest.mark.parametrize("workers", [0, 1])
def test_nothing_is_left_after_kill_9_of_the_command(workers):
    deaf = "signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    entry = write_program("bot", f"{CHILD}open('asked', 'w')\ntime.sleep(600)", deaf)
    run = start("tournament", f"--workers={workers}", "--strategies", as_flag(entry), "random")
    try:
        wait_until(Path("asked").exists, "the program hangs")
        assert "sleep" in [one.name() for one in running_here()]
    finally:
        run.kill()
    wait_until(lambda: not running_here(), "every process has ended", 60)
    run.communicate()


def test_after_a_fault_the_next_question_starts_the_program_again():
    entry = write_program("bot", "if not os.path.exists('mended'): sys.exit(1)")
    table = lineup(started(entry))
    with pytest.raises(StrategyFault, match="exited with status 1"):
        table.play_deals(0, 1)
    Path("mended").touch()
    assert len(table.play_deals(0, 1)) == 1


def test_a_worker_keeps_only_a_few_idle_programs():
    words = write_program("bot")["command"]
    with Pool(0, progress=False) as pool:
        for number in range(8):
            pool.inspect({"": entry_of({"command": [*words, str(number)]}).spec})
        assert sum("bot.py" in one.cmdline() for one in running_here()) == 5
    assert not running_here()


def test_a_program_ends_with_its_player_without_waiting_for_a_collection():
    table = lineup(started(write_program("bot", "reply['notes'] = 1")))
    table.play_deals(0, 1)
    gc.disable()
    try:
        assert running_here()
        del table
        assert not running_here()
    finally:
        gc.enable()


def test_what_it_prints_is_shown_up_to_a_limit(capfd):
    entry = write_program("bot", "print('thinking ' * 1000, file=sys.stderr)")
    lineup(started(entry)).play_deals(0, 3)
    shown = capfd.readouterr()
    assert not shown.out and 100_000 < len(shown.err) < 101_000 and "not shown" in shown.err


def test_a_program_that_says_it_is_compiling_gets_longer_to_start():
    before = "print('{\"compiling\": true}', flush=True); time.sleep(12)"
    entry = write_program("bot", before=before, hooks=[])
    assert not faults_of(play("cup", [entry, "random"], deals=2, time_limit=0.5).summary)
