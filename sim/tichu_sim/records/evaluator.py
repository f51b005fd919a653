"""Run a parsed condition. A program is data, so a new question compiles nothing.

Each step works out one value from those of earlier steps, and keeps it. A value is a number, which
is NaN if it is missing; a set of cards is kept beside it, for a float cannot hold 56 bits.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.cards import DRAGON, cards_of_rank, count_cards, rank_of
from tichu_sim.engine.state import INT
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import struct
from tichu_sim.records import facts
from tichu_sim.records.expressions import LARGEST_NUMBER, Expression, Op
from tichu_sim.records.vocabulary import MISSING

STEP = struct(("op", INT), ("a", INT), ("b", INT), ("cards", INT), ("number", np.float64))


class Program(NamedTuple):
    """Expression i has the steps from `starts[i]` to `starts[i + 1]`. One thread may use it."""

    steps: NDArray[Any]
    starts: NDArray[np.int64]


def assemble(*expressions: Expression) -> Program:
    steps = [tuple(step) for expression in expressions for step in expression.steps]
    starts = np.cumsum([0, *(len(expression.steps) for expression in expressions)])
    return Program(np.array(steps, STEP), starts)


@kernel
def evaluate(program: Program, expression: int, deal: Record, context: Record) -> float:
    steps, first, stop = program.steps, program.starts[expression], program.starts[expression + 1]
    for index in range(first, stop):
        step = steps[index]
        a = steps[first + step.a]
        if step.op >= Op.ADD:
            step.number = combine(step.op, a.number, steps[first + step.b].number)
        elif step.op >= Op.CARDS_FACT:
            read_cards(step, a, steps[first + step.b] if step.op >= Op.COUNT else a)
        elif step.op != Op.CONSTANT:
            look_up(step, a.number, deal, context)
    return steps[stop - 1].number


@kernel
def holds(program: Program, expression: int, deal: Record, context: Record) -> bool:
    return is_true(evaluate(program, expression, deal, context))


@kernel
def is_true(number: float) -> bool:
    return abs(number) > 0  # which a missing one is not


@kernel
def look_up(step: Record, seat: float, deal: Record, context: Record) -> None:
    """`step.b` is the fact's code."""
    code, scale = step.b, 1.0
    if step.op == Op.TABLE_FACT:
        step.cards = facts.table_fact(deal.table, context.me, code)
        scale = 0.5 if code == facts.TOP_RANK else 1.0
        is_missing = code == facts.OWNER and step.cards == MISSING
    elif step.op == Op.CHOICE_FACT:
        step.cards = facts.choice_fact(deal.decision, context, code)
        scale, is_missing = 0.5 if code == facts.PLAYS_RANK else 1.0, False
    elif math.isnan(seat):
        is_missing = True
    else:
        step.cards = facts.seat_fact(deal, context, (context.me + int(seat)) & 3, code)
        missing = 0 if code == facts.PLACE else MISSING  # or no place would beat the first
        is_missing = step.cards == missing and code != facts.POINTS
    step.number = math.nan if is_missing else scale * step.cards


@kernel
def read_cards(step: Record, a: Record, b: Record) -> None:
    if math.isnan(a.number + b.number):
        step.number = math.nan
    elif step.op == Op.CARDS_FACT:
        step.number = facts.cards_fact(a.cards, step.b)
    elif step.op == Op.FACE:
        step.number = rank_of(a.cards) + (a.cards == DRAGON)
    elif step.op == Op.OF_RANK:
        step.cards, step.number = cards_of_rank(a.number), 0
    else:
        step.number = count_cards(a.cards & b.cards if step.op == Op.COUNT else a.cards ^ b.cards)


@kernel
def combine(op: int, a: float, b: float) -> float:
    if op >= Op.EQUAL:
        return 1.0 if is_so(op, a, b) else 0.0
    if op <= Op.MULTIPLY:
        value = a + b if op == Op.ADD else a - b if op == Op.SUBTRACT else a * b
    elif b == 0:
        value = math.nan
    else:
        value = a / b if op == Op.DIVIDE else a // b if op == Op.FLOOR_DIVIDE else a % b
    return value if abs(value) <= LARGEST_NUMBER else math.nan


@kernel
def is_so(op: int, a: float, b: float) -> bool:
    """No comparison with a missing value is so."""
    if op == Op.UNEQUAL:
        return a < b or a > b
    if op < Op.AND:
        return a == b if op == Op.EQUAL else a < b if op == Op.LESS else a <= b
    if op == Op.NOT:
        return not is_true(a)
    return is_true(a) and is_true(b) if op == Op.AND else is_true(a) or is_true(b)
