"""Ask a strategy's `player` what it would do in the viewer's place."""

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.board import ILLEGAL_IN_ROLLOUT, SEAT, default_answer, player_at
from tichu_sim.engine.cards import Cards
from tichu_sim.engine.deal import gift_in, is_legal_for
from tichu_sim.engine.state import BOMB_OFFER, EXCHANGE, PLAY
from tichu_sim.engine.streams import draw_bits
from tichu_sim.engine.view.numba_type import seat_of
from tichu_sim.engine.view.seat_view import View
from tichu_sim.jit.dispatcher import Record, allocating, kernel
from tichu_sim.jit.intrinsics import address_of, call_at, clear_record, record_on_stack
from tichu_sim.toolkit.rollouts import copy_plays, model_of

_seat_on_stack = record_on_stack(SEAT)


@kernel
def suggest(view: View) -> int:
    """The player's answer to the question being asked; for the exchange, use `suggest_exchange`."""
    if seat_of(view).decision == EXCHANGE:
        raise ValueError("in the exchange, use suggest_exchange")
    twin = _seat_on_stack()
    seat_model(twin, seat_of(view))
    return answer_of(twin)


@kernel
def suggest_exchange(view: View) -> tuple[Cards, Cards, Cards]:
    """The three cards that the player would give."""
    if seat_of(view).decision != EXCHANGE:
        raise ValueError("suggest_exchange is for the exchange hook")
    twin = _seat_on_stack()
    seat_model(twin, seat_of(view))
    gifts = answer_of(twin)
    return gift_in(gifts, 0), gift_in(gifts, 1), gift_in(gifts, 2)


@allocating
def shortlist(view: View, count: int) -> NDArray[np.int64]:
    """Up to `count` indices into `view.plays`: the player's choice, its choice without that, ..."""
    seat, twin = seat_of(view), _seat_on_stack()
    if seat.decision != PLAY and seat.decision != BOMB_OFFER:
        raise ValueError("shortlist is for the play and bomb hooks")
    seat_model(twin, seat)
    plays = twin.plays
    order = np.arange(plays.count)  # those chosen so far, then those that are left in `plays`
    chosen = max(0, min(count, plays.count))
    for place in range(chosen):
        pick = answer_of(twin) if plays.count > 1 else 0
        for index in range(place + pick, place, -1):
            order[index], order[index - 1] = order[index - 1], order[index]
        plays.count -= 1
        for index in range(pick, plays.count):
            plays.items[index] = plays.items[index + 1]
    return order[:chosen]


@kernel
def seat_model(twin: Record, seat: Record) -> None:
    """Make `twin` the same seat with the model in it, and an empty memory."""
    twin.player, twin.table, twin.number = model_of(seat), seat.table, seat.number
    twin.decision, twin.hand = seat.decision, seat.hand
    for gift in range(3):
        twin.gave[gift], twin.received[gift] = seat.gave[gift], seat.received[gift]
    twin.stream.state = draw_bits(seat.stream)
    clear_record(twin.memory)
    copy_plays(twin.plays, seat.plays)


@kernel
def answer_of(seat: Record) -> int:
    hook = player_at(seat.player).hooks[seat.decision]
    answer = call_at(hook, address_of(seat)) if hook else default_answer(seat)
    if not is_legal_for(seat.decision, seat.hand, seat.plays, answer):
        raise ValueError(ILLEGAL_IN_ROLLOUT)
    return answer
