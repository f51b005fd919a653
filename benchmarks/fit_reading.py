"""Fit the two networks with which `expert` reads the other seats, on simulated deals only.

python benchmarks/fit_reading.py OUT.npz [--turns N] [--openings N] [--seed S]
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from belief_styles import draw_styles
from fit_beliefs import RULES
from numpy.typing import NDArray
from reading_samples import HANDS, draw_samples
from torch import Tensor, nn

from tichu_sim.engine.rules import PRESETS
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player
from tichu_strategies.expert.actions import CONTEXT_WIDTH
from tichu_strategies.expert.holdings import HOLDING_WIDTH
from tichu_strategies.expert.reading import JOINT, TRUNK
from tichu_strategies.neural.rows import ONE
from tichu_strategies.neural_2.layers import WEIGHT_BITS

BATCH, BATCHES, RATE = 768, 100, 0.003  # a batch holds whole openings, of three samples each
# Of 100 seats in the viewer's team, and of 100 opponents. The rest have styles of their own.
BUILT_INS = {"neural@2": (80, 25), "neural@1": (0, 15), "heuristic@1": (0, 4)}


class Network(nn.Module):
    """The twin of `expert/reading.py`."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk, self.context = nn.Linear(CONTEXT_WIDTH, TRUNK), nn.Linear(TRUNK, 2 * JOINT)
        self.holding = nn.Linear(HOLDING_WIDTH, JOINT, bias=False)

    def forward(self, context: Tensor, holdings: Tensor) -> Tensor:
        start, gate = self.context(self.trunk(context / ONE).relu()).unsqueeze(1).chunk(2, -1)
        return ((self.holding(holdings / ONE) + start).relu() * gate).sum(-1)

    def arrays(self) -> dict[str, NDArray[np.int16]]:
        """Matrices have a row for each input."""
        return {
            name.removesuffix(".weight").replace(".", "_"): np.ascontiguousarray(
                (values.t() * 2**WEIGHT_BITS).round().clamp(-0x8000, 0x7FFF).short()
            )
            for name, values in self.state_dict().items()
        }


def turn_loss(fits: Tensor, same: Tensor) -> Tensor:
    log_chance = -0.5 / (fits + (fits * fits + 1).sqrt())  # `log_chance`, with fewer digits lost
    return -torch.where(same > 0, log_chance, (-log_chance.expm1()).log()).mean()


def opening_loss(fits: Tensor, same: Tensor) -> Tensor:
    return -fits.view(-1, 3, HANDS).sum(1).log_softmax(-1)[:, 0].mean()


def draw_teams(rng: np.random.Generator) -> list[list[Player]]:
    teams = []
    for team in range(2):
        styles = []
        for name, shares in BUILT_INS.items():
            styles += [build_player(PlayerSpec(name))] * shares[team]
        half = (100 - len(styles)) // 2
        teams.append(styles + draw_styles(rng, half) + draw_styles(rng, half, "neural@2"))
    return teams


def fit(of_turns: bool, rounds: int, seed: int) -> dict[str, NDArray[Any]]:
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Network()
    matrices, biases = ([one for one in network.parameters() if one.ndim == n] for n in (2, 1))
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(biases, weight_decay=0.02),
    ]
    step, steps = 0, rounds * BATCHES
    for number in range(rounds):
        rules, total = PRESETS[RULES[number % len(RULES)]], 0.0
        samples = draw_samples(draw_teams(rng), rules, seed + number, BATCH * BATCHES, of_turns)
        # A deal's samples are alike, so each batch takes its threes from all over the round.
        parts = (np.ascontiguousarray(samples[name]) for name in samples.dtype.names)
        context, holdings, same = (torch.from_numpy(part).unflatten(0, (-1, 3)) for part in parts)
        for chosen in torch.randperm(len(same)).view(BATCHES, -1):
            fits = network(context[chosen].flatten(0, 1), holdings[chosen].flatten(0, 1))
            loss = (turn_loss if of_turns else opening_loss)(fits, same[chosen].flatten(0, 1))
            loss.backward()
            step, total = step + 1, total + loss.item()
            for optimiser, rate in zip(optimisers, (RATE, RATE / 3), strict=True):
                optimiser.param_groups[0]["lr"] = rate * min(step / 30, 1 - (step - 1) / steps)
                optimiser.step()
                optimiser.zero_grad()
        if number % 5 == 4 or number == rounds - 1:
            title, seconds = "turns" if of_turns else "openings", time.process_time()
            print(f"{title} {number + 1}: {total / BATCHES:.4f} after {seconds:.0f} s", flush=True)
    return network.arrays()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("out", type=Path)
    rounds = f"rounds of {BATCH * BATCHES:,} samples"
    parser.add_argument("--turns", type=int, default=120, help=rounds)
    parser.add_argument("--openings", type=int, default=40, help=rounds)
    parser.add_argument("--seed", type=int, default=8000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    turns = fit(True, args.turns, args.seed)
    openings = fit(False, args.openings, args.seed + args.turns)
    np.savez_compressed(args.out, **{name: [openings[name], turns[name]] for name in turns})


if __name__ == "__main__":
    main()
