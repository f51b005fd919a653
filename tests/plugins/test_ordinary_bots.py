"""What a bot may do in any Python program, it may do here, with or without workers."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from bot_folders import write_files
from running import COMMAND, play, write_bot
from tichu_sim.jit.cache import cache_folder

pytestmark = pytest.mark.usefixtures("no_figures")


def statuses(results):
    return [one["status"] for one in results.summary["strategies"]]


def always_calls(bot):
    results = play("cup", [bot, "random"], deals=300)
    return statuses(results) == ["ok", "ok"] and (results.deals.call_0 == "grand").all()


def run(*arguments, **variables):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    "method",
    [
        "def grand(self, view): return True",
        "@staticmethod\n    @njit\n    def grand(view): return True",
        "grand = lambda view: True",
    ],
)
@pytest.mark.parametrize("made", ["Bot('bot')", "Bot"])
def test_a_subclass_plays_with_its_methods(tmp_path, method, made):
    text = "from numba import njit\nfrom tichu_sim import Strategy\n"
    Path("bot.py").write_text(f"{text}class Bot(Strategy):\n    {method}\nstrategy = {made}")
    assert always_calls("bot.py")


def test_a_subclass_that_passes_its_methods_plays_with_them(tmp_path):
    bot = """
    from tichu_sim import Strategy
    class Bot(Strategy):
        def __init__(self):
            super().__init__("bot", grand=self.grand)
        def grand(self, view): return True
        def gift(self, cards, seat): "No hook, for it takes no view."
    strategy = Bot()
    """
    write_files(tmp_path, {"bot.py": bot})
    assert always_calls("bot.py")


def test_a_bot_may_change_directory(tmp_path):
    write_files(tmp_path, {"bots/bold.txt": "1"})
    body = """
    os.chdir(Path(__file__).parent)
    def grand(view): return Path("bold.txt").read_text() == "1"
    """
    assert always_calls(write_bot(tmp_path / "bots", "bot", body, "grand=grand"))
    assert Path.cwd() == tmp_path and Path("cup/summary.json").exists()


@pytest.mark.parametrize(
    "command", ["strategies", "tournament --deals=2 --workers=0 --strategies greedy"]
)
def test_what_a_child_process_or_c_prints_goes_to_standard_error(tmp_path, command):
    body = """
    import ctypes, sys
    def chatter():
        os.system("echo from a child")
        ctypes.CDLL(None).puts(b"from C")
        print("from Python", file=sys.__stdout__)
    chatter()
    def grand(view): return bool(chatter())
    """
    done = run(*command.split(), write_bot(tmp_path, "bot", body, "grand=grand"), "--json")
    assert json.loads(done.stdout)["strategies"]
    assert all(f"from {source}" in done.stderr for source in ("a child", "C", "Python"))


def test_a_bot_may_open_sqlite_at_import(tmp_path):
    body = """
    import sqlite3
    BOOK = sqlite3.connect(":memory:")
    def grand(view): return BOOK.execute("select 1").fetchone()[0] == 1
    """
    assert always_calls(write_bot(tmp_path, "bot", body, "grand=grand"))


def test_a_bot_may_set_signal_handlers_but_not_keep_them(tmp_path):
    body = """
    def time_is_up(number, frame): raise TimeoutError
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
        signal.signal(number, time_is_up)
    thought = []
    def grand(view):
        try:
            if not thought:
                signal.setitimer(signal.ITIMER_REAL, 0.01)
            while not thought:
                time.sleep(0.001)
        except TimeoutError:
            thought.append(True)
        return signal.getsignal(signal.SIGINT) is signal.default_int_handler
    """
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)
    before = [signal.getsignal(number) for number in numbers]
    assert always_calls(write_bot(tmp_path, "bot", body, "grand=grand"))
    assert [signal.getsignal(number) for number in numbers] == before


@pytest.mark.parametrize("blocker", ["bot.py", "helper.py"])
def test_a_bot_that_blocked_at_import_plays_once_it_is_mended(tmp_path, blocker):
    # In a process of its own, which can be given up if it waits for ever.
    script = f"""
    import os
    from pathlib import Path
    import tichu_sim as ts

    def statuses(out, time_limit):
        results = ts.tournament(
            strategies=["bot.py", "greedy"], deals=2, workers=0, out=out, time_limit=time_limit
        )
        return [one["status"] for one in results.summary["strategies"]]

    mended = Path({blocker!r}).read_text()
    Path({blocker!r}).write_text("import os, threading; os.chdir('/'); threading.Event().wait()")
    first = statuses("first", 0.2)
    Path({blocker!r}).write_text(mended)
    print(*first, *statuses("second", 30))
    """
    write_files(tmp_path, {"helper.py": "def play(view): return 0"})
    write_bot(tmp_path, "bot", "from helper import play")
    printed = subprocess.check_output([sys.executable, "-c", dedent(script)], timeout=300)
    assert printed.split() == [b"disqualified", b"ok", b"ok", b"ok"]


def test_without_the_jit_a_bots_hooks_run_as_python(tmp_path):
    """Most of the cache is lent, to save a minute: what is missing must compile all the same."""
    (cache := tmp_path / "cache").mkdir(mode=0o700)
    for code in cache_folder().glob("*.code"):
        if not code.name.startswith(("hook-", "play_deals-", "count_cards-", "hand-")):
            (cache / code.name).symlink_to(code)
    body = """
    from tichu_sim import count_cards
    from tichu_strategies.greedy import play as greedily
    @njit
    def play(view):
        Path("ran as Python").write_text(str(count_cards(view.hand)))
        return greedily(view)
    """
    options = ["--deals=20", "--workers=0", "--json", "--strategies", "greedy"]
    bot = write_bot(tmp_path, "bot", body)
    done = run("tournament", *options, bot, NUMBA_DISABLE_JIT="1", TICHU_SIM_CACHE=str(cache))
    assert json.loads(done.stdout)["pairings"][0]["points_per_deal"]["value"] == 0
    assert Path("ran as Python").exists()
