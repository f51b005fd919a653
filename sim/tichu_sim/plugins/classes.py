"""Make a `Strategy` of a class, or of an object, whose methods are named as the hooks."""

import inspect
from collections.abc import Callable, Collection
from copy import deepcopy
from os import PathLike
from typing import Any

from tichu_sim.errors import InputError
from tichu_sim.plugins.strategy import HOOKS, Params, Strategy, accepts
from tichu_sim.plugins.weights import Weights

# A class may have `weights`, say, of its own. An attribute is a setting only if it has this type.
_SETTINGS: dict[str, Any] = {
    "name": str,
    "description": str,
    "params": Params,
    "weights": Weights,
    "player": str | PathLike,
    "files": str | Collection,
    "base": object,
}


def is_bot(found: object) -> bool:
    if inspect.ismodule(found) or found is Strategy:
        return False
    return isinstance(found, Strategy) or any(hasattr(found, name) for name in (*HOOKS, "base"))


def as_strategy(bot: Any) -> Strategy:
    """A class is called for each seat and deal. An object is copied for each."""
    if type(bot) is Strategy:
        return bot
    kind = bot if isinstance(bot, type) else type(bot)
    given = _settings_of(bot)
    hooks = {hook: _hook_of(bot, kind, hook) for hook in HOOKS}
    if any(map(_is_method, hooks.values())):
        hooks = _with_instances(bot, kind, hooks)
    given["description"] = given.get("description") or _summary_of(kind)
    return Strategy(**{"name": kind.__name__, **given, **hooks})


def _settings_of(bot: Any) -> dict[str, Any]:
    found = {name: getattr(bot, name, None) for name in _SETTINGS}
    return {name: one for name, one in found.items() if isinstance(one, _SETTINGS[name])}


def _summary_of(kind: type) -> str:
    about = (kind.__doc__ or "").strip()
    return "" if about.startswith(f"{kind.__name__}(") else about.partition("\n")[0]  # a dataclass


def _is_method(hook: Any) -> bool:
    return (
        hook is not None and accepts(hook, 2) and (not accepts(hook, 1) or _begins_with_self(hook))
    )


def _begins_with_self(function: Any) -> bool:
    return inspect.isfunction(function) and function.__code__.co_varnames[:1] == ("self",)


def _hook_of(bot: Any, kind: type, hook: str) -> Any:
    """A function of a view, or of an instance and a view; or None."""
    is_subclass = issubclass(kind, Strategy)
    if bot is not kind and callable(own := getattr(bot, "__dict__", {}).get(hook)):
        return own
    if is_subclass and bot is not kind and kind.__dataclass_fields__[hook].default:  # type: ignore[attr-defined]
        return None  # a field, which was given None
    if not callable(found := getattr(kind, hook, None)):
        return None
    if _is_method(found):
        if hasattr(found, "py_func"):
            raise InputError(
                f"{kind.__name__}.{hook}: @njit cannot compile a method. Remove it, or make the "
                "hook a @staticmethod without self."
            )
        return found
    if accepts(found, 1) and not _begins_with_self(found):
        return found
    if is_subclass:
        return None  # a subclass has always been free to use the name for something else
    raise InputError(f"{kind.__name__}.{hook} must be a method: `def {hook}(self, view)`.")


def _with_instances(bot: Any, kind: type, hooks: dict[str, Any]) -> dict[str, Any]:
    from tichu_sim.plugins.instances import Instances  # it needs the compiler

    instances = Instances(_maker(bot, kind))
    # A method that the object has passed to `Strategy` must share its notes with the others.
    unbound = {
        hook: one.__func__ if inspect.ismethod(one) and one.__self__ is bot is not kind else one
        for hook, one in hooks.items()
    }
    return {hook: instances.hook(one) if _is_method(one) else one for hook, one in unbound.items()}


def _maker(bot: Any, kind: type) -> Callable[[], Any]:
    if bot is not kind:
        shared = {id(one): one for one in _settings_of(bot).values()}
        try:
            deepcopy(bot, dict(shared))
        except Exception as error:
            raise InputError(
                f"each seat gets a copy of the {kind.__name__} for each deal, and it cannot be "
                f"copied: {error}. Write `strategy = {kind.__name__}`, without the parentheses."
            ) from error
        return lambda: deepcopy(bot, dict(shared))
    if accepts(kind, 0):
        return kind
    if kind.__init__ is Strategy.__init__:
        return lambda: kind(getattr(kind, "name", kind.__name__))
    raise InputError(
        f"{kind.__name__} needs arguments, and gets none. Give them defaults, or write "
        f"`strategy = {kind.__name__}(...)`: each seat then gets a copy of that for each deal."
    )
