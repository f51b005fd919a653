"""A network in training: its parameters, its optimisers, and one update from a batch of rows."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

from tichu_sim.engine.view.weights import lend
from tichu_sim.errors import InputError
from tichu_sim.plugins.weight_files import flatten, unflatten
from tichu_sim.plugins.weights import Weights
from tichu_sim.studies.train.arrays import Arrays
from tichu_sim.studies.train.models import ON_INPUTS, Backprop, Snapshot, aligned_zeros
from tichu_sim.studies.train.muon import Muon
from tichu_strategies.neural_2.layers import WEIGHT_BITS

# Runs some rows forward and backward.
Lesson: TypeAlias = Callable[[Backprop, slice], None]

# The compiled code skips units that are zero, so each should be active for few rows. Left alone,
# over half are. A unit's output is penalised as far as its share of the rows is above this.
ACTIVE_SHARE = 0.2
# Over a long run, this wears away the random start and the noise that no gradient holds in check.
DECAY = 0.03
_ROWS_AT_ONCE = 512  # with their units and slopes, they stay in the processor's cache
# Fixed point holds no more than the first. A step that goes past the second is no accident.
_LARGEST = 2.0 ** (15 - WEIGHT_BITS) - 2.0**-7
_DIVERGED = 2 * _LARGEST


class Network:
    """Muon moves the matrices, and Adam the rest. `sparsity` has each layer's penalty."""

    def __init__(
        self, declared: Weights, arrays: Arrays, sparsity: Mapping[str, float], threads: int
    ) -> None:
        self._declared, self._sparsity, self._threads = declared, sparsity, threads
        self.parameters = {name: torch.tensor(arrays[name]) for name in declared.shapes}
        self._shares = {name: np.zeros(declared.shapes[name][1], np.float32) for name in sparsity}
        matrices = [one for one in self.parameters.values() if one.dim() == 2]
        vectors = [one for one in self.parameters.values() if one.dim() == 1]
        self._optimisers = (
            Muon(matrices, DECAY, evens_rows=True),
            torch.optim.Adam(vectors, fused=True),
        )
        self._snapshot: Snapshot | None = None

    def snapshot(self) -> Snapshot:
        """The weights as they are now; it is good until the next update."""
        if self._snapshot is None:
            exact = {name: tensor.numpy() for name, tensor in self.parameters.items()}
            packed = lend(flatten(self._declared, exact))
            arrays, transposed, penalties = unflatten(self._declared, packed), {}, {}
            for name, array in arrays.items():
                penalties[name] = np.zeros(array.shape[-1], np.float32)
                if array.ndim == 2 and name not in ON_INPUTS:
                    transposed[name] = aligned_zeros(array.T.shape)
                    transposed[name][:] = array.T
            for name, penalty in self._sparsity.items():
                penalties[name] += penalty * np.maximum(self._shares[name] - ACTIVE_SHARE, 0)
            self._snapshot = Snapshot(self._declared, packed, arrays, transposed, penalties)
        return self._snapshot

    def gradients(self, lesson: Lesson, rows: slice) -> Arrays:
        """Summed over the rows. This also measures how often each unit is active."""
        snapshot, firsts = self.snapshot(), range(rows.start, rows.stop, _ROWS_AT_ONCE)

        def share(thread: int) -> Backprop:
            backprop = Backprop(snapshot)
            for first in firsts[thread :: self._threads]:
                lesson(backprop, slice(first, min(first + _ROWS_AT_ONCE, rows.stop)))
            return backprop

        with ThreadPoolExecutor(self._threads) as threads:
            others = threads.map(share, range(1, min(self._threads, len(firsts))))
            parts = [share(0), *others]
        for name, shares in self._shares.items():
            shares[:] = sum(one.active[name] for one in parts) / sum(o.rows[name] for o in parts)
        total = parts[0].finished()
        for part in parts[1:]:
            for name, gradient in part.finished().items():
                total[name] += gradient
        return total

    def descend(self, lesson: Lesson, rows: slice, rate: float) -> None:
        for name, gradient in self.gradients(lesson, rows).items():
            self.parameters[name].grad = torch.from_numpy(gradient)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self._snapshot = None
        for tensor in self.parameters.values():
            if not float(tensor.abs().max()) <= _DIVERGED:
                raise InputError(
                    "the weights have diverged. Start again with a lower learning_rate."
                )
            tensor.clamp_(-_LARGEST, _LARGEST)

    def assign(self, arrays: Arrays) -> None:
        for name, array in arrays.items():
            self.parameters[name].copy_(torch.tensor(array))
        self._snapshot = None

    def state(self) -> dict[str, NDArray[Any]]:
        """All that the next update depends on, by name. Matrices are in half precision."""
        found = {name: tensor.numpy() for name, tensor in self.parameters.items()}
        found |= {f"{name}/active": shares for name, shares in self._shares.items()}
        for name, tensor in self.parameters.items():
            kept = self._optimisers[tensor.dim() == 1].state.get(tensor, {})
            found |= {f"{name}:{key}": value.numpy() for key, value in kept.items()}
        return {
            name: array.clip(-6e4, 6e4).astype(np.float16) if array.ndim == 2 else array.copy()
            for name, array in found.items()
        }

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        tensors = {key: torch.tensor(array, dtype=torch.float32) for key, array in state.items()}
        for name, tensor in self.parameters.items():
            tensor.copy_(tensors[name])
            kept = {key.split(":")[1]: tensors[key] for key in state if key.startswith(f"{name}:")}
            self._optimisers[tensor.dim() == 1].state[tensor] = kept
        for name, shares in self._shares.items():
            shares[:] = state[f"{name}/active"]
        self._snapshot = None


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
