"""Count the hands that meet a condition, in deals that are played here or were logged."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import play_out
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.state import SEATS
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import clear_record
from tichu_sim.logs.judging import STATUSES, judge_parcels
from tichu_sim.logs.log_files import Parcel
from tichu_sim.plugins.lineup import Lineup, plain_lineup
from tichu_sim.plugins.seating import Player
from tichu_sim.records.evaluator import Program, assemble, evaluate, holds
from tichu_sim.records.facts import context_on_stack
from tichu_sim.records.language import part_before_play
from tichu_sim.records.vocabulary import Stage
from tichu_sim.runs.pairings import TeamsJob
from tichu_sim.studies.breakdowns import BUCKETS, Cells, Sums, deal_number, new_cells, row_for
from tichu_sim.studies.simulate.settings import Question
from tichu_sim.workers.jobs import Heartbeat

# The program: the part of the condition that the dealt cards decide, all of it, `by`, the measures.
BEFORE_PLAY, GIVEN, BY = range(3)
# Values are rounded to this, so that their sums are exact however the deals are cut into chunks.
_GRAIN = 2.0**-20
LEFT_OUT = ("illegal", "incomplete")  # the statuses of logged deals that do not count


def columns_of(question: Question) -> list[str]:
    """A measure's own count leaves out the hands for which it is missing."""
    return [
        "hands",
        *(f"{part} {one.text}" for one in question.measures for part in ("count", "sum")),
    ]


def _program(question: Question) -> Program:
    early = part_before_play(question.given, question.names)
    return assemble(early, question.given, *question.by, *question.measures)


@dataclass(frozen=True)
class SimulationJob(TeamsJob[bytes]):
    question: Question
    name: str

    def warm_up(self) -> None:
        self._count(plain_lineup(), 0, 1)

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        return self._count(self.lineup(players, heartbeat), first, count).to_bytes()

    def _count(self, lineup: Lineup, first: int, count: int) -> Sums:
        given, by, measures, names = self.question
        names = list(dict.fromkeys([*names, self.name]))
        plays = max(one.stage for one in (given, *by, *measures)) > Stage.DEALT
        cells, columns = new_cells(by, columns_of(self.question)), columns_of(self.question)
        with lineup.blaming():
            program, player = _program(self.question), names.index(self.name)
            _play_and_count(lineup.board, self.seed, first, count, plays, player, program, cells)
        return Sums.of(cells, by, columns, names).count_deals(first, count)


@dataclass(frozen=True)
class LogCounter:
    question: Question
    rules: Rules | None

    def __call__(self, parcels: Sequence[Parcel]) -> Sums:
        judged, columns = judge_parcels(parcels, self.rules), columns_of(self.question)
        kept = np.flatnonzero(judged.is_finished)
        seated = [name for index in kept for name in judged.names[index]]
        codes = {
            name: code for code, name in enumerate(dict.fromkeys(self.question.names + seated))
        }
        players = np.array([codes[name] for name in seated], np.int64).reshape(-1, SEATS)
        # Batches start at different buckets, so that short ones fill them all.
        first = zlib.crc32(judged.deals["dealt"][:1].tobytes())
        cells, program = new_cells(self.question.by, columns), _program(self.question)
        _count_logged(judged.deals, judged.numbers, kept, players, first, program, cells)
        sums = Sums.of(cells, self.question.by, columns, list(codes)).count_deals(first, len(kept))
        sums.notes = [
            {one: int((judged.statuses == STATUSES.index(one)).sum()) for one in LEFT_OUT}
        ]
        return sums


@kernel
def _play_and_count(
    board: Record,
    seed: int,
    first: int,
    count: int,
    plays: bool,
    player: int,
    program: Program,
    cells: Cells,
) -> None:
    context = context_on_stack()
    clear_record(context)
    for seat in range(SEATS):
        context.players[seat] = player
    for number in range(first, first + count):
        context.number = deal_number(number)
        begin_deal(board, seed, context.number, False)
        if _may_count(board.deal, context, program):
            if plays:
                play_out(board)
            _count_hands(board.deal, context, number % BUCKETS, program, cells)


@kernel
def _count_logged(
    deals: NDArray[Any],
    numbers: NDArray[np.int64],
    kept: NDArray[np.int64],
    players: NDArray[np.int64],
    first: int,
    program: Program,
    cells: Cells,
) -> None:
    context = context_on_stack()
    clear_record(context)
    for index in range(len(kept)):
        context.number = numbers[kept[index]]
        for seat in range(SEATS):
            context.players[seat] = players[index, seat]
        _count_hands(deals[kept[index]], context, (first + index) % BUCKETS, program, cells)


@kernel
def _may_count(deal: Record, context: Record, program: Program) -> bool:
    for seat in range(SEATS):
        context.me = seat
        if holds(program, BEFORE_PLAY, deal, context):
            return True
    return False


@kernel
def _count_hands(
    deal: Record, context: Record, bucket: int, program: Program, cells: Cells
) -> None:
    first_measure = BY + cells.keys.shape[1]
    for seat in range(SEATS):
        context.me = seat
        if holds(program, GIVEN, deal, context):
            sums = cells.sums[row_for(cells, program, BY, deal, context), bucket]
            sums[0] += 1
            for measure in range(len(sums) // 2):
                value = evaluate(program, first_measure + measure, deal, context)
                if not math.isnan(value):
                    sums[1 + 2 * measure] += 1
                    sums[2 + 2 * measure] += np.rint(value / _GRAIN) * _GRAIN
