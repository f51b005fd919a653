"""A network's arrays when training starts: drawn at random, or grown from a smaller network's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.plugins.weight_files import load_weights, opened_arrays, unflatten
from tichu_sim.plugins.weights import VERSION_KEY, Weights
from tichu_strategies.neural.network import WEIGHTS as FIRST_WEIGHTS
from tichu_strategies.neural.options import PAIRS_GIFT
from tichu_strategies.neural.rows import ONE
from tichu_strategies.neural.situation import POINTS_LEFT
from tichu_strategies.neural_2.network import WEIGHTS

Arrays: TypeAlias = dict[str, NDArray[np.float32]]

LEARNER = "neural"
# The matrices that meet rows of inputs, of which about this many are not zero.
_ACTIVE_INPUTS = {"situation": 100, "option": 40, "position": 200}
# The columns that version 1 fills. Its rows for the rest still hold their random start.
_FIRST_INPUTS = {"situation": POINTS_LEFT + 2, "option": PAIRS_GIFT + 1}
# The layer that version 1 lacks. It starts as a copy of its inputs, which also learns sooner.
_ADDED = "deep"
# A new unit starts as quiet, and as seldom active, as a trained one.
_NEW_SPREAD, _NEW_BIAS = 0.35, -0.2


def fresh(declared: Weights, seed: int) -> Arrays:
    generator, found = np.random.default_rng(seed), {}
    for name, shape in declared.shapes.items():
        spread = (2 / _ACTIVE_INPUTS.get(name, shape[0])) ** 0.5
        spread *= 0 if name.endswith("_bias") else 0.1 if len(shape) == 1 else 1
        found[name] = (spread * generator.standard_normal(shape)).astype(np.float32)
    if _ADDED in found:
        found[_ADDED] = np.eye(len(found[_ADDED]), dtype=np.float32)
    return found


def read_policy(file: str | Path, seed: int) -> Arrays:
    """The newest network's arrays, from a weights file of any version."""
    with opened_arrays(Path(file)) as stored:
        is_first = str(stored.get(VERSION_KEY)) == FIRST_WEIGHTS.version
    declared = FIRST_WEIGHTS if is_first else WEIGHTS
    arrays = unflatten(declared, load_weights(LEARNER, declared, str(file)))
    if not is_first:
        return arrays
    return grown(arrays | {name: ONE * arrays[name] for name in _FIRST_INPUTS}, seed)


def grown(first: Mapping[str, NDArray[Any]], seed: int) -> Arrays:
    """Arrays that score every option as version 1's do, whose inputs here count in ones.

    New units read the old ones at random and pass nothing on.
    """
    arrays = fresh(WEIGHTS, seed)
    for name, array in arrays.items():
        if name not in first:
            continue
        if array.ndim == 1:
            array[:] = _NEW_BIAS if name.endswith("_bias") else 0
            array[: len(first[name])] = first[name]
        else:
            old = first[name][: _FIRST_INPUTS.get(name)]
            array *= _NEW_SPREAD
            array[len(old) :] = 0
            array[: len(old), : old.shape[1]] = old
    return arrays
