"""What training deals leave behind for the learner. Values are in hundreds of points."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.jit.intrinsics import struct
from tichu_sim.studies.train.critic import POSITION_WIDTH
from tichu_sim.studies.train.side_targets import TARGET_WIDTH
from tichu_strategies.neural_2.options import OPTION_WIDTH
from tichu_strategies.neural_2.situation import SITUATION_WIDTH

POINTS_PER_UNIT = 100

# `weight` makes up for the like decisions that were left out.
DECISION = struct(("topic", np.int32), ("option_count", np.int32), ("weight", np.float32))
# `credit` is how much the option's `advantage` counts, or in imitation, whether it was chosen.
OUTCOME = struct(("log_chance", np.float32), ("credit", np.float32), ("advantage", np.float32))


class RolloutBuffer(NamedTuple):
    """Three tables: decisions, their options end to end, and positions for the critic."""

    situations: NDArray[np.uint8]
    decisions: NDArray[Any]
    targets: NDArray[np.int8]
    options: NDArray[np.uint8]
    outcomes: NDArray[Any]
    positions: NDArray[np.uint8]
    returns: NDArray[np.float32]


def blank_buffer(decisions: int, options: int) -> RolloutBuffer:
    return RolloutBuffer(
        np.empty((decisions, SITUATION_WIDTH), np.uint8),
        np.empty(decisions, DECISION),
        np.empty((decisions, TARGET_WIDTH), np.int8),
        np.empty((options, OPTION_WIDTH), np.uint8),
        np.empty(options, OUTCOME),
        np.empty((decisions, POSITION_WIDTH), np.uint8),
        np.empty(decisions, np.float32),
    )


def first_rows(
    buffer: RolloutBuffer, decisions: int, options: int, positions: int
) -> RolloutBuffer:
    lengths = (decisions, decisions, decisions, options, options, positions, positions)
    tables: Sequence[NDArray[Any]] = buffer
    return RolloutBuffer._make(
        table[:length] for table, length in zip(tables, lengths, strict=True)
    )


def joined(buffers: Sequence[RolloutBuffer]) -> RolloutBuffer:
    return (
        buffers[0]
        if len(buffers) == 1
        else RolloutBuffer._make(map(np.concatenate, zip(*buffers, strict=True)))
    )
