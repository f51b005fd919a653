"""A Ray on this machine, in surroundings other than the usual."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from running import chunk_files, survivors, wait_until

pytestmark = pytest.mark.usefixtures("no_figures")


def test_the_runs_own_ray_has_a_token_whatever_the_shell_says():
    script = """
import os, ray
from ray._private.authentication.authentication_utils import is_token_auth_enabled
from tichu_sim.workers.ray_session import RaySession

session = RaySession(None, 1)
session.wait_until_up()
asking = ray.remote(lambda: (is_token_auth_enabled(), os.environ.get("RAY_AUTH_TOKEN")))
assert is_token_auth_enabled() and ray.get(asking.remote()) == (True, None)
session.close()
assert not is_token_auth_enabled() and os.environ["RAY_AUTH_TOKEN"] == "old"
"""
    shell = {"RAY_AUTH_MODE": "disabled", "RAY_AUTH_TOKEN": "old", "RAY_AUTH_TOKEN_PATH": "/none"}
    subprocess.run([sys.executable, "-c", script], env=os.environ | shell, check=True, timeout=300)


# Simulated: on macOS the kernel cannot end Ray's processes with their parent, and Ray knows it.
AS_ON_MACOS = """
import sys, ray._private.utils
ray._private.utils.detect_fate_sharing_support = lambda: False
from tichu_sim.cli.main import main
sys.exit(main())
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_under_make_on_macos_a_stop_leaves_nothing(tmp_path, stop):
    command = [sys.executable, "-c", AS_ON_MACOS, "tournament", "--deals=1B", "--workers=1"]
    command += ["--totals-only", f"--out={tmp_path / 'cup'}", "--strategies", "random", "random"]
    # As under `make`, the command is in the terminal's group without leading it.
    with subprocess.Popen(["sleep", "600"], process_group=0) as make:
        run = psutil.Popen(command, process_group=make.pid)
        family = [run]
        try:
            wait_until(lambda: chunk_files(tmp_path / "cup"), "a chunk is stored")
            family += run.children(recursive=True)
            [home] = {Path(one.cmdline()[-1]) for one in family if "reaper" in str(one.cmdline())}
            os.killpg(make.pid, stop) if stop == signal.SIGINT else run.kill()
            assert run.wait(60) == (130 if stop == signal.SIGINT else -stop)
            wait_until(lambda: not survivors(family), "its processes are gone", seconds=30)
        finally:
            make.kill()
            for left in survivors(family):
                left.kill()
    assert not home.exists()
