"""The Muon optimiser (Jordan et al., 2024), with the step size of Liu et al. (2025).

PyTorch's own works in bfloat16, which is many times slower on processors that lack it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM, DECAY = 0.9, 0.01
# A row's mean square gradient is an average over about 50 steps. Rows with less than a hundredth of
# the usual are scaled as if they had that.
_SQUARES_SHARE, _LEAST_SQUARES = 0.02, 0.01
# Five rounds of this odd polynomial take every singular value near 1.
_ROUNDS, _LINEAR, _CUBIC, _QUINTIC = 5, 3.4445, -4.7750, 2.0315


class Muon(torch.optim.Optimizer):
    """`evens_rows` lets an input that is seldom set, such as a score, learn as fast as others."""

    def __init__(
        self, matrices: Iterable[Tensor], decay: float = DECAY, evens_rows: bool = False
    ) -> None:
        super().__init__(matrices, {"lr": 0.0, "decay": decay, "evens_rows": evens_rows})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        [group] = self.param_groups
        for matrix in group["params"]:
            average = self.state[matrix].setdefault("average", torch.zeros_like(matrix))
            ahead = matrix.grad.lerp(average.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            if group["evens_rows"]:
                latest = matrix.grad.square().mean(dim=1)
                squares = self.state[matrix].setdefault("squares", latest)
                squares.lerp_(latest, _SQUARES_SHARE)
                ahead /= (squares + _LEAST_SQUARES * squares.mean() + 1e-20).sqrt()[:, None]
            size = 0.2 * max(matrix.shape) ** 0.5 * group["lr"]  # as large as a step of Adam
            matrix.mul_(1 - group["decay"] * group["lr"]).sub_(_orthogonal(ahead), alpha=size)


def _orthogonal(matrix: Tensor) -> Tensor:
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if is_tall else matrix) / matrix.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        gram = wide @ wide.T
        powers = torch.addmm(gram, gram, gram, beta=_CUBIC, alpha=_QUINTIC)
        wide = torch.addmm(wide, powers, wide, beta=_LINEAR)
    return wide.T if is_tall else wide
