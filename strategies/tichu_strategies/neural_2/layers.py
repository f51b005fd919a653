"""A network's layers in 16-bit fixed point, written for the vector units.

Sums of whole numbers do not depend on their order, so all machines get the same bits, whichever
instructions they have. Nothing here checks an array's length.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# The bits after the binary point, of a weight, of a unit's output and of a row's input.
WEIGHT_BITS, UNIT_BITS, INPUT_BITS = 12, 10, 4
GROUP = 64  # the inputs whose signs are tested at once

_SHORT, _WORD, _LONG = (ir.IntType(bits) for bits in (16, 32, 64))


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
            block = block_width(outputs, features)
            words = ir.VectorType(_WORD, 16 if "+avx512bw" in features else 8)
            for first in range(0, outputs, block):
                sums = _Sums(builder, features, words, [])
                sums.begin(at(builder, start, first), block, start_bits)
                for group in range(0, inputs, GROUP):
                    values = at(builder, source, group)
                    with each_bit(builder, _positive(builder, values)) as index:
                        row = builder.mul(builder.add(index, _LONG(group)), _LONG(outputs))
                        weights = builder.gep(at(builder, matrix, first), [row])
                        sums.add(builder.load(builder.gep(values, [index])), weights)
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


class _Sums(NamedTuple):
    """A block of outputs, in registers of 32-bit words.

    A word of weights holds two neighbouring columns. So that no lanes need shuffling, the sums of
    the even columns are kept apart from those of the odd ones.
    """

    builder: Any
    features: list[str]
    words: Any  # a register's type
    pairs: list[list[Any]]

    def begin(self, start: Any, width: int, bits: int) -> None:
        builder, shift = self.builder, self.words(WEIGHT_BITS + UNIT_BITS - bits)
        for index in range(width // (2 * self.words.count)):
            halves = self.halves(builder.load(self.register(start, index), align=1))
            self.pairs.append(
                [cgutils.alloca_once_value(builder, builder.shl(half, shift)) for half in halves]
            )

    def add(self, value: Any, row: Any) -> None:
        builder = self.builder
        factor = builder.zext(value, _WORD)
        if value.type.width == 8:
            factor = builder.shl(factor, _WORD(UNIT_BITS - INPUT_BITS))
        low = splat(builder, factor, self.words.count)
        factors = low, builder.shl(low, self.words(16))
        for index, pair in enumerate(self.pairs):
            weights = builder.load(self.register(row, index), align=1)
            for sums, one in zip(pair, factors, strict=True):
                builder.store(self.add_products(builder.load(sums), one, weights), sums)

    def store(self, target: Any) -> None:
        builder, words = self.builder, self.words
        for index, pair in enumerate(self.pairs):
            even, odd = (self.rounded(builder.load(sums)) for sums in pair)
            both = builder.or_(builder.and_(even, words(0xFFFF)), builder.shl(odd, words(16)))
            builder.store(both, self.register(target, index), align=1)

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
        builder, words = self.builder, self.words
        units = builder.ashr(builder.add(sums, words(1 << WEIGHT_BITS - 1)), words(WEIGHT_BITS))
        units = call(builder, f"llvm.smin.v{words.count}i32", units, words(0x7FFF))
        return call(builder, f"llvm.smax.v{words.count}i32", units, words(-0x8000))

    def halves(self, words: Any) -> tuple[Any, Any]:
        builder, half = self.builder, self.words(16)
        return builder.ashr(builder.shl(words, half), half), builder.ashr(words, half)

    def register(self, shorts: Any, index: int) -> Any:
        return at(self.builder, self.builder.bitcast(shorts, self.words.as_pointer()), index)


def block_width(outputs: int, features: list[str]) -> int:
    """As many sums of 32 bits at once as stay in registers."""
    most = 384 if "+avx512bw" in features else GROUP
    return max(width for width in range(GROUP, most + 1, GROUP) if outputs % width == 0)


@contextmanager
def each_bit(builder: Any, bits: Any) -> Iterator[Any]:
    """A loop over the places of the bits that are set."""
    left = cgutils.alloca_once_value(builder, bits)
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    bits = builder.load(left)
    builder.cbranch(cgutils.is_not_null(builder, bits), body, end)
    builder.position_at_end(body)
    yield builder.cttz(bits, cgutils.true_bit)
    builder.store(builder.and_(bits, builder.sub(bits, _LONG(1))), left)
    builder.branch(test)
    builder.position_at_end(end)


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
