"""The two networks as PyTorch sees them, over the very arrays that the compiled code reads."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tichu_sim.plugins.weight_files import unflatten
from tichu_sim.plugins.weights import Weights
from tichu_strategies.neural.rows import ONE

Parameters: TypeAlias = dict[str, Tensor]
Arrays: TypeAlias = dict[str, NDArray[Any]]

# These matrices meet inputs in sixteenths. Here they are 16 times what the compiled code has, so
# that all parameters are of one size and can share a learning rate.
_ON_INPUTS = ("situation", "option", "position")
# About this many inputs of a row are not zero.
_ACTIVE_INPUTS = 40
# The compiled code skips units that are zero, so each should be active for few rows. Left alone,
# over half are. One row in `_SAMPLED` tells how often it is.
_ACTIVE_SHARE, _SAMPLED = 0.2, 13


def fresh(declared: Weights, seed: int) -> Parameters:
    generator, found = torch.Generator().manual_seed(seed), {}
    for name, shape in declared.shapes.items():
        spread = (1 / (_ACTIVE_INPUTS if name in _ON_INPUTS else shape[0])) ** 0.5
        spread *= 0 if name.endswith("_bias") else 0.1 if len(shape) == 1 else 1
        found[name] = (spread * torch.randn(shape, generator=generator)).requires_grad_()
    return found


def exported(parameters: Mapping[str, Tensor]) -> Arrays:
    return {
        name: tensor.detach().numpy() / np.float32(ONE if name in _ON_INPUTS else 1)
        for name, tensor in parameters.items()
    }


def imported(declared: Weights, flat: NDArray[np.float32]) -> Parameters:
    return {
        name: torch.tensor(values * (ONE if name in _ON_INPUTS else 1)).requires_grad_()
        for name, values in unflatten(declared, flat).items()
    }


def option_scores(
    policy: Parameters, situations: Tensor, options: Tensor, owners: Tensor
) -> tuple[Tensor, Tensor]:
    """A score for each row of `options`, and a penalty for units that are too often active.

    `owners` are the options' rows of `situations`.
    """
    hidden = _layer(policy, "situation", situations.float()).relu_()
    trunk = _layer(policy, "trunk", hidden).relu_()
    context = _layer(policy, "context", trunk)
    matrix = policy["option"] / ONE
    repeated = _Repeat.apply(context, owners)  # type: ignore[no-untyped-call]
    joint = torch.addmm(repeated, options.float(), matrix).relu_()
    scores = _layer(policy, "head", joint).relu_() @ policy["score"]
    return scores, len(situations) * (_excess(hidden) + _excess(trunk) + _excess(joint))


def position_values(critic: Parameters, positions: Tensor) -> Tensor:
    hidden = _layer(critic, "position", positions.float()).relu_()
    return _layer(critic, "trunk", hidden).relu_() @ critic["value"]


def _excess(units: Tensor) -> Tensor:
    """The units' mean outputs, each weighted by how far it is above `_ACTIVE_SHARE`."""
    shares = units.detach()[::_SAMPLED].sign().mean(dim=0)
    return units.sum(dim=0) @ ((shares - _ACTIVE_SHARE).clamp(min=0) / len(units))


def _layer(parameters: Parameters, name: str, inputs: Tensor) -> Tensor:
    matrix = parameters[name] / ONE if name in _ON_INPUTS else parameters[name]
    return torch.addmm(parameters[f"{name}_bias"], inputs, matrix)


class _Repeat(torch.autograd.Function):
    """`rows[owners]` for sorted owners. Its gradient sums runs, far quicker than a scatter."""

    @staticmethod
    def forward(context: Any, rows: Tensor, owners: Tensor) -> Tensor:
        context.starts = torch.searchsorted(owners, torch.arange(len(rows)))
        return rows.index_select(0, owners)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        every = torch.arange(len(gradient))
        return torch.nn.functional.embedding_bag(every, gradient, context.starts, mode="sum"), None
