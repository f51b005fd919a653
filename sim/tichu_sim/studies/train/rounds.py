"""The rounds of training: learn in steps, then play the matches that judge the result."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from tichu_sim.errors import InputError
from tichu_sim.plugins.weight_files import FlatWeights, flatten, weights_file
from tichu_sim.reports.display import Interval
from tichu_sim.stats import estimates
from tichu_sim.studies.train import checkpoints, curriculum
from tichu_sim.studies.train.arrays import LEARNER, Arrays, read_policy
from tichu_sim.studies.train.curriculum import Lesson, Step
from tichu_sim.studies.train.jobs import Duel, Side, Timed
from tichu_sim.studies.train.learner import IMITATION_BATCH, Learner
from tichu_sim.studies.train.network import using_threads
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer, joined
from tichu_sim.studies.train.stored import Round, StoredTraining
from tichu_sim.text import notice
from tichu_sim.workers.jobs import Series
from tichu_sim.workers.pool import Pool
from tichu_strategies.neural_2.network import WEIGHTS

T = TypeVar("T")

IMITATION_RATE = 3e-3
FIRST_CRITIC_RATE, FIRST_CRITIC_TRACE = 2e-3, 0.9
IMITATION_STEP = 500
# A round's candidate is a moving average of its steps, which takes out much of their noise.
# Step n of a round counts about as n to this power.
_RECENCY = 2


class Coach:
    """Takes a run from its last checkpoint to its last round."""

    def __init__(self, run: StoredTraining, pool: Pool) -> None:
        self._run, self._pool, self._settings = run, pool, run.settings
        self._seed = run.settings.seed_for("start")
        self._learner = Learner(self._seed, None, run.settings.threads)
        self._versions: list[FlatWeights] = []  # those of the run's that have been read
        self._cpu_seconds = 3600 * run.rounds[-1].cpu_hours if run.rounds else 0.0
        self._inherited = 0  # the deals that a teacher's checkpoint had practised

    def rounds(self) -> Iterator[Round]:
        """Play those that are left. Each is stored before it is yielded."""
        settings = self._settings
        with using_threads(settings.threads):
            if not self._run.rounds:
                yield self._begin()
            for number in range(len(self._run.rounds), settings.rounds + 1):
                # A checkpoint rounds its numbers, so a run without a break reads it too.
                self._restore(self._run.rounds[-1])
                for file in self._run.versions[len(self._versions) :]:
                    self._versions.append(flatten(WEIGHTS, read_policy(file, self._seed)))
                deals = self._run.rounds[-1].deals + settings.deals
                yield self._judge(number, self._practise(number), deals)

    def _begin(self) -> Round:
        settings, learner = self._settings, self._learner
        policy, copy, checkpoint = checkpoints.inheritance(settings.teacher, self._seed)
        if policy and checkpoint:
            deals = checkpoints.restore(learner, checkpoint, self._seed) or 0
            if checkpoint == Path(settings.teacher.weights or ""):
                self._inherited = deals
            else:
                learner.policy.assign(policy)
            return self._judge(0, policy, 0, copy)
        if policy:
            learner.policy.assign(policy)
        if copy:
            self._prepare_critic()
        else:
            self._imitate()
        return self._judge(0, learner.arrays(), settings.imitation, copy)

    def _restore(self, last: Round) -> None:
        try:
            deals = checkpoints.restore(
                self._learner, self._run.checkpoint(last.number), self._seed
            )
        except InputError as error:
            raise InputError(
                f"the checkpoint is lost ({error}) To go on from the last accepted weights, "
                f"start a new run with --teacher {self._run.versions[-1]}"
            ) from None
        if deals is None:
            notice(
                "This run began with version 1 of the network. It goes on with version 2, grown "
                "from its weights, and with a new critic."
            )
            self._prepare_critic()
        else:
            self._inherited = deals - last.number * self._settings.deals

    def _imitate(self) -> None:
        total = self._settings.imitation

        def learn(buffer: RolloutBuffer, step: Step) -> None:
            self._learner.imitate(buffer, IMITATION_RATE * (1 - step.first / total))
            self._learner.fit_critic(buffer, FIRST_CRITIC_RATE, IMITATION_BATCH)

        lessons = partial(curriculum.imitation, self._settings)
        self._learn(range(0, total, IMITATION_STEP), lessons, learn, "Imitating")

    def _prepare_critic(self) -> None:
        """A copy has nothing to imitate, so those deals go to the critic."""
        total = self._settings.imitation

        def lessons(step: Step) -> list[Lesson]:
            itself, trace = [step.policy], FIRST_CRITIC_TRACE
            return curriculum.practice(self._settings, step, itself, trace, "imitation")

        def learn(buffer: RolloutBuffer, step: Step) -> None:
            rate = FIRST_CRITIC_RATE * (1 - 0.75 * step.first / total)
            self._learner.fit_critic(buffer, rate, IMITATION_BATCH)

        self._learn(range(0, total, IMITATION_STEP), lessons, learn, "Training the critic")

    def _practise(self, number: int) -> Arrays:
        settings = self._settings
        total = self._inherited + settings.rounds * settings.deals

        def scheduled(ends: tuple[float, float], step: Step) -> float:
            return ends[0] + step.first / total * (ends[1] - ends[0])

        def lessons(step: Step) -> list[Lesson]:
            trace = scheduled(settings.trace, step)
            return curriculum.practice(settings, step, self._versions, trace, "practice")

        def learn(buffer: RolloutBuffer, step: Step) -> None:
            rate = scheduled(settings.learning_rate, step)
            self._learner.improve(buffer, rate, scheduled(settings.entropy, step))
            self._learner.fit_critic(buffer, rate)

        stop = self._inherited + number * settings.deals
        deals = range(stop - settings.deals, stop, settings.step)
        return self._learn(deals, lessons, learn, f"Round {number} of {settings.rounds}")

    def _learn(
        self,
        deals: range,
        lessons: Callable[[Step], Sequence[Lesson]],
        learn: Callable[[RolloutBuffer, Step], None],
        label: str,
    ) -> Arrays:
        """Play each step while the one before is learned. Returns the steps' average policy."""
        average = {name: array.copy() for name, array in self._learner.arrays().items()}

        def timed(
            buffers: list[RolloutBuffer], step: Step, index: int
        ) -> Timed[tuple[FlatWeights, FlatWeights]]:
            started = time.thread_time()
            learn(joined(buffers), step)
            for name, array in self._learner.arrays().items():
                average[name] += (array - average[name]) * ((_RECENCY + 1) / (index + _RECENCY + 1))
            weights = self._learner.weights()
            return Timed(weights, self._settings.threads * (time.thread_time() - started))

        weights = self._learner.weights()
        with ThreadPoolExecutor(1) as thread:
            learning: Future[Timed[tuple[FlatWeights, FlatWeights]]] | None = None
            for index, first in enumerate(deals):
                step = Step(first, min(deals.step, deals.stop - first), *weights)
                parts = self._play(lessons(step), label, range(deals.start, deals.stop))
                if learning is not None:
                    weights = self._counted(learning.result())
                learning = thread.submit(
                    timed, [one for part in parts for one in part], step, index
                )
            if learning is not None:
                self._counted(learning.result())
        return average

    def _judge(self, number: int, policy: Arrays, deals: int, copy: bytes | None = None) -> Round:
        """Store the round. What is judged is what is stored: half precision, or the copy."""
        settings = self._settings
        halved = {name: array.astype(np.float16) for name, array in policy.items()}
        weights, teacher = flatten(WEIGHTS, halved), Side(settings.teacher.spec)
        candidate, over_champion = teacher if copy else Side(weights=weights), None
        if self._versions:
            champion = Side(weights=self._versions[-1])
            over_champion = self._lead(candidate, champion, "champion", number)
        done = Round(
            number=number,
            deals=deals,
            over_teacher=self._lead(candidate, teacher, "teacher", number),
            over_champion=over_champion,
            accepted=over_champion is None or over_champion["low"] > 0,
            cpu_hours=self._cpu_seconds / 3600,
        )
        practised = self._inherited + number * settings.deals
        checkpoint = checkpoints.checkpoint_file(self._learner, halved, practised)
        self._run.add(done, copy or weights_file(LEARNER, WEIGHTS, halved), checkpoint)
        return done

    def _lead(self, candidate: Side, rival: Side, role: str, number: int) -> Interval:
        settings = self._settings
        seed = settings.seed_for(f"{role} {number}")
        duel = Duel((candidate, rival), settings.rules, seed)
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
