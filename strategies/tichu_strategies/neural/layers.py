"""A network's layers, written for the vector units, which Numba's own loops would leave half idle.

Every sum is taken in one fixed order with fused multiply-adds, so all machines get the same bits.
Nothing here checks an array's length.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tichu_strategies.neural.rows import WIDTH_STEP


def layer(inputs: int, outputs: int) -> Callable[..., None]:
    """A compiled `f(source, matrix, start, target)`: target = start + max(source, 0) @ matrix.

    The source holds bytes or floats. Rows of the matrix whose input is not positive are never
    read, which is the ReLU of the layer before, and most of the speed.
    """
    assert inputs % WIDTH_STEP == 0 and outputs % WIDTH_STEP == 0

    def typed(typing: Any, source: Any, matrix: Any, start: Any, target: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            source, matrix, start, target = _data(context, builder, signature, args)
            # As many sums at once as stay in registers.
            has_wide_registers = "+avx512f" in context.codegen().magic_tuple()[2]
            block = math.gcd(outputs, 256 if has_wide_registers else 64)
            for first in range(0, outputs, block):
                sums = cgutils.alloca_once_value(builder, _load(builder, start, first, block))
                for group in range(0, inputs, WIDTH_STEP):
                    rows = builder.gep(matrix, [_int(group * outputs + first)])
                    _add_rows(builder, sums, builder.gep(source, [_int(group)]), rows, outputs)
                builder.store(builder.load(sums), _pointer(builder, target, first, block), align=4)

        return types.none(source, matrix, start, target), generate

    return intrinsic(typed)


def readout(inputs: int) -> Callable[..., float]:
    """A compiled `f(source, column)`: max(source, 0) @ column, for a power of two of floats."""
    assert inputs.bit_count() == 1

    def typed(typing: Any, source: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            values, factors = (
                _load(builder, data, 0, inputs) for data in _data(context, builder, signature, args)
            )
            zero = ir.Constant(values.type, None)
            terms = builder.select(builder.fcmp_ordered(">", values, zero), values, zero)
            terms = builder.fmul(terms, factors)
            while (half := terms.type.count // 2) > 0:
                low, high = (_lanes(builder, terms, range(at, at + half)) for at in (0, half))
                terms = builder.fadd(low, high)
            return builder.extract_element(terms, _int(0))

        return types.float32(source, column), generate

    return intrinsic(typed)


def _add_rows(builder: Any, sums: Any, source: Any, rows: Any, stride: int) -> None:
    """For each positive one of `WIDTH_STEP` inputs, add that multiple of its row to the sums."""
    values, vector = _load(builder, source, 0, WIDTH_STEP), sums.type.pointee
    is_float = values.type.element == ir.FloatType()
    compare = builder.fcmp_ordered if is_float else builder.icmp_unsigned
    positive = builder.bitcast(compare(">", values, ir.Constant(values.type, None)), _int(0).type)
    left = cgutils.alloca_once_value(builder, positive)
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    bits = builder.load(left)
    builder.cbranch(cgutils.is_not_null(builder, bits), body, end)
    builder.position_at_end(body)
    index = builder.cttz(bits, cgutils.true_bit)
    value = builder.load(builder.gep(source, [index]))
    value = value if is_float else builder.uitofp(value, ir.FloatType())
    factor = builder.insert_element(ir.Constant(vector, None), value, _int(0))
    row = _load(builder, builder.gep(rows, [builder.mul(index, _int(stride))]), 0, vector.count)
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fma.v{vector.count}f32"
    )
    terms = [_lanes(builder, factor, [0] * vector.count), row, builder.load(sums)]
    builder.store(builder.call(multiply_add, terms), sums)
    builder.store(builder.and_(bits, builder.sub(bits, _int(1))), left)
    builder.branch(test)
    builder.position_at_end(end)


def _data(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    pairs = zip(signature.args, args, strict=True)
    return [context.make_array(kind)(context, builder, array).data for kind, array in pairs]


def _int(number: int) -> Any:
    return ir.Constant(ir.IntType(64), number)


def _pointer(builder: Any, data: Any, first: int, count: int) -> Any:
    vector = ir.VectorType(data.type.pointee, count)
    return builder.bitcast(builder.gep(data, [_int(first)]), vector.as_pointer())


def _load(builder: Any, data: Any, first: int, count: int) -> Any:
    return builder.load(_pointer(builder, data, first, count), align=1)


def _lanes(builder: Any, vector: Any, lanes: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector, mask)
