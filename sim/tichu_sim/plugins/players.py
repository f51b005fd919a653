"""A player: a strategy with values for its parameters, ready for the engine to call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tichu_sim.errors import InputError
from tichu_sim.plugins.loading import load_strategy

if TYPE_CHECKING:
    from tichu_sim.plugins.seating import Player

MAX_NESTING = 4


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


def build_player(spec: PlayerSpec, depth: int = 0) -> "Player":
    """Load and compile a strategy. Doing it again, with any parameters, compiles nothing."""
    from tichu_sim.plugins.seating import Player
    from tichu_sim.plugins.weight_files import load_weights

    if depth > MAX_NESTING:
        raise InputError(f"{spec.source}: its rollouts' players name each other without end.")
    strategy = load_strategy(spec.source)
    model = spec.player or (PlayerSpec(strategy.player) if strategy.player else None)
    weights = load_weights(strategy.name, strategy.weights, spec.weights)
    return Player(strategy, spec.params, build_player(model, depth + 1) if model else None, weights)
