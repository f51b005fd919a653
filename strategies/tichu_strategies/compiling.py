"""Decorators for the functions that hooks call. They compile in half the time that `njit` takes.

`njit` also builds an entry from Python, and a copy for each constant that a caller passes. Called
from Python, these functions run uncompiled. They cannot allocate, so they count no references, and
they do not check for a division by zero.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def lean(function: Function) -> Function:
    return _register(function, forceinline=False, **_OPTIONS)


def small(function: Function) -> Function:
    """Always merged into its callers."""
    return _register(function, forceinline=True, **_OPTIONS)


def _register(function: Function, **options: Any) -> Function:
    vars(function)["jit_options"] = options  # for the key under which compiled code is kept
    return cast(Function, register_jitable(**options)(function))
