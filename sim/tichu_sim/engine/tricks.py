"""The play of a deal: turns, bombs out of turn, the wish and the taking of tricks.

Each function carries the deal on to its next decision. None checks that what it is given is legal.
"""

import numpy as np

from tichu_sim.engine.cards import DOG, DRAGON, MAHJONG, Cards, cards_of_rank, count_cards, has_bomb
from tichu_sim.engine.combinations import strongest_bomb
from tichu_sim.engine.keys import (
    BOMB,
    DRAGON_KEY,
    PASS,
    TRICK_GIVEN,
    TRICK_TAKEN,
    WISHED,
    Key,
    kind_of,
    make_key,
)
from tichu_sim.engine.scoring import is_double_win, partner_of, score_deal, team_of
from tichu_sim.engine.state import BOMB_OFFER, GIFT, OVER, PLAY, SEATS, TICHU, WISH
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import lowest_bit


@inlined
def note_event(table: Record, seat: int, cards: Cards, key: Key) -> None:
    count = table.now.event_count
    event = table.events[np.uint64(count)]
    event.cards, event.key, event.seat = cards, key, seat
    table.now.event_count = count + 1


@inlined
def may_call_tichu(deal: Record, seat: int) -> bool:
    now = deal.table.now
    return (now.counts[seat] == 14) & (now.calls[seat] == 0)


@inlined
def first_of(seats: int, seat: int) -> int:
    """The first of a set of seats, a bit for each, going round from `seat`."""
    return (seat + lowest_bit((seats | seats << SEATS) >> seat)) & 3


@inlined
def first_seat_with_cards(deal: Record, seat: int) -> int:
    return first_of(deal.holders, seat)


@inlined
def give_turn(deal: Record, seat: int) -> None:
    deal.actor = deal.table.now.turn = seat
    deal.decision = TICHU if may_call_tichu(deal, seat) else PLAY


@inlined
def take_turn(deal: Record, cards: Cards, key: Key) -> None:
    """The actor passes or plays."""
    seat, now = deal.actor & 3, deal.table.now
    now.turns += 1
    note_event(deal.table, seat, cards, key)
    if key != PASS:
        lay_down(deal, seat, cards, key)
        if (cards & (DOG | MAHJONG) or not deal.hands[seat]) and interrupts_trick(deal, cards):
            return
    move_turn_on(deal, seat)
    offer_bombs(deal, 1)


@inlined
def lay_down(deal: Record, seat: int, cards: Cards, key: Key) -> None:
    now = deal.table.now
    deal.hands[seat] ^= cards
    now.counts[seat] -= count_cards(cards)
    now.played[seat] |= cards
    now.trick |= cards
    now.top_cards, now.top, now.owner = cards, key, seat
    now.wish = 0 if cards & cards_of_rank(now.wish) else now.wish
    if deal.bomb_holders >> seat & 1:
        now.bombs[team_of(seat)] += kind_of(key) == BOMB
        deal.bomb_holders ^= (not has_bomb(deal.hands[seat])) << seat


@kernel
def note_holders(deal: Record) -> None:
    deal.holders = deal.bomb_holders = 0
    for seat in range(SEATS):
        deal.holders |= (deal.hands[seat] != 0) << seat
        deal.bomb_holders |= has_bomb(deal.hands[seat]) << seat


@kernel
def interrupts_trick(deal: Record, cards: Cards) -> bool:
    """Deal with a play that may end the deal, pass the lead or earn a wish; say if it did."""
    seat, now = deal.actor, deal.table.now
    if not deal.hands[seat]:
        deal.holders ^= 1 << seat
        now.seats_out += 1
        now.places[seat] = now.seats_out
        if now.seats_out == 1:
            now.first_out = seat
    if is_double_win(deal.table):
        end_deal(deal)
    elif now.seats_out == 3:
        close_trick(deal)
    elif cards == DOG:
        now.trick = now.top_cards = now.top = 0
        give_turn(deal, first_seat_with_cards(deal, partner_of(seat)))
    elif cards & MAHJONG and deal.table.rules.wish:
        deal.decision = WISH
    else:
        return False
    return True


@kernel
def make_wish(deal: Record, rank: int) -> None:
    """The Mahjong's player wishes for a rank, or declines with 0."""
    deal.table.now.wish = rank
    if rank:
        note_event(deal.table, deal.actor, 0, make_key(WISHED, 0, rank))
    move_turn_on(deal, deal.actor)
    offer_bombs(deal, 1)


@inlined
def move_turn_on(deal: Record, after: int) -> None:
    now = deal.table.now
    now.turn = first_of(deal.holders | 1 << now.owner, after + 1)


@inlined
def offer_bombs(deal: Record, first_step: int) -> None:
    """Ask the seats from `first_step` places after the owner round to the owner; then go on."""
    now = deal.table.now
    if deal.bomb_holders and offers_a_bomb(deal, first_step):
        return
    if now.turn == now.owner:
        close_trick(deal)
    else:
        give_turn(deal, now.turn & 3)


@kernel
def offers_a_bomb(deal: Record, first_step: int) -> bool:
    now = deal.table.now
    for step in range(first_step, SEATS + 1):
        seat = (now.owner + step) & 3
        if deal.bomb_holders >> seat & 1 and strongest_bomb(deal.hands[seat]) > now.top:
            deal.decision, deal.actor = BOMB_OFFER, seat
            return True
    return False


@kernel
def decline_bomb(deal: Record) -> None:
    step = (deal.actor - deal.table.now.owner - 1) % SEATS + 1
    offer_bombs(deal, step + 1)


@kernel
def close_trick(deal: Record) -> None:
    now = deal.table.now
    if now.top == DRAGON_KEY or (deal.table.rules.gift_if_contains and now.trick & DRAGON):
        deal.decision, deal.actor = GIFT, now.owner
    else:
        award_trick(deal, now.owner)


@kernel
def award_trick(deal: Record, seat: int) -> None:
    now = deal.table.now
    kind = TRICK_TAKEN if seat == now.owner else TRICK_GIVEN
    note_event(deal.table, seat, now.trick, make_key(kind, 0, 0))
    now.taken[seat] |= now.trick
    now.trick = now.top_cards = now.top = 0
    if now.seats_out == 3:
        now.places[first_seat_with_cards(deal, 0)] = SEATS
        end_deal(deal)
    else:
        give_turn(deal, first_seat_with_cards(deal, now.owner))


@kernel
def end_deal(deal: Record) -> None:
    deal.decision = OVER
    score_deal(deal)
