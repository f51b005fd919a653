"""An environment that steps many deals in one call, on NumPy arrays."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tichu_sim.engine.rules import RulesLike
from tichu_sim.engine.state import SEATS
from tichu_sim.environments import stepping
from tichu_sim.environments.actions import ACTION_COUNT, ACTION_NAMES
from tichu_sim.environments.core import Core, Opponent, read_number
from tichu_sim.environments.observations import OBSERVATION_FIELDS, OBSERVATION_SIZE
from tichu_sim.environments.partial_actions import refusal
from tichu_sim.errors import InputError

MAX_SIZE = 1 << 18  # about 2 GB


class Batch(NamedTuple):
    """New arrays, a row for each table. Where a deal is `done`, the first three show the next."""

    observation: NDArray[np.int8]
    mask: NDArray[np.bool_]
    seat: NDArray[np.int8]
    """Whose observation it is, and who takes the next action."""
    done: NDArray[np.bool_]
    reward: NDArray[np.float32]
    """By seat: the own team's score minus the other's, where a deal is done."""
    score: NDArray[np.int16]
    """By team, that of the seats 0 and 2 first, where a deal is done."""


class BatchEnv:
    """`size` tables, each of which begins its next deal when one ends. See docs/environments.md.

    `opponents` are strategies by seat; the caller acts for all other seats.
    """

    action_names = ACTION_NAMES
    observation_fields = OBSERVATION_FIELDS
    observation_size = OBSERVATION_SIZE

    def __init__(
        self,
        size: int,
        *,
        opponents: Mapping[int, Opponent] | None = None,
        rules: RulesLike = "official",
    ) -> None:
        self._core = Core(read_number("size", size, 1, MAX_SIZE), opponents, rules)

    def __len__(self) -> int:
        return len(self._core.slots)

    def reset(self, seed: int | None = None) -> Batch:
        """Begin a deal at every table: with a seed its first, and without one its next."""
        core, batch = self._core, self._new_batch()
        core.number_deals(seed)
        with core.playing():
            stepping.begin_all(core.board, core.slots, batch)
        return batch

    def step(self, actions: ArrayLike) -> Batch:
        """Take an action at every table. If any is illegal, none is taken."""
        core = self._core
        core.require_deal()
        checked, batch = self._checked(actions), self._new_batch()
        with core.playing():
            stepping.act_in_all(core.board, core.slots, checked, batch)
        return batch

    def _checked(self, actions: ArrayLike) -> NDArray[np.int64]:
        wanted = f"actions must be integers of the shape ({len(self)},), one for each table"
        try:
            given = np.asarray(actions)
        except ValueError:
            raise InputError(f"{wanted}, not rows of different lengths.") from None
        if given.shape != (len(self),) or given.dtype.kind not in "iu":
            raise InputError(f"{wanted}, not {given.dtype} of the shape {given.shape}.")
        checked, slots = given.astype(np.int64), self._core.slots
        if (table := stepping.first_refused(slots, checked)) >= 0:
            reason = refusal(slots[table]["partial"], given[table].item())
            raise InputError(f"actions[{table}]: {reason}")
        return checked

    def _new_batch(self) -> Batch:
        size = len(self)
        return Batch(
            observation=np.empty((size, OBSERVATION_SIZE), np.int8),
            mask=np.empty((size, ACTION_COUNT), np.bool_),
            seat=np.empty(size, np.int8),
            done=np.zeros(size, np.bool_),
            reward=np.zeros((size, SEATS), np.float32),
            score=np.zeros((size, 2), np.int16),
        )
