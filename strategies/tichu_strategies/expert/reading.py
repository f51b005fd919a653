"""Read a seat's play: how well does a hand explain all that the seat has done?

    an action -> trunk -+-> start, gate
    a holding ----------+-> joint . gate -> fit

One such network is for turns, and gives the chance that the hand would have made the same play or
pass. Another is for openings, and gives log odds. `benchmarks/fit_reading.py` makes the weights.
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim import View, allocating, inlined, kernel, plan_hand
from tichu_strategies.expert.actions import CONTEXT_WIDTH, Actions, actions_of
from tichu_strategies.expert.holdings import HOLDING_WIDTH, breaks_wish, describe_holding
from tichu_strategies.neural.rows import Row
from tichu_strategies.neural_2.layers import UNIT_BITS, WEIGHT_BITS, layer, readout
from tichu_strategies.neural_2.network import Units

TRUNK, JOINT = 128, 128
TURN = 1  # each array of weights holds the network for openings, and then this one

with np.load(Path(__file__).with_name("reading.npz")) as _file:
    _TRUNK, _TRUNK_BIAS = _file["trunk"], _file["trunk_bias"]
    _CONTEXT, _CONTEXT_BIAS, _HOLDING = _file["context"], _file["context_bias"], _file["holding"]
assert (_TRUNK.shape, _CONTEXT.shape, _HOLDING.shape) == (
    (2, CONTEXT_WIDTH, TRUNK),
    (2, TRUNK, 2 * JOINT),
    (2, HOLDING_WIDTH, JOINT),
), "the layers do not check their arrays"

_trunk, _context = layer(CONTEXT_WIDTH, TRUNK), layer(TRUNK, 2 * JOINT)
_holding, _fit = layer(HOLDING_WIDTH, JOINT, UNIT_BITS), readout(JOINT)
_GATE_SCALE = 1 << WEIGHT_BITS - UNIT_BITS  # `readout` takes the gate's units for weights


class Reading(NamedTuple):
    """A seat's actions with the start and the gate of each, and room to work in."""

    actions: Actions
    contexts: NDArray[np.int16]
    row: Row
    joint: Units


@allocating
def reading_of(view: View, seat: int) -> Reading:
    actions, trunk = actions_of(view, seat), np.empty(TRUNK, np.int16)
    contexts = np.empty((len(actions), 2 * JOINT), np.int16)
    for index in range(len(actions)):
        network = min(index, TURN)
        _trunk(actions[index].row, _TRUNK[network], _TRUNK_BIAS[network], trunk)
        _context(trunk, _CONTEXT[network], _CONTEXT_BIAS[network], contexts[index])
    return Reading(actions, contexts, np.empty(HOLDING_WIDTH, np.uint8), np.empty(JOINT, np.int16))


@kernel
def log_likelihood(reading: Reading, hand: int) -> float:
    """Of the seat's actions if it now holds this hand, plus a number that all hands share."""
    held, plan, total = hand, plan_hand(hand), 0.0
    for index in range(len(reading.actions) - 1, -1, -1):
        action, context, plays_after = reading.actions[index], reading.contexts[index], plan.plays
        if held != hand | action.later:
            held = hand | action.later
            plan = plan_hand(held)
        if action.bombs:
            continue
        if breaks_wish(held, action):
            return -math.inf
        describe_holding(reading.row, action, held, plan, plays_after if index else plan.plays)
        _holding(reading.row, _HOLDING[min(index, TURN)], context, reading.joint)
        fit = _GATE_SCALE * _fit(reading.joint, context[JOINT:])
        total += log_chance(fit) if index else fit
    return total


@inlined
def log_chance(fit: float) -> float:
    """Shaped like the log of the logistic function, and quicker to work out."""
    return (fit - math.sqrt(fit * fit + 1)) / 2
