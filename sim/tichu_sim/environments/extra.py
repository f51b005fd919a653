"""The way to the PettingZoo environment, which can be imported without PettingZoo."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from tichu_sim.engine.rules import RulesLike
from tichu_sim.environments.core import Core, Opponent

if TYPE_CHECKING:
    from tichu_sim.environments.aec import TichuEnv


def aec_env(
    *,
    opponents: Mapping[int, Opponent] | None = None,
    rules: RulesLike = "official",
    render_mode: Literal["ansi", "human"] | None = None,
) -> "TichuEnv":
    """A PettingZoo AEC environment whose episodes are deals. See docs/environments.md.

    `opponents` are strategies by seat; each other seat is an agent, such as "player_0".
    """
    if find_spec("pettingzoo") is None:
        raise ModuleNotFoundError(
            "aec_env needs PettingZoo. Install tichu-sim with its extra `env`: in its folder, "
            'run pip install ".[env]". BatchEnv works without it.',
            name="pettingzoo",
        )
    from tichu_sim.environments.aec import TichuEnv

    return TichuEnv(Core(1, opponents, rules), render_mode)
