"""Deals a second on one core, and their ratio to a baseline program that takes turns with them."""

import json
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

from measuring import deals_for, rate, ratios, spread, verdict

from tichu_sim.workers.pool import Pool

PLAIN_PYTHON = str(Path(__file__).with_name("plain_python.py"))
STRATEGIES = ["random", "greedy", "heuristic", "neural", "search", PLAIN_PYTHON]
TARGETS = {"random": 0.75, "heuristic": 0.12, "neural": 0.012, PLAIN_PYTHON: 0.01}
BASELINE_DEALS = 400_000


def baseline_rate(program: Path) -> float:
    output = subprocess.check_output([program.absolute(), str(BASELINE_DEALS)])
    return float(json.loads(output)["deals_per_second"])


def report(strategies: Sequence[str], baseline: Path | None, rounds: int, seconds: float) -> None:
    baselines = []
    for strategy in strategies:
        rates = []
        with Pool(0, progress=False) as pool:
            deals = deals_for(pool, strategy, seconds)
            for _ in range(rounds):
                rates.append(rate(pool, strategy, deals))
                if baseline:
                    baselines.append(baseline_rate(baseline))
        line = f"{Path(strategy).stem}: {spread(rates, int(max(rates) < 100))} deals/s"
        if baseline:
            found = ratios(rates, baselines[-rounds:])
            typical = statistics.median(found)
            digits = 3 if typical > 0.05 else 4 if typical > 0.005 else 6
            line += f", {spread(found, digits)} times the baseline"
            if strategy in TARGETS:
                line += f": {verdict(found, least=TARGETS[strategy])}"
        print(line, flush=True)
    if baselines:
        print(f"baseline: {spread(baselines)} deals/s")
