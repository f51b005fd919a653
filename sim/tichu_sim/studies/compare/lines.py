"""Play each deal in several lines, in each of which B takes some kinds of decision for A.

Every line is a whole deal, in which both are asked all of their team's questions, each at a board
of its own. So each has its own memory and chance, and one that keeps notes misses nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import heartbeat, state
from tichu_sim.engine.board import (
    accept,
    answer_question,
    ask,
    board_on_stack,
    default_answer,
    fork,
    heartbeat_at,
    player_at,
    pose_question,
)
from tichu_sim.engine.deal import is_legal
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.scoring import team_of
from tichu_sim.engine.state import INT, SEATS
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import address_of, call_at, clear_record, copy_record, struct
from tichu_sim.plugins.lineup import Lineup, plain_lineup
from tichu_sim.plugins.seating import Player
from tichu_sim.records.facts import margin
from tichu_sim.runs.pairings import TeamsJob
from tichu_sim.studies.breakdowns import BUCKETS, Sums
from tichu_sim.studies.examples import EXAMPLE, move_of_decision, note_of
from tichu_sim.workers.jobs import Heartbeat

KINDS = ("grand", "tichu", "exchange", "lead", "follow", "bomb", "wish", "gift")
EXAMPLES_KEPT = 3  # of each kind's largest gains, and as many of its losses

_COUNT, _LEAD = len(KINDS), KINDS.index("lead")
_KIND_OF = tuple(KINDS.index("follow" if hook == "play" else hook) for hook in state.HOOK_NAMES)
# For each line, a bit for each kind that B takes: none, all, each alone, and all but each.
_ALL, _EACH = (1 << _COUNT) - 1, [1 << kind for kind in range(_COUNT)]
_TAKEN = (0, _ALL, *_EACH, *(_ALL ^ one for one in _EACH))
_BY_A, _BY_B, _ALONE, _ALL_BUT = 0, 1, 2, 2 + _COUNT

# The sums of each kind. `alone` and `last` are the points gained when B takes it as the only kind,
# and after all others. Their `_deals` count those in which it then decides otherwise than A.
# `pairs` counts the swapped pairs in which it was asked at all.
COLUMNS = ("pairs", "asked", "differed", "alone", "alone_deals", "last", "last_deals")
_PAIRS, _ASKED, _DIFFERED, _GAIN_ALONE, _DEALS_ALONE, _GAIN_LAST, _DEALS_LAST = range(len(COLUMNS))
WHOLE = "whole"  # as a further kind: B takes them all

_COUNTS = struct(*((name, INT, _COUNT) for name in ("asked", "differed", "move", "seat")))
_LINE = struct(("played", INT), ("differences", INT), ("counts", _COUNTS), ("deal", state.DEAL))


@dataclass(frozen=True)
class ComparisonJob(TeamsJob[bytes]):
    """Its eight seats are those of A's board, and then those of B's."""

    def warm_up(self) -> None:
        self._compare(plain_lineup(8), 0, 2)

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        return self._compare(self.lineup(players, heartbeat), first, count).to_bytes()

    def _compare(self, lineup: Lineup, first: int, count: int) -> Sums:
        others = np.array([player.address for player in lineup.players[SEATS:]])
        lines, cells = np.zeros(len(_TAKEN), _LINE), np.zeros((_COUNT + 1, len(COLUMNS), BUCKETS))
        examples = np.zeros((_COUNT, 2, EXAMPLES_KEPT), EXAMPLE)
        with lineup.blaming():
            _compare_deals(lineup.board, others, self.seed, first, count, lines, cells, examples)
        rows = (dict(zip(COLUMNS, row, strict=True)) for row in cells)
        sums = Sums({(kind,): row for kind, row in zip((*KINDS, WHOLE), rows, strict=True)})
        sums.notes = [
            {"kind": kind} | note_of(one, self.rules)
            for kind, kept in zip(KINDS, examples, strict=True)
            for one in kept.flat
            if one["gain"]
        ]
        return sums.count_deals(first // 2, count // 2)  # the swapped pair is the unit


@kernel
def _compare_deals(
    board: Record,
    others: NDArray[np.int64],
    seed: int,
    first: int,
    count: int,
    lines: NDArray[Any],
    cells: NDArray[np.float64],
    examples: NDArray[Any],
) -> None:
    asked_in_pair = 0  # a bit for each kind
    for number in range(first, first + count):
        asked_in_pair *= number & 1
        for at in range(len(lines)):
            lines[at].played = _same_line(lines, at)
            if lines[at].played == at:
                begin_deal(board, seed, number, False)
                _play_line(board, others, _TAKEN[at], lines[at])
        bucket, by_a, by_b = number // 2 % BUCKETS, lines[_BY_A], _line(lines, _BY_B)
        cells[_COUNT, _GAIN_ALONE, bucket] += _gain(by_b, by_a)
        cells[_COUNT, _DEALS_ALONE, bucket] += by_a.differences != 0
        for kind in range(_COUNT):
            alone, all_but = _line(lines, _ALONE + kind), _line(lines, _ALL_BUT + kind)
            if by_a.counts.asked[kind] and not asked_in_pair >> kind & 1:
                asked_in_pair |= 1 << kind
                cells[kind, _PAIRS, bucket] += 1
            cells[kind, _ASKED, bucket] += by_a.counts.asked[kind]
            cells[kind, _DIFFERED, bucket] += by_a.counts.differed[kind]
            cells[kind, _GAIN_ALONE, bucket] += _gain(alone, by_a)
            cells[kind, _DEALS_ALONE, bucket] += by_a.differences >> kind & 1
            cells[kind, _GAIN_LAST, bucket] += _gain(by_b, all_but)
            cells[kind, _DEALS_LAST, bucket] += by_b.differences >> kind & 1
            _note_example(examples, kind, number, by_a, alone)


@kernel
def _line(lines: NDArray[Any], at: int) -> Record:
    return lines[lines[at].played]


@kernel
def _gain(line: Record, over: Record) -> int:
    return margin(line.deal, 0) - margin(over.deal, 0)


@kernel
def _same_line(lines: NDArray[Any], at: int) -> int:
    """An earlier line that this would only repeat: A and B agreed wherever the two differ."""
    for earlier in range(at):
        if not (_TAKEN[at] ^ _TAKEN[earlier]) & _line(lines, earlier).differences:
            return int(lines[earlier].played)
    return at


@kernel
def _play_line(board: Record, others: NDArray[np.int64], taken: int, line: Record) -> None:
    deal, counts, other = board.deal, line.counts, board_on_stack()
    fork(other, board)
    for number in range(SEATS):
        other.seats[number].player = others[number]
    clear_record(counts)
    line.differences = 0
    while deal.decision != state.OVER:
        seat, twin = pose_question(board), pose_question(other)
        answer = ask(board, seat)
        if team_of(deal.actor) == 0 and (deal.decision != state.PLAY or seat.plays.count > 1):
            is_lead = deal.decision == state.PLAY and not deal.table.now.top_cards
            kind, second = _LEAD if is_lead else _KIND_OF[deal.decision], _ask_b(board, twin)
            counts.asked[kind] += 1
            if second != answer:
                if not counts.differed[kind]:
                    counts.seat[kind], counts.move[kind] = deal.actor, move_of_decision(deal)
                counts.differed[kind] += 1
                line.differences |= 1 << kind
                answer = second if taken >> kind & 1 else answer
        answer_question(board, seat, answer)
        answer_question(other, twin, answer)
    copy_record(line.deal, deal)


@kernel
def _ask_b(board: Record, seat: Record) -> int:
    """As `ask`, but a watcher sees the seat as one of the second four, and so blames B."""
    hook = player_at(seat.player).hooks[seat.decision]
    if not hook:
        return default_answer(seat)
    beat = heartbeat_at(board.heartbeat).words
    beat[heartbeat.QUESTIONS] += 1
    beat[heartbeat.DECISION], beat[heartbeat.SEAT] = seat.decision, SEATS + seat.number
    answer = call_at(hook, address_of(seat))
    return accept(board, answer, is_legal(board.deal, seat.plays, answer))


@kernel
def _note_example(
    examples: NDArray[Any], kind: int, number: int, usual: Record, tried: Record
) -> None:
    """In place of the smallest that is kept, and of equal ones the latest."""
    gain = _gain(tried, usual)
    least = examples[kind, int(gain < 0), 0]
    for at in range(1, EXAMPLES_KEPT):
        kept = examples[kind, int(gain < 0), at]
        if (abs(kept.gain), -kept.deal) < (abs(least.gain), -least.deal):
            least = kept
    if abs(gain) > abs(least.gain):
        least.deal, least.gain = number, gain
        least.seat, least.move = usual.counts.seat[kind], usual.counts.move[kind]
        copy_record(least.usual, usual.deal)
        copy_record(least.tried, tried.deal)
