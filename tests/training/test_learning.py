"""The buffers that compiled code writes, and what the learner makes of them."""

import numpy as np
import pytest
import torch

from reference import networks
from seats import lineup, player
from tichu_sim import Rules
from tichu_sim.plugins.seating import Player
from tichu_sim.studies.train.arrays import FIRST_WEIGHTS, read_policy
from tichu_sim.studies.train.critic import value_of
from tichu_sim.studies.train.jobs import Practice, Side
from tichu_sim.studies.train.learner import Learner, batches
from tichu_sim.studies.train.muon import Muon
from tichu_sim.studies.train.recorder import IMITATION, ROLLOUTS, SELF_PLAY
from tichu_sim.studies.train.rollout_buffer import POINTS_PER_UNIT, joined
from tichu_strategies import neural_2
from tichu_strategies.neural.questions import TICHU, TOPICS
from tichu_strategies.neural_2.network import NARROW, ROOM


@pytest.fixture
def learner():
    return Learner(1, read_policy(FIRST_WEIGHTS.file, 1))


def record(learner, method, deals, teacher=None, first=0, trace=0.9, games=0.5):
    """The learner plays, unless there is a teacher."""
    side = Side() if teacher else Side(weights=learner.weights()[0])
    job = Practice((side, side), Rules(), 1, method, *learner.weights(), trace, games)
    return joined(job.run([player(teacher or "greedy")] * 2, None, first, deals).value)


def whole(buffer):
    return batches(buffer)(slice(0, len(buffer.decisions)))


def log_chances(learner, buffer):
    batch, twin = whole(buffer), networks.twin_of(learner.policy)
    scores = networks.scores(twin, batch.situations, batch.options, batch.owners)
    return batch.log_softmax(scores.detach().numpy())


def test_compiled_inference_matches_pytorch(learner):
    buffer = record(learner, IMITATION, 100)
    assert set(buffer.decisions["topic"]) == set(range(TOPICS))
    expected = log_chances(learner, buffer)
    assert expected.std() > 1
    np.testing.assert_allclose(buffer.outcomes["log_chance"], expected, atol=1e-3)


def test_the_hooks_take_the_option_that_pytorch_scores_highest(learner):
    """In imitation the teacher's hooks choose, and the buffer credits their choice."""
    buffer = record(learner, IMITATION, 100)
    scores, counts = log_chances(learner, buffer), buffer.decisions["option_count"].astype(int)
    best = np.maximum.reduceat(scores, np.cumsum(counts) - counts)
    np.testing.assert_allclose(scores[buffer.outcomes["credit"] == 1], best, atol=1e-3)


def test_the_compiled_critic_matches_pytorch(learner):
    rows, room = record(learner, SELF_PLAY, 10).positions, np.empty(ROOM, np.int16)
    expected = networks.values(networks.twin_of(learner.critic), rows)
    critic = learner.weights()[1]
    found = [value_of(critic, row, room) for row in rows]
    np.testing.assert_allclose(found, expected.detach(), atol=1e-4)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_sparse_gradients_are_those_of_autograd(threads):
    learner = Learner(1, None, threads)
    buffer, generator = record(learner, SELF_PLAY, 25), np.random.default_rng(1)
    batch, batch_of = whole(buffer), batches(buffer)
    by_option = generator.normal(size=len(buffer.options)).astype(np.float32)
    by_position = generator.normal(size=len(buffer.positions)).astype(np.float32)
    by_guess = generator.normal(size=buffer.targets.shape).astype(np.float32)
    learner.policy.assign({"guess": generator.normal(0, 0.1, (NARROW, by_guess.shape[1]))})
    assert len(buffer.decisions) > 1100  # so that each thread has rows

    def of_policy(backprop, rows):
        part = batch_of(rows)
        backprop.scores(part.situations, part.options, part.owners)
        backprop.guesses()
        slopes = by_option[batch.starts[rows.start] :][: len(part.options)]
        backprop.learn_scores(slopes, by_guess[rows])

    def of_critic(backprop, rows):
        backprop.values(buffer.positions[rows])
        backprop.learn_values(by_position[rows])

    policy, critic = networks.twin_of(learner.policy), networks.twin_of(learner.critic)
    scores = networks.scores(policy, batch.situations, batch.options, batch.owners)
    scores.backward(torch.tensor(by_option))
    guesses = networks.layer(policy, "guess", networks.trunk(policy, batch.situations))
    guesses.backward(torch.tensor(by_guess))
    networks.values(critic, buffer.positions).backward(torch.tensor(by_position))
    for twin, found in (
        (policy, learner.policy.gradients(of_policy, slice(0, len(buffer.decisions)))),
        (critic, learner.critic.gradients(of_critic, slice(0, len(buffer.positions)))),
    ):
        for name, parameter in twin.items():
            scale = float(parameter.grad.abs().max())
            np.testing.assert_allclose(found[name], parameter.grad, atol=1e-4 * scale)


@pytest.mark.parametrize("method", [IMITATION, SELF_PLAY, ROLLOUTS])
def test_a_tape_does_not_depend_on_how_its_deals_are_shared_out(learner, method):
    parts = joined([record(learner, method, 3), record(learner, method, 5, first=3)])
    for entire, pieced in zip(record(learner, method, 8), parts, strict=True):
        assert np.array_equal(entire, pieced)


@pytest.mark.parametrize("method", [SELF_PLAY, ROLLOUTS])
def test_a_step_makes_the_better_options_likelier(learner, method):
    buffer = record(learner, method, 40)
    learner.improve(buffer, 1e-4, entropy=0)
    change = np.exp(log_chances(learner, buffer) - buffer.outcomes["log_chance"]) - 1
    for side in (1, -1):
        chosen = side * buffer.outcomes["advantage"] * buffer.outcomes["credit"] > 0
        assert side * change[chosen].mean() > 0


def test_the_critic_never_judges_a_call_nor_anything_at_a_trace_of_one(learner):
    def advantages(trace):
        buffer = record(learner, SELF_PLAY, 20, trace=trace, games=0)
        return buffer.outcomes["advantage"][buffer.outcomes["credit"] == 1], buffer.decisions[
            "topic"
        ]

    (trusting, topics), (wary, _) = advantages(0.5), advantages(1)
    calls = topics <= TICHU
    assert calls.any() and np.allclose(trusting[calls], wary[calls], atol=1e-4)
    assert not np.allclose(trusting[~calls], wary[~calls], atol=0.1)

    learner.critic.assign({"value": np.zeros(64)})  # what is left is the final score
    points = advantages(1)[0] * POINTS_PER_UNIT
    assert points.std() > 50 and np.allclose(points, 10 * np.round(points / 10), atol=0.01)


def test_imitation_comes_to_play_like_the_teacher():
    learner = Learner(1, None)

    def agreement():
        buffer = record(learner, IMITATION, 50, "greedy", first=10_000)
        return np.exp(buffer.outcomes["log_chance"][buffer.outcomes["credit"] == 1]).mean()

    before = agreement()
    for first in range(0, 1500, 60):
        learner.imitate(record(learner, IMITATION, 60, "greedy", first), 1e-2)
    assert before < 0.4 and agreement() > 0.75
    pupil = Player(neural_2.strategy, weights=learner.weights()[0])
    assert (lineup(pupil, "random").play_deals(0, 200)["score"] @ [1, -1]).mean() > 100


def test_muon_steps_as_pytorchs_own_does():
    if not hasattr(torch.optim, "Muon"):
        pytest.skip("this PyTorch has no Muon")
    generator = torch.Generator().manual_seed(1)
    ours, theirs = torch.zeros(24, 8), torch.zeros(24, 8)
    muon = Muon([ours])
    muon.param_groups[0]["lr"] = 0.1
    twin = torch.optim.Muon([theirs], 0.1, 0.01, 0.9, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(24, 8, generator=generator)
        muon.step(), twin.step()
    assert (ours - theirs).norm() < 0.05 * theirs.norm()
