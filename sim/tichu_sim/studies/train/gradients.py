"""A layer's forward and backward passes over many rows, which skip what is zero.

Four in five inputs and units are zero, so these take a fraction of the time of dense products. The
forward pass is the player's own, and the backward pass treats its rounding as exact.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from tichu_sim.jit.dispatcher import kernel
from tichu_strategies.neural_2 import layers
from tichu_strategies.neural_2.layers import GROUP
from tichu_strategies.neural_2.network import Packed, Units

Floats: TypeAlias = NDArray[np.float32]
Rows: TypeAlias = NDArray[Any]  # of inputs, or of units


class Passes(NamedTuple):
    """For a layer of one shape. A slope is the loss's derivative by a unit, before its ReLU."""

    forward: Callable[[Rows, Packed, NDArray[Any], NDArray[np.int64], Units], None]
    add_gradient: Callable[[Rows, Floats, Floats, NDArray[np.uint64]], None]
    backward: Callable[[Floats, Floats, Floats], None]


@cache
def passes(inputs: int, outputs: int, start_bits: int) -> Passes:
    apply = layers.layer(inputs, outputs, start_bits)
    add_slopes, add_columns = _row_adder(outputs), _row_adder(inputs)

    @kernel
    def forward(
        rows: Rows, matrix: Packed, starts: NDArray[Any], owners: NDArray[np.int64], units: Units
    ) -> None:
        for row in range(len(rows)):
            apply(rows[row], matrix, starts[owners[row]], units[row])

    @kernel
    def add_gradient(
        rows: Rows, slopes: Floats, gradient: Floats, active: NDArray[np.uint64]
    ) -> None:
        """gradient += max(rows, 0).T @ slopes. `active` is room for a word for each input."""
        for first in range(0, len(rows), GROUP):
            active[:] = 0
            for step in range(min(GROUP, len(rows) - first)):
                row, bit = rows[first + step], np.uint64(1) << np.uint64(step)
                for column in range(inputs):
                    active[column] |= bit if row[column] > 0 else np.uint64(0)
            for column in range(inputs):
                if active[column]:
                    factors = rows[first, column:]
                    add_slopes(active[column], factors, inputs, slopes[first], gradient[column])

    @kernel
    def backward(slopes: Floats, transposed: Floats, earlier: Floats) -> None:
        """earlier += slopes @ transposed."""
        for row in range(len(slopes)):
            for first in range(0, outputs, GROUP):
                factors = slopes[row, first:]
                add_columns(_not_zero(factors), factors, 1, transposed[first], earlier[row])

    return Passes(forward, add_gradient, backward)


@kernel
def through_relu(
    slopes: Floats, units: Units, penalties: Floats, totals: Floats, active: Floats
) -> None:
    """Add the penalties where a unit is active, and clear the rest. Sum each unit's column."""
    for row in range(len(slopes)):
        own, outputs = slopes[row], units[row]
        for unit in range(len(own)):
            slope = own[unit] + penalties[unit]
            own[unit] = slope if outputs[unit] > 0 else np.float32(0)
        for unit in range(len(own)):
            totals[unit] += own[unit]
            active[unit] += np.float32(1) if outputs[unit] > 0 else np.float32(0)


@kernel
def add_by_owner(slopes: Floats, owners: NDArray[np.int64], totals: Floats) -> None:
    for row in range(len(slopes)):
        own, total = slopes[row], totals[owners[row]]
        for unit in range(len(own)):
            total[unit] += own[unit]


@intrinsic
def _not_zero(typing: Any, floats: Any) -> Any:
    """A bit for each of the first `GROUP` floats."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        [data] = layers.data_of(context, builder, signature, args)
        values = layers.load(builder, data, GROUP)
        found = builder.fcmp_ordered("!=", values, values.type(None))
        return builder.bitcast(found, ir.IntType(GROUP))

    return types.uint64(floats), generate


def _row_adder(width: int) -> Callable[..., None]:
    """A compiled `f(bits, factors, stride, rows, sums)`, for rows of this width, end to end.

    For each bit n that is set, it adds row n, times the factor at n * stride, to the sums.
    """

    def typed(typing: Any, bits: Any, factors: Any, stride: Any, rows: Any, sums: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            bits, factors, stride, rows, sums = layers.data_of(context, builder, signature, args)
            block = layers.block_width(width, context.codegen().magic_tuple()[2].split(","), GROUP)
            for first in range(0, width, block):
                _add_rows(
                    builder, bits, factors, stride, rows, sums, range(first, first + block), width
                )

        return types.none(bits, factors, types.int64, rows, sums), generate

    return intrinsic(typed)


def _add_rows(
    builder: Any,
    bits: Any,
    factors: Any,
    stride: Any,
    rows: Any,
    sums: Any,
    block: range,
    width: int,
) -> None:
    """The block's sums stay in registers meanwhile. LLVM splits only powers of two well."""
    starts = block[::GROUP]
    held = [
        cgutils.alloca_once_value(
            builder, layers.load(builder, layers.at(builder, sums, at), GROUP)
        )
        for at in starts
    ]
    with _each_bit(builder, bits) as index:
        factor = builder.load(builder.gep(factors, [builder.mul(index, stride)]))
        if factor.type != ir.FloatType():
            factor = builder.uitofp(factor, ir.FloatType())
        factor = layers.splat(builder, factor, GROUP)
        row = builder.gep(rows, [builder.mul(index, index.type(width))])
        for at, part in zip(starts, held, strict=True):
            terms = factor, layers.load(builder, layers.at(builder, row, at), GROUP)
            total = layers.call(builder, f"llvm.fmuladd.v{GROUP}f32", *terms, builder.load(part))
            builder.store(total, part)
    for at, part in zip(starts, held, strict=True):
        target = builder.bitcast(layers.at(builder, sums, at), part.type)
        builder.store(builder.load(part), target, align=4)


@contextmanager
def _each_bit(builder: Any, bits: Any) -> Iterator[Any]:
    """A loop over the places of the bits that are set."""
    left = cgutils.alloca_once_value(builder, bits)
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    bits = builder.load(left)
    builder.cbranch(cgutils.is_not_null(builder, bits), body, end)
    builder.position_at_end(body)
    yield builder.cttz(bits, cgutils.true_bit)
    builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), left)
    builder.branch(test)
    builder.position_at_end(end)
