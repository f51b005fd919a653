"""Deals a second on one core, and their ratios to a baseline and a release that take turns."""

import json
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

from measuring import deals_for, python_of, rate, ratios, spread, verdict

from tichu_sim.plugins.versions import RELEASED
from tichu_sim.workers.pool import Pool

PLAIN_PYTHON = str(Path(__file__).with_name("plain_python.py"))
STRATEGIES = ["random", "greedy", "heuristic", "neural", "search", "expert", PLAIN_PYTHON]
TARGETS = {
    "baseline": {"random": 0.95, "expert": 2 / 250_000, PLAIN_PYTHON: 0.01},
    "release": {"heuristic": 1.3, "neural": 1.2},
}
BASELINE_DEALS = 400_000
LONGER_ROUNDS = {"expert": 6}  # its deals differ so much in cost that a few would say little
# Run among the release's own benchmarks, which know its insides.
RATE_OF_RELEASE = """
import sys
from measuring import Pool, rate
with Pool(0, progress=False) as pool:
    found = [rate(pool, sys.argv[1], deals) for deals in (2, int(sys.argv[2]))]
print(found[-1])
"""


def baseline_rate(program: Path) -> float:
    output = subprocess.check_output([program.absolute(), str(BASELINE_DEALS)])
    return float(json.loads(output)["deals_per_second"])


def release_rate(checkout: Path, strategy: str, deals: int) -> float:
    command = [python_of(checkout), "-c", RATE_OF_RELEASE, strategy, str(deals)]
    return float(subprocess.check_output(command, cwd=checkout / "benchmarks"))


def report(
    strategies: Sequence[str],
    baseline: Path | None,
    release: Path | None,
    rounds: int,
    seconds: float,
) -> None:
    baselines = []
    for strategy in strategies:
        rates: list[float] = []
        others: dict[str, list[float]] = {}
        with Pool(0, progress=False) as pool:
            deals = deals_for(pool, strategy, seconds * LONGER_ROUNDS.get(strategy, 1))
            for _ in range(rounds):
                rates.append(rate(pool, strategy, deals))
                if baseline:
                    others.setdefault("baseline", []).append(baseline_rate(baseline))
                if release and strategy in (*RELEASED, PLAIN_PYTHON):
                    others.setdefault("release", []).append(release_rate(release, strategy, deals))
        parts = [f"{Path(strategy).stem}: {spread(rates, int(max(rates) < 100))} deals/s"]
        parts += (compared(strategy, name, ratios(rates, others[name])) for name in others)
        print("; ".join(parts), flush=True)
        baselines += others.get("baseline", [])
    if baselines:
        print(f"baseline: {spread(baselines)} deals/s")


def compared(strategy: str, other: str, found: Sequence[float]) -> str:
    typical, target = statistics.median(found), TARGETS[other].get(strategy)
    digits = 3 if typical > 0.05 else 4 if typical > 0.005 else 7
    judged = f": {verdict(found, least=target)}" if target else ""
    return f"{spread(found, digits)} times the {other}{judged}"
