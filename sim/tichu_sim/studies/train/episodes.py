"""Play training deals: draw their rules and scores, and put the learner's questions to it."""

from typing import Any

from numpy.typing import NDArray

from tichu_sim.engine.board import answer_question, ask, pose_question
from tichu_sim.engine.deal import gift_in, pack_gifts
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.state import EXCHANGE, OVER, PLAY
from tichu_sim.engine.streams import STUDY, draw_below, draw_fraction, open_stream
from tichu_sim.engine.view.numba_type import view_at
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import address_of, copy_record
from tichu_sim.studies.train.choices import Networks, pick
from tichu_sim.studies.train.games import draw_score
from tichu_sim.studies.train.recorder import IMITATION, MOST_OPTIONS, MOST_STEPS, credit_steps
from tichu_sim.studies.train.rollout_buffer import RolloutBuffer
from tichu_strategies.neural import questions
from tichu_strategies.neural.questions import Question

# By the engine's decision.
TOPIC_BY_DECISION = (
    *(questions.GRAND, questions.EARLY_TICHU, questions.TO_PARTNER, questions.TICHU),
    *(questions.PLAY, questions.BOMB, questions.TICHU, questions.WISH, questions.GIFT),
)

# Seats in rollouts do not know their gifts, and the learner must have met that.
FORGETFUL_DEALS = 0.1


@kernel
def record_deals(
    board: Record,
    recorder: Record,
    variants: NDArray[Any],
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
        has_rows = recorder.decisions + MOST_STEPS < len(buffer.decisions)
        if not has_rows or recorder.last_option + MOST_OPTIONS > len(buffer.options):
            return number
        open_stream(recorder.stream, seed, number, STUDY)
        draw_rules(board.deal.table, variants, recorder.stream)
        # One deal of each swapped pair, so that no cards come twice and every seat starts.
        begin_deal(board, seed, 2 * number + (number >> 1 & 1), False)
        table = board.deal.table
        table.in_game = draw_fraction(recorder.stream) < recorder.games
        table.game_score[0] = table.game_score[1] = 0
        if table.in_game:
            draw_score(table, nets.games, recorder.stream)
        record_deal(board, recorder, nets, buffer)
    return stop


@kernel
def draw_rules(table: Record, variants: NDArray[Any], stream: Record) -> None:
    drawn, index = draw_fraction(stream), 0
    while variants[index].until <= drawn:
        index += 1
    copy_record(table.rules, variants[index].rules)


@kernel
def record_deal(board: Record, recorder: Record, nets: Networks, buffer: RolloutBuffer) -> None:
    deal, recorder.step_count, recorder.distance = board.deal, 0, 0
    is_forgetful = draw_fraction(recorder.stream) < FORGETFUL_DEALS
    forgotten = draw_below(recorder.stream, 1 << 12) if is_forgetful else 0
    while deal.decision != OVER:
        seat = pose_question(board)
        if recorder.styles[seat.number] or not is_a_choice(seat):
            answer_question(board, seat, ask(board, seat))
            continue
        if forgotten and deal.table.now.exchanged:
            forget_gifts(seat, forgotten >> 3 * seat.number)
        answer_question(board, seat, decide(board, seat, recorder, nets, buffer))
    credit_steps(recorder, buffer, deal, nets.games)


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
