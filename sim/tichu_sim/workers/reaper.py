"""Clear up after a local Ray as soon as its driver writes a line to us, or dies.

After `kill -9`, two of Ray's agents would linger for a minute, and its folder for ever.
This runs as a script, with nothing but the standard library.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path


def main(folder: str) -> None:
    sys.stdin.readline()
    for _ in range(50):
        if not (left := [process for process in _processes() if _is_of(folder, process)]):
            break
        for process in left:
            with suppress(OSError):
                os.kill(int(process.name), signal.SIGKILL)
        time.sleep(0.05)
    shutil.rmtree(folder, ignore_errors=True)


def _processes() -> list[Path]:
    return [path for path in Path("/proc").glob("[0-9]*") if int(path.name) != os.getpid()]


def _is_of(folder: str, process: Path) -> bool:
    """Ray's processes name its folder in a flag or, once retitled, log to it."""
    with suppress(OSError):
        command = os.fsdecode((process / "cmdline").read_bytes())
        if not command.startswith("ray::"):
            return f"dir={folder}/" in command
        for descriptor in (process / "fd").iterdir():
            with suppress(OSError):
                if descriptor.readlink().is_relative_to(folder):
                    return True
    return False


if __name__ == "__main__":
    main(sys.argv[1])
