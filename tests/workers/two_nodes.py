"""A two-node Ray for test_network.py, which runs this in new namespaces with no route out.

The head calls the function that is named, as in `two_nodes:run_and_kill`, to start the nodes.
Every process here ends with the head, which is process 1 of its namespace.
"""

import os
import pkgutil
import secrets
import subprocess
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

from running import COMMAND, tracing, wait_until

HERE = Path.cwd()
HEAD, SECOND = "10.77.0.1", "10.77.0.2"
ADDRESS = f"{HEAD}:6379"
# `ray start` refuses to join a cluster with the guard on, so it is told its address instead of
# looking for it. The processes that it starts keep the guard.
RAY = """
from ray._private import ray_constants, services
from ray.scripts.scripts import main
import os, sys
services.get_node_ip_address = lambda *_: os.environ["NODE_ADDRESS"]
ray_constants.ENABLE_RAY_CLUSTER = "--head" not in sys.argv
main()
"""


def shell(script):
    subprocess.run(["sh", "-ec", script], check=True)


def start_node(name, device, address, *options):
    shell(f"ip link set lo up; ip addr add {address}/24 dev {device}; ip link set {device} up")
    start_ray(name, address, *options)


def start_ray(name, address, *options):
    cache = HERE / ("cache-second" if address == SECOND else "cache-head")
    os.environ.update(NODE=name, NODE_ADDRESS=address, TICHU_SIM_CACHE=str(cache))
    common = [f"--node-ip-address={address}", "--object-store-memory=100000000"]
    subprocess.run([sys.executable, "-c", RAY, "start", *common, *options], check=True)


def guard():
    """Besides what a local Ray needs: `ray start` sends one report even when told not to."""
    home = HERE / "home"
    home.mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    (home / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    shell("mount --bind home/resolv.conf /etc/resolv.conf; mount -t tmpfs none /mnt")
    os.environ.update(
        HOME=str(home),
        RAY_TMPDIR="/mnt",
        RAY_AUTH_TOKEN=secrets.token_hex(32),
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
        RAY_USAGE_STATS_REPORT_URL="http://127.0.0.1:9/",
        RAY_health_check_initial_delay_ms="0",
        RAY_health_check_period_ms="500",
        RAY_health_check_timeout_ms="2000",
        RAY_health_check_failure_threshold="3",
        NODE_LOG=str(HERE / "log"),
    )
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]


def head(*arguments):
    guard()
    # strace would wait for the cluster to end, so the command's status comes in a file.
    subprocess.Popen([*tracing("trace"), sys.executable, __file__, "conduct", *arguments])
    wait_until((HERE / "status").exists, "the command has ended", seconds=500)
    sys.exit(int((HERE / "status").read_text()))


def conduct(script, *arguments):
    status = 1
    try:
        shell("ip link add one type veth peer name two")
        status = pkgutil.resolve_name(script)(*arguments)
    except Exception:
        traceback.print_exc()
    (HERE / "draft").write_text(str(status))
    (HERE / "draft").rename("status")


def start_head(cpus):
    start_node("head", "one", HEAD, "--head", f"--num-cpus={cpus}", "--include-dashboard=false")


@contextmanager
def second_node(cpus, **variables):
    """Gives the function that kills it."""
    unshare = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    command = [*unshare, sys.executable, __file__, "second", str(cpus)]
    node = subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | variables)
    wait_until((HERE / "isolated").exists, "the second node has its namespaces")
    shell(f"ip link set two netns {node.pid}")
    # The link would vanish with the node, and take the head's address with it.
    with Path(f"/proc/{node.pid}/ns/net").open():
        node.stdin.write(b"go\n")
        node.stdin.flush()
        wait_until((HERE / "joined").exists, "the second node has joined")
        yield lambda: (node.kill(), node.wait())


def usual_environment():
    return {name: value for name, value in os.environ.items() if "WINDOWS_OR_OSX" not in name}


def run_and_kill(*arguments):
    """Run a command on the cluster, and kill the second node once both its workers play."""
    start_head(1)
    with second_node(2) as kill:
        command = [*COMMAND, *arguments, f"--address={ADDRESS}"]
        run = subprocess.Popen(command, env=usual_environment())
        wait_until(lambda: players_on_second() == 2 or run.poll() is not None, "both play")
        kill()
        (HERE / "log.hurry").touch()
        return run.wait()


def players_on_second():
    lines = (HERE / "log").read_text().splitlines() if (HERE / "log").exists() else []
    return len({line for line in lines if line.startswith("second played")})


def second(cpus):
    shell("mount -t tmpfs none bots; mount -t tmpfs none /mnt")
    (HERE / "isolated").touch()
    sys.stdin.readline()
    start_node("second", "two", SECOND, f"--address={ADDRESS}", f"--num-cpus={cpus}")
    (HERE / "joined").touch()
    sys.stdin.read()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
