"""With NUMBA_DISABLE_JIT=1, a user's functions run as Python. Ours must stay compiled."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import config, event

_config: Any = config
_IS_DISABLED = _config.DISABLE_JIT


class _Switch(event.Listener):  # type: ignore[misc]
    """Numba builds much of its own library with `njit`, at the moment when it is needed."""

    depth = 0

    def on_start(self, _: object) -> None:
        self.depth += 1
        _config.DISABLE_JIT = 0

    def on_end(self, _: object) -> None:
        self.depth -= 1
        _config.DISABLE_JIT = 0 if self.depth > 0 else _IS_DISABLED


_switch = _Switch()


def keep_compiler_working() -> None:
    if _IS_DISABLED:
        event.register("numba:compiler_lock", _switch)


@contextmanager
def jit_enabled() -> Iterator[None]:
    """Around the import of functions that must be compiled."""
    if not _IS_DISABLED:
        yield
        return
    _switch.on_start(None)
    try:
        yield
    finally:
        _switch.on_end(None)
