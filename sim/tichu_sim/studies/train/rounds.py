"""The rounds of training: learn in steps, then play the matches that judge the result."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np

from tichu_sim.errors import InputError
from tichu_sim.plugins.loading import load_strategy
from tichu_sim.plugins.weight_files import FlatWeights, load_weights, unflatten, weights_file
from tichu_sim.reports.display import Interval
from tichu_sim.stats import estimates
from tichu_sim.studies.train import curriculum
from tichu_sim.studies.train.curriculum import Lesson, Step
from tichu_sim.studies.train.jobs import LEARNER, Duel, Side, Timed
from tichu_sim.studies.train.learner import Learner, using_threads
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer, joined
from tichu_sim.studies.train.stored import Round, StoredTraining
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool
from tichu_strategies.neural.network import WEIGHTS

T = TypeVar("T")

IMITATION_RATE = 3e-3
FIRST_CRITIC_RATE = 1e-3
IMITATION_STEP = 500
# A round's candidate is a moving average of its steps, which takes out much of their noise.
# Step n of a round counts about as n to this power.
_RECENCY = 2


class Coach:
    """Takes a run from its last checkpoint to its last round."""

    def __init__(self, run: StoredTraining, pool: Pool) -> None:
        self._run, self._pool, self._settings = run, pool, run.settings
        settings, done = run.settings, run.rounds
        teacher = load_strategy(settings.teacher.spec.source)
        # The network need not imitate a network of its own kind: it starts as a copy.
        self._is_copy = teacher.weights is not None and teacher.weights.version == WEIGHTS.version
        file = settings.teacher.weights or (teacher.weights.file if teacher.weights else None)
        start = load_weights(LEARNER, WEIGHTS, file) if self._is_copy and not done else None
        self._learner = Learner(settings.seed_for("start"), start)
        if done:
            try:
                self._learner.restore(run.checkpoint(done[-1].number))
            except InputError as error:
                raise InputError(
                    f"the checkpoint is lost ({error}) To go on from the last accepted weights, "
                    f"start a new run with --teacher {run.versions[-1]}"
                ) from None
        self._versions = [load_weights(LEARNER, WEIGHTS, str(path)) for path in run.versions]
        self._cpu_seconds = 3600 * done[-1].cpu_hours if done else 0.0

    def rounds(self) -> Iterator[Round]:
        """Play those that are left. Each is stored before it is yielded."""
        with using_threads(self._settings.threads):
            for number in range(len(self._run.rounds), self._settings.rounds + 1):
                yield self._judge(number, self._practise(number) if number else self._imitate())

    def _imitate(self) -> FlatWeights:
        total = self._settings.imitation

        def learn(buffer: RolloutBuffer, step: Step) -> None:
            if not self._is_copy:
                self._learner.imitate(buffer, IMITATION_RATE * (1 - step.first / total))
            self._learner.fit_critic(buffer, FIRST_CRITIC_RATE)

        lessons = partial(curriculum.imitation, self._settings)
        self._learn(range(0, total, IMITATION_STEP), lessons, learn, "Imitating")
        return self._learner.weights()[0]

    def _practise(self, number: int) -> FlatWeights:
        settings = self._settings

        def learn(buffer: RolloutBuffer, step: Step) -> None:
            rate = settings.scheduled(settings.learning_rate, step.first)
            self._learner.improve(buffer, rate, settings.scheduled(settings.entropy, step.first))
            self._learner.fit_critic(buffer, rate)

        deals = range((number - 1) * settings.deals, number * settings.deals, settings.step)
        lessons = partial(curriculum.practice, settings, earlier=self._versions)
        return self._learn(deals, lessons, learn, f"Round {number} of {settings.rounds}")

    def _learn(
        self,
        deals: range,
        lessons: Callable[[Step], Sequence[Lesson]],
        learn: Callable[[RolloutBuffer, Step], None],
        label: str,
    ) -> FlatWeights:
        """Play each step while the one before is learned. Returns the steps' average policy."""

        def timed(buffer: RolloutBuffer, step: Step) -> Timed[tuple[FlatWeights, FlatWeights]]:
            started = time.thread_time()
            learn(buffer, step)
            seconds = self._settings.threads * (time.thread_time() - started)
            return Timed(self._learner.weights(), seconds)

        weights = self._learner.weights()
        average = weights[0].copy()
        with ThreadPoolExecutor(1) as thread:
            learning: Future[Timed[tuple[FlatWeights, FlatWeights]]] | None = None
            for index, first in enumerate([*deals, deals.stop]):
                step = Step(first, min(deals.step, deals.stop - first), *weights)
                parts = self._play(lessons(step), label, range(deals.start, deals.stop))
                buffers = [buffer for part in parts for buffer in part]
                if learning is not None:
                    weights = self._counted(learning.result())
                    _require_sane(weights)
                    average += (weights[0] - average) * (_RECENCY + 1) / (index + _RECENCY)
                learning = thread.submit(timed, joined(buffers), step) if buffers else None
        return average

    def _judge(self, number: int, policy: FlatWeights) -> Round:
        """Store the round. What is judged is what is stored: weights of half precision."""
        settings, halved = self._settings, policy.astype(np.float16)
        candidate = halved.astype(np.float32)
        over_champion = None
        if self._versions:
            champion = Side(weights=self._versions[-1])
            over_champion = self._lead(candidate, champion, "champion", number)
        done = Round(
            number=number,
            deals=settings.imitation + number * settings.deals,
            over_teacher=self._lead(candidate, Side(settings.teacher.spec), "teacher", number),
            over_champion=over_champion,
            accepted=over_champion is None or over_champion["low"] > 0,
            cpu_hours=self._cpu_seconds / 3600,
        )
        file = weights_file(LEARNER, WEIGHTS, unflatten(WEIGHTS, halved))
        self._run.add(done, file, self._learner.checkpoint())
        if done.accepted:
            self._versions.append(candidate)
        return done

    def _lead(self, candidate: FlatWeights, rival: Side, role: str, number: int) -> Interval:
        settings = self._settings
        seed = settings.seed_for(f"{role} {number}")
        duel = Duel((Side(weights=candidate), rival), settings.rules, seed)
        parts = self._play([Series(role, duel, settings.match)], f"Playing the {role}")
        lead = estimates.mean(np.concatenate(parts))
        assert lead is not None  # a match has two pairs or more
        return lead.to_json()

    def _play(
        self, series: Sequence[Series[Timed[T]]], label: str, within: range | None = None
    ) -> list[T]:
        """The chunks' values in the order of their deals, however the workers shared them."""
        values = self._pool.values(series, label=label, within=within)
        return [self._counted(timed) for timed in values]

    def _counted(self, timed: Timed[T]) -> T:
        self._cpu_seconds += timed.cpu_seconds
        return timed.value


def _require_sane(networks: Sequence[FlatWeights]) -> None:
    if not all(np.abs(weights).max() <= np.finfo(np.float16).max for weights in networks):
        raise InputError("the weights have diverged. Start again with a lower learning_rate.")
