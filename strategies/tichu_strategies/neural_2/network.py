"""The network: a trunk that reads the situation once, and a small head that scores each option.

situation -> 320 -> 192 -> 192 -> 128 -+-> 128 -> 64 -> score
option --------------------------------+
"""

from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim import View, Weights, allocating, kernel
from tichu_strategies.neural.questions import Question, option_at, option_count
from tichu_strategies.neural.rows import Row
from tichu_strategies.neural_2.layers import UNIT_BITS, WEIGHT_BITS, layer, readout
from tichu_strategies.neural_2.options import OPTION_WIDTH, describe_option
from tichu_strategies.neural_2.situation import SITUATION_WIDTH, describe_situation

Packed: TypeAlias = NDArray[np.float32]  # two weights in each item
Units: TypeAlias = NDArray[np.int16]

WIDE, NARROW, JOINT, LAST = 320, 192, 128, 64

# Stored weights rely on every input column as well as on these shapes.
WEIGHTS = Weights(
    str(Path(__file__).with_name("weights.npz")),
    version="neural-2",
    fraction_bits=WEIGHT_BITS,
    shapes={
        "situation": (SITUATION_WIDTH, WIDE),
        "situation_bias": (WIDE,),
        "trunk": (WIDE, NARROW),
        "trunk_bias": (NARROW,),
        "deep": (NARROW, NARROW),
        "deep_bias": (NARROW,),
        "context": (NARROW, JOINT),
        "context_bias": (JOINT,),
        "option": (OPTION_WIDTH, JOINT),
        "head": (JOINT, LAST),
        "head_bias": (LAST,),
        "score": (LAST,),
    },
)
_STARTS = [WEIGHTS.start(name) for name in WEIGHTS.shapes]
SITUATION, SITUATION_BIAS, TRUNK, TRUNK_BIAS, DEEP, DEEP_BIAS, CONTEXT, CONTEXT_BIAS = _STARTS[:8]
OPTION, HEAD, HEAD_BIAS, SCORE = _STARTS[8:]

# Room for the context, which lasts for a question, and for two layers at a time.
ROOM = JOINT + WIDE + NARROW

_situation, _trunk = layer(SITUATION_WIDTH, WIDE), layer(WIDE, NARROW)
_deep, _context = layer(NARROW, NARROW), layer(NARROW, JOINT)
_option, _head = layer(OPTION_WIDTH, JOINT, UNIT_BITS), layer(JOINT, LAST)
_score = readout(LAST)


@kernel
def read_situation(weights: Packed, row: Row, room: Units) -> None:
    """Leave the situation's part of every score in `room`, for `score_option`."""
    if len(weights) != SCORE + LAST // 2:
        raise ValueError("neural's hooks need its weights: Strategy(weights=...)")
    first, second = room[JOINT:], room[JOINT + WIDE :]
    _situation(row, weights[SITUATION:], weights[SITUATION_BIAS:], first)
    _trunk(first, weights[TRUNK:], weights[TRUNK_BIAS:], second)
    _deep(second, weights[DEEP:], weights[DEEP_BIAS:], first)
    _context(first, weights[CONTEXT:], weights[CONTEXT_BIAS:], room)


@kernel
def score_option(weights: Packed, row: Row, room: Units) -> float:
    """The log of the option's chance in training, plus a number that all options share."""
    first, second = room[JOINT:], room[JOINT + WIDE :]
    _option(row, weights[OPTION:], room, first)
    _head(first, weights[HEAD:], weights[HEAD_BIAS:], second)
    return _score(second, weights[SCORE:])


@allocating
def option_scores(view: View, question: Question) -> NDArray[np.float64]:
    rows, room = np.empty(SITUATION_WIDTH + OPTION_WIDTH, np.uint8), np.empty(ROOM, np.int16)
    situation, row = rows[:SITUATION_WIDTH], rows[SITUATION_WIDTH:]
    outlook = describe_situation(situation, view, question)
    read_situation(view.weights, situation, room)
    scores = np.empty(option_count(view, question))
    for index in range(len(scores)):
        option = option_at(view, question, index)
        describe_option(row, situation, view, question.topic, outlook, option)
        scores[index] = score_option(view.weights, row, room)
    return scores


@kernel
def highest(scores: NDArray[np.float64]) -> int:
    """The place of the first highest score. NumPy's `argmax` is slow to compile."""
    best = 0
    for index in range(1, len(scores)):
        if scores[index] > scores[best]:
            best = index
    return best


@allocating
def choose(view: View, question: Question) -> int:
    return option_at(view, question, highest(option_scores(view, question)))
