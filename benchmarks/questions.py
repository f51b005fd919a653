"""What `simulate` and `records` cost, beside a tournament of the same strategy in the same run.

    python benchmarks/questions.py [--deals 100k] [--rounds 3] [--strategies random heuristic]

All play in this process, and are timed in CPU seconds.
"""

import argparse
import tempfile
import time
from pathlib import Path

from measuring import ratios, self_play, spread, timed_fill, verdict

import tichu_sim as ts
from tichu_sim.cli.options import count
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.runs.settings import read_settings
from tichu_sim.studies.simulate.counting import SimulationJob
from tichu_sim.studies.simulate.settings import SimulateSettings
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool

HERE = {"workers": 0, "progress": False}
QUESTION = {
    "given": "me.held.size",
    "measure": ["me.made", "me.points"],
    "by": ["me.call", "me.held.count('A')"],
}


def simulation(strategy: str, deals: int) -> Series[bytes]:
    question = read_settings(SimulateSettings, None, QUESTION).question()
    job = SimulationJob((PlayerSpec(strategy),) * 4, Rules(), 0, None, question, strategy)
    return Series(f"simulating {strategy}", job, deals, step=1)


def one_round(strategy: str, deals: int, run: Path) -> tuple[float, float, float]:
    """CPU seconds: to play and store a tournament, a simulation, and to make the records."""
    with Pool(0, progress=False) as pool:
        played, simulated = (
            timed_fill(pool, series(strategy, deals))[1] for series in (self_play, simulation)
        )
    started = time.process_time()
    assert len(ts.records(run, limit=deals).hands) == 4 * deals
    return played, simulated, time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=count, default=100_000)
    parser.add_argument("--rounds", type=count, default=3)
    parser.add_argument("--strategies", nargs="+", default=["random", "heuristic"])
    args = parser.parse_args()
    for strategy in args.strategies:
        with tempfile.TemporaryDirectory() as folder:
            run = Path(folder)
            ts.tournament(strategies=[strategy] * 2, deals=args.deals, out=run, **HERE)
            one_round(strategy, 2, run)  # compiles
            rounds = [one_round(strategy, args.deals, run) for _ in range(args.rounds)]
        played, simulated, recorded = zip(*rounds, strict=True)
        speed, cost = ratios(played, simulated), ratios(recorded, played)
        print(f"{strategy}: simulate runs at {spread(speed, 2)} times a tournament's speed", end="")
        print(f"; {verdict(speed, least=0.7)}")
        target = f"; {verdict(cost, most=10)}" if strategy == "heuristic" else ""
        print(f"{strategy}: records take {spread(cost, 1)} times as long as the play{target}")


if __name__ == "__main__":
    main()
