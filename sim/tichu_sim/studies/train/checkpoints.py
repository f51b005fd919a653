"""Checkpoints, and what a run can take over from its teacher.

A checkpoint is a weights file with more arrays: the policy as it was learning, the critic, the
optimisers' state, and the number of deals that they have practised.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.plugins.loading import load
from tichu_sim.plugins.strategy import HOOKS
from tichu_sim.plugins.weight_files import opened_arrays, weights_file
from tichu_sim.runs.entries import Entry
from tichu_sim.studies.train.arrays import LEARNER, Arrays, grown, read_policy
from tichu_sim.studies.train.learner import Learner
from tichu_sim.studies.train.stored import CHECKPOINT, WEIGHTS_FILE
from tichu_strategies import neural, neural_2
from tichu_strategies.neural_2.network import WEIGHTS

_DEALS = "deals"


class Inheritance(NamedTuple):
    policy: Arrays | None = None
    copy: bytes | None = None  # a weights file that plays as the teacher does, if there is one
    checkpoint: Path | None = None


def inheritance(teacher: Entry, seed: int) -> Inheritance:
    """A teacher with `neural`'s weights gives those, whatever hooks it has."""
    spec = teacher.spec
    strategy = load(spec.source, spec.borrows, spec.weights).strategy
    for network in (neural.strategy, neural_2.strategy):
        own, theirs = network.weights, strategy.weights
        if own and theirs and (own.version, own.shapes) == (theirs.version, theirs.shapes):
            file = Path(spec.weights or theirs.file)
            policy = read_policy(file, seed)
            if any(getattr(strategy, hook) is not getattr(network, hook) for hook in HOOKS):
                return Inheritance(policy)
            with opened_arrays(file) as stored:
                copy = weights_file(LEARNER, own, {name: stored[name] for name in own.shapes})
            return Inheritance(policy, copy, _checkpoint_of(file))
    return Inheritance()


def _checkpoint_of(file: Path) -> Path | None:
    beside = file.with_name(CHECKPOINT)
    file = beside if file.name == WEIGHTS_FILE and beside.is_file() else file
    with opened_arrays(file) as stored:
        return file if _DEALS in stored else None


def checkpoint_file(learner: Learner, candidate: dict[str, NDArray[Any]], deals: int) -> bytes:
    state = {
        f"{role}.{name}": array
        for role, network in (("policy", learner.policy), ("critic", learner.critic))
        for name, array in network.state().items()
    }
    return weights_file(LEARNER, WEIGHTS, {**candidate, **state, _DEALS: np.array(deals)})


def restore(learner: Learner, checkpoint: Path, seed: int) -> int | None:
    """The deals practised. None for a checkpoint of version 1, of which only the policy fits."""
    with opened_arrays(checkpoint) as stored:
        policy, critic = (
            {name.removeprefix(role): stored[name] for name in stored if name.startswith(role)}
            for role in ("policy.", "critic.")
        )
        if _DEALS not in stored:
            learner.policy.assign(grown(policy, seed))
            return None
        learner.policy.restore(policy)
        learner.critic.restore(critic)
        return int(stored[_DEALS])
