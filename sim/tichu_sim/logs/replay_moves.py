"""Put a logged deal's cards and moves into the form, and the order, that the engine takes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.cards import Cards
from tichu_sim.engine.deal import pack_gifts
from tichu_sim.engine.notation import CARD_BY_NAME, format_cards
from tichu_sim.engine.state import SEATS
from tichu_sim.logs import replay_table as table
from tichu_sim.logs.logged_deal import Action, Flaw, Hand, LoggedDeal, Move

_WITHOUT_LINE = itemgetter(slice(1, None))


class IllegalError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.flaw = Flaw(line, reason)


class IncompleteError(Exception):
    """The log lacks something without which the play cannot begin."""


class Script(NamedTuple):
    """What `replay_table.replay_moves` is given."""

    hands: tuple[Cards, ...]
    starter: int
    grands: int
    moves: NDArray[np.int64]
    actions: list[Action]  # one for each move
    lack: str  # why the moves end within the exchange, if they do


def script_of(logged: LoggedDeal) -> Script:
    hands = _dealt_cards(logged)
    grands, actions, gifts, rest = _before_the_play(logged.actions)
    for call in actions:
        if call.line < logged.hands[call.seat].line and call.seat not in grands:
            raise IllegalError(call.line, f"seat {call.seat} calls Tichu before it has 14 cards.")
    # Logs name no starting seat. Starting from the first caller keeps the order of most calls.
    starter, lack = next(iter(grands), 0), ""
    for seat in (*range(starter, SEATS), *range(starter)):
        if seat not in gifts:
            lack = f"the gifts of seat {seat} are missing."
            break
        actions.append(gifts[seat])
    actions += _with_late_calls_moved_up(rest)
    moves = np.fromiter(map(_move, map(_WITHOUT_LINE, actions)), np.int64, len(actions))
    return Script(hands, starter, sum({1 << seat for seat in grands}), moves, actions, lack)


def cards_in(names: Iterable[str]) -> Cards:
    return sum(set(map(CARD_BY_NAME.__getitem__, names)))


def too_late(action: Action) -> str:
    if action.verb == "give":
        return f"seat {action.seat} gives cards a second time."
    return f"seat {action.seat} calls Grand Tichu after the exchange began."


@lru_cache(maxsize=8192)
def _move(action: Move) -> int:
    verb, seat, names, rank = action
    move = table.VERBS.index(verb) | seat % SEATS << table.SEAT_SHIFT
    if verb == "give":
        return move | pack_gifts(*map(CARD_BY_NAME.__getitem__, names)) << table.CARDS_SHIFT
    cards = cards_in(names)
    if cards.bit_count() != len(names):
        move |= table.NAMES_A_CARD_TWICE
    # The server prints a Phoenix among the cards of the rank it stands for, highest first.
    if "Phoenix" in names[:2]:
        move |= table.READS_HIGH
    return move | (cards or rank) << table.CARDS_SHIFT


def _dealt_cards(logged: LoggedDeal) -> tuple[Cards, ...]:
    first_eight = _by_seat(logged.first_eight, "first eight")
    dealt = _by_seat(logged.hands, "fourteen")
    for seat in range(SEATS):
        if lost := first_eight[seat] & ~dealt[seat]:
            reason = f"seat {seat} no longer has {format_cards(lost)} of its first eight cards."
            raise IllegalError(logged.hands[seat].line, reason)
    return *first_eight, *dealt


def _by_seat(hands: dict[int, Hand], what: str) -> list[Cards]:
    held, seen = [0] * SEATS, 0
    for seat, (line, names) in hands.items():
        held[seat] = sum(map(CARD_BY_NAME.__getitem__, names))  # a repeated card carries over
        if held[seat] & seen or held[seat].bit_count() < len(names):
            twice = next(
                n for at, n in enumerate(names) if n in names[:at] or CARD_BY_NAME[n] & seen
            )
            raise IllegalError(line, f"the card {twice} is dealt twice.")
        seen |= held[seat]
    if 0 in held:
        raise IncompleteError(f"the {what} cards of seat {held.index(0)} are missing.")
    return held


def _before_the_play(
    actions: Sequence[Action],
) -> tuple[list[int], list[Action], dict[int, Action], Sequence[Action]]:
    """The seats that call Grand Tichu, the calls of Tichu, each seat's gifts, and what follows."""
    grands: list[int] = []
    tichus: list[Action] = []
    gifts: dict[int, Action] = {}
    for index, action in enumerate(actions):
        if len(gifts) == SEATS:
            return grands, tichus, gifts, actions[index:]
        if action.verb == "grand" and not gifts:
            grands.append(action.seat)
        elif action.verb == "tichu":
            tichus.append(action)
        elif action.verb == "give" and action.seat not in gifts:
            gifts[action.seat] = action
        elif action.verb in ("grand", "give"):
            raise IllegalError(action.line, too_late(action))
        else:
            raise IllegalError(action.line, "the play begins before every seat has given cards.")
    return grands, tichus, gifts, ()


def _with_late_calls_moved_up(moves: Sequence[Action]) -> list[Action]:
    """The server sometimes logs a Tichu just after the play that it came with."""
    ordered: list[Action] = []
    callers: set[int] = set()
    for move in moves:
        if move.verb != "tichu":
            ordered.append(move)
        elif move.seat not in callers:
            callers.add(move.seat)
            ordered.insert(_place_of_call(move.seat, ordered), move)
    return ordered


def _place_of_call(caller: int, earlier: Sequence[Action]) -> int:
    for place in reversed(range(len(earlier))):
        verb, seat = earlier[place].verb, earlier[place].seat
        if verb not in ("tichu", "wish", "dragon"):
            return place if (verb, seat) == ("play", caller) else len(earlier)
    return len(earlier)
