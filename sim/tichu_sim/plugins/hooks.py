"""Give every hook, compiled or not, an address that the engine's loop can call."""

import ctypes
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from numba import types
from numba.core.dispatcher import Dispatcher

from tichu_sim.engine.answers import NO_ANSWER, encode, encode_wish
from tichu_sim.engine.board import player_at, seat_at
from tichu_sim.engine.view.numba_type import view_at
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.dispatcher import CachedDispatcher
from tichu_sim.jit.fingerprint import uses_object_mode
from tichu_sim.jit.intrinsics import call_at
from tichu_sim.plugins.scopes import HOST, Scope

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


def entry_for(
    function: Callable[[View], Any], hook: str, scope: Scope, has_model: bool
) -> HookEntry:
    encoder = encode_wish if hook == "wish" else encode
    if is_compiled(function):
        with scope.active():
            entry = _compiled_entry(function, encoder)
            # Python that is called from compiled code needs the bot's modules too.
            if scope is HOST or not uses_object_mode(function):
                return entry
    # A hook that may call another bot's must get its own scope back afterwards.
    return _python_entry(partial(scope.call, function) if has_model else function, encoder, scope)


@cache
def _compiled_entry(function: Callable[[View], Any], encoder: Callable[[Any], int]) -> HookEntry:
    def hook(address: int) -> int:
        return encoder(function(view_at(address)))

    return _compile(hook)


@cache
def base_entry() -> HookEntry:
    """The hook that asks a player's base, which must see its own parameters and weights."""
    return _compile(_ask_base)


def _ask_base(address: int) -> int:
    seat = seat_at(address)
    own = seat.player
    seat.player = player_at(own).base
    answer = call_at(player_at(seat.player).hooks[seat.decision], address)
    seat.player = own  # after an exception, `Lineup.blaming` does this
    return answer


def _compile(hook: Callable[[int], int]) -> HookEntry:
    dispatcher = CachedDispatcher(hook, no_cpython_wrapper=True)
    dispatcher.compile(types.int64(types.int64))
    (result,) = dispatcher.overloads.values()
    return HookEntry(
        result.library.get_pointer_to_function(result.fndesc.llvm_func_name), dispatcher
    )


def _python_entry(
    function: Callable[[View], Any], encoder: Callable[[Any], int], scope: Scope
) -> HookEntry:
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
