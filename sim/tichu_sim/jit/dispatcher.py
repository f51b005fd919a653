"""The decorators for compiled code: the engine's, and the functions that hooks call."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, TypeAlias, TypeVar, cast

from numba import types
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

from tichu_sim.jit.cache import CodeCache
from tichu_sim.jit.debugging import keep_compiler_working
from tichu_sim.jit.linking import PartCompiler, WholeCompiler

keep_compiler_working()

# A NumPy structured scalar: passed by pointer, and read as `deal.actor` in compiled code.
Record: TypeAlias = Any

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime, allocating is a compile error and nothing counts references.
_KERNEL_OPTIONS = {"_nrt": False, "error_model": "numpy", "nogil": True}
# The `jit_options` of an `overload`.
AS_PART: dict[str, Any] = {"pipeline_class": PartCompiler, "no_cfunc_wrapper": True}


class CachedDispatcher(CPUDispatcher):  # type: ignore[misc]
    """A Numba function that is cached on disk. Compiled code calls its `part` instead."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._options = {"nopython": True, "no_cfunc_wrapper": True, **options}
        super().__init__(function, targetoptions=self._options, pipeline_class=WholeCompiler)
        self._cache = CodeCache(self)

    @cached_property
    def part(self) -> "_PartDispatcher":
        return _PartDispatcher(self.py_func, self._options)

    @property
    def is_compiling(self) -> bool:
        """By this, Numba knows that a call is recursive."""
        return bool(self._compiling_counter or self.part.is_compiling)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return self.part.get_call_template(args, kws)

    def get_overload(self, signature: Any) -> Any:
        return self.part.get_overload(signature)


class _PartDispatcher(CPUDispatcher):  # type: ignore[misc]
    """It is compiled once for all kinds of integer."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        options = {**options, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=PartCompiler)
        self._cache = CodeCache(self)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        widened = {name: _widen(kind) for name, kind in dict(kws).items()}
        return super().get_call_template([_widen(kind) for kind in args], widened)


def uncached_part(function: Callable[..., Any]) -> Any:
    """A function that only compiled code calls, and that is stored only within its caller."""
    return CPUDispatcher(function, {}, {"nopython": True}, PartCompiler)


@cache
def as_part(function: Any) -> Any:
    """A user's `@njit` function for a caller that is compiled, which must not be itself."""
    is_plain = type(function) is CPUDispatcher and function._compiler.pipeline_class is Compiler
    if not is_plain or function.overloads or function.stats.cache_path:
        return function
    return CPUDispatcher(function.py_func, function.locals, function.targetoptions, PartCompiler)


def _widen(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing. It takes less time than `njit` does."""
    return cast(Function, CachedDispatcher(function, forceinline=False, **_KERNEL_OPTIONS))


def allocating(function: Function) -> Function:
    """Like `kernel`, for a function that makes arrays or calls one that does."""
    return cast(Function, CachedDispatcher(function, forceinline=False, _nrt=True))


def inlined(function: Function) -> Function:
    """A kernel that is always merged into its callers, where LLVM would judge it too large."""
    return cast(Function, CachedDispatcher(function, forceinline=True, **_KERNEL_OPTIONS))
