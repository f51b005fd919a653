"""The PettingZoo environment. Only `extra.py` imports this, since PettingZoo is optional."""

import textwrap
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from tichu_sim.engine.cards import DECK, DECK_SIZE, Cards
from tichu_sim.engine.legal import HAND_SIZE
from tichu_sim.engine.notation import format_cards, parse_groups
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.state import HOOK_NAMES, OVER, SEATS
from tichu_sim.environments import stepping
from tichu_sim.environments.actions import ACTION_COUNT, ACTION_NAMES, read_action
from tichu_sim.environments.core import Core
from tichu_sim.environments.observations import (
    HIGHEST,
    LOWEST,
    OBSERVATION_FIELDS,
    OBSERVATION_SIZE,
)
from tichu_sim.environments.partial_actions import describe_legal_actions, refusal
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.jit.dispatcher import Record
from tichu_sim.records.named_deal import NamedDeal
from tichu_sim.viewer.frames import frames_of
from tichu_sim.viewer.scoresheet import CALLS
from tichu_sim.viewer.transcript import transcript

_OPTIONS = ("hands", "deal")
_FIRST_CARDS = 8
_WIDTH = 80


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
        chosen = None if options.get("hands") is None else _read_hands(options["hands"])
        core.number_deals(seed, options.get("deal"))
        slot = core.slots[0]
        hands = None if chosen is None else _fill_hands(chosen, slot["seed"], slot["number"])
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
        if self.truncations[self.agent_selection]:  # by a wrapper; no deal goes on without a seat
            self.truncations.update(dict.fromkeys(self.agents, True))
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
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
        text = _render_deal(self._core, self._core.slots[0])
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


def _read_hands(hands: Any) -> list[Cards]:
    """The cards chosen for each seat, from text, ints, or None for no cards."""
    hands = hands.tolist() if isinstance(hands, np.ndarray) else hands
    if isinstance(hands, str | bytes) or not isinstance(hands, Sequence) or len(hands) != SEATS:
        raise InputError(f"hands must be a list with an entry for each seat, not {hands!r:.60}.")
    try:
        texts = [h if isinstance(h, str) else "" if h is None else format_cards(h) for h in hands]
        chosen = parse_groups(texts)
    except InputError as error:
        raise InputError(f"hands: {error}") from None
    for seat, cards in enumerate(chosen):
        if (count := cards.bit_count()) > HAND_SIZE:
            raise InputError(f"hands[{seat}]: a hand has at most {HAND_SIZE} cards, not {count}.")
    return chosen


def _fill_hands(chosen: Sequence[Cards], seed: int, number: int) -> NDArray[np.int64]:
    """A row of first eights, and a row of whole hands. A seat gets its chosen cards first."""
    generator = np.random.default_rng([seed, number])

    def shuffled(cards: Cards) -> list[Cards]:
        bits = generator.permutation(DECK_SIZE).tolist()
        return [1 << bit for bit in bits if cards >> bit & 1]

    rest, hands = shuffled(DECK ^ sum(chosen)), np.zeros((2, SEATS), np.int64)
    for seat, cards in enumerate(chosen):
        hand = shuffled(cards) + [rest.pop() for _ in range(HAND_SIZE - cards.bit_count())]
        hands[:, seat] = sum(hand[:_FIRST_CARDS]), sum(hand)
    return hands


def _render_deal(core: Core, slot: Record) -> str:
    """What the asked seat knows, and its choices. Once the deal is over, all of it."""
    deal = slot.deal
    named = NamedDeal(f"Deal {slot.number}", DealRecord.of(deal, core.rules), core.names)
    if deal.decision == OVER:
        return transcript(named, frames_of(named), None)
    seat, now = int(deal.actor), deal.table.now
    frames = frames_of(named, seat) if now.exchanged else []
    past = transcript(named, frames, seat).rstrip()
    calls = [f"{named.who(by)} has called {CALLS[c]}." for by, c in enumerate(now.calls) if c]
    lines = [*calls, *_question(named.who(seat), slot)]
    wrapped = (textwrap.fill(line, _WIDTH, subsequent_indent="  ") for line in lines)
    return "\n".join([past, "", *wrapped])


def _question(who: str, slot: Record) -> list[str]:
    deal, partial = slot.deal, slot.partial
    chosen = [
        f"{format_cards(card)} to {(deal.actor + step) & 3}"
        for step, card in enumerate(partial.gifts[: partial.gift_count], start=1)
    ]
    if shape := partial["shape"]:
        chosen = [ACTION_NAMES[shape], *format_cards(partial.cards).split()]
    return [
        f"{who} holds {format_cards(deal.hands[deal.actor])}",
        f"To decide: {HOOK_NAMES[deal.decision]}",
        *([f"Chosen so far: {', '.join(chosen)}"] if chosen else []),
        f"Actions: {describe_legal_actions(partial)}",
    ]
