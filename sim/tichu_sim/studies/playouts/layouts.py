"""Draw a question's hidden hands uniformly, keeping those that fit the calls that were heard."""

from typing import Any

from numpy.typing import NDArray

from tichu_sim.engine.board import SEAT, ask, pose_question, reset_seats
from tichu_sim.engine.cards import DRAGON, MAHJONG, PHOENIX, Cards, cards_of_rank, count_cards
from tichu_sim.engine.deal import call
from tichu_sim.engine.keys import EXCHANGED, SINGLE, make_key
from tichu_sim.engine.rows import GRAND_CALL
from tichu_sim.engine.state import GRAND, INT, SEATS, TABLE, TICHU
from tichu_sim.engine.streams import STUDY, draw_below, draw_card, open_stream
from tichu_sim.engine.tricks import lay_down, note_event
from tichu_sim.engine.view.numba_type import view_at
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import address_of, clear_record, copy_record, struct
from tichu_sim.toolkit.layouts import Layout, sample_layout

# What a layout must satisfy to fit a call: nothing, the strategy's own call, or enough high cards.
IGNORED, BY_STRATEGY, BY_HIGH_CARDS = range(3)

# Conditions are met by one layout in a hundred or more. Only a strategy whose answers do not follow
# from its view could get this far, and it must not hang the run.
_MOST_TRIES = 20_000

KNOWLEDGE = struct(
    ("seat", SEAT),
    ("table", TABLE),
    # The same with the known cards laid down, so that `sample_layout` deals only the others.
    ("dealer", SEAT),
    ("dealers_table", TABLE),
    ("known", INT, SEATS),
    ("loose", INT),
    ("pending", INT),
    ("call_count", INT),
    ("calls", struct(("seat", INT), ("code", INT), ("test", INT), ("least", INT)), SEATS),
    # By seat, in the layout being judged: its hand and all that it played.
    ("fourteen", INT, SEATS),
)


@kernel
def link_tables(knowledge: Record) -> None:
    knowledge.seat.table = address_of(knowledge.table)
    knowledge.dealer.table = address_of(knowledge.dealers_table)


@kernel
def begin_sample(board: Record, knowledge: Record, seed: int, number: int) -> None:
    link_tables(knowledge)
    open_stream(knowledge.dealer.stream, seed, number, STUDY)
    copy_record(board.deal.table, knowledge.table)


@kernel
def draw_seed(knowledge: Record) -> int:
    return draw_below(knowledge.dealer.stream, 1 << 31) << 31 | draw_below(
        knowledge.dealer.stream, 1 << 31
    )


@kernel
def draw_layout(knowledge: Record) -> Layout:
    """Uniform over all that the seat knows, calls aside."""
    me, known = knowledge.seat.number, knowledge.known
    own, after, across, before = sample_layout(view_at(address_of(knowledge.dealer)))
    return own, after | known[(me + 1) & 3], across | known[me ^ 2], before | known[(me + 3) & 3]


@kernel
def draw_fitting_layout(board: Record, knowledge: Record, number: int) -> Layout:
    layout = draw_layout(knowledge)
    for _ in range(_MOST_TRIES):
        if fits_calls(board, knowledge, layout, number):
            break
        layout = draw_layout(knowledge)
    return layout


@kernel
def draw_fitting_layouts(
    board: Record,
    knowledge: Record,
    seed: int,
    first: int,
    layouts: NDArray[Any],
    lucks: NDArray[Any],
) -> None:
    """Each comes with the seed of all chance in its playouts."""
    for row in range(len(layouts)):
        begin_sample(board, knowledge, seed, first + row)
        for step, hand in enumerate(draw_fitting_layout(board, knowledge, first + row)):
            layouts[row, step] = hand
        lucks[row] = draw_seed(knowledge)


@kernel
def fits_calls(board: Record, knowledge: Record, layout: Layout, number: int) -> bool:
    restore_hands(knowledge, layout)
    for index in range(knowledge.call_count):
        heard = knowledge.calls[index]
        if heard.test == IGNORED:
            continue
        cards = cards_at_call(knowledge, index)
        if heard.test == BY_HIGH_CARDS and high_cards(cards) < heard.least:
            return False
        if heard.test == BY_STRATEGY and not would_call(board, knowledge, index, cards, number):
            return False
    return True


@kernel
def try_calls(board: Record, knowledge: Record, seed: int, findings: NDArray[Any]) -> None:
    """By layout and call: whether the strategy would have made it, and on how many high cards."""
    for number in range(len(findings)):
        begin_sample(board, knowledge, seed, number)
        restore_hands(knowledge, draw_layout(knowledge))
        for index in range(knowledge.call_count):
            if knowledge.calls[index].seat != knowledge.seat.number:
                cards = cards_at_call(knowledge, index)
                findings[number, index, 0] = would_call(board, knowledge, index, cards, number)
                findings[number, index, 1] = high_cards(cards)


@kernel
def high_cards(cards: Cards) -> int:
    kings, aces = count_cards(cards & cards_of_rank(13)), count_cards(cards & cards_of_rank(14))
    return kings + 3 * aces + 6 * count_cards(cards & (DRAGON | PHOENIX))


@kernel
def restore_hands(knowledge: Record, layout: Layout) -> None:
    """Give back to each seat what it has played, sharing out the loose cards at random."""
    loose = knowledge.loose if knowledge.call_count else 0
    for step in range(SEATS):
        seat = (knowledge.seat.number + step) & 3
        played = knowledge.table.now.played[seat]
        cards = layout[step] | played & ~knowledge.loose
        for _ in range(count_cards(played & knowledge.loose) if loose else 0):
            card = draw_card(knowledge.dealer.stream, loose)
            cards, loose = cards | card, loose ^ card
        knowledge.fourteen[seat] = cards


@kernel
def cards_at_call(knowledge: Record, index: int) -> Cards:
    """For a Grand Tichu, any eight of the fourteen, with the viewer's own exchange undone."""
    heard, viewer = knowledge.calls[index], knowledge.seat
    cards = knowledge.fourteen[heard.seat]
    if heard.code == GRAND_CALL:
        gift = (heard.seat - viewer.number - 1) & 3
        cards = cards & ~viewer.gave[gift] | viewer.received[gift]
        while count_cards(cards) > 8:
            cards ^= draw_card(knowledge.dealer.stream, cards)
    return cards


@kernel
def would_call(board: Record, knowledge: Record, index: int, cards: Cards, number: int) -> bool:
    """Ask the strategy in the caller's seat, after the calls that came before this one."""
    deal, heard = board.deal, knowledge.calls[index]
    clear_record(deal.table.now)
    for seat in range(SEATS):
        deal.table.now.counts[seat] = count_cards(cards)
        for gift in range(3):
            deal.gifts[seat, gift] = 0
    for earlier in range(index):
        call(deal, knowledge.calls[earlier].seat, knowledge.calls[earlier].code)
    deal.decision, deal.actor, deal.hands[heard.seat] = GRAND, heard.seat, cards
    if heard.code != GRAND_CALL:
        reach_first_turn(deal)
    reset_seats(board, draw_seed(knowledge), number)
    return ask(board, pose_question(board)) == 1


@kernel
def reach_first_turn(deal: Record) -> None:
    """The actor leads if it holds the Mahjong; otherwise the seat before it has just led that."""
    now, leader = deal.table.now, (deal.actor + 3) & 3
    deal.decision, deal.bomb_holders, now.exchanged, now.turn = TICHU, 0, 1, deal.actor
    note_event(deal.table, deal.table.starter, 0, make_key(EXCHANGED, 0, 0))
    if not deal.hands[deal.actor] & MAHJONG:
        now.turns = 1
        note_event(deal.table, leader, MAHJONG, make_key(SINGLE, 1, 1))
        lay_down(deal, leader, MAHJONG, make_key(SINGLE, 1, 1))
