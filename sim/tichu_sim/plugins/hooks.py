"""Give every hook, compiled or not, an address that the engine's loop can call."""

import ctypes
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from numba.core.dispatcher import Dispatcher

from tichu_sim.engine.answers import NO_ANSWER, encode, encode_wish
from tichu_sim.engine.board import player_at, seat_at
from tichu_sim.engine.view.numba_type import view_at
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.dispatcher import allocating, as_part, uncached_part
from tichu_sim.jit.fingerprint import uses_object_mode
from tichu_sim.jit.intrinsics import INT_TO_INT, addresses_of, call_at
from tichu_sim.plugins.scopes import HOST, Scope

Hook: TypeAlias = Callable[[View], Any]

# How Numba calls a function of one int: a status comes back, and the result through a pointer.
_NumbaFunction = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.POINTER(ctypes.c_int64), ctypes.c_void_p, ctypes.c_int64
)


class _LastPythonCall(threading.local):
    """What the last plain-Python hook did; neither objects nor exceptions can cross the loop."""

    answer: Any = None
    error: BaseException | None = None


last_python_call = _LastPythonCall()


class HookEntry(NamedTuple):
    address: int
    owner: object  # keeps the code alive


def is_compiled(function: Any) -> bool:
    return isinstance(function, Dispatcher)


class CompileError(Exception):
    """Numba cannot compile this hook."""

    def __init__(self, hook: str, cause: Exception) -> None:
        self.hook, self.cause = hook, cause


def entries_for(hooks: Mapping[str, Hook], scope: Scope, has_model: bool) -> dict[str, HookEntry]:
    """Hooks from one package are compiled together, so what they share is optimised once."""
    entries: dict[str, HookEntry] = {}
    packages: dict[str, list[tuple[str, Hook]]] = {}
    for name, function in hooks.items():
        if is_compiled(function):
            package = str(function.__module__).partition(".")[0]
            packages.setdefault(package, []).append((name, function))
    for group in packages.values():
        with scope.active():
            for name, entry in _compiled_entries(tuple(group)).items():
                # Python that is called from compiled code needs the bot's modules too.
                if scope is HOST or not uses_object_mode(hooks[name]):
                    entries[name] = entry
    for name in hooks.keys() - entries.keys():
        # A hook that may call another bot's must get its own scope back afterwards.
        function = partial(scope.call, hooks[name]) if has_model else hooks[name]
        entries[name] = _python_entry(function, _encoder_of(name), scope)
    return entries


def _encoder_of(hook: str) -> Callable[[Any], int]:
    return encode_wish if hook == "wish" else encode


@cache
def _compiled_entries(hooks: tuple[tuple[str, Hook], ...]) -> dict[str, HookEntry]:
    with suppress(Exception):  # Numba's errors have no common base
        parts = {name: _by_address(as_part(hook), _encoder_of(name)) for name, hook in hooks}
        return dict(zip(parts, _entries_of(*parts.values()), strict=True))
    # One by one, and in Numba's own way: a hook may call itself, and a wrong one must be named.
    entries = {}
    for name, hook in hooks:
        try:
            (part := _by_address(hook, _encoder_of(name))).compile(INT_TO_INT)
            [entries[name]] = _entries_of(part)
        except Exception as error:
            raise CompileError(name, error) from error
    return entries


@cache
def _by_address(function: Hook, encoder: Callable[[Any], int]) -> Any:
    def hook(address: int) -> int:
        return encoder(function(view_at(address)))

    return uncached_part(hook)


@cache
def base_entry() -> HookEntry:
    """The hook that asks a player's base, which must see its own parameters and weights."""
    return _entries_of(uncached_part(_ask_base))[0]


def _ask_base(address: int) -> int:
    seat = seat_at(address)
    own = seat.player
    seat.player = player_at(own).base
    answer = call_at(player_at(seat.player).hooks[seat.decision], address)
    seat.player = own  # after an exception, `Lineup.blaming` does this
    return answer


def _entries_of(*parts: Any) -> list[HookEntry]:
    find = addresses_of(parts)

    @allocating
    def hooks() -> Any:
        return find()

    return [HookEntry(address, hooks) for address in hooks()]


def _python_entry(function: Hook, encoder: Callable[[Any], int], scope: Scope) -> HookEntry:
    def hook(result: Any, _: Any, address: int) -> int:
        view = View(address)
        try:
            answer = function(view) if scope.is_active else scope.call(function, view)
            last_python_call.answer = answer
            result[0], last_python_call.error = encoder(answer), None
        except BaseException as error:
            # If a rollout's player has just failed, that is the cause worth telling.
            last_python_call.error = last_python_call.error or error
            result[0] = NO_ANSWER
        del view._address
        return 0

    callback = _NumbaFunction(hook)
    # `ctypes.cast` would make a cycle, and a dropped program would run on until a collection.
    return HookEntry(ctypes.c_int64.from_address(ctypes.addressof(callback)).value, callback)
