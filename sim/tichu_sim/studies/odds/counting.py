"""Exact counts of hands, by generating functions: nothing is sampled and nothing is stored.

*Ways* are an array whose entry n is the number of ways to choose n cards. Convolving two
of them gives the ways to choose from both piles. No count reaches 2**56, so int64 is exact.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import reduce
from itertools import product
from math import comb
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tichu_sim.errors import InputError
from tichu_sim.reports.page import Page
from tichu_sim.runs.result import Result
from tichu_sim.studies.odds.page import page

if TYPE_CHECKING:
    from pandas import DataFrame

Ways: TypeAlias = NDArray[np.int64]

HAND_SIZES = (8, 14)
RANKS, SUITS, SPECIALS = 13, 4, 4
DECK = RANKS * SUITS + SPECIALS
SHORTEST_STRAIGHT = 5


class Odds(Result[Mapping[str, Any]]):
    """Exact counts over all hands of one size. `summary` is what `tichu-sim odds --json` prints."""

    @property
    def tables(self) -> "dict[str, DataFrame]":
        """Hands and chances: `bombs`, `runs`, `suited_runs`, `aces`, `specials`, `high_cards`."""
        return {name: self._frame(rows) for name, rows in self._page().rows.items()}

    def _page(self) -> Page:
        return page(self.summary)

    def _topic(self) -> str:
        return f" of {self.summary['cards']} cards"


def odds(cards: int = 14) -> Odds:
    """Count the hands of 8 or 14 cards, as dealt, by their bombs, runs, Aces and special cards."""
    if cards not in HAND_SIZES:
        raise InputError(f"cards must be 8 or 14, not {cards!r}.")
    return Odds(count_hands(int(cards)))


def count_hands(cards: int) -> dict[str, Any]:
    hands = comb(DECK, cards)

    def count(plain_cards: Ways) -> int:
        return int(np.convolve(plain_cards, any_of(SPECIALS))[cards])

    lengths = range(RANKS + 1)
    within_run = [count(runs_within(length, SUITS)) for length in lengths]
    within_suited_run = [count(repeated(runs_within(length, 1), SUITS)) for length in lengths]
    return {
        "cards": cards,
        "hands": hands,
        "bomb": hands - count(without_bombs()),
        "four_of_a_kind": hands - count(repeated(any_of(SUITS)[:SUITS], RANKS)),
        "straight_flush": hands - within_suited_run[SHORTEST_STRAIGHT - 1],
        "longest_run": _by_exact_length(within_run),
        "longest_suited_run": _by_exact_length(within_suited_run),
        "aces": _by_number_held(SUITS, cards),
        "specials": _by_number_held(SPECIALS, cards),
        "given_card": comb(DECK - 1, cards - 1),
        "high_cards": _by_high_cards(cards),
    }


def any_of(pile: int) -> Ways:
    return np.array([comb(pile, taken) for taken in range(pile + 1)])


def repeated(ways: Ways, times: int) -> Ways:
    return reduce(np.convolve, [ways] * times)


def runs_within(longest: int, suits: int, ranks: int = RANKS) -> Ways:
    """Choices among so many suits' plain cards in which no run of ranks exceeds `longest`."""
    some = any_of(suits)
    some[0] = 0
    by_open_run = [_nothing_yet(suits * ranks)]
    for _ in range(ranks):
        longer = [np.convolve(ways, some)[: len(ways)] for ways in by_open_run[:longest]]
        by_open_run = [np.sum(by_open_run, axis=0), *longer]
    total: Ways = np.sum(by_open_run, axis=0)
    return total


def without_bombs(ranks: int = RANKS) -> Ways:
    """Choices of plain cards with no bomb, rank by rank. The state is each suit's open run."""
    fewer_than_four = [held for held in product((0, 1), repeat=SUITS) if not all(held)]
    by_open_runs = {(0,) * SUITS: _nothing_yet(SUITS * ranks)}
    for _ in range(ranks):
        following: dict[tuple[int, ...], Any] = defaultdict(int)
        for (runs, ways), held in product(by_open_runs.items(), fewer_than_four):
            # Sorted, as it does not matter which suit has which run.
            grown = sorted((run + 1) * card for run, card in zip(runs, held, strict=True))
            if grown[-1] < SHORTEST_STRAIGHT:
                following[tuple(grown)] += np.roll(ways, sum(held))
        by_open_runs = following
    total: Ways = np.sum(list(by_open_runs.values()), axis=0)
    return total


def _nothing_yet(pile: int) -> Ways:
    ways = np.zeros(pile + 1, np.int64)
    ways[0] = 1
    return ways


def _by_exact_length(within: list[int]) -> dict[str, int]:
    return {str(length): n for length, n in enumerate(np.diff(within).tolist(), 1) if n}


def _by_number_held(pile: int, cards: int) -> dict[str, int]:
    return {str(n): comb(pile, n) * comb(DECK - pile, cards - n) for n in range(pile + 1)}


def _by_high_cards(cards: int) -> list[dict[str, int]]:
    return [
        {
            "aces": aces,
            "dragon": dragon,
            "phoenix": phoenix,
            "hands": comb(SUITS, aces) * comb(DECK - SUITS - 2, cards - aces - dragon - phoenix),
        }
        for aces, phoenix, dragon in product(range(SUITS + 1), (False, True), (False, True))
    ]
