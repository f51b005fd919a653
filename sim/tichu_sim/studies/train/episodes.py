"""Play training deals: the learner samples its choices, which go into a rollout buffer."""

import math
from typing import NamedTuple

from tichu_sim.engine.board import answer_question, ask, pose_question
from tichu_sim.engine.cards import cards_of_rank, rank_of
from tichu_sim.engine.deal import gift_in, pack_gifts
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.scoring import team_of
from tichu_sim.engine.state import EXCHANGE, OVER, PLAY
from tichu_sim.engine.streams import STUDY, draw_below, draw_fraction, open_stream
from tichu_sim.engine.view.numba_type import view_at
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import address_of
from tichu_sim.studies.train.critic import describe_position, value_of
from tichu_sim.studies.train.recorder import (
    IMITATION,
    MOST_OPTIONS,
    MOST_STEPS,
    NOT_KEPT,
    ROLLOUTS,
    SELF_PLAY,
    credit_steps,
    roll_out,
    rollout_credit,
)
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer
from tichu_strategies.neural import questions
from tichu_strategies.neural.network import Floats, read_situation, score_option
from tichu_strategies.neural.options import describe_option
from tichu_strategies.neural.questions import Question, option_at, option_count
from tichu_strategies.neural.situation import describe_situation

# By the engine's decision.
TOPIC_BY_DECISION = (
    *(questions.GRAND, questions.EARLY_TICHU, questions.TO_PARTNER, questions.TICHU),
    *(questions.PLAY, questions.BOMB, questions.TICHU, questions.WISH, questions.GIFT),
)

# Call studies force calls on weak hands, and seats in rollouts do not know their gifts. The learner
# must have met both: these are the shares of calls, and of deals, in which it does.
FORCED_CALLS, FORGETFUL_DEALS = 0.003, 0.1
# The critic learns from this share of the positions, for neighbours are much alike.
POSITIONS_KEPT = 0.25
ROLLED_OUT = 0.2


class Networks(NamedTuple):
    policy: Floats
    critic: Floats
    room: Floats


@kernel
def record_deals(
    board: Record,
    recorder: Record,
    nets: Networks,
    buffer: RolloutBuffer,
    seed: int,
    first: int,
    stop: int,
) -> int:
    """Play deals while the longest would fit in the buffer; return the first that is left."""
    recorder.decisions = recorder.options = recorder.positions = 0
    for number in range(first, stop):
        recorder.last_option = recorder.options + MOST_OPTIONS
        rows = max(recorder.decisions, recorder.positions) + MOST_STEPS + 1
        if rows > len(buffer.decisions) or recorder.last_option + MOST_OPTIONS > len(
            buffer.options
        ):
            return number
        open_stream(recorder.stream, seed, number, STUDY)
        # One deal of each swapped pair, so that no cards come twice and every seat starts.
        begin_deal(board, seed, 2 * number + (number >> 1 & 1), False)
        record_deal(board, recorder, nets, buffer)
    return stop


@kernel
def record_deal(board: Record, recorder: Record, nets: Networks, buffer: RolloutBuffer) -> None:
    deal, recorder.step_count = board.deal, 0
    is_forgetful = draw_fraction(recorder.stream) < FORGETFUL_DEALS
    forgotten = draw_below(recorder.stream, 1 << 12) if is_forgetful else 0
    while deal.decision != OVER:
        seat = pose_question(board)
        if team_of(seat.number) >= recorder.teams or not is_a_choice(seat):
            answer_question(board, seat, ask(board, seat))
            continue
        if forgotten and deal.table.now.exchanged:
            forget_gifts(seat, forgotten >> 3 * seat.number)
        answer_question(board, seat, decide(board, seat, recorder, nets, buffer))
    credit_steps(recorder, buffer, deal)


@kernel
def is_a_choice(seat: Record) -> bool:
    if seat.decision == PLAY:
        return bool(seat.plays.count > 1)
    return questions.is_open(view_at(address_of(seat)), TOPIC_BY_DECISION[seat.decision])


@kernel
def forget_gifts(seat: Record, bits: int) -> None:
    for gift in range(3):
        if bits >> gift & 1:
            seat.gave[gift] = seat.received[gift] = 0


@kernel
def decide(
    board: Record, seat: Record, recorder: Record, nets: Networks, buffer: RolloutBuffer
) -> int:
    taught = ask(board, seat) if recorder.method == IMITATION else 0
    if seat.decision != EXCHANGE:
        return pick(
            board, recorder, nets, buffer, Question(TOPIC_BY_DECISION[seat.decision], 0, 0), taught
        )
    question = Question(questions.TO_PARTNER, 0, 0)
    to_partner = pick(board, recorder, nets, buffer, question, gift_in(taught, 1))
    question = Question(questions.TO_NEXT, to_partner, 0)
    to_next = pick(board, recorder, nets, buffer, question, gift_in(taught, 0))
    question = Question(questions.TO_PREVIOUS, to_partner, to_next)
    return pack_gifts(
        to_next, to_partner, pick(board, recorder, nets, buffer, question, gift_in(taught, 2))
    )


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
    count = write_options(view, recorder, nets, buffer, question)
    weight = 1.0
    if recorder.method == IMITATION:
        index, option = index_of(view, question, taught), taught
    else:
        index = sample(recorder, buffer, count)
        if recorder.method == SELF_PLAY:
            weight = weight_of(recorder, buffer.outcomes[first + index])
        else:
            weight = roll_out_options(board, recorder, buffer, question, count)
        if questions.is_call(question.topic) and draw_fraction(recorder.stream) < FORCED_CALLS:
            index, weight = 1, 0.0
        option = option_at(view, question, index)
    if recorder.step_count < MOST_STEPS and first + count <= recorder.last_option:
        step = note_step(board, recorder, nets, buffer, question)
        if weight:
            if recorder.method != ROLLOUTS:
                buffer.outcomes[first + index].credit, step.outcome = 1, first + index
            row = buffer.decisions[recorder.decisions]
            row.topic, row.option_count, row.weight = question.topic, count, weight
            recorder.decisions += 1
            recorder.options += count
    return option


@kernel
def write_options(
    view: Record, recorder: Record, nets: Networks, buffer: RolloutBuffer, question: Question
) -> int:
    """Describe the situation and each option, with the policy's chance of taking it."""
    situation, first = buffer.situations[recorder.decisions], recorder.options
    outlook, count = describe_situation(situation, view, question), option_count(view, question)
    read_situation(nets.policy, situation, nets.room)
    best, total = -math.inf, 0.0
    for index in range(count):
        row, outcome = buffer.options[first + index], buffer.outcomes[first + index]
        describe_option(row, view, question.topic, outlook, option_at(view, question, index))
        outcome.log_chance = score_option(nets.policy, row, nets.room)
        outcome.credit = outcome.advantage = 0
        best = max(best, outcome.log_chance)
    for index in range(first, first + count):
        total += math.exp(buffer.outcomes[index].log_chance - best)
    for index in range(first, first + count):
        buffer.outcomes[index].log_chance -= best + math.log(total)
    return count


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
def weight_of(recorder: Record, chosen: Record) -> float:
    """A choice that was nearly certain teaches little: keep few of those, and weigh them up."""
    share = min(max(2 * (1 - math.exp(chosen.log_chance)), 0.02), 1.0)
    return 1 / share if draw_fraction(recorder.stream) < share else 0.0


@kernel
def roll_out_options(
    board: Record, recorder: Record, buffer: RolloutBuffer, question: Question, count: int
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
            outcome.advantage = roll_out(board, option_at(view, question, index))
            total += outcome.credit * outcome.advantage
            credits += outcome.credit
    for index in range(first, first + count):
        outcomes[index].advantage -= total / credits
    return 1.0


@kernel
def note_step(
    board: Record, recorder: Record, nets: Networks, buffer: RolloutBuffer, question: Question
) -> Record:
    step = recorder.steps[recorder.step_count]
    recorder.step_count += 1
    step.team, step.outcome, step.position = team_of(board.deal.actor), NOT_KEPT, NOT_KEPT
    step.is_call, step.value = questions.is_call(question.topic), 0
    if recorder.method != ROLLOUTS:
        row, situation = buffer.positions[recorder.positions], buffer.situations[recorder.decisions]
        describe_position(row, situation, board.deal, question, recorder.opponent)
        step.value = value_of(nets.critic, row, nets.room)
        if draw_fraction(recorder.stream) < POSITIONS_KEPT:
            step.position = recorder.positions
            recorder.positions += 1
    return step
