"""A digest of all that Numba freezes into a compiled function: code, callees and constants."""

import enum
import os
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.typing.templates import builtin_registry

# Packages whose source is hashed whole, so that their functions need no digest of their own.
ROOTS = ("tichu_sim.jit", "tichu_sim.engine")
_VERSIONED = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names}
_PLAIN = (type(None), bool, int, float, complex, str, bytes, np.generic, np.dtype, enum.Enum)
_CODE_SETTINGS = ("NUMBA_BOUNDSCHECK", "NUMBA_OPT", "NUMBA_DEBUGINFO", "NUMBA_LOOP_VECTORIZE")
# Parts of a description: a value whose effect on the compiled code cannot be told, and `objmode`.
_UNKNOWN, _OBJECT_MODE = "<unknown>", "<object mode>"


@cache
def engine_digest() -> str:
    """Changes with the engine's source, with the compiler and with its settings."""
    digest = sha256(f"{sys.version} {numba.__version__} {np.__version__}".encode())
    digest.update(repr([os.environ.get(name) for name in _CODE_SETTINGS]).encode())
    for root in ROOTS:
        for path in sorted(Path(__file__).parents[2].joinpath(*root.split(".")).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def fingerprint(dispatcher: Any) -> str | None:
    """The digest, or None for a function that is not safe to cache."""
    digest = sha256(engine_digest().encode())
    for part in _describe(dispatcher, (), {}):
        if part == _UNKNOWN:
            return None
        digest.update(part.encode(errors="backslashreplace") + b"\0")
    return digest.hexdigest()


def describe_types(kinds: Any) -> list[str]:
    """A type's own name leaves out the order of a named tuple's fields, and an enum's values."""
    if isinstance(kinds, numba.types.Type):
        return [str(kinds), *describe_types(kinds.key)]
    if isinstance(kinds, tuple):
        return [part for kind in kinds for part in describe_types(kind)]
    return list(_describe(kinds, (), {})) if isinstance(kinds, type) else []


@cache
def uses_object_mode(dispatcher: Any) -> bool:
    """Whether a compiled function calls back into Python."""
    return _OBJECT_MODE in _describe(dispatcher, (), {})


def _describe(value: Any, names: tuple[str, ...], seen: dict[Any, int]) -> Iterator[str]:
    """Describe a value that is used by code in which `names` occur."""
    if isinstance(value, (*_PLAIN, numba.types.Type)):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype!r} {value.shape} {sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        for item in value:
            yield from _describe(item, names, seen)
    elif (visit := (id(value), names if isinstance(value, ModuleType) else ())) in seen:
        yield f"again {seen[visit]}"
    else:
        seen[visit] = len(seen)
        yield from _describe_object(value, names, seen)


def _describe_object(value: Any, names: tuple[str, ...], seen: dict[Any, int]) -> Iterator[str]:
    if isinstance(value, Dispatcher):
        yield repr((sorted(value.targetoptions.items()), value.locals))
        yield "" if vars(value).get("_can_compile", True) else str(value.nopython_signatures)
        yield from _describe(value.py_func, (), seen)
    elif isinstance(value, _Intrinsic):
        yield from _describe(value._defn, (), seen)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if not _is_versioned(value.__name__):
            for name in names:
                if not name.startswith("__") and hasattr(value, name):
                    yield name
                    yield from _describe(getattr(value, name), names, seen)
    elif isinstance(value, np.ufunc):
        yield value.__name__
    elif callable(value) and _is_versioned(getattr(value, "__module__", None) or ""):
        yield f"{value.__module__} {getattr(value, '__qualname__', value)}"
    elif isinstance(value, FunctionType):
        yield from _describe_function(value, seen)
    elif isinstance(value, enum.EnumType):
        yield repr(dict(value.__members__))
    elif isinstance(value, type) and issubclass(value, tuple | BaseException):
        yield f"{value.__module__} {value.__qualname__} {getattr(value, '_fields', '')}"
        yield repr(getattr(value, "_field_defaults", ""))
    else:
        yield _UNKNOWN


def _describe_function(function: FunctionType, seen: dict[Any, int]) -> Iterator[str]:
    code = function.__code__
    yield f"{function.__module__} {function.__qualname__} {code.co_firstlineno}"
    names = _names_in(code)
    for cell in function.__closure__ or ():
        yield from _describe(cell.cell_contents, names, seen)
    if _is_in_root(function):
        return  # engine_digest covers the rest
    if "objmode" in names or any(function.__globals__.get(name) is numba.objmode for name in names):
        yield _OBJECT_MODE
    # The whole file counts, since Numba can be extended in more ways than can be followed.
    yield _file_digest(code.co_filename)
    yield from _describe_code(code)
    yield from _describe(function.__defaults__, names, seen)
    for name in names:
        if name in function.__globals__:
            yield name
            yield from _describe(function.__globals__[name], names, seen)
    overloads = _overloads(len(builtin_registry.functions), len(builtin_registry.attributes))
    for key in (function, *names):
        for overload in overloads.get(key, {}).values():
            yield from _describe(overload, (), seen)


@lru_cache(maxsize=1)
def _overloads(*_registered: int) -> dict[Any, dict[CodeType, FunctionType]]:
    """What users and libraries have added by `@overload`, which no call leads to.

    The key is a function of their own, or the name of an attribute or of a function like NumPy's.
    """
    found: dict[Any, dict[CodeType, FunctionType]] = {}
    for template in (*builtin_registry.functions, *builtin_registry.attributes):
        overload = getattr(template, "_overload_func", None)
        if not isinstance(overload, FunctionType) or _is_in_root(overload):
            continue
        if not _is_versioned(overload.__module__ or ""):
            key = getattr(template, "_attr", template.key)
            if not isinstance(key, FunctionType) or _is_versioned(key.__module__ or ""):
                key = getattr(key, "__name__", str(key))
            found.setdefault(key, {}).setdefault(overload.__code__, overload)
    return found


def _is_in_root(function: FunctionType) -> bool:
    return str(function.__module__).startswith(tuple(f"{root}." for root in ROOTS))


def _describe_code(code: CodeType) -> Iterator[str]:
    yield f"{code.co_code.hex()} {code.co_names} {code.co_varnames}"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant)
        else:
            yield repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)


def _names_in(code: CodeType) -> tuple[str, ...]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return tuple(sorted(set(code.co_names).union(*inner)))


def _is_versioned(module: str) -> bool:
    """Whether the module is Python's or the compiler's, and not a user's file of the same name."""
    package = module.partition(".")[0]
    if package not in _VERSIONED:
        return False
    file = getattr(sys.modules.get(package), "__file__", None)
    return file is None or package in ("numba", "numpy", "llvmlite") or _is_pythons(file)


def _is_pythons(file: str) -> bool:
    return file.startswith((sys.base_prefix, sys.base_exec_prefix))


def _file_digest(filename: str) -> str:
    try:
        return sha256(Path(filename).read_bytes()).hexdigest()
    except OSError:
        return ""  # typed at a prompt: the code object is all there is
