"""What a user waits for: whole commands, against importing the three large libraries."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import python_of, ratios, spread, verdict

IMPORT = ["-c", "import numba, pandas, ray"]
HELP = ["-m", "tichu_sim", "--help"]
SMALL = ["-m", "tichu_sim", "tournament", "--deals", "1000", "--workers", "0"]
USUAL = ["-m", "tichu_sim", "tournament"]
ANALYSIS = ["-m", "tichu_sim", "analyze", "--hand", "Dragon Phoenix A A Q 8 6 2"]


def seconds_for(arguments: list[str], python: str = sys.executable, *, cold: bool = False) -> float:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | ({"TICHU_SIM_CACHE": folder} if cold else {})
        started, command = time.perf_counter(), [python, *arguments]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started


def report(rounds: int) -> None:
    seconds_for(SMALL)  # compiles, if need be
    times = [[seconds_for(command) for command in (IMPORT, HELP, SMALL)] for _ in range(rounds)]
    imports, helps, smalls = zip(*times, strict=True)
    print(f"the import: {spread(imports, 2)} s")
    for name, found, most in (("--help", helps, 0.3), ("1,000 deals a pairing", smalls, 4)):
        shares = ratios(found, imports)
        line = f"{name}: {spread(found, 2)} s, {spread(shares, 2)} times the import"
        print(f"{line}: {verdict(shares, most=most)}")


def report_long_waits(release: Path | None, rounds: int) -> None:
    pythons = [sys.executable, *([python_of(release)] if release else [])]
    for name, command in (("tournament", SMALL), ("analysis", ANALYSIS)):
        times = [[seconds_for(command, one, cold=True) for one in pythons] for _ in range(rounds)]
        ours, *theirs = zip(*times, strict=True)
        line = f"a first {name}: {spread(ours)} s"
        if theirs:
            shares = ratios(ours, theirs[0])
            line += f", {spread(shares, 2)} times the release: {verdict(shares, most=0.5)}"
        print(line, flush=True)
    print(f"the default tournament, on Ray: {seconds_for(USUAL):.0f} s")
