"""A policy that was trained in an environment, as a strategy."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.deal import THREE_CARDS, gift_in
from tichu_sim.engine.view.numba_type import seat_of
from tichu_sim.engine.view.seat_view import View
from tichu_sim.environments.actions import ACTION_COUNT, read_action
from tichu_sim.environments.observations import OBSERVATION_SIZE, write_mask, write_observation
from tichu_sim.environments.partial_actions import (
    PARTIAL_ACTION,
    UNFINISHED,
    allows,
    extend_partial,
    open_partial,
    refusal,
)
from tichu_sim.errors import InputError
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.plugins.strategy import HOOKS, Strategy

Policy: TypeAlias = Callable[[NDArray[np.int8], NDArray[np.bool_]], Any]


def policy_strategy(name: str, policy: Policy) -> Strategy:
    """A strategy that leaves every decision to `policy(observation, mask)`.

    The policy returns an action, or an array with a weight for each action. Then a legal one is
    drawn from the seat's own random stream, so that results repeat.
    """
    if not callable(policy):
        raise InputError(f"{name}: a policy is a function of an observation and a mask.")

    def decide(view: View) -> Any:
        partial, answer = new_record(PARTIAL_ACTION), UNFINISHED
        _open(view, partial)
        while answer == UNFINISHED:
            observation, mask = np.empty(OBSERVATION_SIZE, np.int8), np.empty(ACTION_COUNT, bool)
            _show(view, partial, observation, mask)
            legal = mask.nonzero()[0]
            action = _action(policy(observation, mask), legal, view, partial)
            answer = _extend(view, partial, action)
        return [gift_in(answer, gift) for gift in range(3)] if answer >= THREE_CARDS else answer

    hooks: dict[str, Any] = dict.fromkeys(HOOKS, decide)
    return Strategy(name, **hooks)


def _action(given: Any, legal: NDArray[np.intp], view: View, partial: Record) -> int:
    if np.ndim(given):
        return _draw(np.asarray(given, np.float64), legal, view)
    if not allows(partial, action := read_action(given)):
        raise InputError(refusal(partial, given))
    return action


def _draw(weights: NDArray[np.float64], legal: NDArray[np.intp], view: View) -> int:
    if weights.shape != (ACTION_COUNT,):
        raise InputError(
            f"a policy's weights have the shape ({ACTION_COUNT},), not {weights.shape}."
        )
    sums = weights[legal].cumsum()
    if not (weights[legal].min() >= 0 and 0 < sums[-1] < np.inf):
        raise InputError(
            "a policy's weights for the legal actions must be finite, not negative, and not all 0."
        )
    return int(legal[np.searchsorted(sums / sums[-1], view.random(), side="right")])


@kernel
def _open(view: Any, partial: Record) -> None:
    open_partial(partial, seat_of(view))


@kernel
def _show(view: Any, partial: Record, observation: NDArray[Any], mask: NDArray[Any]) -> None:
    write_observation(observation, seat_of(view), partial)
    write_mask(mask, partial)


@kernel
def _extend(view: Any, partial: Record, action: int) -> int:
    return extend_partial(partial, seat_of(view), action)
