"""What a strategy takes from its base, besides the hooks that it lacks."""

from dataclasses import replace

from tichu_sim.errors import InputError
from tichu_sim.plugins.strategy import Params, Strategy, declared_params


def inheriting(strategy: Strategy, base: Strategy) -> Strategy:
    """Its own parameters come first, so that its hooks find them where `Params` says."""
    own = declared_params(strategy)
    inherited = {name: one for name, one in declared_params(base).items() if name not in own}
    try:
        params = Params(**own, **inherited)
    except InputError as error:
        raise InputError(f"{strategy.name}, with its base {base.name}: {error}") from None
    weights, player = strategy.weights or base.weights, strategy.player or base.player
    return replace(strategy, params=params, weights=weights, player=player)


def weights_for_base(strategy: Strategy, base: Strategy, file: str | None) -> str | None:
    """The file that the strategy plays with, if that is for the base's network too."""
    ours, theirs = strategy.weights, base.weights
    if ours and theirs and replace(ours, file=theirs.file) == theirs:
        return file or ours.file
    return None
