"""Run a parsed condition. A program is data, so a new question compiles nothing.

Each step works out one value from those of earlier steps, and keeps it. A value is a number, which
is NaN if it is missing; a set of cards is kept beside it, for a float cannot hold 56 bits.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.cards import count_cards
from tichu_sim.engine.state import INT
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import struct
from tichu_sim.records import facts
from tichu_sim.records.language import LARGEST_NUMBER, Expression, Op
from tichu_sim.records.vocabulary import MISSING

STEP = struct(("op", INT), ("a", INT), ("b", INT), ("cards", INT), ("number", np.float64))
CONSTANT, SEAT_FACT, TABLE_FACT, CHOICE_FACT, CARDS_FACT, COUNT, SAME_CARDS = map(int, [*Op][:7])
ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, MODULO = map(int, [*Op][7:13])
EQUAL, LESS, AT_MOST, AND, OR, NOT = map(int, [*Op][13:])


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
        if step.op >= ADD:
            step.number = combine(
                step.op, steps[first + step.a].number, steps[first + step.b].number
            )
        elif step.op != CONSTANT:
            look_up(
                step,
                steps[first + step.a],
                steps[first + step.b * (step.op >= COUNT)],
                deal,
                context,
            )
    return steps[stop - 1].number


@kernel
def holds(program: Program, expression: int, deal: Record, context: Record) -> bool:
    return is_true(evaluate(program, expression, deal, context))


@kernel
def is_true(number: float) -> bool:
    return abs(number) > 0  # which a missing one is not


@kernel
def look_up(step: Record, a: Record, b: Record, deal: Record, context: Record) -> None:
    """For a fact, `step.b` is its code."""
    op, code, scale, may_miss = step.op, step.b, 1.0, False
    if op == SEAT_FACT and math.isnan(a.number):
        step.cards, step.number = 0, math.nan
        return
    if op == SEAT_FACT:
        step.cards = facts.seat_fact(deal, context, (context.me + int(a.number)) & 3, code)
        may_miss = code == facts.CALL_MOVE
    elif op == TABLE_FACT:
        step.cards = facts.table_fact(deal.table, context.me, code)
        scale, may_miss = 0.5 if code == facts.TOP_RANK else 1.0, code == facts.OWNER
    elif op == CHOICE_FACT:
        step.cards = facts.choice_fact(deal.decision, context, code)
        scale = 0.5 if code == facts.PLAYS_RANK else 1.0
    elif op == CARDS_FACT:
        step.cards = facts.cards_fact(a.cards, code)
    else:
        step.cards = count_cards(a.cards & b.cards) if op == COUNT else a.cards == b.cards
    step.number = math.nan if may_miss and step.cards == MISSING else scale * step.cards


@kernel
def combine(op: int, a: float, b: float) -> float:
    if op >= EQUAL:
        return 1.0 if is_so(op, a, b) else 0.0
    if op <= MULTIPLY:
        value = a + b if op == ADD else a - b if op == SUBTRACT else a * b
    elif b == 0:
        value = math.nan
    else:
        value = a / b if op == DIVIDE else a // b if op == FLOOR_DIVIDE else a % b
    return value if abs(value) <= LARGEST_NUMBER else math.nan


@kernel
def is_so(op: int, a: float, b: float) -> bool:
    if op < AND:
        return a == b if op == EQUAL else a < b if op == LESS else a <= b
    if op == NOT:
        return not is_true(a)
    return is_true(a) and is_true(b) if op == AND else is_true(a) or is_true(b)
