"""Draw the hidden hands of a question, keeping those that fit the calls that were heard."""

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

SCENE = struct(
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
    (
        "fourteen",
        INT,
        SEATS,
    ),  # by seat, in the layout being judged: its hand and all that it played
)


@kernel
def begin_sample(board: Record, scene: Record, seed: int, number: int) -> None:
    scene.seat.table, scene.dealer.table = address_of(scene.table), address_of(scene.dealers_table)
    open_stream(scene.dealer.stream, seed, number, STUDY)
    copy_record(board.deal.table, scene.table)


@kernel
def draw_seed(scene: Record) -> int:
    return draw_below(scene.dealer.stream, 1 << 31) << 31 | draw_below(scene.dealer.stream, 1 << 31)


@kernel
def draw_layout(scene: Record) -> Layout:
    """Uniform over all that the seat knows, calls aside."""
    me, known = scene.seat.number, scene.known
    own, after, across, before = sample_layout(view_at(address_of(scene.dealer)))
    return own, after | known[(me + 1) & 3], across | known[me ^ 2], before | known[(me + 3) & 3]


@kernel
def draw_fitting_layout(board: Record, scene: Record, number: int) -> Layout:
    layout = draw_layout(scene)
    for _ in range(_MOST_TRIES):
        if fits_calls(board, scene, layout, number):
            break
        layout = draw_layout(scene)
    return layout


@kernel
def fits_calls(board: Record, scene: Record, layout: Layout, number: int) -> bool:
    restore_hands(scene, layout)
    for index in range(scene.call_count):
        heard = scene.calls[index]
        if heard.test == IGNORED:
            continue
        cards = cards_at_call(scene, index)
        if heard.test == BY_HIGH_CARDS and high_cards(cards) < heard.least:
            return False
        if heard.test == BY_STRATEGY and not would_call(board, scene, index, cards, number):
            return False
    return True


@kernel
def try_calls(board: Record, scene: Record, seed: int, findings: NDArray[Any]) -> None:
    """By layout and call: whether the strategy would have made it, and on how many high cards."""
    for number in range(len(findings)):
        begin_sample(board, scene, seed, number)
        restore_hands(scene, draw_layout(scene))
        for index in range(scene.call_count):
            if scene.calls[index].seat != scene.seat.number:
                cards = cards_at_call(scene, index)
                findings[number, index, 0] = would_call(board, scene, index, cards, number)
                findings[number, index, 1] = high_cards(cards)


@kernel
def high_cards(cards: Cards) -> int:
    kings, aces = count_cards(cards & cards_of_rank(13)), count_cards(cards & cards_of_rank(14))
    return kings + 3 * aces + 6 * count_cards(cards & (DRAGON | PHOENIX))


@kernel
def restore_hands(scene: Record, layout: Layout) -> None:
    """Give back to each seat what it has played, sharing out the loose cards at random."""
    loose = scene.loose if scene.call_count else 0
    for step in range(SEATS):
        seat = (scene.seat.number + step) & 3
        played = scene.table.now.played[seat]
        cards = layout[step] | played & ~scene.loose
        for _ in range(count_cards(played & scene.loose) if loose else 0):
            card = draw_card(scene.dealer.stream, loose)
            cards, loose = cards | card, loose ^ card
        scene.fourteen[seat] = cards


@kernel
def cards_at_call(scene: Record, index: int) -> Cards:
    """For a Grand Tichu, any eight of the fourteen, with the viewer's own exchange undone."""
    heard, viewer = scene.calls[index], scene.seat
    cards = scene.fourteen[heard.seat]
    if heard.code == GRAND_CALL:
        gift = (heard.seat - viewer.number - 1) & 3
        cards = cards & ~viewer.gave[gift] | viewer.received[gift]
        while count_cards(cards) > 8:
            cards ^= draw_card(scene.dealer.stream, cards)
    return cards


@kernel
def would_call(board: Record, scene: Record, index: int, cards: Cards, number: int) -> bool:
    """Ask the strategy in the caller's seat, after the calls that came before this one."""
    deal, heard = board.deal, scene.calls[index]
    clear_record(deal.table.now)
    for seat in range(SEATS):
        deal.table.now.counts[seat] = count_cards(cards)
        for gift in range(3):
            deal.gifts[seat, gift] = 0
    for earlier in range(index):
        call(deal, scene.calls[earlier].seat, scene.calls[earlier].code)
    deal.decision, deal.actor, deal.hands[heard.seat] = GRAND, heard.seat, cards
    if heard.code != GRAND_CALL:
        reach_first_turn(deal)
    reset_seats(board, draw_seed(scene), number)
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
