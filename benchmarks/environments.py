"""Steps a CPU second of the two environments on one core, and the ratio between them.

    python benchmarks/environments.py [--size 2048] [--rounds 7] [--calls 600]

A step is one action in one deal, with the next observation and mask. All four seats are agents who
choose at random. The environments take turns, so that both see the same machine. Each figure is a
median, with its range. There are two measures:

- alone: the actions are drawn beforehand, so only the environments are timed.
- sampling: drawing is timed too; by `action_space.sample(mask)`, as in PettingZoo's own loop, and
  by a compiled function over the batch's masks. The two draws differ in cost, so this compares
  whole loops rather than environments.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from measuring import ratios, spread, verdict
from numba import njit
from numpy.typing import NDArray

import tichu_sim as ts
from tichu_sim.cli.options import count
from tichu_sim.jit.intrinsics import lowest_bit, popcount

SEED = 1
TARGET_RATIO = 100
AEC_STEPS_PER_CALL = 50  # so that an AEC round is about as long as a batched one


class Rates(NamedTuple):
    """Steps a second, by round."""

    aec: list[float]
    batched: list[float]


@njit
def draw_actions(bits: NDArray[np.int64], fractions: NDArray[np.float64]) -> NDArray[np.int64]:
    """For each row of a mask's bits, one of those that are set."""
    actions = np.empty(len(bits), np.int64)
    for table in range(len(bits)):
        legal = 0
        for word in range(bits.shape[1]):
            legal += popcount(bits[table, word])
        skip, word = int(fractions[table] * legal), 0
        while skip >= popcount(bits[table, word]):
            skip -= popcount(bits[table, word])
            word += 1
        rest = bits[table, word]
        for _ in range(skip):
            rest &= rest - 1
        actions[table] = 64 * word + lowest_bit(rest)
    return actions


def run_aec(env: Any, steps: int, choose: Callable[[str, Any], Any]) -> float:
    env.reset(seed=SEED)
    taken, start = 0, time.process_time()
    while taken < steps:
        for agent in env.agent_iter():
            observation, _, is_over, _, _ = env.last()
            env.step(None if is_over else choose(agent, observation))
            taken += not is_over
        env.reset()
    return taken / (time.process_time() - start)


def run_batched(env: ts.BatchEnv, calls: int, choose: Callable[[Any], Any]) -> float:
    batch, start = env.reset(seed=SEED), time.process_time()
    for _ in range(calls):
        batch = env.step(choose(batch.mask))
    return calls * len(env) / (time.process_time() - start)


def recording(choose: Callable[..., Any], record: list[Any]) -> Callable[..., Any]:
    def choose_and_record(*shown: Any) -> Any:
        record.append(choose(*shown))
        return record[-1]

    return choose_and_record


def replaying(record: list[Any]) -> Callable[..., Any]:
    actions = iter(record)
    return lambda *_: next(actions)


def measure(size: int, rounds: int, calls: int) -> dict[str, Rates]:
    """The rates "alone" and "sampling", with `size` tables stepped `calls` times a round."""
    aec, batched, generator = ts.aec_env(), ts.BatchEnv(size), np.random.default_rng(SEED)
    steps = calls * AEC_STEPS_PER_CALL
    for seat, agent in enumerate(aec.possible_agents):
        aec.action_space(agent).seed(SEED + seat)
    words = np.zeros((size, -(-len(batched.action_names) // 64) * 8), np.uint8)

    def sample_one(agent: str, observation: Any) -> Any:
        return aec.action_space(agent).sample(observation["action_mask"])

    def sample_all(masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        packed = np.packbits(masks, axis=1, bitorder="little")
        words[:, : packed.shape[1]] = packed
        return draw_actions(words.view(np.int64), generator.random(size))

    aec_actions: list[Any] = []
    batch_actions: list[Any] = []
    run_aec(aec, steps, recording(sample_one, aec_actions))  # this compiles, too
    run_batched(batched, calls, recording(sample_all, batch_actions))
    alone, sampling = Rates([], []), Rates([], [])
    for _ in range(rounds):
        alone.aec.append(run_aec(aec, steps, replaying(aec_actions)))
        alone.batched.append(run_batched(batched, calls, replaying(batch_actions)))
        sampling.aec.append(run_aec(aec, steps, sample_one))
        sampling.batched.append(run_batched(batched, calls, sample_all))
    return {"alone": alone, "sampling": sampling}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=count, default=2048, help="tables in the batch")
    parser.add_argument("--rounds", type=count, default=7)
    parser.add_argument("--calls", type=count, default=600, help="of the batch, in each round")
    args = parser.parse_args()
    for name, rates in measure(args.size, args.rounds, args.calls).items():
        print(f"{name}: AEC {spread(rates.aec)} steps/s, batched {spread(rates.batched)} steps/s")
        gains = ratios(rates.batched, rates.aec)
        print(f"{name}: batched is {spread(gains)} times AEC: {verdict(gains, least=TARGET_RATIO)}")


if __name__ == "__main__":
    main()
