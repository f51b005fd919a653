"""How fast logs are read and judged: on one core, on two, and at ten times the size.

    python benchmarks/logs.py [--baseline PROGRAM] [--only PART ...]

The logs are `heuristic`'s deals as the public archive holds people's: ten to a file, with other
names in each. The baseline is as for speed.py.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil
from measuring import ratios, spread, verdict
from self_play import baseline_rate

import tichu_sim as ts
from tichu_sim.logs.judging import judge_parcels
from tichu_sim.logs.log_files import Parcel, cut_logs
from tichu_sim.logs.spreading import map_parcels
from tichu_sim.workers.pool import Pool

PARTS = ["one-core", "two-cores", "growth"]
DIFFERENT_DEALS, DEALS_PER_FILE = 2000, 10


def write_logs(root: Path, folders: int, deals_in_each: int) -> list[Path]:
    quietly = {"workers": 0, "progress": False, "out": root / "run"}
    ts.tournament(strategies=["heuristic", "heuristic"], deals=DIFFERENT_DEALS, **quietly)
    ts.export(root / "run", root / "run.tch", limit=DIFFERENT_DEALS, progress=False)
    text = (root / "run.tch").read_text()
    heading = text.partition("\n")[0]
    deals = [heading + deal for deal in text.split(heading)[1:]]
    for first in range(0, folders * deals_in_each, DEALS_PER_FILE):
        game = "".join(deals[first % DIFFERENT_DEALS :][:DEALS_PER_FILE])
        path = root / str(first // deals_in_each) / f"{first}.tch"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(game.replace("heuristic", f"Jörg{first}").encode())
    return [root / str(folder) for folder in range(folders)]


def count_finished(parcels: Sequence[Parcel]) -> int:
    return int(judge_parcels(parcels).is_finished.sum())


def read(pool: Pool, logs: Sequence[Path]) -> tuple[float, float, int]:
    """Deals a second on the clock and of this process's CPU, and its peak memory in bytes."""
    deals = peak = 0
    clock, cpu = time.perf_counter(), time.process_time()
    for count in map_parcels(pool, count_finished, cut_logs(logs)):
        assert isinstance(count, int)
        deals, peak = deals + count, max(peak, psutil.Process().memory_info().rss)
    assert deals == DEALS_PER_FILE * sum(len(list(folder.iterdir())) for folder in logs)
    return deals / (time.perf_counter() - clock), deals / (time.process_time() - cpu), peak


def one_core(here: Pool, logs: Sequence[Path], rounds: int, baseline: Path | None) -> None:
    rates, baselines = [], []
    for _ in range(rounds):
        rates.append(read(here, logs[:1])[1])
        baselines += [baseline_rate(baseline)] if baseline else []
    print(f"one core: {spread(rates)} deals per CPU second")
    if baselines:
        found = ratios(rates, baselines)
        print(f"  {spread(found, 4)} times the baseline: {verdict(found, least=0.012)}")


def two_cores(here: Pool, logs: Sequence[Path], rounds: int) -> None:
    """One core is this process alone. With one worker, it would cut the logs on the second."""
    with Pool(2, progress=False) as pool:
        read(pool, logs[:1])  # Meanwhile the workers start, and load.
        turns = [(read(here, logs[:3])[0], *read(pool, logs[:6])[:2]) for _ in range(rounds)]
    one, two, driver = zip(*turns, strict=True)
    gains = ratios(two, one)
    print(f"two workers: {spread(two)} deals/s; the driver could feed {spread(driver)}")
    print(f"  {spread(gains, 2)} times one core: {verdict(gains, least=1.7)}")


def growth(here: Pool, logs: Sequence[Path]) -> None:
    (_, few, small), (_, many, large) = read(here, logs[:1]), read(here, logs[:10])
    print(f"ten times the deals: CPU time x{10 * few / many:.1f}, memory x{large / small:.2f}")
    print(f"  {small / 1e6:,.0f} MB and {large / 1e6:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, metavar="PROGRAM")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--deals", type=int, default=10_000, help="the smallest size")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        logs, here = write_logs(Path(root), 10, args.deals), Pool(0, progress=False)
        read(here, logs[:1])  # compiles
        if "one-core" in args.only:
            one_core(here, logs, args.rounds, args.baseline)
        if "growth" in args.only:
            growth(here, logs)
        if "two-cores" in args.only:
            two_cores(here, logs, args.rounds)


if __name__ == "__main__":
    import logs  # under a name by which the workers can find `count_finished`

    logs.main()
