"""Find a deal's result under best play with open hands: alpha-beta search on the engine itself.

Values are the score of team 0 minus that of team 1. The search keeps its own stack, because a
kernel that calls itself cannot be cached.
"""

import numpy as np

from tichu_sim.engine.cards import ACE, Cards, cards_of_rank
from tichu_sim.engine.deal import apply_answer, choose_bomb, list_choices
from tichu_sim.engine.keys import BOMB, Key, half_ranks_of, kind_of, length_of
from tichu_sim.engine.scoring import team_of
from tichu_sim.engine.state import (
    BOMB_OFFER,
    DEAL,
    GIFT,
    INT,
    MAX_EVENTS,
    MAX_PLAYS,
    PLAY,
    PLAY_LIST,
    PROGRESS,
    WISH,
)
from tichu_sim.engine.tricks import take_turn
from tichu_sim.jit.dispatcher import Record, inlined, kernel
from tichu_sim.jit.intrinsics import address_of, clear_record, copy_record, record_at, struct
from tichu_sim.toolkit.outcomes import MEMO, UNSOLVED, held_cards, range_of, remember, window_of

_MOST_CHOICES = 3 * MAX_PLAYS

# A play can change all of a deal that comes before its table, and the table's `now`.
_FRONT = struct(("words", INT, DEAL.fields["table"][1] // 8))  # type: ignore[index]
_CHOICE = struct(("cards", INT), ("key", np.int32), ("answer", np.int16), ("order", np.int16))
# A decision on the path. Its choices from `next` up to `end` are yet to be tried.
_NODE = struct(
    ("front", _FRONT),
    ("now", PROGRESS),
    ("next", INT),
    ("end", INT),
    ("sign", INT),  # 1 if team 0 decides, else -1; the values below are the decider's
    ("floor", INT),  # at or below this, or at or above `ceiling`, a bound is answer enough
    ("ceiling", INT),
    ("best", INT),
    ("answer", INT),
)
SEARCH = struct(
    ("path", _NODE, MAX_EVENTS),
    ("choices", _CHOICE, _MOST_CHOICES),
    ("plays", PLAY_LIST),
    ("memo", MEMO),
)

_front_at = record_at(_FRONT)


@kernel
def solve(search: Record, deal: Record, plays: Record, budget: int) -> tuple[int, int]:
    """The actor's best answer and its value for the actor's team, trying at most `budget` choices.

    `plays` are those that the actor is offered. The value is `UNSOLVED` if the budget runs out.
    The deal has at most two seats with cards, and is left as it was.
    """
    clear_record(search.memo)
    root, depth = search.path[0], 0
    open_node(search, root, deal, plays, 0, -UNSOLVED, UNSOLVED)
    root.ceiling = window_of(root.sign, *range_of(search.memo, deal))[1]
    while True:
        node = search.path[depth]
        restore(deal, node)
        if node.next == node.end or node.best >= node.ceiling:
            if not depth:
                return root.answer, root.best
            least = node.best if node.best > node.floor else -UNSOLVED
            most = node.best if node.best < node.ceiling else UNSOLVED
            remember(search.memo, deal, window_of(node.sign, least, most))
            depth -= 1
            take_value(search, search.path[depth], node.sign * node.best)
            continue
        if budget <= 0 or depth + 1 == MAX_EVENTS or node.end + MAX_PLAYS > _MOST_CHOICES:
            restore(deal, root)
            return 0, UNSOLVED
        make_choice(deal, search.choices[node.next])
        budget, node.next = budget - 1, node.next + 1
        low, high = window_of(node.sign, max(node.floor, node.best), node.ceiling)
        least, most = range_of(search.memo, deal)
        if least >= high or least == most:
            take_value(search, node, least)
        elif most <= low:
            take_value(search, node, most)
        else:
            depth += 1
            list_choices(deal, search.plays)
            low, high = max(low, least), min(high, most)
            open_node(search, search.path[depth], deal, search.plays, node.end, low, high)


@kernel
def open_node(
    search: Record, node: Record, deal: Record, plays: Record, first: int, low: int, high: int
) -> None:
    copy_record(node.front, _front_at(address_of(deal)))
    copy_record(node.now, deal.table.now)
    node.sign, node.best = 1 - 2 * team_of(deal.actor), -UNSOLVED
    node.floor, node.ceiling = window_of(node.sign, low, high)
    node.next = node.end = first
    if deal.decision == PLAY or deal.decision == BOMB_OFFER:
        for index in range(plays.count):
            play = plays.items[index]
            order = order_of(play.cards, play.key, deal.hands[deal.actor])
            add_choice(search, node, index, play.cards, play.key, order)
    elif deal.decision == WISH:
        for rank in range(ACE + 1):
            if not rank or held_cards(deal) & cards_of_rank(rank):  # any other is like no wish
                add_choice(search, node, rank, 0, 0, rank)
    else:
        for answer in (1, 3) if deal.decision == GIFT else (0, 1):
            add_choice(search, node, answer, 0, 0, answer)


@inlined
def restore(deal: Record, node: Record) -> None:
    copy_record(_front_at(address_of(deal)), node.front)
    copy_record(deal.table.now, node.now)


@inlined
def order_of(cards: Cards, key: Key, hand: Cards) -> int:
    """Likely choices come first: going out, long and low plays, then bombs, then the pass."""
    if not cards or cards == hand:
        return -1000 if cards else 1000
    splits = cards_of_rank(half_ranks_of(key) >> 1) & hand & ~cards != 0
    return half_ranks_of(key) - 8 * length_of(key) + 20 * splits + 100 * (kind_of(key) == BOMB)


@inlined
def add_choice(
    search: Record, node: Record, answer: int, cards: Cards, key: Key, order: int
) -> None:
    """Insert a choice, keeping the node's choices in their order."""
    choices, place = search.choices, node.end
    while place > node.next and choices[place - 1].order > order:
        copy_record(choices[place], choices[place - 1])
        place -= 1
    choice = choices[place]
    choice.answer, choice.cards, choice.key, choice.order = answer, cards, key, order
    node.end += 1


@kernel
def make_choice(deal: Record, choice: Record) -> None:
    if deal.decision == PLAY:
        take_turn(deal, choice.cards, choice.key)
    elif deal.decision == BOMB_OFFER:
        choose_bomb(deal, choice.cards, choice.key)
    else:
        apply_answer(deal, choice.answer)


@inlined
def take_value(search: Record, node: Record, value: int) -> None:
    """Note the value of the choice that was tried last."""
    if node.sign * value > node.best:
        node.best, node.answer = node.sign * value, search.choices[node.next - 1].answer
