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
from tichu_sim.engine.state import INT, MAX_PLAYS, RULES, SEATS
from tichu_sim.engine.streams import STREAM
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import struct
from tichu_sim.studies.train.games import GameModel, worth_of
from tichu_sim.studies.train.rollout_buffer import POINTS_PER_UNIT, RolloutBuffer
from tichu_sim.studies.train.side_targets import note_end

IMITATION, SELF_PLAY, ROLLOUTS = range(3)

# A deal has about 65 decisions and 400 options. What goes beyond these bounds is not recorded.
MOST_STEPS, MOST_OPTIONS = 512, 4 * MAX_PLAYS
NOT_KEPT = -1

# Rollouts leave out the options that the policy would hardly ever take.
LEAST_CHANCE = 0.01

# A deal has the rules of the first variant whose `until` is above a number drawn from 0 to 1.
VARIANT = struct(("until", np.float64), ("rules", RULES))
_STEP = struct(
    ("seat", INT),
    ("is_call", INT),
    ("value", np.float64),
    ("distance", INT),  # from the step before, in the decisions that were made
    ("decision", INT),  # this and the next two are rows of the buffer, or NOT_KEPT
    ("outcome", INT),
    ("position", INT),
)
RECORDER = struct(
    ("method", INT),
    ("games", np.float64),  # the share of the deals that are part of a game
    ("trace", np.float64),  # the share of the next decision's advantage that goes to this one too
    ("stream", STREAM),
    ("styles", INT, SEATS),  # of the seats' players, for the critic. Those of style 0 learn
    ("decisions", INT),  # the rows of the buffer that are used
    ("options", INT),
    ("positions", INT),
    ("last_option", INT),  # that this deal may use
    ("distance", INT),  # from the last step
    ("step_count", INT),
    ("steps", _STEP, MOST_STEPS),  # this deal's decisions that were kept
)


@kernel
def lead_of(deal: Record, team: int, model: GameModel) -> float:
    return (1 - 2 * team) * worth_of(deal, model) / POINTS_PER_UNIT


@kernel
def credit_steps(recorder: Record, buffer: RolloutBuffer, deal: Record, model: GameModel) -> None:
    """Work back from the final score to each decision's advantage (Schulman et al., 2016).

    A call is judged by the final score alone. The critic seldom sees one made on a weak hand,
    so it takes the call itself for a good sign, and would teach the policy to call too often.
    """
    lead = expected = lead_of(deal, 0, model)  # both for the first team
    for index in range(recorder.step_count - 1, -1, -1):
        step = recorder.steps[index]
        sign = 1 - 2 * team_of(step.seat)
        note_end(buffer.targets[step.decision], deal, step.seat, sign * expected)
        if step.outcome != NOT_KEPT:
            earned = sign * (lead if step.is_call else expected)
            buffer.outcomes[step.outcome].advantage = earned - step.value
        if step.position != NOT_KEPT:
            buffer.returns[step.position] = sign * expected
        if recorder.method != ROLLOUTS:
            kept = recorder.trace ** float(step.distance)
            expected = kept * expected + (1 - kept) * sign * step.value


@kernel
def roll_out(board: Record, answer: int, model: GameModel) -> float:
    """What this answer comes to on the true layout, if everybody then does their best."""
    copy = board_on_stack()
    fork(copy, board)
    answer_question(copy, pose_question(copy), answer)
    play_out(copy)
    return lead_of(copy.deal, team_of(board.deal.actor), model)


@kernel
def rollout_credit(outcome: Record) -> float:
    chance = math.exp(outcome.log_chance)
    return chance if chance >= LEAST_CHANCE else 0.0
