"""Look back over a deal: had a seat held these cards, would a given player have acted as it did?"""

from tichu_sim.engine.board import SEAT, player_at, table_at
from tichu_sim.engine.cards import PHOENIX, Cards, count_cards, lowest_card
from tichu_sim.engine.deal import call, exchange_cards
from tichu_sim.engine.keys import (
    BOMB,
    EXCHANGED,
    GRAND_CALLED,
    TICHU_CALLED,
    WISHED,
    Key,
    kind_of,
    whole_rank_of,
)
from tichu_sim.engine.plays import list_plays
from tichu_sim.engine.rows import GRAND_CALL, TICHU_CALL
from tichu_sim.engine.state import (
    BOMB_OFFER,
    DEAL,
    GIFT,
    GRAND,
    INT,
    PLAY,
    PROGRESS,
    SEATS,
    TICHU,
    WISH,
)
from tichu_sim.engine.tricks import award_trick, decline_bomb, make_wish, take_turn
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import address_of, clear_record, copy_record, struct
from tichu_sim.toolkit.advice import answer_of
from tichu_sim.toolkit.layouts import Layout
from tichu_sim.toolkit.rollouts import model_of

# A seat's latest moments are kept. Older ones say little about the cards that it still holds.
MOMENTS_KEPT = 32

_MOMENT = struct(("now", PROGRESS), ("decision", INT), ("cards", INT), ("answer", INT))
HINDSIGHT = struct(
    ("counts", INT, SEATS),
    ("moments", _MOMENT, (SEATS, MOMENTS_KEPT)),
    ("played", INT, SEATS),
    ("deal", DEAL),
    ("seat", SEAT),
)


@kernel
def look_back(past: Record, viewer: Record, layout: Layout) -> None:
    """Note each seat's turns and calls, by playing the history again on a layout that fits it."""
    table, deal = table_at(viewer.table), past.deal
    copy_record(deal.table, table)
    clear_record(deal.table.now)
    deal.decision, deal.actor = GRAND, 0
    for number in range(SEATS):
        past.counts[number], past.played[number] = 0, table.now.played[number]
        deal.hands[number] = layout[(number - viewer.number) & 3] | past.played[number]
        deal.table.now.counts[number] = 14
        for gift in range(3):
            deal.gifts[number, gift] = 0
    while deal.table.now.event_count < table.now.event_count:
        event = table.events[deal.table.now.event_count]
        step_toward(past, event.seat, event.cards, event.key)
    seat = past.seat
    seat.player, seat.table, seat.stream.state = model_of(viewer), address_of(deal.table), 0
    for gift in range(3):
        seat.gave[gift] = seat.received[gift] = 0


@kernel
def step_toward(past: Record, number: int, cards: Cards, key: Key) -> None:
    """Make the one decision that brings the deal closer to its next event."""
    deal, kind = past.deal, kind_of(key)
    if kind == GRAND_CALLED:
        note_moment(past, number, GRAND, 0, 1)
        call(deal, number, GRAND_CALL)
    elif kind == EXCHANGED:
        exchange_cards(deal)
    elif kind == TICHU_CALLED:
        if deal.table.now.exchanged:
            note_moment(past, number, TICHU, 0, 1)
        call(deal, number, TICHU_CALL)
    elif deal.decision == TICHU:
        if not deal.table.now.calls[deal.actor]:
            note_moment(past, deal.actor, TICHU, 0, 0)
        deal.decision = PLAY
    elif deal.decision == WISH:
        make_wish(deal, whole_rank_of(key) if kind == WISHED else 0)
    elif deal.decision == GIFT:
        award_trick(deal, number)
    elif deal.decision == BOMB_OFFER and not (kind == BOMB and number == deal.actor):
        decline_bomb(deal)
    else:
        if deal.decision == PLAY:
            note_moment(past, number, PLAY, cards, key)
        take_turn(deal, cards, key)


@kernel
def note_moment(past: Record, number: int, decision: int, cards: Cards, answer: int) -> None:
    moment = past.moments[number, past.counts[number] % MOMENTS_KEPT]
    copy_record(moment.now, past.deal.table.now)
    moment.decision, moment.cards, moment.answer = decision, cards, answer
    past.counts[number] += 1


@kernel
def count_surprises(past: Record, number: int, hand: Cards, most: int) -> int:
    """How often the player would have acted otherwise in this seat. Counting stops past `most`."""
    surprises, count = 0, past.counts[number]
    for index in range(count - 1, max(count - MOMENTS_KEPT, 0) - 1, -1):
        moment = past.moments[number, index % MOMENTS_KEPT]
        held = hand | past.played[number] ^ moment.now.played[number]
        surprises += is_surprise(past, number, held, moment)
        if surprises > most:
            break
    return surprises


@kernel
def is_surprise(past: Record, number: int, hand: Cards, moment: Record) -> bool:
    seat, table, plays = past.seat, past.deal.table, past.seat.plays
    if not player_at(seat.player).hooks[moment.decision]:
        return False
    if moment.decision == GRAND:
        plays.count = 0
        while count_cards(hand) > 8:  # which eight came first is not known: take the best
            hand ^= lowest_card(hand)
    else:
        list_plays(plays, hand, moment.now.top, moment.now.wish, table.rules)
        if moment.decision == PLAY and plays.count == 1:
            return False
    copy_record(table.now, moment.now)
    seat.number, seat.decision, seat.hand = number, moment.decision, hand
    clear_record(seat.memory)
    answer = answer_of(seat)
    if moment.decision != PLAY:
        return bool(answer != moment.answer)
    play = plays.items[answer]
    return bool(play.key != moment.answer or (play.cards ^ moment.cards) & PHOENIX)
