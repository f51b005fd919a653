"""The inputs that all options of a question share: what the seat knows."""

from typing import NamedTuple

from tichu_sim import (
    DRAGON,
    PHOENIX,
    Play,
    View,
    card_points,
    cards_of_rank,
    count_cards,
    inlined,
    kernel,
    rank_of,
)
from tichu_strategies.cards import EVERY_RANK, NEXT, PARTNER, SPECIALS
from tichu_strategies.neural.hands import (
    BELOW_ACE,
    BELOW_EIGHT,
    BELOW_JACK,
    DECK_SIZE,
    QUALITY_WIDTH,
    Threats,
    describe_quality,
    single_beaters,
    threats_in,
    without_suits,
)
from tichu_strategies.neural.questions import TOPICS, Question, hand_in
from tichu_strategies.neural.rows import Columns, Row, clear, flag, flag_bits, put

KINDS, FACES = 9, 17  # kinds of play; the special cards and the ranks
PLAYED_WIDTH, HABITS_WIDTH = 8, 8

_columns = Columns()
TOPIC, HOUSE_RULES = _columns.take(TOPICS), _columns.take(3)
HAND, QUALITY = _columns.take(DECK_SIZE), _columns.take(QUALITY_WIDTH)
UNSEEN, SCARCE = _columns.take(FACES), _columns.take(DECK_SIZE)
GAVE, RECEIVED = _columns.take(3 * FACES), _columns.take(3 * FACES)
COUNTS, FEW_CARDS = _columns.take(4), _columns.take(4 * 10)
CALLS, OPEN_CALLS, FIRST_OUT = _columns.take(4), _columns.take(4), _columns.take(4)
PLAYED, HABITS = _columns.take(3 * PLAYED_WIDTH), _columns.take(3 * HABITS_WIDTH)
TOP_KIND, TOP_RANK, TOP_SIZES = _columns.take(KINDS), _columns.take(16), _columns.take(4)
OWNER, TURN = _columns.take(4), _columns.take(4)
WISH_RANK, WISH_FACTS = _columns.take(13), _columns.take(2)
TAKEN, TRICK_POINTS, POINTS_LEFT = _columns.take(4), _columns.take(3), _columns.take(2)
SITUATION_WIDTH = _columns.width


class Outlook(NamedTuple):
    """What every option of a question is measured against."""

    hand: int
    plays: int
    threats: Threats


@inlined
def face_of(card: int) -> int:
    return count_cards(card - 1) if card & SPECIALS else rank_of(card) + 2


@inlined
def kind_number(play: Play) -> int:
    if play.length <= 3:
        return 0 if not play.cards else 1 if play.kind == "dog" else play.length + 1
    kind = play.kind
    return 5 if kind == "stairs" else 6 if kind == "full_house" else 7 if kind == "straight" else 8


@kernel
def describe_situation(row: Row, view: View, question: Question) -> Outlook:
    clear(row, SITUATION_WIDTH)
    hand, threats = hand_in(view, question), threats_in(view.unseen & ~view.gave[PARTNER])
    flag(row, TOPIC + question.topic)
    rules = view.rules
    flag(row, HOUSE_RULES, rules.tichu_success == "before_partner")
    flag(row, HOUSE_RULES + 1, rules.dragon_gift == "contains")
    flag(row, HOUSE_RULES + 2, not rules.double_win)
    flag_bits(row, HAND, without_suits(hand))
    plays = describe_quality(row, QUALITY, hand, threats)
    describe_seats(row, view)
    if view.exchanged:
        describe_unseen(row, view.unseen)
        describe_gifts(row, view)
        describe_table(row, view, threats)
        describe_habits(row, view)
    for seat, card in ((PARTNER, question.to_partner), (NEXT, question.to_next)):
        if card:
            flag(row, GAVE + FACES * (seat - 1) + face_of(card))
    return Outlook(hand, plays, threats)


@inlined
def describe_unseen(row: Row, unseen: int) -> None:
    flag_bits(row, UNSEEN, unseen & SPECIALS)
    for rank in range(2, 15):
        put(row, UNSEEN + rank + 2, 4 * count_cards(unseen & cards_of_rank(rank)))
    plain = without_suits(unseen) & ~SPECIALS
    # The lowest bit that a rank lacks says how many are left, unless all four are.
    flag_bits(row, SCARCE, ~plain & (plain << 1 & EVERY_RANK * 0b1110 | EVERY_RANK))


@inlined
def describe_gifts(row: Row, view: View) -> None:
    for seat in range(1, 4):
        if view.gave[seat] & view.unseen:
            flag(row, GAVE + FACES * (seat - 1) + face_of(view.gave[seat]))
        if view.received[seat]:
            flag(row, RECEIVED + FACES * (seat - 1) + face_of(view.received[seat]))


@inlined
def describe_seats(row: Row, view: View) -> None:
    is_race_on = max(view.places) == 0
    for seat in range(4):
        count, call = view.counts[seat], view.calls[seat]
        put(row, COUNTS + seat, 2 * count)
        if count <= 8 or count == 14:
            flag(row, FEW_CARDS + 10 * seat + min(count, 9))
        put(row, CALLS + seat, 16 * call // 100)
        flag(row, OPEN_CALLS + seat, call != 0 and is_race_on)
        flag(row, FIRST_OUT + seat, view.places[seat] == 1)
        put(row, TAKEN + seat, max(view.points[seat] + 10, 0) // 3)
    for seat in range(1, 4):
        at, played = PLAYED + PLAYED_WIDTH * (seat - 1), view.played[seat]
        flag_bits(row, at, played & SPECIALS)
        put(row, at + 4, 4 * count_cards(played & BELOW_EIGHT & ~SPECIALS))
        put(row, at + 5, 4 * count_cards(played & BELOW_JACK & ~BELOW_EIGHT))
        put(row, at + 6, 6 * count_cards(played & BELOW_ACE & ~BELOW_JACK))
        put(row, at + 7, 12 * count_cards(played & ~BELOW_ACE))


@inlined
def describe_table(row: Row, view: View, threats: Threats) -> None:
    top, wish = view.top, view.wish
    flag(row, TOP_KIND + kind_number(top))
    if top.cards:
        rank, points = int(top.rank), card_points(view.trick)
        flag(row, TOP_RANK + rank)
        put(row, TOP_SIZES, 2 * rank)
        put(row, TOP_SIZES + 1, 4 * top.length)
        put(row, TOP_SIZES + 2, 2 * min(single_beaters(threats, rank), 12) * (top.length == 1))
        flag(row, TOP_SIZES + 3, top.cards == PHOENIX)
        flag(row, OWNER + view.owner)
        flag(row, TURN + view.turn)
        put(row, TRICK_POINTS, max(points, 0))
        put(row, TRICK_POINTS + 1, max(-points, 0))
        flag(row, TRICK_POINTS + 2, view.trick & DRAGON != 0)
    if wish:
        flag(row, WISH_RANK + wish - 2)
        flag(row, WISH_FACTS)
        flag(row, WISH_FACTS + 1, view.hand & cards_of_rank(wish) != 0)
    put(row, POINTS_LEFT, (card_points(view.hand) + 25) // 3)
    put(row, POINTS_LEFT + 1, (card_points(view.unseen) + 25) // 4)


@kernel
def describe_habits(row: Row, view: View) -> None:
    """For each other seat, the lowest plays of opponents that it let pass, and its last lead."""
    owner, length, rank = -1, 0, 0
    for event in view.history:
        at = HABITS + HABITS_WIDTH * (event.seat - 1)
        if event.kind == "pass":
            if event.seat and (event.seat ^ owner) & 1:
                column = at + min(length, 4) - 1
                put(row, column, max(row[column], 2 * (15 - rank)))
        elif event.kind == "trick" or event.kind == "gift" or event.kind == "dog":
            owner = -1
        elif event.cards:
            length, rank = count_cards(event.cards), int(event.rank)
            if event.seat and owner < 0:
                flag(row, at + 4, length == 1)
                flag(row, at + 5, length == 2)
                put(row, at + 6, 2 * rank)
            if event.seat and length == 1:
                put(row, at + 7, 2 * rank)
            owner = event.seat
