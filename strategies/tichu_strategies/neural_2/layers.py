"""A network's layers in 16-bit fixed point, written for the vector units.

Sums of whole numbers do not depend on their order, so all machines get the same bits, whichever
instructions they have. Nothing here checks an array's length.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# The bits after the binary point, of a weight, of a unit's output and of a row's input.
WEIGHT_BITS, UNIT_BITS, INPUT_BITS = 12, 10, 4
GROUP = 64  # the inputs whose signs are tested at once

_SHORT, _WORD, _LONG = (ir.IntType(bits) for bits in (16, 32, 64))
# For each byte, the places of its set bits, and then the others.
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_PLACES = np.argsort(-_BITS, kind="stable").astype(np.int16).tobytes()


def layer(inputs: int, outputs: int, start_bits: int = WEIGHT_BITS) -> Callable[..., None]:
    """A compiled `f(source, matrix, start, target)`: target = start + max(source, 0) @ matrix.

    The source holds a row's bytes or units. `start` is a bias, or with `UNIT_BITS`, units. Rows of
    the matrix whose input is not positive are never read, which is the ReLU of the layer before,
    and most of the speed.
    """
    assert inputs % GROUP == 0 and outputs % GROUP == 0

    def typed(typing: Any, source: Any, matrix: Any, start: Any, target: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            source, *arrays = data_of(context, builder, signature, args)
            matrix, start, target = (builder.bitcast(one, _SHORT.as_pointer()) for one in arrays)
            features = context.codegen().magic_tuple()[2].split(",")
            words = ir.VectorType(_WORD, 16 if "+avx512bw" in features else 8)
            block = block_width(outputs, features, 2 * words.count)
            pairs, places, factors = _list_positive(context, builder, source, inputs)
            for first in range(0, outputs, block):
                sums, columns = _Sums(builder, features, words, []), at(builder, matrix, first)
                sums.begin(at(builder, start, first), block, start_bits)
                with cgutils.for_range(builder, pairs) as pair:
                    two = (builder.gep(places, [pair.index, _WORD(one)]) for one in range(2))
                    starts = (builder.zext(builder.load(one), _LONG) for one in two)
                    rows = [builder.gep(columns, [builder.mul(n, _LONG(outputs))]) for n in starts]
                    sums.add(builder.load(builder.gep(factors, [pair.index]), align=1), *rows)
                sums.store(at(builder, target, first))

        return types.none(source, matrix, start, target), generate

    return intrinsic(typed)


def readout(inputs: int) -> Callable[..., float]:
    """A compiled `f(source, column)`: max(source, 0) @ column, as a plain number."""

    def typed(typing: Any, source: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            units, weights = (
                load(builder, builder.bitcast(data, _SHORT.as_pointer()), inputs)
                for data in data_of(context, builder, signature, args)
            )
            units = call(builder, f"llvm.smax.v{inputs}i16", units, units.type(None))
            words = ir.VectorType(_WORD, inputs)
            terms = builder.mul(builder.sext(units, words), builder.sext(weights, words))
            total = call(builder, f"llvm.vector.reduce.add.v{inputs}i32", terms, result=_WORD)
            scale = ir.DoubleType()(2.0 ** -(WEIGHT_BITS + UNIT_BITS))
            return builder.fmul(builder.sitofp(total, scale.type), scale)

        return types.float64(source, column), generate

    return intrinsic(typed)


def _list_positive(context: Any, builder: Any, source: Any, inputs: int) -> tuple[Any, Any, Any]:
    """The inputs that are positive, in pairs: how many, their places, and a word with both values.

    A table gives the places in each eight inputs, since a branch on each would be mispredicted.
    """
    eight = ir.VectorType(_SHORT, 8)
    table = context.insert_const_bytes(builder.module, _PLACES, "places")
    table = builder.bitcast(table, eight.as_pointer())
    places, values = (cgutils.alloca_once(builder, _SHORT, inputs + 8) for _ in range(2))
    found = cgutils.alloca_once_value(builder, _LONG(0))
    with cgutils.for_range_slice(builder, _LONG(0), _LONG(inputs), _LONG(GROUP)) as (group, _):
        bits, count = _positive(builder, builder.gep(source, [group])), builder.load(found)
        first = splat(builder, builder.trunc(group, _SHORT), 8)
        for step in range(0, GROUP, 8):
            byte = builder.and_(builder.lshr(bits, _LONG(step)), _LONG(255))
            own = builder.load(builder.gep(table, [byte]), align=1)
            slot = builder.bitcast(builder.gep(places, [count]), eight.as_pointer())
            builder.store(builder.add(own, builder.add(first, eight(step))), slot, align=1)
            count = builder.add(count, builder.ctpop(byte))
        builder.store(count, found)
    count = builder.load(found)
    with cgutils.for_range(builder, count) as item:
        place = builder.zext(builder.load(builder.gep(places, [item.index])), _LONG)
        value = builder.load(builder.gep(source, [place]))
        if value.type != _SHORT:
            value = builder.shl(builder.zext(value, _SHORT), _SHORT(UNIT_BITS - INPUT_BITS))
        builder.store(value, builder.gep(values, [item.index]))
    for items in (places, values):  # the partner of an odd last one
        builder.store(_SHORT(0), builder.gep(items, [count]))
    return (
        builder.lshr(builder.add(count, _LONG(1)), _LONG(1)),
        builder.bitcast(places, ir.ArrayType(_SHORT, 2).as_pointer()),
        builder.bitcast(values, _WORD.as_pointer()),
    )


class _Sums(NamedTuple):
    """A block of outputs, in registers of 32-bit words.

    Two rows are woven together, so that one instruction adds the products of both. Processors weave
    within each eight columns, so the sums of the first four are kept apart from those of the last.
    """

    builder: Any
    features: list[str]
    words: Any  # a register's type
    pairs: list[list[Any]]

    def begin(self, start: Any, width: int, bits: int) -> None:
        builder, shift = self.builder, self.words(WEIGHT_BITS + UNIT_BITS - bits)
        for index in range(width // (2 * self.words.count)):
            starts = self.shorts(start, index)
            halves = (self.halves(woven)[1] for woven in self.weave(starts, starts))
            self.pairs.append(
                [cgutils.alloca_once_value(builder, builder.shl(half, shift)) for half in halves]
            )

    def add(self, two_factors: Any, row: Any, other_row: Any) -> None:
        builder = self.builder
        factors = splat(builder, two_factors, self.words.count)
        for index, pair in enumerate(self.pairs):
            woven = self.weave(self.shorts(row, index), self.shorts(other_row, index))
            for sums, weights in zip(pair, woven, strict=True):
                builder.store(self.add_products(builder.load(sums), factors, weights), sums)

    def store(self, target: Any) -> None:
        builder, lanes = self.builder, self.words.count
        order = [n // 8 * 4 + n % 4 + (n & 4) // 4 * lanes for n in range(2 * lanes)]
        for index, pair in enumerate(self.pairs):
            both = builder.shuffle_vector(*map(builder.load, pair), _mask(order))
            units = self.rounded(both)
            slot = builder.bitcast(at(builder, target, 2 * lanes * index), units.type.as_pointer())
            builder.store(units, slot, align=1)

    def weave(self, shorts: Any, others: Any) -> Iterator[Any]:
        """Words with a short of each: for the first four columns of every eight, then the rest."""
        lanes = 2 * self.words.count
        for half in (0, 4):
            order = [n // 8 * 8 + half + n % 8 // 2 + n % 2 * lanes for n in range(lanes)]
            woven = self.builder.shuffle_vector(shorts, others, _mask(order))
            yield self.builder.bitcast(woven, self.words)

    def add_products(self, sums: Any, factors: Any, weights: Any) -> Any:
        """To each word, add the product of the low halves and that of the high halves."""
        builder, lanes = self.builder, self.words.count
        if lanes == 16 and "+avx512vnni" in self.features:
            return call(builder, "llvm.x86.avx512.vpdpwssd.512", sums, factors, weights)
        if "+avx2" in self.features:
            name = "avx512.pmaddw.d.512" if lanes == 16 else "avx2.pmadd.wd"
            shorts = ir.VectorType(_SHORT, 2 * lanes)
            both = (builder.bitcast(one, shorts) for one in (factors, weights))
            return builder.add(sums, call(builder, f"llvm.x86.{name}", *both, result=sums.type))
        for factor, weight in zip(self.halves(factors), self.halves(weights), strict=True):
            sums = builder.add(sums, builder.mul(factor, weight))
        return sums

    def rounded(self, sums: Any) -> Any:
        """To the nearest unit that 16 bits can hold."""
        builder, words = self.builder, sums.type
        units = builder.ashr(builder.add(sums, words(1 << WEIGHT_BITS - 1)), words(WEIGHT_BITS))
        units = call(builder, f"llvm.smin.v{words.count}i32", units, words(0x7FFF))
        units = call(builder, f"llvm.smax.v{words.count}i32", units, words(-0x8000))
        return builder.trunc(units, ir.VectorType(_SHORT, words.count))

    def halves(self, words: Any) -> tuple[Any, Any]:
        builder, half = self.builder, self.words(16)
        return builder.ashr(builder.shl(words, half), half), builder.ashr(words, half)

    def shorts(self, data: Any, index: int) -> Any:
        """A register of them."""
        lanes = 2 * self.words.count
        return load(self.builder, at(self.builder, data, lanes * index), lanes)


def _mask(order: list[int]) -> Any:
    return ir.VectorType(_WORD, len(order))(order)


def block_width(outputs: int, features: list[str], step: int) -> int:
    """As many sums of 32 bits at once as stay in registers: a multiple of `step`."""
    most = 384 if "+avx512bw" in features else 96
    return max(width for width in range(step, most + 1, step) if outputs % width == 0)


def data_of(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """An intrinsic's arguments, with a pointer to the first item in place of each array."""
    return [
        context.make_array(kind)(context, builder, one).data
        if isinstance(kind, types.Array)
        else one
        for kind, one in zip(signature.args, args, strict=True)
    ]


def at(builder: Any, data: Any, index: int) -> Any:
    return builder.gep(data, [_LONG(index)])


def load(builder: Any, data: Any, count: int) -> Any:
    vector = ir.VectorType(data.type.pointee, count)
    return builder.load(builder.bitcast(data, vector.as_pointer()), align=1)


def splat(builder: Any, value: Any, count: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, _LONG(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_WORD, count)(None))


def call(builder: Any, name: str, *args: Any, result: Any = None) -> Any:
    """Call one of LLVM's intrinsics. By default the result has the first argument's type."""
    kind = ir.FunctionType(result or args[0].type, [one.type for one in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _positive(builder: Any, data: Any) -> Any:
    values = load(builder, data, GROUP)
    compare = builder.icmp_signed if values.type.element == _SHORT else builder.icmp_unsigned
    return builder.bitcast(compare(">", values, values.type(None)), _LONG)
