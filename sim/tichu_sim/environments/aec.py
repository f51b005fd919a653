"""The PettingZoo environment. Only `extra.py` imports this, since PettingZoo is optional."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from tichu_sim.environments import stepping
from tichu_sim.environments.actions import ACTION_COUNT, ACTION_NAMES, read_action
from tichu_sim.environments.chosen_hands import fill_hands, read_hands
from tichu_sim.environments.core import Core
from tichu_sim.environments.observations import (
    HIGHEST,
    LOWEST,
    OBSERVATION_FIELDS,
    OBSERVATION_SIZE,
)
from tichu_sim.environments.partial_actions import refusal
from tichu_sim.environments.rendering import render_deal
from tichu_sim.errors import InputError, did_you_mean

_OPTIONS = ("hands", "deal")


class TichuEnv(AECEnv):  # type: ignore[misc]
    """An episode is a deal. The agents are the seats that no opponent holds."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "tichu_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }
    action_names = ACTION_NAMES
    observation_fields = OBSERVATION_FIELDS
    observation_size = OBSERVATION_SIZE

    def __init__(self, core: Core, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode is 'ansi', 'human' or None, not {render_mode!r:.60}.")
        self.render_mode, self._core = render_mode, core
        self._agents_by_seat = {seat: f"player_{seat}" for seat in core.agent_seats}
        self._seats = {agent: seat for seat, agent in self._agents_by_seat.items()}
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.agent_selection = self.possible_agents[0]
        self.action_spaces = {agent: spaces.Discrete(ACTION_COUNT) for agent in self._seats}
        self.observation_spaces = {agent: _observation_space() for agent in self._seats}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._core.require_deal()
        return super().agent_iter(max_iter)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Begin the seed's first deal, or else the next. The options are `hands` and `deal`."""
        core, options = self._core, _known({} if options is None else options)
        chosen = None if options.get("hands") is None else read_hands(options["hands"])
        core.number_deals(seed, options.get("deal"))
        slot = core.slots[0]
        hands = None if chosen is None else fill_hands(chosen, slot["seed"], slot["number"])
        with core.playing():
            if hands is None:
                stepping.begin(core.board, slot)
            else:
                stepping.begin_with(core.board, slot, hands)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self._agents_by_seat[stepping.asked_seat(slot)]
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        core = self._core
        core.require_deal()
        if not self.agents:
            raise RuntimeError("the deal is over: call reset() first.")
        if self.terminations[self.agent_selection]:
            if action is not None:
                raise InputError(f"the deal is over, so the action is None, not {action!r:.60}.")
            self._was_dead_step(action)
            return
        with core.playing():
            seat = stepping.act_if_legal(*core.addresses, read_action(action))
        if seat == stepping.REFUSED:
            raise InputError(f"{self.agent_selection}: {refusal(core.slots[0].partial, action)}")
        if seat == stepping.NOBODY:
            self._end_deal()
        else:
            self.agent_selection = self._agents_by_seat[seat]
        if self.render_mode == "human":
            self.render()

    def _end_deal(self) -> None:
        slot = self._core.slots[0]
        score = tuple(slot["deal"]["score"].tolist())
        for agent, seat in self._seats.items():
            self.rewards[agent] = stepping.reward_of(slot, seat)
            self.terminations[agent], self.infos[agent] = True, {"score": score}
        self._accumulate_rewards()

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        """What this agent knows. Its mask is empty unless it is the one to act."""
        core = self._core
        core.require_deal()
        if agent not in self._seats:
            raise InputError(f"unknown agent {agent!r:.60}. They are: {', '.join(self._seats)}.")
        observation, mask = np.empty(OBSERVATION_SIZE, np.int8), np.empty(ACTION_COUNT, np.int8)
        stepping.show_seat(*core.addresses, self._seats[agent], observation, mask)
        return {"observation": observation, "action_mask": mask}

    def render(self) -> str | None:
        """The deal as the agent to act knows it: printed in the mode "human", or else returned."""
        self._core.require_deal()
        text = render_deal(self._core, self._core.slots[0])
        if self.render_mode != "human":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release; PettingZoo demands this beside `render`."""


def _observation_space() -> Any:
    return spaces.Dict(
        observation=spaces.Box(LOWEST, HIGHEST, dtype=np.int8),
        action_mask=spaces.Box(0, 1, (ACTION_COUNT,), np.int8),
    )


def _known(options: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict with 'hands' or 'deal', not {options!r:.60}.")
    for key in options:
        if key not in _OPTIONS:  # no error: PettingZoo's own test passes an unknown one
            hint = did_you_mean(str(key), _OPTIONS)
            warnings.warn(f"reset ignores the option {key!r}. {hint}", stacklevel=3)
    return options
