"""The state of one who writes a buffer, and how an option's worth gets into it."""

import math

import numpy as np

from tichu_sim.engine.board import (
    answer_question,
    board_on_stack,
    fork,
    play_out,
    pose_question,
)
from tichu_sim.engine.scoring import team_of
from tichu_sim.engine.state import INT, MAX_PLAYS
from tichu_sim.engine.streams import STREAM
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import struct
from tichu_sim.studies.train.rollout_buffer import POINTS_PER_UNIT, RolloutBuffer

IMITATION, SELF_PLAY, ROLLOUTS = range(3)

# A deal has about 80 decisions and 400 options. What goes beyond these bounds is not recorded.
MOST_STEPS, MOST_OPTIONS = 512, 4 * MAX_PLAYS
NOT_KEPT = -1

# Rollouts leave out the options that the policy would hardly ever take.
LEAST_CHANCE = 0.01

_STEP = struct(
    ("team", INT), ("is_call", INT), ("value", np.float64), ("outcome", INT), ("position", INT)
)
RECORDER = struct(
    ("method", INT),
    ("teams", INT),  # the teams that learn: 1 for the first, 2 for both
    ("opponent", INT),  # its kind, for the critic
    ("trace", np.float64),  # the share of the next decision's advantage that goes to this one too
    ("stream", STREAM),
    ("decisions", INT),  # the rows of the buffer that are used
    ("options", INT),
    ("positions", INT),
    ("last_option", INT),  # that this deal may use
    ("step_count", INT),
    ("steps", _STEP, MOST_STEPS),  # this deal's decisions, with their rows or NOT_KEPT
)


@kernel
def lead_of(deal: Record, team: int) -> float:
    return (deal.score[team] - deal.score[1 - team]) / POINTS_PER_UNIT


@kernel
def credit_steps(recorder: Record, buffer: RolloutBuffer, deal: Record) -> None:
    """Work back from the final score to each decision's advantage (Schulman et al., 2016).

    A call is judged by the final score alone. The critic seldom sees one made on a weak hand,
    so it takes the call itself for a good sign, and would teach the policy to call too often.
    """
    lead = lead_of(deal, 0)
    later_value, advantage = lead, 0.0  # all three for the first team
    for index in range(recorder.step_count - 1, -1, -1):
        step = recorder.steps[index]
        sign = 1 - 2 * step.team
        advantage = later_value - sign * step.value + recorder.trace * advantage
        later_value = sign * step.value
        if step.outcome != NOT_KEPT:
            earned = sign * lead - step.value if step.is_call else sign * advantage
            buffer.outcomes[step.outcome].advantage = earned
        if step.position != NOT_KEPT:
            buffer.returns[step.position] = step.value + sign * advantage


@kernel
def roll_out(board: Record, answer: int) -> float:
    """What this answer comes to on the true layout, if everybody then does their best."""
    copy = board_on_stack()
    fork(copy, board)
    answer_question(copy, pose_question(copy), answer)
    play_out(copy)
    return lead_of(copy.deal, team_of(board.deal.actor))


@kernel
def rollout_credit(outcome: Record) -> float:
    chance = math.exp(outcome.log_chance)
    return chance if chance >= LEAST_CHANCE else 0.0
