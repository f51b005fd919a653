"""The network that turns evidence into log odds on how many of each group each seat holds.

    a seat's evidence -> trunk -+------------------------+
                                |                        |
    a group's evidence ---------+-> joint -> last -> log odds of holding 1, 2, 3 or 4

All seats and groups share the weights, which `benchmarks/fit_beliefs.py` makes. Every sum is taken
in one fixed order, and no product is fused with it, so all machines get the same bits.
"""

from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import address_of, clear_record, record_at, record_on_stack, struct
from tichu_sim.toolkit.evidence import GROUP_EVIDENCE, ONE, SEAT_EVIDENCE
from tichu_sim.toolkit.shares import GROUPS, OTHERS, SIZES

Floats: TypeAlias = NDArray[np.float32]

with np.load(Path(__file__).with_name("beliefs.npz")) as _file:
    _WEIGHTS = {name: np.ascontiguousarray(_file[name], np.float32) for name in _file}
_TRUNK, _TRUNK_BIAS = _WEIGHTS["trunk"] / np.float32(ONE), _WEIGHTS["trunk_bias"]
_GROUP, _GROUP_BIAS = _WEIGHTS["group"] / np.float32(ONE), _WEIGHTS["group_bias"]
_DIRECT, _DIRECT_BIAS = _WEIGHTS["direct"], _WEIGHTS["direct_bias"]
_HEAD, _HEAD_BIAS = _WEIGHTS["head"], _WEIGHTS["head_bias"]
_CONTEXT, _ODDS = _WEIGHTS["context"], _WEIGHTS["odds"]
_NO_CONTEXT = np.zeros(len(_HEAD), np.float32)

_seat_bytes_at = record_at(struct(("values", np.uint8, SEAT_EVIDENCE.itemsize)))
_group_bytes_at = record_at(struct(("values", np.uint8, GROUP_EVIDENCE.itemsize)))
_layers_on_stack = record_on_stack(
    struct(
        ("trunk", np.float32, len(_TRUNK_BIAS)),
        ("direct", np.float32, len(_DIRECT_BIAS)),
        ("context", np.float32, len(_HEAD)),
        ("joint", np.float32, len(_HEAD)),
        ("last", np.float32, len(_HEAD_BIAS)),
        ("odds", np.float32, SIZES - 1),
    )
)


@kernel
def find_log_odds(log_odds: Record, evidence: Record, bounds: Record) -> None:
    """Fill a `BY_SIZE`. Where the bounds leave a seat no choice, its odds do not matter."""
    clear_record(log_odds)
    layers = _layers_on_stack()
    for other in range(OTHERS):
        if not bounds.room[other]:
            continue
        seen = _seat_bytes_at(address_of(evidence.seats[other]))
        apply_layer(layers.trunk, _TRUNK_BIAS, seen.values, _TRUNK)
        apply_layer(layers.direct, _DIRECT_BIAS, layers.trunk, _DIRECT)
        apply_layer(layers.context, _NO_CONTEXT, layers.trunk, _CONTEXT)
        for group in range(GROUPS):
            if not bounds.most[other, group]:
                continue
            about = _group_bytes_at(address_of(evidence.groups[other, group]))
            apply_layer(layers.joint, layers.context, about.values, _GROUP)
            for column in range(len(layers.joint)):
                layers.joint[column] += _GROUP_BIAS[group, column]
            apply_layer(layers.last, _HEAD_BIAS, layers.joint, _HEAD)
            apply_layer(layers.odds, layers.direct[group * (SIZES - 1) :], layers.last, _ODDS)
            for size in range(1, SIZES):
                log_odds.values[other, group, size] = layers.odds[size - 1]


@inlined
def apply_layer(target: Floats, start: Floats, source: Floats, matrix: Floats) -> None:
    """target = start + max(source, 0) @ matrix."""
    for column in range(len(target)):
        target[column] = start[column]
    for row in range(len(source)):
        value = np.float32(source[row])
        if value > 0:
            for column in range(len(target)):
                target[column] += value * matrix[row, column]
