"""Clear up after a local Ray as soon as its driver writes a line to us, or dies.

After `kill -9` on Linux, two of Ray's agents would linger for a minute, and its folder for ever.
Elsewhere all of its processes would stay. This runs as a script, and imports none of tichu-sim.
"""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def main(folder: str) -> None:
    sys.stdin.readline()
    for _ in range(50):
        if not (left := [one for process in psutil.process_iter() for one in _of(folder, process)]):
            break
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.05)
    shutil.rmtree(folder, ignore_errors=True)


def _of(folder: str, process: psutil.Process) -> list[psutil.Process]:
    """One of Ray's, with all that it started. It names the folder or, once retitled, logs to it."""
    with suppress(psutil.Error, OSError):
        command = " ".join(process.cmdline())
        logs = process.open_files() if command.startswith("ray::") else ()
        if f"dir={folder}/" in command or any(
            Path(one.path).is_relative_to(folder) for one in logs
        ):
            return [process, *process.children(recursive=True)]
    return []


if __name__ == "__main__":
    main(sys.argv[1])
