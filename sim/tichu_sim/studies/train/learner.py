"""Learn from buffers: cross-entropy in imitation, PPO's clipped objective afterwards."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tichu_sim.plugins.weight_files import FlatWeights, flatten, opened_arrays
from tichu_sim.studies.train import models
from tichu_sim.studies.train.critic import CRITIC
from tichu_sim.studies.train.muon import Muon
from tichu_sim.studies.train.rollout_buffer import POINTS_PER_UNIT, RolloutBuffer
from tichu_strategies.neural import questions
from tichu_strategies.neural.network import WEIGHTS

BATCH = 4096
CLIP = 0.2
# The share of an imitated choice that is spread over all options, so that the others get tried.
SMOOTHING = 0.03
# More is at stake in a call than in a play, so it takes more entropy to keep both options in use.
CALL_ENTROPY = 3
SPARSITY = 2e-3
_OPTIONS_STEP = 1024  # PyTorch compiles a kernel for each new shape, so shapes are rounded up


class Batch(NamedTuple):
    """Some decisions; the last is padding, of no importance. All but the first are by option."""

    situations: Tensor
    options: Tensor
    owners: Tensor
    importances: Tensor
    counts: Tensor
    is_call: Tensor
    log_chances: Tensor
    credits: Tensor
    advantages: Tensor


class Network:
    """Parameters, with Muon for the matrices and Adam for the rest."""

    def __init__(self, parameters: models.Parameters) -> None:
        self.parameters = parameters
        matrices = [one for one in parameters.values() if one.dim() == 2]
        vectors = [one for one in parameters.values() if one.dim() == 1]
        self.optimisers = (Muon(matrices), torch.optim.Adam(vectors, fused=True))

    def descend(self, loss: Tensor, rate: float) -> None:
        loss.backward()  # type: ignore[no-untyped-call]
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()

    def state(self) -> dict[str, Tensor]:
        """Every tensor that the next step depends on, by name."""
        found = {name: tensor.detach() for name, tensor in self.parameters.items()}
        for optimiser in self.optimisers:
            for name, tensor in self.parameters.items():
                kept = optimiser.state.get(tensor, {})
                found |= {f"{name}:{key}": value for key, value in kept.items()}
        return found

    def restore(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self.parameters.items():
            tensor.data.copy_(state[name])
            kept = {key.split(":")[1]: state[key] for key in state if key.startswith(f"{name}:")}
            self.optimisers[tensor.dim() == 1].state[tensor] = kept


class Learner:
    def __init__(self, seed: int, start: FlatWeights | None) -> None:
        policy = models.fresh(WEIGHTS, seed) if start is None else models.imported(WEIGHTS, start)
        self.policy, self.critic = Network(policy), Network(models.fresh(CRITIC, seed + 1))
        self._networks = {"policy": self.policy, "critic": self.critic}

    def weights(self) -> tuple[FlatWeights, FlatWeights]:
        """The policy's and the critic's, for the compiled code."""
        return (
            flatten(WEIGHTS, models.exported(self.policy.parameters)),
            flatten(CRITIC, models.exported(self.critic.parameters)),
        )

    def checkpoint(self) -> bytes:
        arrays: dict[str, Any] = {
            f"{role}.{name}": tensor.numpy()
            for role, network in self._networks.items()
            for name, tensor in network.state().items()
        }
        np.savez(buffer := io.BytesIO(), **arrays)
        return buffer.getvalue()

    def restore(self, checkpoint: Path) -> None:
        with opened_arrays(checkpoint) as stored:
            for role, network in self._networks.items():
                names = [name for name in stored if name.startswith(f"{role}.")]
                network.restore({name.split(".")[1]: torch.tensor(stored[name]) for name in names})

    def imitate(self, buffer: RolloutBuffer, rate: float) -> None:
        for batch in batches(buffer):
            targets = (1 - SMOOTHING) * batch.credits + SMOOTHING / batch.counts
            log_chances, penalty = self.judge(batch)
            fit = (batch.importances * targets * log_chances).sum()
            self.policy.descend((penalty - fit) / BATCH, rate)

    def improve(self, buffer: RolloutBuffer, rate: float, entropy: float) -> None:
        """`entropy` is in points: what one nat of doubt about a play is taken to be worth."""
        for batch in batches(buffer):
            log_chances, penalty = self.judge(batch)
            ratios = (log_chances - batch.log_chances).clamp(max=10).exp()
            clipped = ratios.clamp(1 - CLIP, 1 + CLIP)
            gains = batch.credits * torch.min(ratios * batch.advantages, clipped * batch.advantages)
            worth = entropy / POINTS_PER_UNIT * torch.where(batch.is_call, CALL_ENTROPY, 1)
            gains = gains - worth * log_chances.exp() * log_chances
            self.policy.descend((penalty - (batch.importances * gains).sum()) / BATCH, rate)

    def fit_critic(self, buffer: RolloutBuffer, rate: float) -> None:
        for first, stop in _spans(len(buffer.returns)):
            positions = _padded(buffer.positions[first:stop], _rounded(stop - first, 256))
            values = models.position_values(self.critic.parameters, positions)
            errors = values[: stop - first] - torch.from_numpy(buffer.returns[first:stop])
            self.critic.descend(errors.square().sum() / BATCH, rate)

    def judge(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The log of each option's chance, and the penalty that keeps the network quick."""
        owners, zeros = batch.owners, torch.zeros(len(batch.situations))
        scores, excess = models.option_scores(
            self.policy.parameters, batch.situations, batch.options, owners
        )
        best = zeros.scatter_reduce(0, owners, scores.detach(), "amax", include_self=False)
        scores = scores - best[owners]
        totals = zeros.index_add(0, owners, scores.exp()).index_select(0, owners)
        return scores - totals.log(), SPARSITY * excess


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def batches(buffer: RolloutBuffer) -> Iterator[Batch]:
    """In the buffer's order: each row is used once, so shuffling would gain nothing."""
    ends = np.cumsum([0, *buffer.decisions["option_count"].tolist()])
    for first, stop in _spans(len(buffer.decisions)):
        decisions, outcomes = (
            buffer.decisions[first:stop],
            buffer.outcomes[ends[first] : ends[stop]],
        )
        counts, length = decisions["option_count"], _rounded(len(outcomes), _OPTIONS_STEP)
        owners = np.repeat(np.arange(len(counts)), counts)
        yield Batch(
            _padded(buffer.situations[first:stop], _rounded(len(counts) + 1, 256)),
            _padded(buffer.options[ends[first] : ends[stop]], length),
            _padded(owners, length, len(counts)),
            _padded(decisions["weight"][owners], length),
            _padded(counts[owners], length, 1),
            _padded(decisions["topic"][owners] <= questions.TICHU, length),
            *(_padded(outcomes[name], length) for name in ("log_chance", "credit", "advantage")),
        )


def _spans(count: int) -> Iterator[tuple[int, int]]:
    """Equal parts, none longer than a batch."""
    cuts = np.linspace(0, count, -(-count // BATCH) + 1).astype(int).tolist()
    return pairwise(cuts)


def _rounded(count: int, step: int) -> int:
    return -(-count // step) * step


def _padded(rows: NDArray[Any], length: int, filler: int = 0) -> Tensor:
    padded = np.empty((length, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)], padded[len(rows) :] = rows, filler
    return torch.from_numpy(padded)
