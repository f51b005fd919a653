"""The inputs that tell one option from another: what it spends, and the hand that it leaves."""

from tichu_sim import (
    DRAGON,
    Play,
    View,
    card_points,
    cards_of_rank,
    count_cards,
    inlined,
    kernel,
    rank_of,
)
from tichu_strategies.cards import NEXT, PREVIOUS, SPECIALS, ranks_in
from tichu_strategies.neural import questions
from tichu_strategies.neural.hands import (
    DECK_SIZE,
    QUALITY_WIDTH,
    Threats,
    above,
    describe_quality,
    single_beaters,
    without_suits,
)
from tichu_strategies.neural.rows import Columns, Row, clear, flag, flag_bits, put
from tichu_strategies.neural.situation import KINDS, Outlook, kind_number

_columns = Columns()
SPENT, QUALITY, PLAYS_SAVED = (_columns.take(count) for count in (DECK_SIZE, QUALITY_WIDTH, 3))
KIND, RANK, LENGTH, POINTS, GAP = (_columns.take(count) for count in (KINDS, 1, 1, 1, 1))
BEATERS, UNBEATEN, TOO_LONG, FITS = (_columns.take(count) for count in (1, 1, 1, 3))
RANK_KEPT, RANK_UNSEEN, RANK_GIVEN = (_columns.take(count) for count in (2, 1, 3))
CALL, WISHES, TO_SEAT, PAIRS_GIFT = (_columns.take(count) for count in (3, 1, 2, 1))
OPTION_WIDTH = _columns.width


@kernel
def describe_option(row: Row, view: View, topic: int, outlook: Outlook, option: int) -> None:
    clear(row, OPTION_WIDTH)
    spent = 0
    if topic == questions.PLAY or topic == questions.BOMB:
        play = view.plays[option]
        spent = play.cards
        flag(row, KIND + kind_number(play))
        if spent:
            describe_play(row, view, outlook, play)
    elif questions.is_exchange(topic):
        spent = option
        describe_rank(row, view, outlook.hand ^ spent, rank_of(spent))
        set_aside = view.hand ^ outlook.hand
        flag(row, PAIRS_GIFT, set_aside & cards_of_rank(rank_of(spent)) != 0)
    elif topic == questions.GIFT:
        flag(row, TO_SEAT + option // 2)
    elif topic == questions.WISH and option:
        flag(row, WISHES)
        flag(row, SPENT + 4 * (option - 1))
        describe_rank(row, view, outlook.hand, option)
    elif option:
        flag(row, CALL + topic)
    if spent:
        kept = outlook.hand ^ spent
        flag_bits(row, SPENT, without_suits(outlook.hand) ^ without_suits(kept))
        saved = outlook.plays - describe_quality(row, QUALITY, kept, outlook.threats)
        flag(row, PLAYS_SAVED + min(max(saved, -1), 1) + 1)


@inlined
def describe_rank(row: Row, view: View, kept: int, rank: int) -> None:
    cards = cards_of_rank(rank)
    put(row, RANK, 2 * rank)
    flag(row, RANK_KEPT, count_cards(kept & cards) >= 1)
    flag(row, RANK_KEPT + 1, count_cards(kept & cards) >= 2)
    put(row, RANK_UNSEEN, 4 * count_cards(view.unseen & cards))
    for seat in range(1, 4):
        flag(row, RANK_GIVEN + seat - 1, view.gave[seat] & view.unseen & cards != 0)


@inlined
def describe_play(row: Row, view: View, outlook: Outlook, play: Play) -> None:
    rank, counts = int(play.rank), view.counts
    describe_rank(row, view, outlook.hand ^ play.cards, rank)
    put(row, LENGTH, 4 * play.length)
    put(row, POINTS, max(card_points(play.cards & ~SPECIALS), 0))
    if view.top.cards:
        put(row, GAP, 3 * max(rank - int(view.top.rank), 0))
    beaters = count_beaters(outlook.threats, play)
    put(row, BEATERS, 3 * min(beaters, 10))
    flag(row, UNBEATEN, beaters == 0)
    flag(row, TOO_LONG, play.length > max(counts[NEXT], counts[PREVIOUS]))
    for seat in range(1, 4):
        flag(row, FITS + seat - 1, counts[seat] == play.length)


@inlined
def count_beaters(threats: Threats, play: Play) -> int:
    """How many cards or ranks could beat a play; bombs, and the Phoenix in a group, aside."""
    rank = int(play.rank)
    if play.length == 1:
        return 0 if play.cards == DRAGON else single_beaters(threats, rank)
    if play.kind == "bomb":
        return 0
    if play.kind == "triple" or play.kind == "full_house":
        return count_cards(threats.triples & above(rank))
    is_straight = play.kind == "straight"
    ranks = tops = ranks_in(threats.cards) if is_straight else threats.pairs
    for step in range(1, play.length if is_straight else play.length // 2):
        tops &= ranks << 4 * step
    return count_cards(tops & above(rank))
