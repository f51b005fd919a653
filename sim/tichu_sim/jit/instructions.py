"""Machine instructions for writing arrays quickly, which Numba lacks."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from tichu_sim.jit.dispatcher import inlined
from tichu_sim.jit.intrinsics import intrinsic

_CACHE_LINE = 64


@inlined
def start_of(array: NDArray[Any]) -> int:
    """The address of an array's first item, signed as the engine's addresses are."""
    return int(np.int64(array.ctypes.data))


@intrinsic
def store_32_bits(typing: Any, address: Any, bits: Any) -> Any:
    """A byte for each of the lowest 32 bits, in a few vector instructions."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags, octets = (ir.VectorType(ir.IntType(width), 32) for width in (1, 8))
        low = builder.bitcast(builder.trunc(args[1], ir.IntType(32)), flags)
        target = builder.inttoptr(args[0], octets.as_pointer())
        builder.store(builder.zext(low, octets), target, align=1)

    return types.none(types.int64, types.int64), generate


@intrinsic
def _prefetch_line(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        write, keep, data = map(cgutils.int32_t, (1, 3, 1))
        builder.call(function, [builder.inttoptr(args[0], cgutils.voidptr_t), write, keep, data])

    return types.none(types.int64), generate


@inlined
def prefetch(address: int, size: int) -> None:
    """Ask for these bytes to be cached. It is only a hint, so any address will do."""
    for offset in range(0, size, _CACHE_LINE):
        _prefetch_line(address + offset)
    _prefetch_line(address + size - 1)
