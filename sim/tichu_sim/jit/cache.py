"""Compiled code kept on disk, under a key that covers everything it was compiled from.

Numba's own cache watches only the function's file, so an edited callee would give stale code.
"""

import itertools
import os
import pickle
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import types
from numba.core import bytecode, serialize
from numba.core.caching import NullCache

from tichu_sim.jit.fingerprint import describe_types, fingerprint
from tichu_sim.jit.linking import from_stored, to_stored

# Numba tells functions of one name apart by a counter. Cached code comes from other processes,
# and if two symbols were equal, the linker would silently use one function for both.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))

MOST_BYTES = 500_000_000  # several installations' worth
_DIGEST_SIZE = sha256().digest_size
_listeners: list[Callable[[], object]] = []


@contextmanager
def on_compile(callback: Callable[[], object]) -> Iterator[None]:
    """Call back whenever a function has to be compiled rather than loaded."""
    _listeners.append(callback)
    try:
        yield
    finally:
        _listeners.remove(callback)


@cache
def cache_folder() -> Path | None:
    """The first folder that can be written to, or None: then every start compiles."""
    for folder in _candidate_folders():
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The cache holds code, so a folder that somebody else made is not to be trusted.
            ours = not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid()
            if ours and os.access(folder, os.W_OK):
                return folder
    return None


def _candidate_folders() -> Iterator[Path]:
    if chosen := os.environ.get("TICHU_SIM_CACHE"):
        yield Path(chosen).absolute()
    with suppress(RuntimeError):  # no home folder
        yield Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tichu-sim"
    user = os.getuid() if hasattr(os, "getuid") else "cache"
    yield Path(tempfile.gettempdir()) / f"tichu-sim-{user}"


@cache
def _make_room(folder: Path) -> None:
    """Once in a process, delete the code beyond the limit that was used longest ago."""
    files = []
    for path in folder.glob("*.code"):
        with suppress(OSError):  # another process may be deleting too
            files.append(((stat := path.stat()).st_mtime, stat.st_size, path))
    kept = 0
    for _, size, path in sorted(files, reverse=True):
        if (kept := kept + size) > MOST_BYTES:
            with suppress(OSError):
                path.unlink()


class CodeCache(NullCache):  # type: ignore[misc]
    """The cache of one dispatcher: a checksummed file for each signature."""

    # Pickle finds a class by its module's name. Within this, such names hold for a function.
    at_home: Callable[[Any], AbstractContextManager[Any]] = nullcontext

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if path := self._path(signature, context.codegen()):
            # Whatever is wrong with a cache file, compiling again mends it.
            with suppress(Exception), CodeCache.at_home(self._dispatcher.py_func):
                stored = path.read_bytes()
                digest, data = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
                if sha256(data).digest() == digest:
                    with suppress(OSError):
                        os.utime(path)  # for `_make_room`
                    return from_stored(context, *pickle.loads(data))
        for callback in _listeners:
            callback()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.codegen)
        if path is None or result.lifted or result.library.has_dynamic_globals:
            return
        if isinstance(result.signature.return_type, types.Generator):  # Numba cannot load one
            return
        _make_room(path.parent)
        with CodeCache.at_home(self._dispatcher.py_func):
            data = serialize.dumps(to_stored(result))
        draft = path.with_suffix(f".{secrets.token_hex(4)}")
        try:
            draft.write_bytes(sha256(data).digest() + data)
            draft.replace(path)
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        folder, code = cache_folder(), fingerprint(self._dispatcher)
        if folder is None or code is None:
            return None
        arguments = describe_types(getattr(signature, "args", signature))
        key = sha256(repr((code, str(signature), arguments, codegen.magic_tuple())).encode())
        return folder / f"{self._dispatcher.__name__}-{key.hexdigest()[:32]}.code"
