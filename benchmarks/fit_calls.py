"""Fit the weights with which `heuristic` estimates its chance of making a call.

In self-play, seat 0 is made to call at its first chance, so that the others react to the call.
A logistic regression of the outcome on `heuristic`'s own features gives the weights. Hands that
are far from a call are left out: the fit should be good where it decides.

    python benchmarks/fit_calls.py [--deals N] [--seed S] [--params FILE.toml]
"""

import argparse
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from tichu_sim.engine.board import answer_question, ask, play_out, play_until, pose_question
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.state import GRAND, OVER, TICHU
from tichu_sim.engine.view.numba_type import view_at
from tichu_sim.jit.dispatcher import Record, allocating
from tichu_sim.jit.intrinsics import address_of
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_strategies.heuristic.calling import chance, grand_features, may_call, tichu_features
from tichu_strategies.heuristic.params import P

LEAST_CHANCE = 0.25


@allocating
def force_call(board: Record, is_grand: bool, features: NDArray[np.float64]) -> bool:
    """Play on until seat 0 could call, and call if its hand is worth a thought."""
    while True:
        play_until(board, GRAND if is_grand else TICHU, 0)
        if board.deal.decision == OVER:
            return False
        seat = pose_question(board)
        view = view_at(address_of(seat))
        if is_grand:
            features[:] = grand_features(view)
            is_likely = chance(view, grand_features(view), P.grand_bias) > LEAST_CHANCE
            is_likely &= not view.calls[2]
        elif may_call(view):
            features[:] = tichu_features(view)
            is_likely = chance(view, tichu_features(view), P.tichu_bias) > LEAST_CHANCE
        else:
            answer_question(board, seat, ask(board, seat))
            continue
        answer_question(board, seat, 1)
        return bool(is_likely)


@allocating
def gather(board: Record, seed: int, is_grand: bool, features: Any, made: Any) -> int:
    count = 0
    for pair in range(len(made)):
        begin_deal(board, seed, 2 * pair + (pair >> 1 & 1), False)
        if force_call(board, is_grand, features[count]):
            play_out(board)
            made[count] = board.deal.table.now.places[0] == 1
            count += 1
    return count


def logistic_fit(features: NDArray[np.float64], made: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = np.zeros(features.shape[1])
    for _ in range(20):
        fitted = expit(features @ weights)
        curvature = (features.T * (fitted * (1 - fitted))) @ features + np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (made - fitted) - weights)
    return weights


def fit(params: dict[str, float], deals: int, seed: int) -> dict[str, float]:
    player = build_player(PlayerSpec("heuristic", params))
    lineup, weights = Lineup([player] * 4, Rules(), seed), {}
    for call in ("grand", "tichu"):
        names = [n for n in player.params if n.startswith(call) and not n.endswith("_needs")]
        features, made = np.zeros((deals, len(names))), np.zeros(deals)
        count = gather(lineup.board, seed, call == "grand", features, made)
        weights |= zip(names, logistic_fit(features[:count], made[:count]).tolist(), strict=True)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--deals", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=1001)
    parser.add_argument("--params", type=Path, help="a parameter file to play with")
    args = parser.parse_args()
    params = tomllib.loads(args.params.read_text("utf-8"))["params"] if args.params else {}
    for name, weight in fit(params, args.deals, args.seed).items():
        print(f"{name} = {weight:.3f}")


if __name__ == "__main__":
    main()
