"""One local Ray of two workers serves these tests, as one pool serves a study's rounds."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from pool_jobs import Choosy, Doomed, Scores, Squares, Surroundings
from running import write_bot
from tichu_sim import InputError
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.workers import ray_session
from tichu_sim.workers.jobs import Fault, Series, WorkersFailed
from tichu_sim.workers.pool import Pool


@pytest.fixture(scope="module")
def pool():
    before = {name: value for name, value in os.environ.items() if "RAY" in name or name == "HOME"}
    with Pool(2, time_limit=3, progress=False) as pool:
        yield pool
    assert not ray_session.is_running()
    assert {name: os.environ.get(name) for name in before} == before
    assert "RAY_USAGE_STATS_ENABLED" in before or "RAY_USAGE_STATS_ENABLED" not in os.environ


def values(pool, job, stop, **options):
    chunks = sorted(pool.run([Series(repr(job), job, stop, **options)]), key=lambda c: c.first)
    return [value for chunk in chunks for value in chunk.value]


def test_strategies_and_the_caller_keep_their_surroundings(pool):
    home = os.environ["HOME"]
    assert values(pool, Surroundings(), 2) == [home, None, Path.cwd()]
    assert os.environ["HOME"] == home


def test_print_can_still_be_compiled_after_ray_has_relayed_output(pool):
    values(pool, Squares(), 2)
    sys.modules["ray"].experimental.tqdm_ray.instance()  # as it does for a worker's first line
    assert print.__module__ == "builtins"


def test_rays_token_and_files_are_closed_to_other_users(pool):
    values(pool, Squares(), 2)
    sockets = Path(sys.modules["ray"].nodes()[0]["RayletSocketName"])
    [home] = (folder for folder in sockets.parents if (folder / ".ray/auth_token").exists())
    assert home != Path.home() and home.stat().st_mode & 0o777 == 0o700


def test_workers_give_what_this_process_gives(pool):
    job = Scores(("caller", "random"))
    with Pool(0, progress=False) as here:
        assert values(pool, job, 3000, largest=300) == values(here, job, 3000)


def test_a_round_that_was_given_up_does_not_leak_into_the_next(pool):
    next(pool.run([Series("left", Squares(), 10**9, start=1000, largest=2)]))
    assert values(pool, Squares(), 50, largest=4) == [number**2 for number in range(50)]


@pytest.mark.parametrize("victim", ["process", "Ray worker"])
def test_one_death_costs_nothing(pool, tmp_path, victim):
    job = Squares(tmp_path / "died", victim)
    assert values(pool, job, 200, largest=10) == [number**2 for number in range(200)]
    assert job.mark.exists()


def test_a_strategy_that_is_edited_meanwhile_plays_as_it_was(pool, tmp_path):
    (tmp_path / "last.txt").write_text("1")
    body = """
    LAST = int((Path(__file__).parent / "last.txt").read_text())
    def play(view): return LAST * (len(view.plays) - 1)
    """
    job = Scores((str(write_bot(tmp_path, "bot", body)), "random"))
    with Pool(0, progress=False) as here:
        original = values(here, job, 20)
    pool.inspect({"bot": job.specs[0]})
    write_bot(tmp_path, "bot", "def play(view): return 0")
    assert values(pool, job, 20) == original


CRASHES = {
    "a crash on a count of its own": (
        """
        import ctypes, itertools
        calls = itertools.count()
        def play(view): return ctypes.string_at(0) if next(calls) > 3000 else len(view.plays) - 1
        """,
        "play killed its process (SIGSEGV)",
    ),
    "a compiled hang that holds the interpreter": (
        """
        @njit
        def spin(view):
            while view.random_below(2) < 2: pass
        def play(view): return spin(view)
        """,
        "play hung: no answer within the time limit of 3 s",
    ),
}


@pytest.mark.parametrize("kind", CRASHES)
def test_the_right_player_is_blamed(pool, tmp_path, kind):
    body, reason = CRASHES[kind]
    with pytest.raises(Fault) as caught:
        values(pool, Scores(("random", str(write_bot(tmp_path, "bot", body)))), 1000, largest=10)
    assert (caught.value.player, caught.value.reason) == (1, reason)


def test_a_death_while_loading_is_a_fault(pool, tmp_path):
    found = pool.inspect({"bot": PlayerSpec(str(write_bot(tmp_path, "bot", "os._exit(7)")))})
    assert found["bot"].reason == "killed its process (exit status 7) while it was being loaded"


def test_deaths_that_are_nobodys_fault_end_the_round(pool, monkeypatch):
    monkeypatch.setattr("tichu_sim.workers.blame.MOST_ATTEMPTS", 2)
    with pytest.raises(WorkersFailed, match=r"no strategy to blame .*exit status 3"):
        values(pool, Doomed(), 2)


def test_a_jobs_own_errors_reach_the_caller(pool):
    with pytest.raises(InputError, match="not like that"):
        values(pool, Choosy(), 4, start=2)
    with pytest.raises(RuntimeError, match="ZeroDivisionError: a bug"):
        values(pool, Choosy(), 2)


def test_a_ray_that_is_already_running_is_used_and_left_running():
    # A pool holds all of its Ray's CPUs, so this needs a process with a Ray of its own.
    script = """
import ray
from pool_jobs import Squares
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.ray_session import RaySession

earlier = RaySession(None, 1)  # A second Ray in one process needs a token of its own.
earlier.wait_until_up()
earlier.close()
theirs = RaySession(None, 1)
theirs.wait_until_up()
assert ray.nodes()[0]["NodeManagerAddress"] == "127.0.0.1"
with Pool() as pool:
    assert [chunk.value for chunk in pool.run([Series("", Squares(), 2)])] == [[0, 1]]
assert ray.get(ray.remote(lambda: 7).remote(), timeout=60) == 7
theirs.close()
"""
    path = os.pathsep.join(sys.path)
    command = [sys.executable, "-c", script]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, check=True, timeout=300)


def test_an_address_where_nothing_listens_is_refused_at_once():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"no Ray cluster answers at 127\.0\.0\.1"):
            ray_session.RaySession(f"127.0.0.1:{unused.getsockname()[1]}", 1)
