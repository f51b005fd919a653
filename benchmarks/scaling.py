"""Two Ray workers against one, start-up aside, and what a chunk costs the driver."""

from dataclasses import replace

from measuring import deals_for, rate, ratios, self_play, spread, timed_fill, verdict

from tichu_sim.workers.pool import Pool

STRATEGY = "random"
TINY_CHUNKS = 500


def report(rounds: int, seconds: float) -> None:
    """One worker and two take turns, for `seconds` each."""
    tiny = replace(self_play(STRATEGY, 2 * TINY_CHUNKS), name="tiny", largest=2)
    with Pool(0, progress=False) as pool:
        deals = deals_for(pool, STRATEGY, seconds)
    rates: dict[int, list[float]] = {1: [], 2: []}
    driver = []
    for _ in range(rounds):
        for workers, found in rates.items():
            with Pool(workers, progress=False) as pool:
                rate(pool, STRATEGY, deals // 4 * 2)  # Meanwhile the workers start, and load.
                found.append(rate(pool, STRATEGY, workers * deals))
                if workers == 2:
                    driver.append(1000 * timed_fill(pool, tiny)[1] / TINY_CHUNKS)
    gains = ratios(rates[2], rates[1])
    print(f"one worker: {spread(rates[1])} deals/s; two: {spread(rates[2])} deals/s")
    print(f"two workers: {spread(gains, 2)} times one: {verdict(gains, least=1.9)}")
    print(f"the driver's CPU: {spread(driver, 2)} ms a chunk")
