"""Positions from simulated deals: what a seat had seen, and how the hidden cards really lay."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim import Rules
from tichu_sim.engine.board import SEAT, answer_question, ask, pose_question, table_at
from tichu_sim.engine.keys import DOG_LEAD, TRICK_TAKEN, kind_of
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.state import GRAND, INT, OVER, SEATS, TABLE
from tichu_sim.engine.streams import STUDY, draw_below, draw_fraction, open_stream, stream_on_stack
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import address_of, copy_record, record_on_stack, struct
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.seating import Player
from tichu_sim.toolkit.evidence import EVIDENCE, gather_evidence
from tichu_sim.toolkit.layouts import CLUES, HANDS, gather_clues, place_known_cards
from tichu_sim.toolkit.shares import BOUNDS, OTHERS, bound_wished_cards, set_bounds

SAMPLE = struct(("hands", INT, OTHERS), ("bounds", BOUNDS), ("evidence", EVIDENCE))
# Of the decisions. With few cards hidden, rare and telling passes need more examples.
SAMPLED_SHARE, LATE_SHARE, FEW_CARDS = 0.15, 0.5, 12
# A typed position has no gifts, and no trick but the open one.
TYPED_SHARE = 0.1

_seat_on_stack, _table_on_stack = record_on_stack(SEAT), record_on_stack(TABLE)
_hands_on_stack, _clues_on_stack = record_on_stack(HANDS), record_on_stack(CLUES)


def draw_samples(styles: Sequence[Player], rules: Rules, seed: int, count: int) -> NDArray[Any]:
    """Each deal has four of the styles at its table."""
    lineup, samples = Lineup(styles[:1] * SEATS, rules, seed), np.zeros(count, SAMPLE)
    with lineup.blaming():
        fill(lineup.board, np.array([style.address for style in styles]), seed, samples)
    return samples


@kernel
def fill(board: Record, players: NDArray[np.int64], seed: int, samples: NDArray[Any]) -> None:
    stream, count, number = stream_on_stack(), 0, 0
    open_stream(stream, seed, 0, STUDY)
    while count < len(samples):
        for seat in range(SEATS):
            board.seats[seat].player = players[draw_below(stream, len(players))]
        begin_deal(board, seed, 2 * number, False)  # an odd deal repeats the cards before it
        number += 1
        while board.deal.decision != OVER and count < len(samples):
            viewer = pose_question(board)
            if draw_fraction(stream) < share_sampled(viewer):
                write_sample(samples[count], viewer, draw_fraction(stream) < TYPED_SHARE)
                for other in range(OTHERS):
                    samples[count].hands[other] = board.deal.hands[(viewer.number + 1 + other) & 3]
                count += 1
            answer_question(board, viewer, ask(board, viewer))


@kernel
def share_sampled(viewer: Record) -> float:
    counts, hidden, longest = table_at(viewer.table).now.counts, 0, 0
    for step in range(1, SEATS):
        count = counts[(viewer.number + step) & 3]
        hidden, longest = hidden + count, max(longest, count)
    if viewer.decision == GRAND or hidden == longest:  # nothing is guessed
        return 0.0
    return LATE_SHARE if hidden <= FEW_CARDS else SAMPLED_SHARE


@kernel
def write_sample(sample: Record, viewer: Record, is_typed: bool) -> None:
    known, clues = _hands_on_stack(), _clues_on_stack()
    twin, table = _seat_on_stack(), _table_on_stack()
    copy_record(table, table_at(viewer.table))
    twin.table, twin.number, twin.hand = address_of(table), viewer.number, viewer.hand
    for gift in range(OTHERS):
        twin.gave[gift] = 0 if is_typed else viewer.gave[gift]
        twin.received[gift] = 0 if is_typed else viewer.received[gift]
    free = place_known_cards(known, twin)
    gather_clues(clues, twin)
    set_bounds(sample.bounds, twin.number, known, free, clues)
    bound_wished_cards(sample.bounds, twin.number, clues, table.rules)
    if is_typed:
        keep_open_trick(table)
    gather_evidence(sample.evidence, twin, sample.bounds)


@kernel
def keep_open_trick(table: Record) -> None:
    count = 0
    for index in range(table.now.event_count):
        kind = kind_of(table.events[index].key)
        table.events[count] = table.events[index]
        count = 0 if kind >= TRICK_TAKEN or kind == DOG_LEAD else count + 1
    table.now.event_count = count
