"""A tournament on a Ray whose memory monitor is on, as on a cluster or after `ray.init()`.

test_network.py runs this in new namespaces. There it makes up a container of 2.5 GB, whose use is
that of the namespace's processes, so that the rest of the machine does not matter.
"""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

import tichu_sim as ts
from tichu_sim.workers import ray_session

CONTAINER = Path("/sys/fs/cgroup")


def note_use():
    used = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            memory = process.memory_info()
            used += memory.rss - memory.shared
    (CONTAINER / "draft").write_text(f"{used}\n")
    (CONTAINER / "draft").rename(CONTAINER / "memory.current")


def keep_noting():
    while True:
        note_use()
        time.sleep(0.03)


def main(*strategies):
    subprocess.run(["sh", "-ec", f"ip link set lo up; mount -t tmpfs none {CONTAINER}"], check=True)
    (CONTAINER / "memory.max").write_text("2500000000\n")
    (CONTAINER / "memory.stat").write_text("inactive_file 0\nactive_file 0\n")
    note_use()
    threading.Thread(target=keep_noting, daemon=True).start()
    del ray_session._LOCAL["RAY_memory_monitor_refresh_ms"]
    session = ray_session.RaySession(None, 1)
    session.wait_until_up()
    ts.tournament(strategies=strategies, deals=100, out="cup")
    session.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
