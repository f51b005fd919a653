"""The batched environment, beside the AEC one and the tournament's loop."""

import subprocess
import sys
import zlib

import numpy as np
import pytest

import tichu_sim as ts
from seats import at_random, lineup


@pytest.mark.parametrize("opponents", [None, {1: "random", 2: "greedy"}])
def test_each_table_goes_as_an_aec_environment_does(opponents, any_action):
    size, finished = 5, 0
    env = ts.BatchEnv(size, opponents=opponents, rules="greek")
    singles = [ts.aec_env(opponents=opponents, rules="greek") for _ in range(size)]
    batch, numbers = env.reset(seed=7), list(range(size))
    for single, number in zip(singles, numbers, strict=True):
        single.reset(seed=7, options={"deal": number})
    while finished < 3 * size:
        shown, actions = batch, any_action(batch.mask)
        batch = env.step(actions)
        for table, single in enumerate(singles):
            assert single.agent_selection == f"player_{shown.seat[table]}"
            observation, mask = single.last()[0].values()
            assert (observation == shown.observation[table]).all()
            assert (mask == shown.mask[table]).all()
            single.step(actions[table])
            assert batch.done[table] == single.terminations["player_0"]
            assert tuple(batch.score[table]) == single.infos["player_0"].get("score", (0, 0))
            assert all(batch.reward[table, int(a[-1])] == r for a, r in single.rewards.items())
            if batch.done[table]:
                finished, numbers[table] = finished + 1, numbers[table] + size
                single.reset(options={"deal": numbers[table]})


def by_checksum(observation, mask):
    """A policy without chance, whose choice depends on all that it is shown."""
    legal = np.flatnonzero(mask)
    return legal[zlib.crc32(observation.tobytes()) % len(legal)]


def by_memory(view):
    view.memory[0] += view.random_below(5)
    return view.memory[0] % len(view.plays)


@pytest.mark.parametrize(
    "opponent", ["random", at_random(), ts.Strategy("counter", play=by_memory)]
)
def test_a_policy_scores_the_same_here_as_in_a_tournament(opponent):
    size, rounds = 8, 3
    env, scores = ts.BatchEnv(size, opponents={1: opponent, 3: opponent}), [[] for _ in range(size)]
    batch = env.reset(seed=11)
    while min(map(len, scores)) < rounds:
        batch = env.step(list(map(by_checksum, batch.observation, batch.mask)))
        for table in np.flatnonzero(batch.done):
            scores[table].append(batch.score[table].tolist())
    rows = lineup(ts.policy_strategy("sum", by_checksum), opponent, seed=11).play_deals(
        0, size * rounds
    )
    assert rows["score"].tolist() == [table[turn] for turn in range(rounds) for table in scores]


def test_thousands_of_tables_finish_their_deals(any_action):
    env = ts.BatchEnv(2000, opponents=dict.fromkeys((1, 2, 3), "greedy"))
    batch, finished = env.reset(seed=0), np.zeros(2000, bool)
    for _ in range(60):
        batch = env.step(any_action(batch.mask))
        finished |= batch.done
    assert finished.all()


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([56, 57, 76], r"actions\[2\]: action 76 \(pass\) is not legal now. The mask allows 56"),
        ([56, -1, 56], r"actions\[1\]: an action is a whole number from 0 to 302, not -1"),
        (np.array([56, 56, 2**63 + 56], np.uint64), r"actions\[2\]: an action is a whole number"),
        ([56, 56], r"of the shape \(3,\).* not int64 of the shape \(2,\)"),
        ([[56], [56], [56]], r"of the shape \(3, 1\)"),
        ([56, [56, 57], 56], "rows of different lengths"),
        ([56.0, 56.0, 56.0], "not float64"),
        (None, "must be integers"),
    ],
)
def test_one_bad_action_leaves_every_table_as_it_was(actions, message):
    env, other = ts.BatchEnv(3), ts.BatchEnv(3)
    env.reset(seed=0)
    other.reset(seed=0)
    with pytest.raises(ts.InputError, match=message):
        env.step(actions)
    np.testing.assert_equal(env.step(np.full(6, 57, np.int16)[::2]), other.step([57] * 3))


@pytest.mark.parametrize("size", [0, -1, 2.5, None, 10**9])
def test_a_bad_size_is_refused(size):
    with pytest.raises(ts.InputError, match="size: "):
        ts.BatchEnv(size)


def test_a_step_needs_a_reset():
    with pytest.raises(RuntimeError, match=r"call reset\(\)"):
        ts.BatchEnv(1).step([56])


def test_it_needs_no_pettingzoo():
    code = (
        "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None\n"
        "from tichu_sim import BatchEnv, aec_env, policy_strategy; BatchEnv(2).reset()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
