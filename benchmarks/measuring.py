"""What the benchmarks share: a timed run of self-play, and how a figure is printed."""

import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from tichu_sim import Rules
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.runs.pairings import PairingJob
from tichu_sim.runs.store import ChunkStore
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool


def self_play(strategy: str, deals: int) -> Series[bytes]:
    job = PairingJob((PlayerSpec(strategy),) * 4, Rules(), 0, None, ("a", "b"), False)
    return job.series(Path(strategy).stem, deals)


def timed_fill(pool: Pool, series: Series[bytes]) -> tuple[float, float]:
    """Seconds on the clock, and of this process's CPU. Rows are stored, as in a tournament."""
    with tempfile.TemporaryDirectory() as folder:
        clock, cpu = time.perf_counter(), time.process_time()
        store = ChunkStore(Path(folder))
        for chunk in pool.run([series]):
            store.add(chunk)
        return time.perf_counter() - clock, time.process_time() - cpu


def rate(pool: Pool, strategy: str, deals: int) -> float:
    return deals / timed_fill(pool, self_play(strategy, deals))[0]


def deals_for(pool: Pool, strategy: str, seconds: float) -> int:
    """How many deals take about that long. Finding out also compiles the strategy."""
    deals = 2
    rate(pool, strategy, deals)
    while (found := rate(pool, strategy, deals)) * seconds > 8 * deals:
        deals *= 4
    return 2 * max(1, round(found * seconds / 2))


def python_of(checkout: Path) -> str:
    return str(checkout.absolute() / ".venv/bin/python")


def ratios(above: Sequence[float], below: Sequence[float]) -> list[float]:
    return [one / other for one, other in zip(above, below, strict=True)]


def spread(values: Sequence[float], digits: int = 0) -> str:
    """The median, with the range."""
    low, middle, high = (f"{f(values):,.{digits}f}" for f in (min, statistics.median, max))
    return f"{middle} ({low} to {high})"


def verdict(values: Sequence[float], *, least: float = 0, most: float = float("inf")) -> str:
    return f"{'meets' if least <= statistics.median(values) <= most else 'misses'} {least or most}"
