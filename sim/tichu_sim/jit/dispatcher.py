"""The `kernel` decorator that all compiled engine code uses."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from numba import types
from numba.core.registry import CPUDispatcher

from tichu_sim.jit.cache import CodeCache
from tichu_sim.jit.debugging import keep_compiler_working

keep_compiler_working()

# A NumPy structured scalar: passed by pointer, and read as `deal.actor` in compiled code.
Record: TypeAlias = Any

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime, allocating is a compile error and nothing counts references.
_KERNEL_OPTIONS = {"_nrt": False, "error_model": "numpy", "nogil": True}


class CachedDispatcher(CPUDispatcher):  # type: ignore[misc]
    """A Numba function that is cached on disk, and compiled once for all kinds of integer."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        options = {"nopython": True, "no_cfunc_wrapper": True, **options}
        super().__init__(function, targetoptions=options)
        self._cache = CodeCache(self)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        widened = {name: _widen(kind) for name, kind in dict(kws).items()}
        return super().get_call_template([_widen(kind) for kind in args], widened)


def _widen(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def kernel(function: Function) -> Function:
    """Compile a function of the hot path."""
    return cast(Function, CachedDispatcher(function, forceinline=False, **_KERNEL_OPTIONS))


def inlined(function: Function) -> Function:
    """A kernel that is always merged into its callers, where LLVM would judge it too large."""
    return cast(Function, CachedDispatcher(function, forceinline=True, **_KERNEL_OPTIONS))
