"""Ray in network namespaces of the test's own, with no route out."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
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


def test_two_nodes_without_a_shared_disk_lose_one_and_no_deal(tmp_path):
    unshare = isolated("--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
    (tmp_path / "bots/data").mkdir(parents=True)
    (tmp_path / "bots/advice.py").write_text("MODULUS = 97")
    (tmp_path / "bots/data/threshold.txt").write_text("95")
    hooks = "tichu=tichu, wish=wish, files=['data/*']"
    bot = write_bot(tmp_path / "bots", "traveller", TRAVELLER, hooks)
    here = play(tmp_path / "here", [bot, "random"], deals=4000)
    for node in ("head", "second"):  # Each has its own cache, with the engine in it to save time.
        (tmp_path / f"cache-{node}").mkdir(mode=0o700)
        for code in cache_folder().glob("*.code"):
            (tmp_path / f"cache-{node}" / code.name).symlink_to(code)
    bot.write_text(bot.read_text() + f"# compile me again in {tmp_path}\n")

    script = [sys.executable, Path(__file__).with_name("two_nodes.py"), "head"]
    arguments = ["tournament", "--strategies", bot, "random", "--deals=4000", "--out=there"]
    done = subprocess.run(
        [*unshare, *script, *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "its Ray worker was lost" in done.stderr
    pd.testing.assert_frame_equal(ts.load(tmp_path / "there").deals, here.deals)
    events = {tuple(line.split()) for line in (tmp_path / "log").read_text().splitlines()}
    assert sorted(node for node, what, _ in events if what == "compiled") == ["head", "second"]
    assert list(tmp_path.glob("cache-second/shipped/*/data/threshold.txt"))
    addresses = {address for _, address in traced_addresses(tmp_path / "trace")}
    assert addresses - LOOPBACK - {"0.0.0.0", "::"} == {"10.77.0.1", "10.77.0.2"}
