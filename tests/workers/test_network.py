"""Ray in network namespaces of the test's own, with no route out."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest

import tichu_sim as ts
from running import COMMAND, namespace_command, play, traced_addresses, tracing, write_bot
from tichu_sim.jit.cache import cache_folder

LOOPBACK = {"127.0.0.1", "::1"}

# The typing of `marked` runs only in a process that really compiles.
TRAVELLER = """
import advice
from numba.extending import overload

TICHU_AT = int((Path(__file__).parent / "data/threshold.txt").read_text())

def log(what):
    if "NODE" in os.environ:
        with open(os.environ["NODE_LOG"], "a") as file:
            print(os.environ["NODE"], what, os.getpid(), file=file)

def marked(hand): ...

@overload(marked)
def _(hand):
    log("compiled")
    return lambda hand: hand

@njit
def tichu(view):
    return marked(view.hand) % advice.MODULUS >= TICHU_AT

def wish(view):
    if "NODE" in os.environ and not Path(os.environ["NODE_LOG"] + ".hurry").exists():
        log("played")
        time.sleep(0.1)
"""


def isolated(*kinds):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    return namespace_command(*kinds) or pytest.skip("namespaces cannot be made here")


def test_a_default_run_listens_and_connects_on_loopback_only(tmp_path):
    # An interface besides loopback, or Ray would have nothing else to choose.
    script = """
        ip link set lo up; ip link add one type veth peer name two; ip link set two up
        ip addr add 10.77.0.1/24 dev one; ip link set one up; exec "$@"
    """
    run = [*tracing(tmp_path / "trace"), *COMMAND, "tournament", "--deals=1000", "--json"]
    done = subprocess.run(
        [*isolated("--net"), "sh", "-ec", script, "sh", *run],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["complete"]
    traced = traced_addresses(tmp_path / "trace")
    assert {"bind", "connect"} <= {call for call, _ in traced}
    assert {address for _, address in traced} <= LOOPBACK


def test_a_bot_that_eats_memory_is_disqualified_where_ray_watches_memory(tmp_path):
    unshare = isolated("--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
    if psutil.virtual_memory().available < 5e9:
        pytest.skip("this needs 5 GB of free memory")
    bodies = {
        # It is at work most of the time, and must not be blamed for that.
        "slow": "def grand(view): return bool(time.sleep(0.02))",
        # These two stop by themselves at 3 GB, should nothing else stop them.
        "gorger": "def grand(view): return [b'x' * 20_000_000 for _ in range(150)]",
        "leaker": """
            eaten = []
            def grand(view): return eaten.append(b'x' * 20_000_000) or len(eaten) > 150 and 'stop'
            """,
    }
    bots = [write_bot(tmp_path, name, body, "grand=grand") for name, body in bodies.items()]
    done = subprocess.run(
        [*unshare, sys.executable, Path(__file__).with_name("small_node.py"), *bots, "random"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    summary = ts.load(tmp_path / "cup").summary
    reasons = {one["name"]: one["fault"]["reason"] for one in summary["strategies"] if one["fault"]}
    reason = "grand killed its process (it used up the memory)"
    assert reasons == {"gorger": reason, "leaker": reason} and summary["deals"] == 100


def on_a_cluster(folder, *arguments):
    """Run two_nodes.py there, see that it kept to its addresses, and give its standard error."""
    unshare = isolated("--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
    for node in ("head", "second"):  # Each has its own cache, with the engine in it to save time.
        (folder / f"cache-{node}").mkdir(mode=0o700)
        for code in cache_folder().glob("*.code"):
            (folder / f"cache-{node}" / code.name).symlink_to(code)
    done = subprocess.run(
        [*unshare, sys.executable, Path(__file__).with_name("two_nodes.py"), "head", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    addresses = {address for _, address in traced_addresses(folder / "trace")}
    assert addresses - LOOPBACK - {"0.0.0.0", "::"} == {"10.77.0.1", "10.77.0.2"}
    return done.stderr


def test_two_nodes_without_a_shared_disk_lose_one_and_no_deal(tmp_path):
    (tmp_path / "bots/data").mkdir(parents=True)
    (tmp_path / "bots/advice.py").write_text("MODULUS = 97")
    (tmp_path / "bots/data/threshold.txt").write_text("95")
    hooks = "tichu=tichu, wish=wish, files=['data/*']"
    bot = write_bot(tmp_path / "bots", "traveller", TRAVELLER, hooks)
    here = play(tmp_path / "here", [bot, "random"], deals=4000)
    bot.write_text(bot.read_text() + f"# compile me again in {tmp_path}\n")

    arguments = ["tournament", "--strategies", bot, "random", "--deals=4000", "--out=there"]
    assert "its Ray worker was lost" in on_a_cluster(tmp_path, "two_nodes:run_and_kill", *arguments)
    pd.testing.assert_frame_equal(ts.load(tmp_path / "there").deals, here.deals)
    events = {tuple(line.split()) for line in (tmp_path / "log").read_text().splitlines()}
    assert sorted(node for node, what, _ in events if what == "compiled") == ["head", "second"]
    assert list(tmp_path.glob("cache-second/shipped/*/data/threshold.txt"))


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    """What was seen in eventful_day.py. A cluster is slow to start, so one serves many tests."""
    folder = tmp_path_factory.mktemp("day")
    program = ts.new(folder / "starter", language="js")
    play(folder / "here", ["random", "greedy", "caller", program], deals=2)  # fills the cache
    on_a_cluster(folder, "eventful_day:main")
    return json.loads((folder / "seen.json").read_text())


def test_a_node_with_another_commit_plays_what_it_plays_alike(day):
    assert day["scores there"] == day["scores here"]


def test_a_node_whose_play_differs_is_refused(day):
    assert "has other code than this machine" in day["refusal"]


def test_a_program_is_sent_to_the_node_and_plays_as_it_does_here(day):
    here, there = day["a program's scores"]
    assert there == here and "starter.js" in day["shipped"]


def test_a_busy_cluster_is_asked_to_grow_up_to_the_limit_and_the_new_node_plays(day):
    assert day["CPUs asked for"] == 10 - 8 and day["nodes that played"] == ["second", "third"]


def test_a_lost_node_of_eight_idle_workers_costs_one_try(day):
    assert (day["after the loss"], day["tries lost"]) == ([0, 1], 1)


def test_a_ray_job_plays_on_its_cluster_with_its_working_folder(day):
    assert day["job"] == {"status": 0, "nodes": ["third"], "is_warned": True}
