"""Peak memory and time of a whole run with its report, at one size and at ten times that.

    python benchmarks/memory.py [--deals 3M] [--workers 2]

Memory is summed over all of the run's processes, Ray's included, with shared pages counted once.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil

from tichu_sim.cli.options import count


def memory_of(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        info = process.memory_full_info()
        return int(getattr(info, "pss", info.uss))
    return 0


def measure(*arguments: str) -> tuple[int, int, float]:
    """The command's peak bytes, those of its first process alone, and its seconds."""
    started, whole, driver = time.perf_counter(), 0, 0
    command = [sys.executable, "-m", "tichu_sim", *arguments]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                driver = max(driver, run.memory_info().rss)
                whole = max(whole, sum(map(memory_of, [run, *run.children(recursive=True)])))
            time.sleep(0.25)
        if run.wait():
            sys.exit(f"{' '.join(arguments)} failed")
    return whole, driver, time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=count, default=3_000_000, help="in the smaller run")
    parser.add_argument("--workers", default="2")
    args = parser.parse_args()
    common = ["tournament", "--strategies", "caller", "random", "--workers", args.workers]
    runs, reports = [], []
    for deals in (2, 2, args.deals, 10 * args.deals):  # The first compiles; the second is start-up.
        with tempfile.TemporaryDirectory() as out:
            runs.append(measure(*common, "--deals", str(deals), "--out", out))
            reports.append(measure("report", out))
    for what, (_, start_up, small, large) in (("run", runs), ("report alone", reports)):
        for deals, (whole, driver, seconds) in ((args.deals, small), (10 * args.deals, large)):
            print(
                f"{what}, {deals:,} deals: {whole / 1e6:,.0f} MB in all, "
                f"{driver / 1e6:,.0f} MB in the driver, {seconds:.1f} s"
            )
        print(f"  memory x{large[0] / small[0]:.2f}, the driver's x{large[1] / small[1]:.2f}")
        if what == "run":
            playing = (large[2] - start_up[2]) / max(small[2] - start_up[2], 1e-9)
            print(f"  time x{large[2] / small[2]:.1f}; x{playing:.1f} with start-up aside")


if __name__ == "__main__":
    main()
