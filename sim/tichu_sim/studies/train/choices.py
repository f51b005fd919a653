"""One choice in a training deal: the learner samples it, and some go into the rollout buffer."""

import math
from typing import NamedTuple

from tichu_sim.engine.cards import cards_of_rank, rank_of
from tichu_sim.engine.streams import draw_fraction
from tichu_sim.engine.view.numba_type import view_at
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import address_of
from tichu_sim.studies.train.critic import describe_position, value_of
from tichu_sim.studies.train.games import GameModel
from tichu_sim.studies.train.recorder import (
    IMITATION,
    MOST_STEPS,
    NOT_KEPT,
    ROLLOUTS,
    SELF_PLAY,
    roll_out,
    rollout_credit,
)
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer
from tichu_sim.studies.train.side_targets import note_holders
from tichu_strategies.neural import questions
from tichu_strategies.neural.questions import Question, option_at, option_count
from tichu_strategies.neural_2.network import Packed, Units, read_situation, score_option
from tichu_strategies.neural_2.options import OPTION_WIDTH, describe_option
from tichu_strategies.neural_2.situation import describe_situation

# Call studies force calls on weak hands, and the learner must have met that.
FORCED_CALLS = 0.003
ROLLED_OUT = 0.2
# In imitation the critic learns from this share of the positions, for neighbours are much alike.
POSITIONS_KEPT = 0.25
# Options with less chance than this add next to nothing to a gradient. Two in three are such.
LEAST_LOG_CHANCE = math.log(0.001)


class Networks(NamedTuple):
    policy: Packed
    critic: Packed
    room: Units
    games: GameModel


@kernel
def pick(
    board: Record,
    recorder: Record,
    nets: Networks,
    buffer: RolloutBuffer,
    question: Question,
    taught: int,
) -> int:
    """Answer a question. Its rows go past the buffer's used part, and are kept or not."""
    view, first = view_at(address_of(board.seats[board.deal.actor])), recorder.options
    count, likeliest = write_options(view, recorder, nets, buffer, question)
    weight, luck = 1.0, draw_fraction(recorder.stream)
    teaches_critic = luck < POSITIONS_KEPT
    if recorder.method == IMITATION:
        index, option = index_of(view, question, taught), taught
    else:
        index = sample(recorder, buffer, count)
        if recorder.method == SELF_PLAY:
            share = share_kept(buffer.outcomes[first + index].log_chance)
            weight = 1 / share if luck < share else 0.0
            # This must not depend on the choice, or the critic would expect too many rare ones.
            teaches_critic = luck < share_kept(likeliest)
        else:
            weight = roll_out_options(board, recorder, nets, buffer, question, count)
        if questions.is_call(question.topic) and draw_fraction(recorder.stream) < FORCED_CALLS:
            index, weight = 1, 0.0
        option = option_at(view, question, index)
    recorder.distance += 1
    if weight and recorder.step_count < MOST_STEPS and first + count <= recorder.last_option:
        step = note_step(board, recorder, buffer, question)
        if recorder.method == SELF_PLAY:
            count, index = drop_unlikely(buffer, first, count, index)
        if recorder.method != ROLLOUTS:
            buffer.outcomes[first + index].credit, step.outcome = 1, first + index
            note_position(board, recorder, nets, buffer, question, teaches_critic)
        row = buffer.decisions[recorder.decisions]
        row.topic, row.option_count, row.weight = question.topic, count, weight
        recorder.decisions += 1
        recorder.options += count
    return option


@kernel
def write_options(
    view: Record, recorder: Record, nets: Networks, buffer: RolloutBuffer, question: Question
) -> tuple[int, float]:
    """Describe the situation and each option. Returns their number, and the best log chance."""
    situation, first = buffer.situations[recorder.decisions], recorder.options
    outlook, count = describe_situation(situation, view, question), option_count(view, question)
    read_situation(nets.policy, situation, nets.room)
    for index in range(count):
        row, outcome = buffer.options[first + index], buffer.outcomes[first + index]
        option = option_at(view, question, index)
        describe_option(row, situation, view, question.topic, outlook, option)
        outcome.log_chance = score_option(nets.policy, row, nets.room)
        outcome.credit = outcome.advantage = 0
    return count, normalise(buffer, first, count)


@kernel
def normalise(buffer: RolloutBuffer, first: int, count: int) -> float:
    """Make these options' chances add up to 1, and return the log of the largest."""
    best, total = -math.inf, 0.0
    for index in range(first, first + count):
        best = max(best, buffer.outcomes[index].log_chance)
    for index in range(first, first + count):
        total += math.exp(buffer.outcomes[index].log_chance - best)
    log_total = math.log(total)
    for index in range(first, first + count):
        buffer.outcomes[index].log_chance -= best + log_total
    return -log_total


@kernel
def drop_unlikely(buffer: RolloutBuffer, first: int, count: int, chosen: int) -> tuple[int, int]:
    """Close up the options that are worth learning from. Returns the new count and choice."""
    kept = moved = 0
    for index in range(count):
        log_chance = buffer.outcomes[first + index].log_chance
        if index == chosen or log_chance >= LEAST_LOG_CHANCE:
            moved = kept if index == chosen else moved
            if kept < index:
                source, target = buffer.options[first + index], buffer.options[first + kept]
                for column in range(OPTION_WIDTH):
                    target[column] = source[column]
                buffer.outcomes[first + kept].log_chance = log_chance
            kept += 1
    normalise(buffer, first, kept)
    return kept, moved


@kernel
def index_of(view: Record, question: Question, answer: int) -> int:
    """The option that a teacher's answer amounts to: any card of the rank will do for a gift."""
    is_card = questions.is_exchange(question.topic)
    for index in range(option_count(view, question)):
        option = option_at(view, question, index)
        if option == answer or (is_card and option & cards_of_rank(rank_of(answer))):
            return index
    raise AssertionError("a legal answer is among the options")


@kernel
def sample(recorder: Record, buffer: RolloutBuffer, count: int) -> int:
    left = draw_fraction(recorder.stream)
    for index in range(count - 1):
        left -= math.exp(buffer.outcomes[recorder.options + index].log_chance)
        if left < 0:
            return index
    return count - 1


@kernel
def share_kept(log_chance: float) -> float:
    """A choice that was nearly certain teaches little: keep few of those, and weigh them up."""
    return min(max(2 * (1 - math.exp(log_chance)), 0.02), 1.0)


@kernel
def roll_out_options(
    board: Record,
    recorder: Record,
    nets: Networks,
    buffer: RolloutBuffer,
    question: Question,
    count: int,
) -> float:
    """Now and then, give each likely option its centred result. Returns the decision's weight."""
    view, outcomes = view_at(address_of(board.seats[board.deal.actor])), buffer.outcomes
    first, likely, total, credits = recorder.options, 0, 0.0, 0.0
    for index in range(first, first + count):
        likely += rollout_credit(outcomes[index]) > 0
    is_whole_answer = not questions.is_exchange(question.topic)
    if likely < 2 or not is_whole_answer or draw_fraction(recorder.stream) >= ROLLED_OUT:
        return 0.0
    for index in range(count):
        outcome = outcomes[first + index]
        outcome.credit = rollout_credit(outcome)
        if outcome.credit:
            outcome.advantage = roll_out(board, option_at(view, question, index), nets.games)
            total += outcome.credit * outcome.advantage
            credits += outcome.credit
    for index in range(first, first + count):
        outcomes[index].advantage -= total / credits
    return 1.0


@kernel
def note_step(board: Record, recorder: Record, buffer: RolloutBuffer, question: Question) -> Record:
    step = recorder.steps[recorder.step_count]
    recorder.step_count += 1
    step.seat, step.is_call, step.value = board.deal.actor, questions.is_call(question.topic), 0
    step.decision, step.outcome, step.position = recorder.decisions, NOT_KEPT, NOT_KEPT
    step.distance, recorder.distance = recorder.distance, 0
    note_holders(buffer.targets[recorder.decisions], board.deal)
    return step


@kernel
def note_position(
    board: Record,
    recorder: Record,
    nets: Networks,
    buffer: RolloutBuffer,
    question: Question,
    is_kept: bool,
) -> None:
    """Have the critic judge the last step."""
    step = recorder.steps[recorder.step_count - 1]
    row, situation = buffer.positions[recorder.positions], buffer.situations[recorder.decisions]
    describe_position(row, situation, board.deal, question, recorder.styles)
    step.value = value_of(nets.critic, row, nets.room)
    if is_kept:
        step.position = recorder.positions
        recorder.positions += 1
