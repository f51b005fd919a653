"""Play deals, fork each at the decisions in question, and add up what each option gains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.board import (
    answer_question,
    ask,
    board_on_stack,
    fork,
    play_out,
    pose_question,
)
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.scoring import team_of
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import clear_record, copy_record, record_on_stack, struct
from tichu_sim.plugins.lineup import Lineup, plain_lineup
from tichu_sim.plugins.seating import Player
from tichu_sim.records.evaluator import Program, assemble, holds
from tichu_sim.records.facts import context_on_stack, margin
from tichu_sim.runs.pairings import TeamsJob
from tichu_sim.studies.breakdowns import BUCKETS, Cells, Sums, deal_number, new_cells, row_for
from tichu_sim.studies.examples import EXAMPLE, move_of_decision, note_of
from tichu_sim.studies.experiment.forcing import NO_FIT, fits, forced
from tichu_sim.studies.experiment.settings import Question
from tichu_sim.workers.jobs import Heartbeat

WHEN, BY = range(2)  # the program: these, and then the options
# The columns. HANDS and TEAMS count the seats and the teams that faced the decision in a deal.
DECISIONS, HANDS, TEAMS, OPTIONS = range(4)
_PER_OPTION = ("changed", "unfit", "gain")
CHANGED, UNFIT, GAIN = range(len(_PER_OPTION))
_NO_HABIT = -1

_PROGRESS = struct(
    ("knows_usual", state.INT),
    ("asked", state.INT),  # a bit for each seat that has faced the decision
    ("first_rows", state.INT, 2),  # by team: 1 + the row of its first decision; 0 before that
    ("habits", state.INT, 2),  # by team: a bit for each option that it has played as a habit
)
_progress_on_stack = record_on_stack(_PROGRESS)


class Design(NamedTuple):
    decisions: int  # a bit for each of the engine's
    always: bool
    once: bool
    program: Program
    cells: Cells
    examples: NDArray[Any]  # [option, whether it lost]: a chunk's first such fork


def columns_of(question: Question) -> list[str]:
    by_option = (f"{column} {name}" for name in question.options for column in _PER_OPTION)
    return ["decisions", "hands", "teams", *by_option]


@dataclass(frozen=True)
class ExperimentJob(TeamsJob[bytes]):
    question: Question
    at: str
    always: bool
    once: bool
    name: str

    def warm_up(self) -> None:
        self._try(plain_lineup(), 0, 1)

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        return self._try(self.lineup(players, heartbeat), first, count).to_bytes()

    def _try(self, lineup: Lineup, first: int, count: int) -> Sums:
        (when, by, options, names), columns = self.question, columns_of(self.question)
        names = list(dict.fromkeys([*names, self.name]))
        decisions = sum(1 << code for code, hook in enumerate(state.HOOK_NAMES) if hook == self.at)
        program, cells = assemble(when, *by, *options.values()), new_cells(by, columns)
        examples = np.zeros((len(options), 2), EXAMPLE)
        design = Design(decisions, self.always, self.once, program, cells, examples)
        with lineup.blaming():
            _try_deals(lineup.board, self.seed, first, count, names.index(self.name), design)
        sums = Sums.of(cells, by, columns, names).count_deals(first, count)
        sums.notes = [
            {"option": name} | note_of(one, self.rules)
            for name, both in zip(options, examples, strict=True)
            for one in both
            if one["gain"]
        ]
        return sums


@kernel
def _try_deals(
    board: Record, seed: int, first: int, count: int, player: int, design: Design
) -> None:
    context, progress, usual = context_on_stack(), _progress_on_stack(), board_on_stack()
    for seat in range(state.SEATS):
        context.players[seat] = player
    for number in range(first, first + count):
        context.number = deal_number(number)
        begin_deal(board, seed, context.number, False)
        clear_record(progress)
        while _play_to_decision(board, context, design):
            asked = board.seats[board.deal.actor]
            own = ask(board, asked)
            if not (design.once and progress.asked >> asked.number & 1):
                row = _count_decision(board.deal, context, progress, design, number % BUCKETS)
                sums = design.cells.sums[row, number % BUCKETS]
                _try_options(board, usual, own, context, progress, design, sums)
            answer_question(board, asked, own)


@kernel
def _play_to_decision(board: Record, context: Record, design: Design) -> bool:
    """Pose the next question that the experiment is about. False once no more can come."""
    deal = board.deal
    # Only the decisions before the play come in the order of their codes.
    while deal.decision != state.OVER and design.decisions >> min(deal.decision, state.TICHU):
        seat = pose_question(board)
        context.me = deal.actor
        has_choice = deal.decision != state.PLAY or seat.plays.count > 1
        is_at = design.decisions >> deal.decision & 1 and has_choice
        if is_at and holds(design.program, WHEN, deal, context):
            return True
        answer_question(board, seat, ask(board, seat))
    return False


@kernel
def _count_decision(
    deal: Record, context: Record, progress: Record, design: Design, bucket: int
) -> int:
    """Returns its row. All of a habit goes to the row of the team's first."""
    me, team = deal.actor, team_of(deal.actor)
    row = progress.first_rows[team] - 1
    is_first = row < 0
    if is_first or not design.always:
        row = row_for(design.cells, design.program, BY, deal, context)
    if is_first:
        progress.first_rows[team] = 1 + row
    sums = design.cells.sums[row, bucket]
    sums[DECISIONS] += 1
    sums[HANDS] += 1 - (progress.asked >> me & 1)
    sums[TEAMS] += is_first
    progress.asked |= 1 << me
    return row


@kernel
def _try_options(
    board: Record,
    usual: Record,
    own: int,
    context: Record,
    progress: Record,
    design: Design,
    sums: NDArray[np.float64],
) -> None:
    me, program, copy = board.deal.actor, design.program, board_on_stack()
    for option in range(len(design.examples)):
        wanted = BY + design.cells.keys.shape[1] + option
        column = OPTIONS + len(_PER_OPTION) * option
        context.me = me
        if fits(program, wanted, board.deal, board.seats[me], context, own):
            continue
        fork(copy, board)
        pose_question(copy)
        answer = forced(program, wanted, copy, context, own)
        sums[column + (UNFIT if answer == NO_FIT else CHANGED)] += 1
        # A habit's deal is the usual one until its first change, and is played from there.
        if answer == NO_FIT or progress.habits[team_of(me)] >> option & 1:
            continue
        progress.habits[team_of(me)] |= design.always << option
        _finish_usual(board, usual, own, progress)
        _finish(copy, answer, wanted if design.always else _NO_HABIT, context, design)
        gain = margin(copy.deal, me) - margin(usual.deal, me)
        sums[column + GAIN] += gain
        example = design.examples[option, int(gain < 0)]
        if gain and not example.gain:
            example.deal, example.seat, example.gain = context.number, me, gain
            example.move = move_of_decision(board.deal)
            copy_record(example.usual, usual.deal)
            copy_record(example.tried, copy.deal)


@kernel
def _finish_usual(board: Record, usual: Record, own: int, progress: Record) -> None:
    """How the deal ends if nobody is forced. A deal without any fork need not be finished."""
    if not progress.knows_usual:
        progress.knows_usual = True
        fork(usual, board)
        answer_question(usual, pose_question(usual), own)
        play_out(usual)


@kernel
def _finish(board: Record, answer: int, habit: int, context: Record, design: Design) -> None:
    """Answer and play on. Unless `habit` is _NO_HABIT, the actor's team keeps to that option."""
    team, program = team_of(board.deal.actor), design.program
    answer_question(board, board.seats[board.deal.actor], answer)
    while habit != _NO_HABIT and _play_to_decision(board, context, design):
        seat = board.seats[board.deal.actor]
        answer = ask(board, seat)
        is_ours = team_of(seat.number) == team
        if is_ours and not fits(program, habit, board.deal, seat, context, answer):
            other = forced(program, habit, board, context, answer)
            answer = answer if other == NO_FIT else other
        answer_question(board, seat, answer)
    play_out(board)
