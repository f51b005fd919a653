"""The inputs that all options of a question share. Version 1's columns come first, unchanged."""

from typing import NamedTuple

from tichu_sim import Plan, View, bomb_cards, count_cards, inlined, kernel, plan_hand
from tichu_strategies.cards import NEXT, PARTNER, SPECIALS, ranks_in, repeated_ranks
from tichu_strategies.neural import situation as first
from tichu_strategies.neural.hands import threats_in, without_suits
from tichu_strategies.neural.questions import Question, hand_in
from tichu_strategies.neural.rows import Columns, Row, clear, flag, flag_bits, put
from tichu_strategies.neural_2.hands import STANDING_WIDTH, Ladder, describe_hand, ladder_of
from tichu_strategies.neural_2.history import HISTORY_WIDTH, describe_history
from tichu_strategies.neural_2.stakes import STAKES_WIDTH, describe_stakes

_columns = Columns()
_columns.take(first.POINTS_LEFT + 2)
STAKES, STANDING = _columns.take(STAKES_WIDTH), _columns.take(STANDING_WIDTH)
GIFTS_HELD, UNSEEN_BOMBS = _columns.take(3), _columns.take(2)
LOOSE_RANKS, HISTORY = _columns.take(13), _columns.take(HISTORY_WIDTH)
SITUATION_WIDTH = _columns.width


class Outlook(NamedTuple):
    """What every option of a question is measured against."""

    hand: int
    plan: Plan
    ladder: Ladder


@kernel
def describe_situation(row: Row, view: View, question: Question) -> Outlook:
    clear(row, SITUATION_WIDTH)
    hand, threats = hand_in(view, question), threats_in(view.unseen & ~view.gave[PARTNER])
    flag(row, first.TOPIC + question.topic)
    rules, ladder = view.rules, ladder_of(threats)
    flag(row, first.HOUSE_RULES, rules.tichu_success == "before_partner")
    flag(row, first.HOUSE_RULES + 1, rules.dragon_gift == "contains")
    flag(row, first.HOUSE_RULES + 2, not rules.double_win)
    describe_stakes(row, STAKES, view)
    flag_bits(row, first.HAND, without_suits(hand))
    plan = plan_hand(hand)
    describe_hand(row, first.QUALITY, STANDING, hand, plan, ladder)
    singles = ranks_in(plan.singles & ~SPECIALS)
    for rank in range(2, 15):
        flag(row, LOOSE_RANKS + rank - 2, singles >> 4 * (rank - 1) & 1 == 1)
    first.describe_seats(row, view)
    if view.exchanged:
        first.describe_unseen(row, view.unseen)
        first.describe_gifts(row, view)
        first.describe_table(row, view, threats)
        describe_secrets(row, view)
        describe_history(row, HISTORY, view)
    for seat, card in ((PARTNER, question.to_partner), (NEXT, question.to_next)):
        if card:
            flag(row, first.GAVE + first.FACES * (seat - 1) + first.face_of(card))
    return Outlook(hand, plan, ladder)


@inlined
def describe_secrets(row: Row, view: View) -> None:
    """The cards of the hand that others know of, and the bombs that others may still hold."""
    for seat in range(1, 4):
        flag(row, GIFTS_HELD + seat - 1, view.received[seat] & view.hand != 0)
    _, _, fours = repeated_ranks(view.unseen)
    put(row, UNSEEN_BOMBS, 8 * count_cards(fours))
    put(row, UNSEEN_BOMBS + 1, min(count_cards(bomb_cards(view.unseen) & ~(fours * 15)), 24))
