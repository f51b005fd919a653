"""Self-play of a trivial program over the protocol, and its ratio to a baseline.

    python benchmarks/programs.py [--baseline PROGRAM]

The baseline is as for speed.py, and takes turns with the program. Both are timed by the clock, and
by the CPU time of all their processes, which is the steadier figure on a busy machine.
"""

import argparse
import resource
import time
from pathlib import Path

import psutil
from measuring import deals_for, rate, ratios, spread, verdict
from self_play import BASELINE_DEALS, baseline_rate

from tichu_sim.plugins.programs.command import Command
from tichu_sim.plugins.strategy import HOOKS
from tichu_sim.workers.pool import Pool

TARGET = 0.001
OFFERS = {"play alone": ("play",), "all seven hooks": HOOKS}


def cpu_seconds() -> float:
    """Of this process, and of its children, living and dead."""
    dead = resource.getrusage(resource.RUSAGE_CHILDREN)
    living = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return time.process_time() + dead.ru_utime + dead.ru_stime + living


def measure(label: str, source: str, baseline: Path | None, rounds: int, seconds: float) -> None:
    ours: dict[str, list[float]] = {"the clock": [], "CPU time": []}
    theirs: dict[str, list[float]] = {"the clock": [], "CPU time": []}
    with Pool(0, progress=False) as pool:
        deals = deals_for(pool, source, seconds)
        for _ in range(rounds):
            start = cpu_seconds()
            ours["the clock"].append(rate(pool, source, deals))
            ours["CPU time"].append(deals / ((middle := cpu_seconds()) - start))
            if baseline:
                theirs["the clock"].append(baseline_rate(baseline))
                theirs["CPU time"].append(BASELINE_DEALS / (cpu_seconds() - middle))
    for timer, rates in ours.items():
        line = f"{label}, by {timer}: {spread(rates)} deals/s"
        if baseline:
            found = ratios(rates, theirs[timer])
            line += f", {spread(found, 4)} times the baseline's {spread(theirs[timer])}"
            line += f": {verdict(found, least=TARGET)}"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, metavar="PROGRAM")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2, help="for each round")
    args = parser.parse_args()
    for label, hooks in OFFERS.items():
        command = Command(Path(__file__).resolve().parent, ("node", "trivial_program.js", *hooks))
        measure(label, command.source, args.baseline, args.rounds, args.seconds)


if __name__ == "__main__":
    main()
