"""A hand that a seat may have held when it acted, and what else it could then have done."""

from tichu_sim import (
    PHOENIX,
    Plan,
    count_cards,
    inlined,
    kernel,
    lowest_card,
    rank_of,
)
from tichu_strategies.cards import EVERY_RANK, SPECIALS, ranks_in, repeated_ranks
from tichu_strategies.expert.actions import Action
from tichu_strategies.neural.hands import (
    DECK_SIZE,
    QUALITY_WIDTH,
    above,
    threats_in,
    without_suits,
)
from tichu_strategies.neural.rows import Columns, Row, clear, flag, flag_bits, put
from tichu_strategies.neural_2.hands import STANDING_WIDTH, Ladder, describe_hand, ladder_of

PARTS = 4  # of a plan: singles, pairs, triples and runs

_columns = Columns()
HAND, QUALITY, STANDING = (_columns.take(n) for n in (DECK_SIZE, QUALITY_WIDTH, STANDING_WIDTH))
ABLE, LOOSE, BY_PHOENIX, ABLE_IN = (_columns.take(count) for count in (8, 8, 2, PARTS))
PLAYS_SAVED, TAKEN_FROM, BELOW, ABOVE = (_columns.take(n) for n in (4, PARTS, 2 * PARTS, PARTS))
SKIPPED, ALIKE, BESIDE, WISHED = (_columns.take(count) for count in (5, 3, 2, 5))
HOLDING_WIDTH = _columns.width


@kernel
def describe_holding(row: Row, action: Action, hand: int, plan: Plan, plays_after: int) -> None:
    """`plan` is the hand's, and `plays_after` what it needed after the action."""
    clear(row, HOLDING_WIDTH)
    ladder = ladder_of(threats_in(action.unplayed & ~hand))
    flag_bits(row, HAND, without_suits(hand))
    describe_hand(row, QUALITY, STANDING, hand, plan, ladder)
    parts = plan.singles, plan.pairs | plan.riders, plan.triples, plan.runs
    able, by_phoenix = ranks_that_beat(hand, action)
    loose = able & ranks_in(parts[action.per_rank - 1 if action.span == 1 else PARTS - 1])
    describe_answers(row, ABLE, able, ladder)
    describe_answers(row, LOOSE, loose, ladder)
    flag(row, BY_PHOENIX, by_phoenix != 0)
    flag(row, BY_PHOENIX + 1, by_phoenix & ranks_in(plan.singles | plan.pairs) != 0)
    for part in range(PARTS):
        flag(row, ABLE_IN + part, able & ranks_in(parts[part]) != 0)
    if action.wished & hand:
        flag(row, WISHED + count_cards(action.wished & hand) - 1)
        flag(row, WISHED + 4, (able | by_phoenix) & action.wished != 0)
    if action.cards:
        flag(row, PLAYS_SAVED + min(max(plan.plays - plays_after, -2), 1) + 2)
        describe_choice(row, action.cards, hand, parts, able, loose)


@inlined
def ranks_that_beat(hand: int, action: Action) -> tuple[int, int]:
    """The top ranks of the plays that would have done: without the Phoenix, and only with it."""
    two, three, _ = repeated_ranks(hand)
    held = EVERY_RANK, ranks_in(hand), two, three
    enough, one_short = held[action.per_rank], held[action.per_rank - 1]
    whole, patched = enough, one_short
    for step in range(1, action.span):
        patched = patched & enough << 4 * step | whole & one_short << 4 * step
        whole &= enough << 4 * step
    high = above(action.floor)
    return whole & high, patched & ~whole & high if hand & PHOENIX else 0


@kernel
def breaks_wish(hand: int, action: Action) -> bool:
    """Whether the hand is ruled out. A wish that only a bomb would have met goes unnoticed."""
    if not (action.left_wish and hand & action.wished):
        return False
    able, by_phoenix = ranks_that_beat(hand, action)
    rank = rank_of(action.wished)
    tops = above(rank - 1) & ~above(min(rank + action.span - 1, 14))  # of plays with that rank
    return not action.floor or (able | by_phoenix) & tops != 0


@inlined
def describe_answers(row: Row, at: int, ranks: int, ladder: Ladder) -> None:
    lowest = ranks & -ranks
    put(row, at, 8 * count_cards(ranks))
    put(row, at + 1, 2 * (15 - rank_of(lowest)) if ranks else 0)
    flag(row, at + 2, ranks != 0)
    flag(row, at + 3, ranks != lowest)
    flag(row, at + 4, lowest & ~ladder.top_cards != 0)
    flag(row, at + 5, lowest & ~ladder.high_cards != 0)
    flag(row, at + 6, lowest & ~ladder.fair_cards != 0)
    flag(row, at + 7, ranks & ladder.top_cards != 0)


@inlined
def describe_choice(
    row: Row, cards: int, hand: int, parts: tuple[int, int, int, int], able: int, loose: int
) -> None:
    """How the cards that were played or given stood among those that were kept."""
    kept, rank = hand & ~cards & ~SPECIALS, rank_of(lowest_card(cards & ~PHOENIX) or PHOENIX)
    below, alike = ~above(rank - 1), ranks_in(cards) * 15
    for part in range(PARTS):
        lower = count_cards(ranks_in(parts[part] & kept & below))
        flag(row, TAKEN_FROM + part, parts[part] & cards != 0)
        flag(row, BELOW + 2 * part, lower > 0)
        put(row, BELOW + 2 * part + 1, 8 * lower)
        put(row, ABOVE + part, 8 * count_cards(ranks_in(parts[part] & kept & above(rank))))
    flag(row, SKIPPED, able & below != 0)
    flag(row, SKIPPED + 1, loose & below != 0)
    put(row, SKIPPED + 2, 8 * count_cards(able & below))
    put(row, SKIPPED + 3, 8 * count_cards(loose & below))
    flag(row, SKIPPED + 4, loose & above(rank) & ~alike != 0)
    flag(row, ALIKE + min(count_cards(kept & alike), 2))
    flag(row, BESIDE, kept & alike >> 4 & ~alike != 0)
    flag(row, BESIDE + 1, kept & alike << 4 & ~alike != 0)
