"""Fit the network behind `card_chances` and `believed_layouts`, on simulated deals only.

It learns to make the true layout likely, and sees each position once. Its log odds are then scaled
by the factor that does best at tables where it also meets strategies that it never learned from.

    python benchmarks/fit_beliefs.py OUT.npz [--rounds N] [--seed S]
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from belief_samples import draw_samples
from belief_styles import draw_styles
from numpy.typing import NDArray
from torch import Tensor, nn

from tichu_sim.engine.rules import PRESETS
from tichu_sim.jit.dispatcher import kernel
from tichu_sim.jit.intrinsics import copy_record, record_on_stack
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.toolkit.evidence import GROUP_EVIDENCE, ONE, SEAT_EVIDENCE
from tichu_sim.toolkit.shares import (
    BY_SIZE,
    GROUPS,
    OTHERS,
    SHARES,
    SIZES,
    count_in,
    find_chances,
    weigh_layouts,
)

TRUNK, JOINT, LAST = 96, 64, 32
ROUND, BATCH, STYLES, RATE = 65_536, 512, 200, 0.006
RULES = ("official", "official", "greek", "official", "czech")
UNMET = (PlayerSpec("caller@1"), PlayerSpec("search@1", {"rollouts": 24, "swaps": 0}))
SCALES, HELD_OUT = (0.7, 0.8, 0.9, 1.0), 16_384

_shares_on_stack, _by_size_on_stack = record_on_stack(SHARES), record_on_stack(BY_SIZE)


class Network(nn.Module):
    """The twin of `toolkit/belief_network.py`."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Linear(SEAT_EVIDENCE.itemsize, TRUNK)
        self.context = nn.Linear(TRUNK, JOINT, bias=False)
        self.direct = nn.Linear(TRUNK, GROUPS * (SIZES - 1))
        self.group = nn.Linear(GROUP_EVIDENCE.itemsize, JOINT, bias=False)
        self.group_bias = nn.Parameter(0.1 * torch.randn(GROUPS, JOINT))
        self.head = nn.Linear(JOINT, LAST)
        self.odds = nn.Linear(LAST, SIZES - 1, bias=False)
        for output in (self.direct.weight, self.direct.bias, self.odds.weight):
            nn.init.zeros_(output)

    def forward(self, samples: NDArray[Any]) -> Tensor:
        """Log odds by position, seat, group and size. Only the open questions get the head."""
        seats, groups = (as_bytes(samples["evidence"][part]) for part in ("seats", "groups"))
        rows = torch.from_numpy(np.flatnonzero(samples["bounds"]["most"]))
        trunk = self.trunk(seats / ONE).relu()
        joint = self.group(groups.index_select(0, rows) / ONE)
        joint = joint + self.context(trunk).index_select(0, rows // GROUPS)
        joint = joint + self.group_bias.index_select(0, rows % GROUPS)
        odds = self.odds(self.head(joint.relu_()).relu_())
        odds = self.direct(trunk).view(-1, SIZES - 1).index_add(0, rows, odds)
        return nn.functional.pad(odds, (1, 0)).view(-1, OTHERS, GROUPS, SIZES)

    def arrays(self, scale: float) -> dict[str, NDArray[np.float16]]:
        """Matrices have a row for each input."""
        arrays = {}
        for name, values in self.state_dict().items():
            values = values * scale if name.startswith(("direct", "odds")) else values
            values = values.T if name.endswith(".weight") else values
            arrays[name.removesuffix(".weight").replace(".", "_")] = values.half().numpy()
        return arrays


def as_bytes(records: NDArray[Any]) -> Tensor:
    whole = np.ascontiguousarray(records.view((np.void, records.itemsize)))
    return torch.from_numpy(whole.view(np.uint8).reshape(-1, records.itemsize))


@kernel
def find_slopes(samples: NDArray[Any], log_odds: NDArray[Any]) -> float:
    """Turn log odds into the slopes of minus the log likelihood; return the summed Brier score."""
    shares, chances, brier = _shares_on_stack(), _by_size_on_stack(), 0.0
    for index in range(len(samples)):
        bounds = samples[index].bounds
        copy_record(shares.bounds, bounds)
        weigh_layouts(shares, log_odds[index])
        find_chances(chances, shares)
        for other in range(OTHERS):
            for group in range(GROUPS):
                held, mean = count_in(samples[index].hands[other], group), 0.0
                known, free = count_in(bounds.known[other], group), count_in(bounds.free, group)
                for size in range(SIZES):
                    chance = chances.values[other, group, size]
                    log_odds[index].values[other, group, size] = chance - (size == held)
                    mean += chance * (size - known) / max(free, 1)
                brier += free * mean * mean + (held - known) * (1 - 2 * mean)
    return brier


def slopes_of(samples: NDArray[Any], log_odds: Tensor) -> tuple[Tensor, float]:
    slopes = log_odds.detach().double()
    brier = find_slopes(samples, slopes.numpy().reshape(len(samples), -1).view(BY_SIZE)[:, 0])
    return slopes.float(), brier


def gains(network: Network, samples: NDArray[Any]) -> dict[float, float]:
    """By scale, the share of the Brier score of the hard facts alone that the network saves."""
    with torch.no_grad():
        log_odds = network(samples)
    plain = slopes_of(samples, 0 * log_odds)[1]
    return {scale: 1 - slopes_of(samples, scale * log_odds)[1] / plain for scale in SCALES}


def fit(rounds: int, seed: int) -> Network:
    rng, network = np.random.default_rng(seed), Network()
    hidden = [
        layer.weight for layer in (network.trunk, network.context, network.group, network.head)
    ]
    rest = [one for one in network.parameters() if all(one is not other for other in hidden)]
    optimisers = [
        torch.optim.Muon(hidden, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, weight_decay=0.02),
    ]
    step, steps = 0, rounds * ROUND // BATCH
    for number in range(rounds):
        rules = PRESETS[RULES[number % len(RULES)]]
        samples = draw_samples(draw_styles(rng, STYLES), rules, seed + 1 + number, ROUND)
        if number % 8 == 7:
            found = gains(network, samples[:HELD_OUT])[1.0]
            print(f"round {number}: {found:.2%} after {time.process_time():.0f} s", flush=True)
        whole = samples.view((np.void, samples.itemsize))  # NumPy copies fields one by one
        for chosen in rng.permutation(ROUND).reshape(-1, BATCH):
            batch, step = whole[chosen].view(samples.dtype), step + 1
            log_odds = network(batch)
            log_odds.backward(slopes_of(batch, log_odds)[0] / BATCH)
            for optimiser, rate in zip(optimisers, (RATE, RATE / 3), strict=True):
                optimiser.param_groups[0]["lr"] = rate * min(step / 30, 1 - (step - 1) / steps)
                optimiser.step()
                optimiser.zero_grad()
    return network


def choose_scale(network: Network, seed: int) -> float:
    styles = draw_styles(np.random.default_rng([seed, 1]), 40)
    unmet = [build_player(spec) for spec in UNMET]
    for title, table in {"new styles": styles, "half unmet": styles + 20 * unmet}.items():
        found = gains(network, draw_samples(table, PRESETS["official"], seed, HELD_OUT))
        print(f"{title}: {', '.join(f'{gain:.2%} at {scale}' for scale, gain in found.items())}")
    scale = max(found, key=found.__getitem__)
    print(f"the log odds are scaled by {scale}")
    return scale


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--rounds", type=int, default=48, help=f"of {ROUND:,} positions each")
    parser.add_argument("--seed", type=int, default=7000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    network = fit(args.rounds, args.seed)
    np.savez_compressed(args.out, **network.arrays(1.0))  # kept even if the last step is cut short
    np.savez_compressed(args.out, **network.arrays(choose_scale(network, args.seed)))


if __name__ == "__main__":
    main()
