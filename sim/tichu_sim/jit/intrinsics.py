"""What compiled code needs and Numba lacks: bit instructions, and records by address."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

from tichu_sim.jit.dispatcher import Record

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _intrinsic
INT_TO_INT = types.int64(types.int64)
_FALSE = ir.Constant(ir.IntType(1), 0)


@intrinsic
def popcount(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The index of the lowest set bit; 64 if there is none."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], _FALSE)


@intrinsic
def leading_zeros(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctlz(args[0], _FALSE)


@intrinsic
def address_of(typing: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], cgutils.intp_t)

    return types.int64(record), generate


def record_at(dtype: np.dtype[Any]) -> Callable[[int], Record]:
    """A compiled function that reads an address as a record of this type."""
    kind = from_dtype(dtype)

    @intrinsic
    def at(typing: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(kind))

        return kind(types.int64), generate

    return at


def record_on_stack(dtype: np.dtype[Any]) -> Callable[[], Record]:
    """A compiled function that gives an uninitialised record, valid until its caller returns."""
    kind = from_dtype(dtype)

    @intrinsic
    def on_stack(typing: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            with builder.goto_entry_block():
                slot = builder.alloca(context.get_data_type(kind))
            slot.align = 64
            return slot

        return kind(), generate

    return on_stack


@intrinsic
def copy_record(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.raw_memcpy(builder, args[0], args[1], cgutils.intp_t(target.size), 1)

    return (types.none(target, source), generate) if target == source else None


@intrinsic
def clear_record(typing: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cgutils.memset(builder, args[0], cgutils.intp_t(record.size), 0)

    return types.none(record), generate


@intrinsic
def call_at(typing: Any, address: Any, argument: Any) -> Any:
    """Call the Numba function at an address with one int; its exceptions propagate."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention = context.call_conv
        function_type = convention.get_function_type(types.int64, [types.int64])
        function = builder.inttoptr(args[0], function_type.as_pointer())
        status, result = convention.call_function(
            builder, function, types.int64, [types.int64], [args[1]]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, types.int64), generate


def addresses_of(functions: tuple[Any, ...]) -> Callable[[], tuple[int, ...]]:
    """A compiled function that gives the addresses of these Numba functions, for `call_at`."""

    @intrinsic
    def addresses(typing: Any) -> Any:
        results = [function.get_compile_result(INT_TO_INT) for function in functions]

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            context.add_linking_libs([result.library for result in results])
            found = (context.declare_function(builder.module, one.fndesc) for one in results)
            return cgutils.pack_array(builder, [builder.ptrtoint(f, cgutils.intp_t) for f in found])

        return types.UniTuple(types.int64, len(results))(), generate

    return addresses


def new_record(dtype: np.dtype[Any]) -> Record:
    """A zeroed record whose fields Python too can read as attributes."""
    return np.zeros(1, dtype)[0]


def struct(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


def python_address(record: Record) -> int:
    """The address of a record made by `new_record`."""
    return int(record.base.ctypes.data)
