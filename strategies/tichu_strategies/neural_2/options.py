"""The inputs that tell one option from another. Version 1's columns come first, unchanged."""

from tichu_sim import (
    DRAGON,
    PHOENIX,
    Play,
    View,
    cards_of_rank,
    count_cards,
    inlined,
    kernel,
    rank_of,
)
from tichu_strategies.cards import plan_without, ranks_in
from tichu_strategies.neural import options as first, questions
from tichu_strategies.neural.hands import above, threats_in, without_suits
from tichu_strategies.neural.options import count_beaters, describe_rank
from tichu_strategies.neural.rows import Columns, Row, clear, flag, flag_bits, put
from tichu_strategies.neural.situation import Outlook as FirstOutlook, kind_number
from tichu_strategies.neural_2.hands import STANDING_WIDTH, describe_hand
from tichu_strategies.neural_2.history import lowest_pass_column, lowness
from tichu_strategies.neural_2.situation import Outlook

_columns = Columns()
_columns.take(first.PAIRS_GIFT + 1)
STANDING, TAKEN_FROM = _columns.take(STANDING_WIDTH), _columns.take(5)
OWN_BELOW, OWN_ABOVE, COVERED, FULFILS = (_columns.take() for _ in range(4))
DANGER, LET_PASS, GIFT_BEATS, RANK_PLAYED = (_columns.take(3) for _ in range(4))
FEW_BEATERS, PHOENIX_BEATS, RANK_RECEIVED = _columns.take(3), _columns.take(), _columns.take(3)
OPTION_WIDTH = _columns.width


@kernel
def describe_option(
    row: Row, situation: Row, view: View, topic: int, outlook: Outlook, option: int
) -> None:
    clear(row, OPTION_WIDTH)
    spent, hand = 0, outlook.hand
    if topic == questions.PLAY or topic == questions.BOMB:
        play = view.plays[option]
        spent = play.cards
        flag(row, first.KIND + kind_number(play))
        if spent:
            threats = outlook.ladder.threats
            first.describe_play(row, view, FirstOutlook(hand, outlook.plan.plays, threats), play)
            describe_answers(row, situation, view, outlook, play)
            describe_holders(row, view, int(play.rank))
    elif questions.is_exchange(topic):
        spent = option
        describe_rank(row, view, hand ^ spent, rank_of(spent))
        flag(row, first.PAIRS_GIFT, (view.hand ^ hand) & cards_of_rank(rank_of(spent)) != 0)
    elif topic == questions.GIFT:
        flag(row, first.TO_SEAT + option // 2)
    elif topic == questions.WISH and option:
        flag(row, first.WISHES)
        flag(row, first.SPENT + 4 * (option - 1))
        describe_rank(row, view, hand, option)
        describe_holders(row, view, option)
    elif option:
        flag(row, first.CALL + topic)
    if spent:
        describe_spending(row, outlook, spent)


@inlined
def describe_spending(row: Row, outlook: Outlook, spent: int) -> None:
    kept, plan = outlook.hand ^ spent, outlook.plan
    flag_bits(row, first.SPENT, without_suits(outlook.hand) ^ without_suits(kept))
    after = plan_without(spent, outlook.hand, plan)
    describe_hand(row, first.QUALITY, STANDING, kept, after, outlook.ladder)
    flag(row, first.PLAYS_SAVED + min(max(plan.plays - after.plays, -1), 1) + 1)
    parts = plan.singles, plan.pairs | plan.riders, plan.triples, plan.runs, plan.bombs
    for part in range(len(parts)):
        flag(row, TAKEN_FROM + part, spent & parts[part] != 0)
    rank = rank_of(spent)
    put(row, OWN_BELOW, 6 * count_cards(ranks_in(kept) & ~above(rank - 1)))
    put(row, OWN_ABOVE, 4 * count_cards(kept & above(rank)))


@inlined
def describe_answers(row: Row, situation: Row, view: View, outlook: Outlook, play: Play) -> None:
    """How likely each seat is to beat the play, and whether the hand could then beat that."""
    threats, kept, rank = outlook.ladder.threats, outlook.hand ^ play.cards, int(play.rank)
    beaters, unseen, counts = count_beaters(threats, play), view.unseen, view.counts
    if 1 <= beaters <= 3:
        flag(row, FEW_BEATERS + beaters - 1)
    flag(row, PHOENIX_BEATS, unseen & PHOENIX != 0 and play.cards != DRAGON and beaters <= 1)
    put(row, COVERED, 8 * min(count_beaters(threats_in(kept), play), 3))
    flag(row, FULFILS, play.cards & cards_of_rank(view.wish) != 0)
    for seat in range(1, 4):
        if counts[seat] >= play.length:
            danger = chance_to_beat(beaters, play.length, counts[seat] / count_cards(unseen))
            put(row, DANGER + seat - 1, int(32 * danger))
            lowest = situation[lowest_pass_column(seat, play.length)]
            flag(row, LET_PASS + seat - 1, lowest > 0 and lowest >= lowness(rank))
            gift = view.gave[seat] & unseen
            flag(row, GIFT_BEATS + seat - 1, play.length == 1 and rank_of(gift) > rank)


@inlined
def chance_to_beat(beaters: int, length: int, share: float) -> float:
    """Roughly, for a seat with this share of the unseen cards. It uses exact operations only."""
    holds_one = share
    for _ in range(1, min(length, 5)):
        holds_one *= min(2 * share, 1.0)
    expected = beaters * holds_one
    return expected / (1 - holds_one + expected) if beaters else 0.0


@inlined
def describe_holders(row: Row, view: View, rank: int) -> None:
    """A seat that has played a rank, or given it away, seldom holds another of it."""
    cards = cards_of_rank(rank)
    for seat in range(1, 4):
        flag(row, RANK_PLAYED + seat - 1, view.played[seat] & cards != 0)
        flag(row, RANK_RECEIVED + seat - 1, view.received[seat] & cards != 0)
