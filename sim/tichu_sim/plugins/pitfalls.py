"""Warnings of bots that load and play, but probably not as their authors meant."""

import inspect
import re
from collections import deque
from pathlib import Path

from tichu_sim.plugins.loading import Loaded, is_path
from tichu_sim.plugins.players import PlayerSpec

_USES_ITS_PLAYER = re.compile(rb"suggest|shortlist|rollout\b|likely_layouts|tichu_strategies")


def warning_about(spec: PlayerSpec, loaded: Loaded) -> str | None:
    return " ".join(filter(None, (_idle_player(spec, loaded), _shared_notes(loaded)))) or None


def _idle_player(spec: PlayerSpec, loaded: Loaded) -> str | None:
    """`player=` reads like "play as this one", and does nothing of the kind."""
    strategy = loaded.strategy
    player = spec.player.source if spec.player else strategy.player
    if player is None or strategy.base is not None or not is_path(loaded.source):
        return None
    if any(_USES_ITS_PLAYER.search(file.read_bytes()) for file in loaded.code()):
        return None
    named, where = Path(player).name, "beside its command" if loaded.command else "in its file"
    return (
        f"{strategy.name} has player={named!r}, which only plays rollouts, and its code asks for "
        f"none. To play as {named} wherever it has no hook, write base={named!r} {where}."
    )


def _shared_notes(loaded: Loaded) -> str | None:
    """An empty container is there to be filled, and a class's own is one for the whole table."""
    bot = getattr(loaded.module, "strategy", None)
    kind = bot if isinstance(bot, type) else type(bot)
    init = inspect.getattr_static(kind, "__init__")
    assigned = init.__code__.co_names if inspect.isfunction(init) else ()
    for name, value in inspect.getmembers_static(kind):
        is_empty = isinstance(value, list | dict | set | deque) and not value
        if is_empty and not name.startswith("__") and name not in assigned:
            return (
                f"{kind.__name__}.{name} is shared by all seats and deals, so notes in it would "
                f"show a seat hidden cards. Unless it is a cache, set self.{name} in __init__."
            )
    return None
