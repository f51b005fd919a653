"""A deal as a state machine.

`deal.decision` and `deal.actor` say what is to be decided, `list_choices` and `is_legal` what may
be chosen, and `apply` carries out a choice. Copying the record forks the deal.

An answer is one int: 0 or 1 for a call; an index into the listed plays for a turn or a bomb; a
rank or 0 for the wish; 1 or 3, the seat counted from the actor, for the Dragon's gift; and
`pack_gifts` of three cards for the exchange.
"""

from tichu_sim.engine.cards import ACE, MAHJONG, Cards, count_cards
from tichu_sim.engine.combinations import add
from tichu_sim.engine.keys import EXCHANGED, GRAND_CALLED, PASS, TICHU_CALLED, Key, make_key
from tichu_sim.engine.plays import list_bombs, list_plays
from tichu_sim.engine.rows import GRAND_CALL, TICHU_CALL
from tichu_sim.engine.state import (
    BOMB_OFFER,
    BOMB_TICHU,
    EARLY_TICHU,
    EXCHANGE,
    GIFT,
    GRAND,
    OVER,
    PLAY,
    SEATS,
    TICHU,
    WISH,
)
from tichu_sim.engine.tricks import (
    award_trick,
    decline_bomb,
    give_turn,
    make_wish,
    may_call_tichu,
    note_event,
    note_holders,
    take_turn,
)
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import clear_record, lowest_bit

GIFT_BITS = 6
NOT_A_CARD = 62
THREE_CARDS = 1 << 3 * GIFT_BITS  # set in packed gifts, so that no plain number passes for them


@kernel
def start(deal: Record, starter: int) -> None:
    """Begin a deal whose `first_eight`, `dealt`, rules and game score are filled in."""
    clear_record(deal.table.now)
    for seat in range(SEATS):
        deal.hands[seat] = deal.first_eight[seat]
        deal.table.now.counts[seat] = 8
        for gift in range(3):
            deal.gifts[seat, gift] = 0
    deal.table.starter = deal.actor = starter
    deal.decision = GRAND


@kernel
def list_choices(deal: Record, plays: Record) -> None:
    """Fill `plays` with those that the actor is choosing among, or is about to."""
    now, hand = deal.table.now, deal.hands[deal.actor & 3]
    if deal.decision == PLAY or deal.decision == TICHU:
        list_plays(plays, hand, now.top, now.wish, deal.table.rules)
    elif deal.decision == BOMB_OFFER:
        list_bombs(plays, hand, now.top)
    else:
        plays.count = 0
        if deal.decision == BOMB_TICHU:
            add(plays, deal.chosen_bomb_cards, deal.chosen_bomb_key)


@inlined
def is_call(decision: int) -> bool:
    return bool((1 << GRAND | 1 << EARLY_TICHU | 1 << TICHU | 1 << BOMB_TICHU) >> decision & 1)


@inlined
def is_listed(plays: Record, answer: int) -> bool:
    return 0 <= answer < plays.count


@kernel
def is_legal(deal: Record, plays: Record, answer: int) -> bool:
    return is_legal_for(deal.decision, deal.hands[deal.actor], plays, answer)


@kernel
def is_legal_for(decision: int, hand: Cards, plays: Record, answer: int) -> bool:
    if decision == PLAY or decision == BOMB_OFFER:
        return is_listed(plays, answer)
    if decision == EXCHANGE:
        given = gift_in(answer, 0) | gift_in(answer, 1) | gift_in(answer, 2)
        return answer >> 3 * GIFT_BITS == 1 and count_cards(given & hand) == 3
    if decision == WISH:
        return answer == 0 or 2 <= answer <= ACE
    if decision == GIFT:
        return answer == 1 or answer == 3
    return decision != OVER and 0 <= answer <= 1


@kernel
def apply(deal: Record, plays: Record, answer: int) -> None:
    if deal.decision == PLAY:
        take_turn(deal, plays.items[answer].cards, plays.items[answer].key)
    elif deal.decision == BOMB_OFFER:
        choose_bomb(deal, plays.items[answer].cards, plays.items[answer].key)
    else:
        apply_answer(deal, answer)


@kernel
def apply_answer(deal: Record, answer: int) -> None:
    """Carry out any decision but the choice of a play."""
    decision, seat = deal.decision, deal.actor
    if decision == WISH:
        make_wish(deal, answer)
    elif decision == GIFT:
        award_trick(deal, (seat + answer) & 3)
    elif decision == EXCHANGE:
        for gift in range(3):
            deal.gifts[seat, gift] = gift_in(answer, gift)
        ask_next_seat(deal)
    else:
        if answer:
            call(deal, seat, GRAND_CALL if decision == GRAND else TICHU_CALL)
        if decision == TICHU:
            deal.decision = PLAY
        elif decision == BOMB_TICHU:
            take_turn(deal, deal.chosen_bomb_cards, deal.chosen_bomb_key)
        else:
            ask_next_seat(deal)


@kernel
def call(deal: Record, seat: int, kind: int) -> None:
    deal.table.now.calls[seat] = kind
    event = GRAND_CALLED if kind == GRAND_CALL else TICHU_CALLED
    note_event(deal.table, seat, 0, make_key(event, 0, 0))


@kernel
def choose_bomb(deal: Record, cards: Cards, key: Key) -> None:
    if key == PASS:
        decline_bomb(deal)
    elif may_call_tichu(deal, deal.actor):
        deal.chosen_bomb_cards, deal.chosen_bomb_key = cards, key
        deal.decision = BOMB_TICHU
    else:
        take_turn(deal, cards, key)


@kernel
def ask_next_seat(deal: Record) -> None:
    """Before the play, three questions go round the table: Grand Tichu, Tichu, the exchange."""
    while True:
        deal.actor = (deal.actor + 1) & 3
        if deal.actor == deal.table.starter:
            if deal.decision == EXCHANGE:
                exchange_cards(deal)
                return
            if deal.decision == GRAND:
                deal_last_six(deal)
            deal.decision = EARLY_TICHU if deal.decision == GRAND else EXCHANGE
        if deal.decision != EARLY_TICHU or may_call_tichu(deal, deal.actor):
            return


@kernel
def deal_last_six(deal: Record) -> None:
    for seat in range(SEATS):
        deal.hands[seat] = deal.dealt[seat]
        deal.table.now.counts[seat] = 14


@kernel
def exchange_cards(deal: Record) -> None:
    for seat in range(SEATS):
        for gift in range(3):
            deal.hands[seat] ^= deal.gifts[seat, gift]
            deal.hands[(seat + 1 + gift) & 3] ^= deal.gifts[seat, gift]
    deal.table.now.exchanged = 1
    note_holders(deal)
    note_event(deal.table, deal.table.starter, 0, make_key(EXCHANGED, 0, 0))
    for seat in range(SEATS):
        if deal.hands[seat] & MAHJONG:
            give_turn(deal, seat)


@kernel
def pack_gifts(to_next: Cards, to_partner: Cards, to_previous: Cards) -> int:
    packed = 1
    for card in (to_previous, to_partner, to_next):
        index = min(lowest_bit(card), NOT_A_CARD) if count_cards(card) == 1 else NOT_A_CARD
        packed = packed << GIFT_BITS | index
    return packed


@kernel
def gift_in(packed: int, gift: int) -> Cards:
    return 1 << (packed >> GIFT_BITS * gift & (1 << GIFT_BITS) - 1)
