"""The network: a trunk that reads the situation once, and a small head that scores each option.

situation -> 256 -> 128 -> 128 -+-> 128 -> 64 -> score
option -------------------------+
"""

from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim import View, Weights, allocating, kernel
from tichu_strategies.neural.layers import layer, readout
from tichu_strategies.neural.options import OPTION_WIDTH, describe_option
from tichu_strategies.neural.questions import Question, option_at, option_count
from tichu_strategies.neural.rows import Row
from tichu_strategies.neural.situation import SITUATION_WIDTH, describe_situation

Floats: TypeAlias = NDArray[np.float32]

WIDE, NARROW, JOINT, LAST = 256, 128, 128, 64

# Stored weights rely on every input column as well as on these shapes.
WEIGHTS = Weights(
    str(Path(__file__).with_name("weights.npz")),
    version="neural-1",
    shapes={
        "situation": (SITUATION_WIDTH, WIDE),
        "situation_bias": (WIDE,),
        "trunk": (WIDE, NARROW),
        "trunk_bias": (NARROW,),
        "context": (NARROW, JOINT),
        "context_bias": (JOINT,),
        "option": (OPTION_WIDTH, JOINT),
        "head": (JOINT, LAST),
        "head_bias": (LAST,),
        "score": (LAST,),
    },
)
SITUATION, SITUATION_BIAS, TRUNK, TRUNK_BIAS, CONTEXT, CONTEXT_BIAS = map(
    WEIGHTS.start, list(WEIGHTS.shapes)[:6]
)
OPTION, HEAD, HEAD_BIAS, SCORE = map(WEIGHTS.start, list(WEIGHTS.shapes)[6:])

# Room for the context, which lasts for a question, and for two layers at a time.
ROOM = JOINT + WIDE + NARROW

_situation, _trunk = layer(SITUATION_WIDTH, WIDE), layer(WIDE, NARROW)
_context, _option = layer(NARROW, JOINT), layer(OPTION_WIDTH, JOINT)
_head, _score = layer(JOINT, LAST), readout(LAST)


@kernel
def read_situation(weights: Floats, row: Row, room: Floats) -> None:
    """Leave the situation's part of every score in `room`, for `score_option`."""
    if len(weights) != SCORE + LAST:
        raise ValueError("neural's hooks need its weights: Strategy(weights=...)")
    first, second = room[JOINT:], room[JOINT + WIDE :]
    _situation(row, weights[SITUATION:], weights[SITUATION_BIAS:], first)
    _trunk(first, weights[TRUNK:], weights[TRUNK_BIAS:], second)
    _context(second, weights[CONTEXT:], weights[CONTEXT_BIAS:], room)


@kernel
def score_option(weights: Floats, row: Row, room: Floats) -> float:
    first, second = room[JOINT:], room[JOINT + WIDE :]
    _option(row, weights[OPTION:], room, first)
    _head(first, weights[HEAD:], weights[HEAD_BIAS:], second)
    return _score(second, weights[SCORE:])


@allocating
def choose(view: View, question: Question) -> int:
    """The option with the highest score."""
    row, room = np.empty(SITUATION_WIDTH, np.uint8), np.empty(ROOM, np.float32)
    outlook = describe_situation(row, view, question)
    read_situation(view.weights, row, room)
    best, best_score = option_at(view, question, 0), -np.inf
    for index in range(option_count(view, question)):
        option = option_at(view, question, index)
        describe_option(row, view, question.topic, outlook, option)
        score = score_option(view.weights, row, room)
        if score > best_score:
            best, best_score = option, score
    return best
