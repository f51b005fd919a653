"""Two Ray workers against one, start-up aside, and what a chunk costs the driver.

    python benchmarks/scaling.py [--deals 2M] [--rounds 3] [--strategy random]

Each figure is the median of its rounds, with their range. Rows are stored, as in a tournament.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from tichu_sim import Rules
from tichu_sim.cli.options import count
from tichu_sim.fanout.jobs import Series
from tichu_sim.fanout.pool import Pool
from tichu_sim.fanout.store import ChunkStore
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.runs.chunks import PairingJob

TINY_CHUNKS = 500


def timed_fill(pool: Pool, series: Series[bytes]) -> tuple[float, float]:
    """Seconds on the clock, and of this process's CPU."""
    with tempfile.TemporaryDirectory() as folder:
        clock, cpu = time.perf_counter(), time.process_time()
        pool.fill(ChunkStore(Path(folder)), [series])
        return time.perf_counter() - clock, time.process_time() - cpu


def spread(values: list[float], digits: int = 0) -> str:
    low, middle, high = (f"{f(values):,.{digits}f}" for f in (min, statistics.median, max))
    return f"{middle} ({low} to {high})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=count, default=2_000_000, help="in each round")
    parser.add_argument("--rounds", type=count, default=3)
    parser.add_argument("--strategy", default="random")
    args = parser.parse_args()
    job = PairingJob(("a", "b"), (PlayerSpec(args.strategy),) * 4, Rules(), 0, None, False)
    whole = Series("whole", job, args.deals + args.deals % 2)
    tiny = Series("tiny", job, 2 * TINY_CHUNKS, largest=2)
    rates, driver = {}, []
    for workers in (1, 2):
        with Pool(workers, progress=False) as pool:
            timed_fill(pool, whole)  # Meanwhile every worker starts, and loads the code.
            times = [timed_fill(pool, whole) for _ in range(args.rounds)]
            rates[workers] = [whole.stop / clock for clock, _ in times]
            if workers == 2:
                driver = [timed_fill(pool, tiny)[1] / TINY_CHUNKS for _ in range(args.rounds)]
        print(f"{workers} worker(s): {spread(rates[workers])} deals/s")
    print(f"two against one: {statistics.median(rates[2]) / statistics.median(rates[1]):.2f}")
    print(f"the driver's CPU: {spread([1000 * seconds for seconds in driver], 2)} ms a chunk")


if __name__ == "__main__":
    main()
