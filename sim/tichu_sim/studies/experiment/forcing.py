"""The answer that an option makes of a strategy's own."""

from tichu_sim.engine.board import ask
from tichu_sim.engine.cards import ACE, MAHJONG, Cards, rank_of
from tichu_sim.engine.deal import gift_in, pack_gifts
from tichu_sim.engine.state import BOMB_OFFER, EXCHANGE, GIFT, INT, PLAY, WISH
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import record_on_stack, struct
from tichu_sim.records.evaluator import Program, holds
from tichu_sim.toolkit.planner import plan_hand

NO_FIT = -1
_HAND = 14
_cards_on_stack = record_on_stack(struct(("each", INT, _HAND)))
# What a changed exchange is taken to cost its giver, in ranks of the cards that it gives away.
_PER_PLAY, _PER_BOMB = 4, 20
_MAHJONG_AS_A_GIFT = 9  # its rank is the lowest, but it brings the first lead


@kernel
def fits(
    program: Program, option: int, deal: Record, seat: Record, context: Record, answer: int
) -> bool:
    context.answer = answer
    if seat.decision == PLAY or seat.decision == BOMB_OFFER:
        context.cards, context.key = seat.plays.items[answer].cards, seat.plays.items[answer].key
    return holds(program, option, deal, context)


@kernel
def forced(program: Program, option: int, board: Record, context: Record, own: int) -> int:
    """The fitting answer to a posed question, where the own one does not fit; or NO_FIT."""
    deal, seat = board.deal, board.seats[board.deal.actor]
    if seat.decision == PLAY or seat.decision == BOMB_OFFER:
        return preferred_play(program, option, board, seat, context)
    if seat.decision == EXCHANGE:
        return nearest_exchange(program, option, deal, seat, context, own)
    if seat.decision == WISH:
        return nearest_wish(program, option, deal, seat, context, own)
    other = 4 - own if seat.decision == GIFT else 1 - own
    return other if fits(program, option, deal, seat, context, other) else NO_FIT


@kernel
def preferred_play(
    program: Program, option: int, board: Record, seat: Record, context: Record
) -> int:
    """Ask again with only the fitting plays listed. They stay so, for the answer is an index."""
    plays, kept = seat.plays, 0
    for index in range(plays.count):
        if fits(program, option, board.deal, seat, context, index):
            plays.items[kept].cards, plays.items[kept].key = context.cards, context.key
            kept += 1
    if not kept:
        return NO_FIT
    plays.count, chance = kept, seat.stream.state
    answer = ask(board, seat) if kept > 1 else 0
    seat.stream.state = chance  # the second question must not change the rest of the deal
    return answer


@kernel
def nearest_wish(
    program: Program, option: int, deal: Record, seat: Record, context: Record, own: int
) -> int:
    best = NO_FIT
    for rank in range(ACE + 1):
        is_nearer = best == NO_FIT or abs(rank - own) < abs(best - own)
        if rank != 1 and is_nearer and fits(program, option, deal, seat, context, rank):
            best = rank
    return best


@kernel
def nearest_exchange(
    program: Program, option: int, deal: Record, seat: Record, context: Record, own: int
) -> int:
    """Of those that change the fewest gifts, the one that costs least."""
    cards, left = _cards_on_stack(), seat.hand
    for index in range(_HAND):
        cards.each[index] = left & -left
        left &= left - 1
    best, least = NO_FIT, 0
    for changes in range(1, 4):
        for index in range(_HAND**3):
            first, second, third = index // _HAND**2, index // _HAND % _HAND, index % _HAND
            gifts = pack_gifts(cards.each[first], cards.each[second], cards.each[third])
            is_near = first != second != third != first and changed_gifts(gifts, own) == changes
            if is_near and fits(program, option, deal, seat, context, gifts):
                cost = cost_of_change(seat.hand, gifts, own)
                if best == NO_FIT or cost < least:
                    best, least = gifts, cost
        if best != NO_FIT:
            break
    return best


@kernel
def changed_gifts(gifts: int, own: int) -> int:
    changes = 0
    for gift in range(3):
        changes += gift_in(gifts, gift) != gift_in(own, gift)
    return changes


@kernel
def cost_of_change(hand: Cards, gifts: int, own: int) -> int:
    """A gift should be like the one that it replaces, and spoil little of the hand that is kept."""
    plan = plan_hand(hand ^ gift_in(gifts, 0) ^ gift_in(gifts, 1) ^ gift_in(gifts, 2))
    straight = unlikeness(gifts, 0, own, 0) + unlikeness(gifts, 2, own, 2)
    crossed = unlikeness(gifts, 0, own, 2) + unlikeness(gifts, 2, own, 0)
    kept = _PER_PLAY * plan.plays - _PER_BOMB * plan.bomb_count
    return unlikeness(gifts, 1, own, 1) + min(straight, crossed) + kept


@kernel
def unlikeness(gifts: int, gift: int, others: int, other: int) -> int:
    return abs(worth(gift_in(gifts, gift)) - worth(gift_in(others, other)))


@kernel
def worth(card: Cards) -> int:
    return _MAHJONG_AS_A_GIFT if card == MAHJONG else rank_of(card)
