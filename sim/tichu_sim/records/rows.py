"""Finished deals as rows: one for each hand, and one for each move."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.keys import BOMB, DOG_LEAD, TRICK_TAKEN, half_ranks_of, kind_of
from tichu_sim.engine.state import INT, SEATS
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import clear_record, struct
from tichu_sim.records.facts import cards_fact, context_on_stack, held, seat_fact
from tichu_sim.records.vocabulary import MISSING, SEAT_FACTS, Stage

HAND_COLUMNS = [name for name, fact in SEAT_FACTS.items() if fact.stage is not Stage.NOW]
MOVE = struct(
    ("deal", INT),
    ("move", np.int16),
    ("trick", np.int16),
    ("seat", np.int8),
    ("kind", np.int8),
    ("cards", INT),
    ("rank", np.float32),
    ("hand", INT),
    ("taken_by", np.int8),
)


def hand_rows(deals: NDArray[Any], numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    rows = np.empty((SEATS * len(deals), len(HAND_COLUMNS)), np.int64)
    _write_hands(deals, numbers, rows)
    return rows


def move_rows(deals: NDArray[Any], numbers: NDArray[np.int64]) -> NDArray[Any]:
    rows = np.empty(deals["table"]["now"]["turns"].sum(), MOVE)
    _write_moves(deals, numbers, rows)
    return rows


@kernel
def _write_hands(deals: NDArray[Any], numbers: NDArray[np.int64], rows: NDArray[np.int64]) -> None:
    context = context_on_stack()
    clear_record(context)
    for row in range(len(rows)):
        index, seat = divmod(row, SEATS)
        context.number = numbers[index]
        for code in range(rows.shape[1]):
            rows[row, code] = seat_fact(deals[index], context, seat, code)


@kernel
def _write_moves(deals: NDArray[Any], numbers: NDArray[np.int64], rows: NDArray[Any]) -> None:
    first = 0
    for index in range(len(deals)):
        _write_deal(deals[index], numbers[index], rows[first:])
        first += deals[index].table.now.turns


@kernel
def _write_deal(deal: Record, number: int, rows: NDArray[Any]) -> None:
    """Nobody takes the Dog, nor the trick in which a double win ends the deal."""
    moves = trick_start = played = 0
    trick = 1
    for index in range(deal.table.now.event_count):
        event = deal.table.events[index]
        kind = kind_of(event.key)
        if kind <= BOMB:
            row = rows[moves]
            moves += 1
            row.deal, row.move, row.trick = number, moves, trick
            row.seat, row.kind = event.seat, kind
            row.cards, row.rank = event.cards, half_ranks_of(event.key) / 2
            row.hand, row.taken_by = held(deal, event.seat) & ~played, MISSING
            played |= event.cards
        if kind >= TRICK_TAKEN:
            for move in range(trick_start, moves):
                rows[move].taken_by = event.seat
        if kind >= TRICK_TAKEN or kind == DOG_LEAD:
            trick, trick_start = trick + 1, moves


@kernel
def write_cards_facts(cards: NDArray[np.int64], code: int, values: NDArray[np.int64]) -> None:
    for index in range(len(cards)):
        values[index] = cards_fact(cards[index], code)
