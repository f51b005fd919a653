"""Learn from buffers: cross-entropy in imitation, PPO's clipped objective afterwards."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.plugins.weight_files import FlatWeights
from tichu_sim.plugins.weights import Weights
from tichu_sim.studies.train.arrays import Arrays, fresh
from tichu_sim.studies.train.critic import CRITIC
from tichu_sim.studies.train.gradients import Floats, Rows
from tichu_sim.studies.train.models import GUESS, Backprop
from tichu_sim.studies.train.network import Network
from tichu_sim.studies.train.rollout_buffer import POINTS_PER_UNIT, RolloutBuffer
from tichu_sim.studies.train.side_targets import TARGET_WIDTH
from tichu_strategies.neural import questions
from tichu_strategies.neural.rows import ONE
from tichu_strategies.neural_2.network import NARROW, WEIGHTS

# The decisions, or positions, behind one update. Advantages are far noisier than a teacher is.
IMITATION_BATCH, BATCH = 4096, 20_000
CLIP = 0.2
# The share of an imitated choice that is spread over all options, so that the others get tried.
SMOOTHING = 0.03
# More is at stake in a call than in a play, so it takes more entropy to keep both options in use.
CALL_ENTROPY = 3
# A call's advantage is several times as noisy as a play's, and would drown the others.
CALL_WEIGHT = 0.5
GUESS_WEIGHT = 0.02
# The policy as it is trained: the player's arrays, and then the layer for the side targets.
POLICY = Weights(
    "",
    version="",
    fraction_bits=WEIGHTS.fraction_bits,
    shapes={**WEIGHTS.shapes, GUESS: (NARROW, TARGET_WIDTH), f"{GUESS}_bias": (TARGET_WIDTH,)},
)
# The loss for a unit's output, by layer. Each decision has several rows in that of the options.
SPARSITY = {"situation": 2e-3, "trunk": 2e-3, "deep": 2e-3, "option": 5e-4}
CRITIC_SPARSITY = {"position": 2e-3, "trunk": 2e-3}


class Batch(NamedTuple):
    """Some decisions. From `options` on, there is an item for each option."""

    situations: Rows
    targets: NDArray[np.int8]
    starts: NDArray[np.int64]  # each decision's first option
    options: Rows
    owners: NDArray[np.int64]
    importances: Floats
    counts: Floats
    is_call: NDArray[np.bool_]
    log_chances: Floats
    credits: Floats
    advantages: Floats

    def totals(self, values: Floats) -> Floats:
        """For each option, the sum over its decision's options."""
        return np.add.reduceat(values, self.starts)[self.owners]

    def log_softmax(self, scores: Floats) -> Floats:
        scores = scores - np.maximum.reduceat(scores, self.starts)[self.owners]
        return scores - np.log(self.totals(np.exp(scores)))


# From a batch and its options' log chances now, the derivative of the gain by each of those.
Objective: TypeAlias = Callable[[Batch, Floats], Floats]


class Learner:
    def __init__(self, seed: int, start: Arrays | None, threads: int = 1) -> None:
        arrays = fresh(POLICY, seed) | (start or {})
        arrays[GUESS][:] = 0  # or its first errors would upset a trunk that is already trained
        self.policy = Network(POLICY, arrays, SPARSITY, threads)
        self.critic = Network(CRITIC, fresh(CRITIC, seed + 1), CRITIC_SPARSITY, threads)

    def arrays(self) -> Arrays:
        """The player's part of the policy, until the next update."""
        return {name: self.policy.parameters[name].numpy() for name in WEIGHTS.shapes}

    def weights(self) -> tuple[FlatWeights, FlatWeights]:
        """The policy's and the critic's, for the compiled code."""
        return self.policy.snapshot().packed[: POLICY.start(GUESS)], self.critic.snapshot().packed

    def imitate(self, buffer: RolloutBuffer, rate: float) -> None:
        def likelihood(batch: Batch, _: Floats) -> Floats:
            return (1 - SMOOTHING) * batch.credits + SMOOTHING / batch.counts

        self._fit_policy(buffer, likelihood, rate, IMITATION_BATCH)

    def improve(self, buffer: RolloutBuffer, rate: float, entropy: float) -> None:
        """`entropy` is in points: what one nat of doubt about a play is taken to be worth."""

        def clipped_gain(batch: Batch, log_chances: Floats) -> Floats:
            ratios = np.exp(np.minimum(log_chances - batch.log_chances, 2))
            has_room = np.where(batch.advantages > 0, ratios < 1 + CLIP, ratios > 1 - CLIP)
            worth = entropy / POINTS_PER_UNIT * np.where(batch.is_call, CALL_ENTROPY, 1)
            gains = batch.credits * has_room * ratios * batch.advantages
            gains -= worth * np.exp(log_chances) * log_chances
            return np.where(batch.is_call, CALL_WEIGHT * gains, gains)

        self._fit_policy(buffer, clipped_gain, rate, BATCH)

    def fit_critic(self, buffer: RolloutBuffer, rate: float, size: int = BATCH) -> None:
        def learn(backprop: Backprop, rows: slice) -> None:
            errors = backprop.values(buffer.positions[rows]) - buffer.returns[rows]
            backprop.learn_values(2 * errors)

        for rows in _spans(len(buffer.returns), size):
            self.critic.descend(learn, rows, _scaled(rate, rows))

    def _fit_policy(
        self, buffer: RolloutBuffer, objective: Objective, rate: float, size: int
    ) -> None:
        """In the buffer's order: each row is used once, so shuffling would gain nothing."""
        batch_of = batches(buffer)

        def learn(backprop: Backprop, rows: slice) -> None:
            batch = batch_of(rows)
            scores = backprop.scores(batch.situations, batch.options, batch.owners)
            log_chances = batch.log_softmax(scores)
            gains = batch.importances * objective(batch, log_chances)
            errors = backprop.guesses()
            errors -= batch.targets / np.float32(ONE)
            errors *= GUESS_WEIGHT
            backprop.learn_scores(np.exp(log_chances) * batch.totals(gains) - gains, errors)

        for rows in _spans(len(buffer.decisions), size):
            self.policy.descend(learn, rows, _scaled(rate, rows))


def batches(buffer: RolloutBuffer) -> Callable[[slice], Batch]:
    """What cuts a batch of decisions from the buffer."""
    ends = np.concatenate([[0], np.cumsum(buffer.decisions["option_count"], dtype=np.int64)])

    def batch_of(rows: slice) -> Batch:
        decisions, options = buffer.decisions[rows], slice(ends[rows.start], ends[rows.stop])
        counts, outcomes = decisions["option_count"], buffer.outcomes[options]
        owners = np.repeat(np.arange(len(counts)), counts)
        return Batch(
            buffer.situations[rows],
            buffer.targets[rows],
            ends[rows] - options.start,
            buffer.options[options],
            owners,
            decisions["weight"][owners],
            counts.astype(np.float32)[owners],
            (decisions["topic"] <= questions.TICHU)[owners],
            *(outcomes[name] for name in ("log_chance", "credit", "advantage")),
        )

    return batch_of


def _scaled(rate: float, rows: slice) -> float:
    """Muon's steps are of one size, so a larger batch needs a higher rate to learn as fast."""
    return rate * max((rows.stop - rows.start) / IMITATION_BATCH, 1) ** 0.5


def _spans(count: int, size: int) -> Iterator[slice]:
    """Equal parts, each as near to that size as can be."""
    cuts = np.linspace(0, count, max(round(count / size), 1) + 1).astype(int).tolist()
    return (slice(*pair) for pair in pairwise(cuts) if count)
