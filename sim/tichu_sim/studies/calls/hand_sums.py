"""Forked deals summed by what the seat could count, and the weighted estimates from such sums.

Every table and every rule is a function of the features, so these sums lose nothing that they
need, and stay small however many deals there are. They are whole numbers, so they do not depend on
how the deals were cut into chunks.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tichu_sim.stats.estimates import Estimate, around, rate, unseen_share
from tichu_sim.studies.calls import design
from tichu_sim.studies.calls.design import Columns

_KEY_BITS = {**dict.fromkeys(design.FEATURES, 4), "fresh": 1, "stratum": 6}
_COUNTED = ("made", "made_uncalled", "called_later", "gain")
_ROWS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class HandSums:
    """A cell for each kind of hand: its features, the `weight` of each hand in it, and its sums.

    Deals are independent draws, and each estimate is a ratio of two weighted sums over them.
    """

    cells: Columns
    stake: int

    @classmethod
    def of(cls, chunks: Iterable[Columns], hand_size: int, stake: int) -> Self:
        parts, waiting = [], 0
        for rows in chunks:
            parts.append(_as_cells(rows))
            waiting += len(rows["deal"])
            if waiting > _ROWS_AT_ONCE:
                parts, waiting = [_merged(parts)], 0
        cells = _merged(parts)
        keys = cells.pop("key")
        for name, bits in reversed(_KEY_BITS.items()):
            cells[name], keys = (keys & (1 << bits) - 1).astype(np.int8), keys >> bits
        return cls(cells | {"weight": design.stratum_weights(hand_size)[cells["stratum"]]}, stake)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.cells[name]

    def where(self, chosen: NDArray[np.bool_]) -> Self:
        indices = np.flatnonzero(chosen)
        return type(self)({name: cell[indices] for name, cell in self.cells.items()}, self.stake)

    @property
    def hands(self) -> int:
        return int(self["hands"].sum())

    @property
    def effective_hands(self) -> float:
        """Kish's: how many hands of equal weight would tell as much."""
        weights = self["weight"] * self["hands"]
        return float(weights.sum() ** 2 / (weights * self["weight"]).sum()) if self.hands else 0.0

    def share(self, chosen: NDArray[np.bool_]) -> Estimate | None:
        """How often a fair shuffle leads to the chosen cells."""
        return self._rate(self["hands"] * chosen, is_sampled_for=True)

    def chance(self, outcome: str) -> Estimate | None:
        return self._rate(self[outcome], is_sampled_for=False)

    def gain(self, calls: NDArray[Any] | float = 1.0) -> Estimate | None:
        """Points per hand from calling in some cells. To compare two rules, pass a difference."""
        if not self.hands:
            return None
        hands = self.effective_hands
        value, variance = self._mean(calls * self["gain"], np.square(calls) * self["gain_squared"])
        # A call that never failed in the sample may yet fail, which swings twice its stake.
        unseen = 2 * self.stake * unseen_share(hands)
        return around(value, variance, max(hands - 1, 1), at_least=unseen)

    def _rate(self, counts: NDArray[Any], *, is_sampled_for: bool) -> Estimate | None:
        if not self.hands:
            return None
        hands = self.effective_hands
        value, variance = self._mean(counts, counts)
        if not is_sampled_for:
            # If the few heavy hands happen to agree, the sample understates the variance.
            variance = max(variance, value * (1 - value) / hands)
        return rate(value, variance, hands - 1, units=hands)

    def _mean(self, sums: NDArray[Any], squares: NDArray[Any]) -> tuple[float, float]:
        """A weighted mean, and its variance by the delta method."""
        weight, hands, effective = self["weight"], self["hands"], self.effective_hands
        total = (weight * hands).sum()
        value = float((weight * sums).sum() / total)
        spread = (np.square(weight) * (squares - 2 * value * sums + value**2 * hands)).sum()
        correction = effective / (effective - 1) if effective > 1 else 1.0
        return value, max(float(spread / total**2), 0.0) * correction


def _as_cells(rows: Columns) -> Columns:
    keys = np.zeros(len(rows["deal"]), np.int64)
    for name, bits in _KEY_BITS.items():
        keys = keys << bits | rows[name]
    sums = {name: rows[name].astype(float) for name in _COUNTED}
    return sums | {"gain_squared": sums["gain"] ** 2, "hands": np.ones(len(keys)), "key": keys}


def _merged(parts: list[Columns]) -> Columns:
    keys, places = np.unique(np.concatenate([part["key"] for part in parts]), return_inverse=True)
    sums = {
        name: np.bincount(places, np.concatenate([part[name] for part in parts]), len(keys))
        for name in parts[0]
        if name != "key"
    }
    return sums | {"key": keys}
