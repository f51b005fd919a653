"""The vocabulary's facts, read from the engine's record of a deal, finished or not."""

from tichu_sim.engine import state
from tichu_sim.engine.cards import (
    Cards,
    card_points,
    count_cards,
    highest_card,
    lowest_card,
    rank_of,
)
from tichu_sim.engine.deal import gift_in
from tichu_sim.engine.keys import (
    BOMB,
    EXCHANGED,
    GRAND_CALLED,
    TICHU_CALLED,
    WISHED,
    half_ranks_of,
    kind_of,
    whole_rank_of,
)
from tichu_sim.engine.rows import GRAND_CALL
from tichu_sim.engine.scoring import points_in, team_of, would_make_call
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import record_on_stack, struct
from tichu_sim.records.vocabulary import (
    CARDS_FACTS,
    CHOICE_FACTS,
    MISSING,
    SEAT_FACTS,
    TABLE_FACTS,
    codes,
)
from tichu_sim.toolkit.planner import plan_hand, take_bombs

# What a condition sees beside the deal.
CONTEXT = struct(
    ("number", state.INT),
    ("me", state.INT),
    ("players", state.INT, state.SEATS),  # indices into a list of names
    ("answer", state.INT),  # the choice that is being judged, as `engine.deal` describes one
    ("cards", state.INT),  # and, if it is a play, its cards and key
    ("key", state.INT),
)
context_on_stack = record_on_stack(CONTEXT)

DEAL, SEAT, PLAYER, FIRST_EIGHT, DEALT = codes(SEAT_FACTS, "deal seat player first_eight dealt")
CALL, CALL_MOVE, MADE, WISH, PLACE = codes(SEAT_FACTS, "call call_move made wish place")
HELD, POINTS, HAND = codes(SEAT_FACTS, "held points hand")
GAVE_NEXT, GOT_NEXT = codes(SEAT_FACTS, "gave_next got_next")  # each the first of three
SIZE, BOMBS, PLAYS, RANK, LOWEST = codes(CARDS_FACTS, "size bombs plays rank lowest")
TOP_KIND, TOP_RANK, TOP_CARDS, OWNER = codes(TABLE_FACTS, "kind rank cards owner")
PLAYED, AT_STAKE, OPEN_WISH, MOVE = codes(TABLE_FACTS, "played points wish move")
CALLS, WISHES, GIVES, TO_NEXT = codes(CHOICE_FACTS, "call wish gift to_next")
PLAYS_KIND, PLAYS_RANK = codes(CHOICE_FACTS, "kind rank")


@kernel
def seat_fact(deal: Record, context: Record, seat: int, code: int) -> int:
    now = deal.table.now
    if code == DEAL or code == SEAT or code == PLAYER:
        return context.number if code == DEAL else seat if code == SEAT else context.players[seat]
    if code == FIRST_EIGHT or code == DEALT:
        return deal.dealt[seat] if code == DEALT else deal.first_eight[seat]
    if code == HELD:
        return held(deal, seat) if now.exchanged else MISSING
    if 0 <= code - GAVE_NEXT < 3:
        return deal.gifts[seat, code - GAVE_NEXT] if now.exchanged else MISSING
    if 0 <= code - GOT_NEXT < 3:
        return got(deal, seat, code - GOT_NEXT) if now.exchanged else MISSING
    if code == CALL:
        return now.calls[seat]
    if code == CALL_MOVE:
        return call_move(deal.table, seat)
    if code == MADE:
        return int(now.calls[seat] != 0 and would_make_call(deal.table, seat, now.calls[seat]))
    if code == WISH:
        return wish_of(deal.table, seat)
    if code == PLACE:
        return now.places[seat]
    if code == POINTS:
        return margin(deal, seat)
    return deal.hands[seat] if code == HAND else now.counts[seat]


@kernel
def margin(deal: Record, seat: int) -> int:
    """The score of the seat's team, minus the other's."""
    return deal.score[team_of(seat)] - deal.score[1 - team_of(seat)]


@kernel
def got(deal: Record, seat: int, gift: int) -> Cards:
    return deal.gifts[(seat + 1 + gift) & 3, 2 - gift]


@kernel
def held(deal: Record, seat: int) -> Cards:
    cards = deal.dealt[seat]
    for gift in range(3):
        cards ^= deal.gifts[seat, gift] | got(deal, seat, gift)
    return cards


@kernel
def call_move(table: Record, seat: int) -> int:
    """The move before which it called, counted from 1; 0 if that was before the exchange."""
    move = 0
    for index in range(table.now.event_count if table.now.calls[seat] else 0):
        kind = kind_of(table.events[index].key)
        if (kind == GRAND_CALLED or kind == TICHU_CALLED) and table.events[index].seat == seat:
            return move
        move += kind <= BOMB or kind == EXCHANGED
    return MISSING


@kernel
def wish_of(table: Record, seat: int) -> int:
    for index in range(table.now.event_count):
        event = table.events[index]
        if kind_of(event.key) == WISHED:
            return whole_rank_of(event.key) if event.seat == seat else 0
    return 0


@kernel
def cards_fact(cards: Cards, code: int) -> int:
    if code == SIZE:
        return count_cards(cards)
    if code == BOMBS:
        return take_bombs(cards)[1]
    if code == PLAYS:
        return plan_hand(cards).plays
    if code == RANK or code == LOWEST:
        return rank_of(highest_card(cards) if code == RANK else lowest_card(cards))
    return card_points(cards)


@kernel
def table_fact(table: Record, me: int, code: int) -> int:
    """A rank is given in halves."""
    now = table.now
    if code == TOP_KIND or code == TOP_RANK:
        return kind_of(now.top) if code == TOP_KIND else half_ranks_of(now.top)
    if code == TOP_CARDS:
        return now.top_cards
    if code == OWNER:
        return (now.owner - me) & 3 if now.top else MISSING
    if code == PLAYED:
        return now.played[0] | now.played[1] | now.played[2] | now.played[3]
    if code == AT_STAKE:
        return points_in(now.trick, table.rules)
    if code == OPEN_WISH:
        return now.wish
    return now.turns + now.exchanged if code == MOVE else now.exchanged


@kernel
def choice_fact(decision: int, context: Record, code: int) -> int:
    """A rank is given in halves."""
    answer = context.answer
    if code == CALLS:
        return GRAND_CALL * answer if decision == state.GRAND else answer
    if code == WISHES or code == GIVES:
        return answer
    if code == PLAYS_KIND or code == PLAYS_RANK:
        return kind_of(context.key) if code == PLAYS_KIND else half_ranks_of(context.key)
    if 0 <= code - TO_NEXT < 3:
        return gift_in(answer, code - TO_NEXT)
    if decision == state.EXCHANGE:
        return gift_in(answer, 0) | gift_in(answer, 1) | gift_in(answer, 2)
    return context.cards
