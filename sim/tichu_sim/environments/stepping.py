"""Carry deals on from one agent's action to the next question for an agent.

A board is too large to have thousands, since each seat has room for its longest list of plays. So a
deal rests in a slot, and all slots borrow the seats of one board. A slot has a board's names for
what it holds, and the engine's kernels take it for one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import heartbeat
from tichu_sim.engine.board import BOARD, SEAT, accept, answer_question, call_hook, heartbeat_at
from tichu_sim.engine.deal import is_legal, list_choices, start
from tichu_sim.engine.keys import PASS
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.state import DEAL, INT, OVER, PLAY, SEATS, TABLE
from tichu_sim.engine.tricks import take_turn
from tichu_sim.environments.actions import PASS_ACTION
from tichu_sim.environments.observations import write_mask, write_observation
from tichu_sim.environments.partial_actions import (
    PARTIAL_ACTION,
    UNFINISHED,
    allows,
    extend_partial,
    open_partial,
)
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.instructions import prefetch, start_of
from tichu_sim.jit.intrinsics import (
    address_of,
    clear_record,
    copy_record,
    record_at,
    record_on_stack,
    struct,
)

_RESTING_SEAT = struct(*((name, SEAT[name]) for name in ("gave", "received", "stream", "memory")))

SLOT = struct(
    ("seed", INT),
    ("number", INT),
    ("agents", INT),  # a bit for each seat that no strategy plays
    ("heartbeat", INT),
    ("partial", PARTIAL_ACTION),
    ("deal", DEAL),
    ("seats", _RESTING_SEAT, SEATS),
)

NOBODY, REFUSED = -1, -2

# Of a slot's thousands of bytes, a step needs those before the events, and a few more.
_BUSY_BYTES = SLOT.fields["deal"][1] + DEAL.fields["table"][1] + TABLE.fields["events"][1]  # type: ignore[index]
_GIFT_BYTES = SEAT["gave"].itemsize + SEAT["received"].itemsize

_board_at, _slot_at = record_at(BOARD), record_at(SLOT)
_partial_on_stack = record_on_stack(PARTIAL_ACTION)


@inlined
def borrow_seat(board: Record, slot: Record, number: int, decision: int) -> Record:
    """The board's seat of this number, showing the slot's deal."""
    seat, resting = board.seats[number & 3], slot.seats[number & 3]
    seat.table, seat.hand = address_of(slot.deal.table), slot.deal.hands[number & 3]
    seat.decision = decision
    for gift in range(3):
        seat.gave[gift], seat.received[gift] = resting.gave[gift], resting.received[gift]
    return seat


@inlined
def pose(board: Record, slot: Record) -> Record:
    seat = borrow_seat(board, slot, slot.deal.actor, slot.deal.decision)
    list_choices(slot.deal, seat.plays)
    return seat


@kernel
def ask_opponent(board: Record, slot: Record, seat: Record) -> int:
    resting = slot.seats[seat.number]
    copy_record(seat.stream, resting.stream)
    copy_record(seat.memory, resting.memory)
    heartbeat_at(board.heartbeat).words[heartbeat.DEAL] = slot.number
    answer = call_hook(board, seat, seat.decision)
    copy_record(resting.stream, seat.stream)
    copy_record(resting.memory, seat.memory)
    return accept(board, answer, is_legal(slot.deal, seat.plays, answer))


@kernel
def play_to_agent(board: Record, slot: Record) -> None:
    """Make forced plays and the opponents' choices, until an agent is asked or the deal is over."""
    while slot.deal.decision != OVER:
        seat = pose(board, slot)
        if seat.decision == PLAY and seat.plays.count == 1:
            answer = 0
        elif slot.agents >> seat.number & 1:
            open_partial(slot.partial, seat)
            return
        else:
            answer = ask_opponent(board, slot, seat)
        answer_question(slot, seat, answer)


@kernel
def deal_cards(board: Record, slot: Record) -> None:
    slot.heartbeat = board.heartbeat
    begin_deal(slot, slot.seed, slot.number, False)


@kernel
def begin_with(board: Record, slot: Record, hands: NDArray[np.int64]) -> None:
    """Begin the slot's deal with other cards: a row of first eights, and a row of whole hands."""
    deal_cards(board, slot)
    for seat in range(SEATS):
        slot.deal.first_eight[seat], slot.deal.dealt[seat] = hands[0, seat], hands[1, seat]
    start(slot.deal, slot.deal.table.starter)
    play_to_agent(board, slot)


@kernel
def begin(board: Record, slot: Record) -> None:
    """Begin the deal of the slot's number. Every seat is asked about Grand Tichu, so it stops."""
    deal_cards(board, slot)
    play_to_agent(board, slot)


@inlined
def act(board: Record, slot: Record, action: int) -> None:
    """Take a legal action of the asked agent."""
    if action == PASS_ACTION and slot.deal.decision == PLAY:  # common, and needs no list of plays
        take_turn(slot.deal, 0, PASS)
    else:
        seat = pose(board, slot)
        answer = extend_partial(slot.partial, seat, action)
        if answer == UNFINISHED:
            return
        answer_question(slot, seat, answer)
    play_to_agent(board, slot)


@kernel
def asked_seat(slot: Record) -> int:
    return NOBODY if slot.deal.decision == OVER else int(slot.deal.actor)


@kernel
def act_if_legal(board_address: int, slot_address: int, action: int) -> int:
    """Return the seat that is asked next, or REFUSED with nothing changed."""
    board, slot = _board_at(board_address), _slot_at(slot_address)
    if not allows(slot.partial, action):
        return REFUSED
    act(board, slot, action)
    return asked_seat(slot)


@inlined
def show_asked(board: Record, slot: Record, observation: NDArray[Any], mask: NDArray[Any]) -> None:
    """Write what the asked agent is shown, right after `begin` or `act` has posed its question."""
    write_observation(observation, board.seats[slot.deal.actor & 3], slot.partial)
    write_mask(mask, slot.partial)


@kernel
def show_seat(
    board_address: int,
    slot_address: int,
    number: int,
    observation: NDArray[Any],
    mask: NDArray[Any],
) -> None:
    """Write what any seat is shown. That another is being asked, and what, stays hidden."""
    board, slot = _board_at(board_address), _slot_at(slot_address)
    if asked_seat(slot) == number:
        pose(board, slot)
        show_asked(board, slot, observation, mask)
    else:
        nothing = _partial_on_stack()
        clear_record(nothing)
        write_observation(observation, borrow_seat(board, slot, number, OVER), nothing)
        write_mask(mask, nothing)


@kernel
def first_refused(slots: NDArray[Any], actions: NDArray[np.int64]) -> int:
    """The index of the first illegal action; -1 if there is none."""
    for index in range(len(slots)):
        if not allows(slots[index].partial, actions[index]):
            return index
    return -1


@kernel
def begin_all(board: Record, slots: NDArray[Any], out: Any) -> None:
    """`out` is a `batched.Batch` to fill in, whose `done`, `score` and `reward` are zero."""
    for index in range(len(slots)):
        begin(board, slots[index])
        _report(board, slots[index], out, index)


@kernel
def act_in_all(board: Record, slots: NDArray[Any], actions: NDArray[np.int64], out: Any) -> None:
    """Take an action in each slot, and begin the slot's next deal where one ends."""
    for index in range(len(slots)):
        _fetch_ahead(slots, out, index)
        slot = slots[index]
        act(board, slot, actions[index])
        if slot.deal.decision == OVER:
            out.done[index] = True
            out.score[index, 0], out.score[index, 1] = slot.deal.score[0], slot.deal.score[1]
            for seat in range(SEATS):
                out.reward[index, seat] = reward_of(slot, seat)
            slot.number += len(slots)
            begin(board, slot)
        _report(board, slot, out, index)


@inlined
def _fetch_ahead(slots: NDArray[Any], out: Any, index: int) -> None:
    """Thousands of slots do not fit the cache. The nearer slot's head says what else it needs."""
    if index + 2 < len(slots):
        near = slots[index + 1]
        prefetch(address_of(slots[index + 2]), _BUSY_BYTES)
        prefetch(address_of(near.deal.table.events[near.deal.table.now.event_count]), 1)
        for seat in range(SEATS):
            prefetch(address_of(near.seats[seat]), _GIFT_BYTES)
        prefetch(start_of(out.observation[index + 1]), out.observation.shape[1])
        prefetch(start_of(out.mask[index + 1]), out.mask.shape[1])


@kernel
def reward_of(slot: Record, seat: int) -> int:
    return int(slot.deal.score[seat & 1] - slot.deal.score[~seat & 1])


@inlined
def _report(board: Record, slot: Record, out: Any, index: int) -> None:
    out.seat[index] = slot.deal.actor
    show_asked(board, slot, out.observation[index], out.mask[index])
