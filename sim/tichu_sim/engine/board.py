"""A deal with four players seated at it, and the loop that asks them in turn."""

import numpy as np

from tichu_sim.engine import heartbeat
from tichu_sim.engine.cards import SUITED, highest_card, lowest_card
from tichu_sim.engine.deal import (
    apply,
    apply_answer,
    is_call,
    is_legal,
    is_listed,
    list_choices,
    pack_gifts,
)
from tichu_sim.engine.keys import PASS
from tichu_sim.engine.limits import MAX_PARAMS, MEMORY_SIZE
from tichu_sim.engine.plays import list_plays
from tichu_sim.engine.state import (
    DEAL,
    EXCHANGE,
    GIFT,
    INT,
    OVER,
    PLAY,
    PLAY_LIST,
    SEATS,
    TABLE,
    TICHU,
)
from tichu_sim.engine.streams import STREAM, open_stream
from tichu_sim.engine.tricks import take_turn
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import (
    address_of,
    call_at,
    clear_record,
    copy_record,
    record_at,
    record_on_stack,
    struct,
)

PLAYER = struct(
    ("hooks", INT, OVER),  # by decision, a function's address; 0 for the default
    ("model", INT),  # the address of the PLAYER that plays this one's rollouts
    ("base", INT),  # the address of the PLAYER whose hooks stand in for those that this one lacks
    ("weights", INT),  # the address of `weight_count` floats of 32 bits
    ("weight_count", INT),
    ("param_count", INT),
    ("params", np.float64, MAX_PARAMS),
)

# All that a view can reach: no hidden card is in here, nor behind any of these addresses.
SEAT = struct(
    ("player", INT),
    ("table", INT),
    ("number", INT),
    ("decision", INT),
    ("hand", INT),
    ("gave", INT, 3),
    ("received", INT, 3),
    ("stream", STREAM),
    # `note` names what a class or a program remembers of the deal; see plugins/notes.py.
    ("memory", struct(("words", INT, MEMORY_SIZE), ("note", INT))),
    ("plays", PLAY_LIST),
)

HEARTBEAT = struct(("words", INT, heartbeat.SIZE))

BOARD = struct(
    ("heartbeat", INT),  # the address of a HEARTBEAT: `own_heartbeat`, unless somebody is watching
    ("own_heartbeat", HEARTBEAT),
    ("answer", INT),  # the illegal one, after an IllegalAnswerError
    ("deal", DEAL),
    ("seats", SEAT, SEATS),
)

player_at, seat_at, table_at = record_at(PLAYER), record_at(SEAT), record_at(TABLE)
heartbeat_at, board_on_stack = record_at(HEARTBEAT), record_on_stack(BOARD)


ILLEGAL_IN_ROLLOUT = "the player of this strategy's rollouts gave an illegal answer"


class IllegalAnswerError(Exception):
    """A hook's answer is not among its choices."""


@kernel
def wire(board: Record) -> None:
    """Make a new board's addresses point to its own parts."""
    board.heartbeat = address_of(board.own_heartbeat)
    for number in range(SEATS):
        board.seats[number].table = address_of(board.deal.table)
        board.seats[number].number = number


@kernel
def reset_seats(board: Record, seed: int, deal_number: int) -> None:
    """Clear the seats' memories, open their streams, and show them their gifts so far."""
    heartbeat_at(board.heartbeat).words[heartbeat.DEAL] = deal_number
    for number in range(SEATS):
        clear_record(board.seats[number].memory)
        open_stream(board.seats[number].stream, seed, deal_number, number)
    show_gifts(board)


@kernel
def show_gifts(board: Record) -> None:
    deal = board.deal
    for number in range(SEATS):
        seat = board.seats[number]
        for gift in range(3):
            seat.gave[gift] = deal.gifts[number, gift]
            incoming = deal.gifts[(number + 1 + gift) & 3, 2 - gift]
            seat.received[gift] = incoming if deal.table.now.exchanged else 0


@kernel
def fork(copy: Record, board: Record) -> None:
    """Make `copy` go on exactly as `board` would, under the same watcher."""
    wire(copy)
    copy.heartbeat = board.heartbeat
    copy_record(copy.deal, board.deal)
    for number in range(SEATS):
        copy.seats[number].player = board.seats[number].player
        copy_record(copy.seats[number].stream, board.seats[number].stream)
        copy_record(copy.seats[number].memory, board.seats[number].memory)
    show_gifts(copy)


@kernel
def pose_question(board: Record) -> Record:
    """Bring the actor's seat up to date, and return it."""
    deal = board.deal
    seat = board.seats[deal.actor & 3]
    seat.decision, seat.hand = deal.decision, deal.hands[deal.actor & 3]
    list_choices(deal, seat.plays)
    return seat


@kernel
def ask(board: Record, seat: Record) -> int:
    """The checked answer to a posed question. A forced play is made without asking."""
    if seat.decision == PLAY and seat.plays.count == 1:
        return 0
    answer = call_hook(board, seat, seat.decision)
    return accept(board, answer, is_legal(board.deal, seat.plays, answer))


@inlined
def call_hook(board: Record, seat: Record, decision: int) -> int:
    hook = player_at(seat.player).hooks[decision]
    if not hook:
        return default_answer(seat)
    beat = heartbeat_at(board.heartbeat).words
    beat[heartbeat.QUESTIONS] += 1
    beat[heartbeat.DECISION], beat[heartbeat.SEAT] = decision, seat.number
    return call_at(hook, address_of(seat))


@inlined
def accept(board: Record, answer: int, legal: bool) -> int:
    if not legal:
        if board.heartbeat == address_of(board.own_heartbeat):  # nobody watches an imagined deal
            raise ValueError(ILLEGAL_IN_ROLLOUT)
        board.answer = answer
        raise IllegalAnswerError
    heartbeat_at(board.heartbeat).words[heartbeat.SEAT] = heartbeat.NOBODY
    return answer


@kernel
def answer_question(board: Record, seat: Record, answer: int) -> None:
    """Carry out a legal answer to a posed question."""
    apply(board.deal, seat.plays, answer)
    if seat.decision == EXCHANGE and board.deal.table.now.exchanged:
        show_gifts(board)


@inlined
def play_turn(board: Record) -> None:
    """Pose, ask and answer in one, for the decision that makes up most of a deal."""
    deal, now = board.deal, board.deal.table.now
    seat, hand = board.seats[deal.actor & 3], deal.hands[deal.actor & 3]
    list_plays(seat.plays, hand, now.top, now.wish, deal.table.rules)
    answer = 0
    if seat.plays.count > 1:
        seat.decision, seat.hand = PLAY, hand
        answer = call_hook(board, seat, PLAY)
        accept(board, answer, is_listed(seat.plays, answer))
    play = seat.plays.items[np.uint64(answer)]
    take_turn(deal, play.cards, play.key)


@kernel
def play_until(board: Record, decision: int, actor: int) -> None:
    """Play on until this actor faces this decision, or the deal is over."""
    deal, never_call = board.deal, 0
    for number in range(SEATS if decision == OVER else 0):
        never_call |= (not has_hook(board, number, TICHU)) << number
    while deal.decision != OVER and not (deal.decision == decision and deal.actor == actor):
        # Such a seat goes straight to its turn, and without a branch that is hard to predict.
        skips_call = (never_call >> deal.actor & 1) & (deal.decision == TICHU)
        if deal.decision + skips_call * (PLAY - TICHU) == PLAY:
            deal.decision = PLAY
            play_turn(board)
        elif is_call(deal.decision) and not has_hook(board, deal.actor, deal.decision):
            apply_answer(deal, 0)  # the default never calls, and needs no list of plays
        else:
            seat = pose_question(board)
            answer_question(board, seat, ask(board, seat))


@inlined
def has_hook(board: Record, number: int, decision: int) -> bool:
    return player_at(board.seats[number & 3].player).hooks[decision] != 0


@inlined
def play_out(board: Record) -> None:
    play_until(board, OVER, 0)


@kernel
def default_answer(seat: Record) -> int:
    """What a strategy does where it has no hook; docs/strategies.md says it in words."""
    if seat.decision == PLAY:
        return 1 if seat.plays.items[0].key == PASS else 0
    if seat.decision == EXCHANGE:
        lowest = lowest_card(seat.hand & SUITED)
        second = lowest_card(seat.hand & SUITED ^ lowest)
        return pack_gifts(lowest, highest_card(seat.hand), second)
    if seat.decision == GIFT:
        counts = table_at(seat.table).now.counts
        return 1 if counts[(seat.number + 1) & 3] >= counts[(seat.number + 3) & 3] else 3
    return 0
