"""The two networks as the learner sees them: outputs for many rows, and gradients from slopes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.plugins.weight_files import FlatWeights
from tichu_sim.plugins.weights import Weights
from tichu_sim.studies.train import gradients
from tichu_sim.studies.train.arrays import Arrays
from tichu_sim.studies.train.gradients import Floats, Rows
from tichu_strategies.neural_2.layers import INPUT_BITS, UNIT_BITS, WEIGHT_BITS
from tichu_strategies.neural_2.network import Units

TRUNK, HEAD = ("situation", "trunk", "deep", "context"), ("option", "head")
CRITIC_LAYERS, GUESS = ("position", "trunk", "last"), "guess"
ON_INPUTS = (TRUNK[0], HEAD[0], CRITIC_LAYERS[0])
_UNIT = np.float32(2.0**-UNIT_BITS)
_CACHE_LINE = 64


class Snapshot(NamedTuple):
    """A network's weights, in the forms that the passes read."""

    declared: Weights
    packed: FlatWeights
    arrays: Mapping[str, Floats]
    transposed: Mapping[str, Floats]
    penalties: Mapping[str, Floats]  # by layer: the loss for each unit's output

    def part(self, name: str) -> FlatWeights:
        return self.packed[self.declared.start(name) :]


class Backprop:
    """Sums a network's gradients over some rows at a time. One thread may use it."""

    def __init__(self, network: Snapshot) -> None:
        self._network, shapes = network, network.declared.shapes
        self.gradients: Arrays = {name: aligned_zeros(shape) for name, shape in shapes.items()}
        # By layer: the rows that it has met, and in how many of them each unit was active.
        self.rows = dict.fromkeys(shapes, 0)
        self.active = {name: np.zeros(shape[-1], np.float32) for name, shape in shapes.items()}
        self._inputs: dict[str, Rows] = {}
        self._units: dict[str, Units] = {}
        self._owners = np.zeros(0, np.int64)

    def scores(self, situations: Rows, options: Rows, owners: NDArray[np.int64]) -> Floats:
        """A score for each row of `options`. `owners` are their rows of `situations`."""
        self._owners = owners
        joint = self._layer(HEAD[0], options, self._forward(TRUNK, situations), owners, UNIT_BITS)
        return self._read(self._forward(HEAD[1:], joint), "score")

    def guesses(self) -> Floats:
        """What the trunk made of the side targets, in the last `scores`."""
        return self._forward([GUESS], self._units[TRUNK[-2]]) * _UNIT

    def learn_scores(self, slopes: Floats, guess_slopes: Floats) -> None:
        """Add the gradients for the last `scores` and `guesses`, from the loss's derivatives."""
        joint = self._backward(HEAD, self._unread(HEAD[-1], "score", slopes))
        context = aligned_zeros(self._units[TRUNK[-1]].shape)
        gradients.add_by_owner(joint, self._owners, context)
        trunk = self._linear_back(TRUNK[-1], context)
        trunk += self._linear_back(GUESS, guess_slopes)
        self._backward(TRUNK[:-1], trunk)

    def values(self, positions: Rows) -> Floats:
        return self._read(self._forward(CRITIC_LAYERS, positions), "value")

    def learn_values(self, slopes: Floats) -> None:
        self._backward(CRITIC_LAYERS, self._unread(CRITIC_LAYERS[-1], "value", slopes))

    def finished(self) -> Arrays:
        """The gradients. Until now, those of the matrices count their inputs in fixed point."""
        for name, rows in self._inputs.items():
            self.gradients[name] *= 2.0 ** -(INPUT_BITS if rows.dtype == np.uint8 else UNIT_BITS)
        return self.gradients

    def _forward(self, names: Sequence[str], rows: Rows) -> Units:
        for name in names:
            bias = self._network.part(f"{name}_bias")[None]
            rows = self._layer(name, rows, bias, np.zeros(len(rows), np.int64), WEIGHT_BITS)
        return rows

    def _layer(
        self, name: str, rows: Rows, starts: NDArray[Any], owners: NDArray[np.int64], bits: int
    ) -> Units:
        inputs, outputs = self._network.declared.shapes[name]
        units = np.empty((len(rows), outputs), np.int16)
        forward = gradients.passes(inputs, outputs, bits).forward
        forward(rows, self._network.part(name), starts, owners, units)
        self._inputs[name], self._units[name] = rows, units
        return units

    def _read(self, units: Units, name: str) -> Floats:
        return np.einsum("ru,u->r", _outputs(units), self._network.arrays[name])

    def _unread(self, last: str, name: str, slopes: Floats) -> Floats:
        self.gradients[name] += np.einsum("r,ru->u", slopes, _outputs(self._units[last]))
        earlier = aligned_zeros(self._units[last].shape)
        return np.multiply(slopes[:, None], self._network.arrays[name], out=earlier)

    def _backward(self, names: Sequence[str], slopes: Floats) -> Floats:
        """From the derivatives by the last layer's outputs to the slopes of the first layer."""
        for name in reversed(names):
            totals = self.gradients.get(f"{name}_bias", np.zeros(slopes.shape[1], np.float32))
            penalties = self._network.penalties[name]
            gradients.through_relu(slopes, self._units[name], penalties, totals, self.active[name])
            self.rows[name] += len(slopes)
            slopes = self._layer_back(name, slopes)
        return slopes

    def _linear_back(self, name: str, slopes: Floats) -> Floats:
        self.gradients[f"{name}_bias"] += slopes.sum(axis=0)
        return self._layer_back(name, slopes)

    def _layer_back(self, name: str, slopes: Floats) -> Floats:
        """The derivatives by the layer's inputs; or if those are a row's, the slopes again."""
        rows = self._inputs[name]
        passes = gradients.passes(rows.shape[1], slopes.shape[1], WEIGHT_BITS)
        passes.add_gradient(rows, slopes, self.gradients[name], np.empty(rows.shape[1], np.uint64))
        if rows.dtype == np.uint8:
            return slopes
        earlier = aligned_zeros(rows.shape)
        passes.backward(slopes, self._network.transposed[name], earlier)
        return earlier


def aligned_zeros(shape: tuple[int, ...]) -> Floats:
    """A vector load that straddles two cache lines costs double."""
    room = np.zeros(math.prod(shape) + _CACHE_LINE, np.float32)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start:][: math.prod(shape)].reshape(shape)


def _outputs(units: Units) -> Floats:
    return np.maximum(units, 0) * _UNIT
