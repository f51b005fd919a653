"""Optimise compiled code, and turn it into machine code, once: where Python calls it.

Numba does both for every function, and again for the copy of it in each caller, and in their
callers. That is two thirds of the time that it takes to compile small functions in deep layers.
"""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding as llvm
from numba import _dynfunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult, compile_result
from numba.core.environment import lookup_environment

_ENVIRONMENT = "_ZN08NumbaEnv"  # begins the name of a function's pointer to its Python objects
_READS_ENVIRONMENT = re.compile(rf"load .*{_ENVIRONMENT}")
_UNRESOLVED = ".numba.unresolved$"  # and that of a pointer for mutual recursion


class _Pieces(JITCodeLibrary):  # type: ignore[misc]
    """A function and all that it calls, as separate modules of bitcode."""

    _linking_libraries: list[Any]
    _shared_module: Any

    def pieces(self) -> list[bytes]:
        """Each comes once, and after all its callers: the linker drops what nobody has called."""
        found: dict[bytes, None] = {}
        for library in dict.fromkeys(self._linking_libraries):
            self._reload_init.update(library._reload_init)
            for piece in _bitcode_of(library):
                found[piece] = found.pop(piece, None)  # to the end
            self._dynamic_globals += library._dynamic_globals
        return list(found)

    def add_linking_library(self, library: Any) -> None:
        self._linking_libraries.append(library)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        manager, builder = self._codegen._function_pass_manager()
        for function in module.functions:
            if not function.is_declaration:
                manager.run(function, builder)


def _bitcode_of(library: Any) -> list[bytes]:
    if "bitcode" not in vars(library):
        library.bitcode = [library._get_module_for_linking().as_bitcode()]
    return list(library.bitcode)


class Part(_Pieces):
    """Code that only compiled code calls. It never becomes machine code by itself."""

    bitcode: list[bytes]
    environments: tuple[Any, ...] = ()  # those that its code reads, as `print` does
    reads_environment = False

    def add_ir_module(self, module: Any) -> None:
        self.reads_environment |= bool(_READS_ENVIRONMENT.search(str(module)))
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._finalize_dynamic_globals()
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        self.bitcode = [self._final_module.as_bitcode(), *self.pieces()]
        found = _environments_in(self._final_module) if self.reads_environment else []
        for callee in self._linking_libraries:
            if isinstance(callee, Part):
                found += callee.environments
            else:
                found += _environments_in(callee._get_module_for_linking())
        self.environments, self._finalized = tuple(dict.fromkeys(found)), True

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba compiles in its own way, such as a user's `@njit` function."""
        if self._shared_module is None:
            self._shared_module = _linked(llvm.parse_bitcode(self.bitcode[0]), self.bitcode[1:])
            if self.environments:  # such a caller expects them to be in place
                whole = Whole(self.codegen, self.name)
                whole.add_llvm_module(self._shared_module.clone())
                whole.finalize()
        return self._shared_module


class Whole(_Pieces):
    """Code that Python or an address calls, with a private copy of all that it calls."""

    def finalize(self) -> None:
        module = self._final_module
        own = {function.name for function in module.functions if not function.is_declaration}
        _linked(module, self.pieces())
        names = [one.name for one in module.global_variables]
        unresolved = [name for name in names if name.startswith(_UNRESOLVED)]
        own |= {name.removeprefix(_UNRESOLVED) for name in unresolved}
        self._dynamic_globals += unresolved  # addresses in this process, so it is not stored
        for function in module.functions:
            is_counter = function.name.startswith("NRT_")  # Numba prunes those calls by name
            if not (function.is_declaration or is_counter or function.name in own):
                # LLVM may now change its arguments, and the loader takes equal names for one thing.
                function.linkage, function.name = "internal", f"{function.name}.own"
        self._linking_libraries = []
        super().finalize()
        for environment in _environments_in(module):
            self.codegen.set_env(environment.env_name, environment)


def _environments_in(module: Any) -> list[Any]:
    names = (one.name for one in module.global_variables if one.name.startswith(_ENVIRONMENT))
    return [found for name in names if (found := lookup_environment(name)) is not None]


def _linked(module: Any, pieces: list[bytes]) -> Any:
    for piece in pieces:
        module.link_in(llvm.parse_bitcode(piece))
    return module


class WholeCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = Whole(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _no_collecting():
            return super().compile_extra(function)


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Numba makes millions of objects that last, and Python would search them all for garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class PartCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        if function.__code__.co_exceptiontable:  # a `with` block may need an entry from Python
            return super().compile_extra(function)
        flags, context = self.state.flags, self.state.targetctx
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        self.state.library = Part(context.codegen(), function.__qualname__)
        result = super().compile_extra(function)
        result.library.finalize()
        result = _with_entry(result)
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


def _with_entry(result: Any) -> Any:
    """Numba knows a function by its entry from Python. This one, like Numba's own, is never run."""
    module, name = result.fndesc.lookup_module(), result.fndesc.qualname
    entry = _dynfunc.make_function(module, name, "", 0, result.environment, (result.library,))
    return result._replace(entry_point=entry)


def to_stored(result: Any) -> tuple[Any, ...]:
    """What `from_stored` needs, in a form that can be pickled."""
    if not isinstance(part := result.library, Part):
        return False, *result._reduce()
    result.fndesc.typemap = result.fndesc.calltypes = None
    environments = tuple(one for one in part.environments if one.can_cache())
    known = {name: getattr(result, name) for name in ("fndesc", "environment", "signature")}
    return True, part.bitcode, environments, part._reload_init, known


def from_stored(context: Any, is_part: bool, *stored: Any) -> Any:
    if not is_part:
        return CompileResult._rebuild(context, *stored)
    part = Part(context.codegen(), "stored")
    part.bitcode, part.environments, part._reload_init, known = stored
    part._finalized = True
    for prepare in part._reload_init:  # such as starting the threads of a parallel loop
        prepare()
    result = compile_result(target_context=context, library=part, objectmode=False, **known)
    return _with_entry(result)
