"""A player: a strategy with values for its parameters, ready for the engine to call."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tichu_sim.errors import InputError
from tichu_sim.plugins.bases import weights_for_base
from tichu_sim.plugins.loading import MAX_NESTING, Loaded, adopt, load
from tichu_sim.plugins.strategy import declared_params, resolve_params
from tichu_sim.plugins.versions import chosen_by, pinned_to, split

if TYPE_CHECKING:
    from tichu_sim.plugins.seating import Player

# By source, the folder of each top-level module that a shipped bot may not find by itself.
Homes: TypeAlias = Mapping[str, Mapping[str, Path]]


@dataclass(frozen=True)
class PlayerSpec:
    """How to build a player in any process."""

    source: str
    params: Mapping[str, float] = field(default_factory=dict)
    player: "PlayerSpec | None" = None
    """Who plays this one's rollouts; None for the strategy's own choice."""
    weights: str | None = None
    """The path of a weights file; None for the strategy's own."""
    borrows: Mapping[str, int] = field(default_factory=dict)
    """The versions of the built-ins that it and its players borrow; by default the newest."""


def load_chain(spec: PlayerSpec, homes: Homes | None = None) -> list[tuple[PlayerSpec, Loaded]]:
    """A strategy, the one that plays its rollouts, and so on. Nothing is compiled.

    Each spec's `borrows` are those that were used for it, by import or to name it.
    """
    chain: list[tuple[PlayerSpec, Loaded]] = []
    borrows: dict[str, int] = {}
    link: PlayerSpec | None = spec
    while link is not None:
        if len(chain) > MAX_NESTING:
            raise InputError(f"{link.source}: its rollouts' players name each other without end.")
        borrows |= link.borrows
        source = pinned_to(chosen_by(link.weights, borrows), link.source) if chain else link.source
        loaded = load(source, borrows, link.weights, (homes or {}).get(source, {}))
        if chain and loaded.command:
            raise InputError(
                f"the program {loaded.strategy.name} cannot play the rollouts of "
                f"{chain[-1][1].strategy.name}: one decision asks its player thousands of "
                "questions, and each would wait for another process. Name a compiled strategy."
            )
        used = loaded.borrows()
        name, number = split(loaded.source)
        if chain and number is not None and split(link.source)[1] is None:
            used[name] = number
        borrows = used | borrows
        chain.append((replace(link, borrows=used), loaded))
        default = loaded.strategy.player
        link = link.player or (PlayerSpec(default) if default else None)
    return chain


def borrows_of(chain: list[tuple[PlayerSpec, Loaded]]) -> dict[str, int]:
    """The first link's version holds. A later link's weights will choose its own again."""
    return {name: number for link, _ in chain[::-1] for name, number in link.borrows.items()}


def build_player(spec: PlayerSpec, homes: Homes | None = None) -> "Player":
    """Load and compile a strategy. Doing it again, with any parameters, compiles nothing."""
    player = None
    for link, loaded in reversed(load_chain(spec, homes)):
        player = _seated(loaded, link.params, link.weights, player)
    assert player is not None
    return player


def player_of(bot: Any) -> "Player":
    """For a `Strategy`, or a class of hooks, that the calling program has made."""
    loaded = adopt(bot)
    named = loaded.strategy.player
    return _seated(loaded, {}, None, build_player(PlayerSpec(named)) if named else None)


def _seated(
    loaded: Loaded, params: Mapping[str, float], file: str | None, model: "Player | None"
) -> "Player":
    from tichu_sim.plugins.programs.program import Program
    from tichu_sim.plugins.seating import Player
    from tichu_sim.plugins.weight_files import load_weights

    strategy, base = loaded.strategy, None
    values = resolve_params(strategy, params)
    weights = load_weights(strategy.name, strategy.weights, file)
    if loaded.base is not None:
        inherited = {name: values[name] for name in declared_params(loaded.base.strategy)}
        shared = weights_for_base(strategy, loaded.base.strategy, file)
        base = _seated(loaded.base, inherited, shared, model)
    program = Program(command) if (command := loaded.command) else None
    return Player(strategy, values, model, weights, loaded.scope, base, program)
