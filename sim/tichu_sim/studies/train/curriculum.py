"""Who meets whom in each step of training."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tichu_sim.plugins.weight_files import FlatWeights
from tichu_sim.studies.train.jobs import Practice, Side, Timed
from tichu_sim.studies.train.recorder import IMITATION, ROLLOUTS, SELF_PLAY
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer
from tichu_sim.studies.train.settings import Guest, TrainSettings
from tichu_sim.workers.jobs import Series

METHODS = {"ppo": SELF_PLAY, "rollouts": ROLLOUTS}
# Styles of play, as the critic knows them. Those of the settings' strategies follow.
_EARLIER, _FIRST_NAMED = 1, 2
# A step is shared out in this many parts. Each lineup is a job, which carries all the weights.
_PARTS = 10

Lesson = Series[Timed[list[RolloutBuffer]]]


class Step(NamedTuple):
    """A range of deal numbers, which no other step of the run has, and who plays them."""

    first: int
    deals: int
    policy: FlatWeights
    critic: FlatWeights


class _Lineup(NamedTuple):
    name: str
    share: float
    sides: tuple[Side, ...]


def imitation(settings: TrainSettings, step: Step) -> list[Lesson]:
    teacher, seed = Side(settings.teacher.spec), settings.seed_for("imitation")
    judging = step.policy, step.critic, settings.trace[0], settings.in_games
    job = Practice((teacher, teacher), settings.rules, seed, IMITATION, *judging)
    return [Series("imitation", job, step.first + step.deals, step.first, step=1)]


def practice(
    settings: TrainSettings, step: Step, earlier: Sequence[FlatWeights], trace: float, purpose: str
) -> list[Lesson]:
    """The step's deals, shared out among the lineups. Each `purpose` has its own cards."""
    seed = settings.seed_for(purpose)
    generator = np.random.default_rng([seed, step.first])
    lineups = _lineups(settings, step.policy, earlier, generator)
    shares = np.array([one.share for one in lineups])
    parts = generator.multinomial(_PARTS, shares / shares.sum())
    stops = (step.first + parts.cumsum() * step.deals // _PARTS).tolist()
    alone = lineups[0].share
    variants = tuple((one.share / alone, one.rules) for one in settings.variants if one.share)
    method = METHODS[settings.method] if purpose == "practice" else SELF_PLAY
    judging, lessons = (step.policy, step.critic, trace, settings.in_games), []
    for one, first, stop in zip(lineups, [step.first, *stops], stops, strict=False):
        if first < stop:
            others = variants if one is lineups[0] else ()
            job = Practice(one.sides, settings.rules, seed, method, *judging, others)
            lessons.append(Series(one.name, job, stop, first, step=1))
    return lessons


def _lineups(
    settings: TrainSettings,
    policy: FlatWeights,
    earlier: Sequence[FlatWeights],
    generator: np.random.Generator,
) -> list[_Lineup]:
    """Self-play comes first. Each step has one earlier version, and one draw of varied bots."""
    learner, styles = Side(weights=policy), dict[str, int]()
    older = Side(weights=earlier[int(generator.integers(len(earlier)))], style=_EARLIER)

    def side_of(guest: Guest) -> Side:
        style = styles.setdefault(f"{guest.spec} {guest.vary}", _FIRST_NAMED + len(styles))
        return Side(guest.spec, None, style, guest.vary, int(generator.integers(1 << 62)))

    alone = max(settings.self_play, 0) + sum(one.share for one in settings.variants)
    lineups = [
        _Lineup("self-play", alone, (learner, learner)),
        _Lineup("earlier", settings.earlier, (learner, older)),
    ]
    for at, guest in enumerate(settings.opponents):
        lineups.append(_Lineup(f"opponents[{at}]", guest.share, (learner, side_of(guest))))
    for at, guest in enumerate(settings.partners):
        sides = learner, learner, side_of(guest), learner
        lineups.append(_Lineup(f"partners[{at}]", guest.share, sides))
    return lineups
