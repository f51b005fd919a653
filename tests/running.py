"""What the tests of runs share: small plug-ins, the command line, and processes."""

import re
import subprocess
import sys
import textwrap
import time

import psutil

import tichu_sim as ts

COMMAND = [sys.executable, "-m", "tichu_sim"]


def write_bot(folder, name, body, strategy="play=play"):
    """A plug-in file whose `body` defines the hooks."""
    path = folder / f"{name}.py"
    path.write_text(
        "import os, signal, time\nfrom pathlib import Path\nfrom numba import njit\n"
        "from tichu_sim import DRAGON, PHOENIX, Param, Params, Strategy\n"
        f"{textwrap.dedent(body)}\nstrategy = Strategy(name={name!r}, {strategy})\n"
    )
    return path


def play(out, strategies=("caller", "random"), **options):
    options = {"workers": 0, "progress": False, **options}
    if "games" not in options:
        options.setdefault("deals", 200)
    return ts.tournament(strategies=strategies, out=out, **options)


def chunk_files(run):
    return sorted(run.glob("chunks/*/*.parquet"))


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return psutil.Popen([*COMMAND, *map(str, arguments)], **pipes, **options)


def wait_until(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)


def survivors(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_alive(process)]


def namespace_command(*kinds):
    """The start of a command that runs in new namespaces, or None where none can be made."""
    for as_root in ([], ["--map-root-user"]):
        command = ["unshare", *as_root, *kinds]
        try:
            trial = subprocess.run([*command, "ip", "link", "set", "lo", "up"], capture_output=True)
        except FileNotFoundError:
            return None
        if trial.returncode == 0:
            return command
    return None


def tracing(log):
    calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
    return ["strace", "-f", "--seccomp-bpf", "-qq", "-s0", "-e", calls, "-o", str(log)]


def traced_addresses(log):
    """Every IP address in a trace, as (system call, address)."""
    pattern = r'(\w+)\(.*(?:inet_addr\(|AF_INET6, )"([^"]+)"'
    return {(call, ip.removeprefix("::ffff:")) for call, ip in re.findall(pattern, log.read_text())}
