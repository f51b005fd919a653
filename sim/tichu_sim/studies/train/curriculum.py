"""Who meets whom in each step of training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.weight_files import FlatWeights
from tichu_sim.studies.train.jobs import Practice, Side, Timed
from tichu_sim.studies.train.recorder import IMITATION, ROLLOUTS, SELF_PLAY
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer
from tichu_sim.studies.train.settings import TrainSettings
from tichu_sim.workers.jobs import Series

METHODS = {"ppo": SELF_PLAY, "rollouts": ROLLOUTS}
# Kinds of opponent, as the critic knows them. Those of the settings follow.
_ITSELF, _EARLIER, _FIRST_NAMED = range(3)

Lesson = Series[Timed[list[RolloutBuffer]]]


class Step(NamedTuple):
    """A range of deal numbers, which no other step of the run has, and who plays them."""

    first: int
    deals: int
    policy: FlatWeights
    critic: FlatWeights


class _Rival(NamedTuple):
    name: str
    share: float
    kind: int
    side: Side
    rules: Rules


def imitation(settings: TrainSettings, step: Step) -> list[Lesson]:
    teacher, seed = Side(settings.teacher.spec), settings.seed_for("imitation")
    judging = step.policy, step.critic, settings.trace[0]
    job = Practice((teacher, teacher), settings.rules, seed, IMITATION, 2, _ITSELF, *judging)
    return [Series("imitation", job, step.first + step.deals, step.first, step=1)]


def practice(settings: TrainSettings, step: Step, earlier: Sequence[FlatWeights]) -> list[Lesson]:
    """The step's deals, shared out among the opponents. One earlier version plays in each step."""
    seed, rules, learner = settings.seed_for("practice"), settings.rules, Side(weights=step.policy)
    generator = np.random.default_rng([seed, step.first])
    older = Side(weights=earlier[int(generator.integers(len(earlier)))])
    rivals = [
        _Rival("self-play", max(settings.self_play, 0), _ITSELF, learner, rules),
        _Rival("earlier", settings.earlier, _EARLIER, older, rules),
    ]
    for at, variant in enumerate(settings.variants):
        rivals.append(_Rival(f"variants[{at}]", variant.share, _ITSELF, learner, variant.rules))
    for at, rival in enumerate(settings.opponents):
        kind = _FIRST_NAMED + at
        rivals.append(_Rival(f"opponents[{at}]", rival.share, kind, Side(rival.spec), rules))
    shares = np.array([one.share for one in rivals])
    counts = generator.multinomial(step.deals, shares / shares.sum()).tolist()
    lessons, first, method = [], step.first, METHODS[settings.method]
    judging = step.policy, step.critic, settings.scheduled(settings.trace, step.first)
    for one, count in zip(rivals, counts, strict=True):
        sides, teams = (learner, one.side), 2 if one.kind == _ITSELF else 1
        job = Practice(sides, one.rules, seed, method, teams, one.kind, *judging)
        lessons.append(Series(one.name, job, first + count, first, step=1))
        first += count
    return lessons
