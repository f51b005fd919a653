"""The one reader of typed cards. docs/cards.md says what it takes.

`B` and `D` are ranks in German and suits elsewhere, so a word such as `BD` has several readings.
It takes the one that is written like the text's other words, and is never guessed.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from enum import Enum, auto
from typing import NamedTuple

from tichu_sim.errors import InputError
from tichu_sim.spelling.names import ARTICLES, NAMES, RANKS, SUITS, TWO_WORDS, folded, plain

LONGEST_TEXT = 2000  # characters
_RANK_ORDER = "23456789TJQKA"
_SHORTEST_STRAIGHT = 5
_HELP = (
    "A card is a rank (2 to 9, T or 10, J, Q, K, A) and perhaps a suit (r, g, b, s), or Dog, "
    "Mahjong, Phoenix or Dragon."
)

_RANK, _SUIT = "|".join(RANKS), f"[{''.join(SUITS)}]"
_HYPHEN = r"[-\N{HYPHEN}-\N{EM DASH}\N{MINUS SIGN}]"
_OWN_NOTATION = re.compile(r"(10|[2-9tjqka])[rgbs]")
_SUITS_IN_LOWER_CASE = re.compile(r"((10|[2-9TJQKABD])[rgbshdc])+")


class TypedCard(NamedTuple):
    name: str  # in our notation: "Kg" or "Dog", or a rank alone, "K"
    word: str  # in which it was typed

    @property
    def rank(self) -> int | None:
        """From 2 to 14, if it is a rank without a suit."""
        return _RANK_ORDER.index(self.name) + 2 if len(self.name) == 1 else None

    @property
    def has_suit(self) -> bool:
        return len(self.name) == 2


class _Habit(Enum):
    """What a word shows about how its text is written."""

    RANKS_TOGETHER = auto()
    RANK_FIRST = auto()
    SUIT_FIRST = auto()
    GERMAN = auto()
    ENGLISH = auto()


class _Reading(NamedTuple):
    names: tuple[str, ...]
    habit: _Habit | None = None


# Short for two things, whichever way the letters are read.
_TWO_MEANINGS = {
    "dg": [_Reading(("Dog",)), _Reading(("Qg",), _Habit.GERMAN)],
    "p": [_Reading(("Phoenix",)), _Reading(("Dog",))],  # the Czech "pes"
    **{
        str(number): [_Reading((rank,)), _Reading(("Mahjong", second))]
        for number, rank, second in zip(range(11, 15), "JQKA", ["Mahjong", *"234"], strict=True)
    },
}


def read_cards(text: str) -> list[TypedCard]:
    """Each card of a text, in order. Whether a deck holds them all is left to the caller."""
    if not isinstance(text, str):
        raise InputError(f"cards must be text such as '5r 6g Phoenix', not {text!r}.")
    if len(text) > LONGEST_TEXT:
        raise InputError(f"cards take at most {LONGEST_TEXT:,} characters, not {len(text):,}.")
    words = [(word, _readings(word)) for word in _words(text)]
    habits = {habit for word, found in words if len(found) == 1 for habit in _habits(word, *found)}
    if _Habit.ENGLISH in habits:  # so a `B` or `D` in a run of ranks would be out of place
        habits.discard(_Habit.RANKS_TOGETHER)
    return [TypedCard(name, word) for word, found in words for name in _meant(word, found, habits)]


def _words(text: str) -> list[str]:
    words: list[str] = []
    for chain in re.findall(r"[^\s,;]+", re.sub(rf"\s*{_HYPHEN}\s*", "-", text)):
        links = chain.split("-")
        if not all(links):
            raise InputError(f"a hyphen joins two cards, and {chain[:40]!r} lacks one of them.")
        _refuse_range(chain, links)
        for word in filter(plain, links):
            last = folded(words[-1]) if words else ""
            if (last.rpartition(" ")[2], folded(word)) in TWO_WORDS or (
                last in ARTICLES and folded(word) in NAMES
            ):
                words[-1] += f" {word}"
            else:
                words.append(word)
    return words


def _refuse_range(chain: str, links: list[str]) -> None:
    ranks = RANKS | {"1": "1"}
    if len(links) == 2 and all(folded(link) in ranks for link in links):
        order = f"1{_RANK_ORDER}"
        low, high = (order.index(ranks[folded(link)]) for link in links)
        if high - low + 1 >= _SHORTEST_STRAIGHT:
            both = [(order[low], order[high]), tuple(order[low : high + 1])]
            raise _ambiguous(chain, both)


def _readings(word: str) -> list[_Reading]:
    key = "".join(part for part in folded(word).split() if " " not in word or part not in ARTICLES)
    if name := NAMES.get(key) or RANKS.get(key):
        return [_Reading((name,))]
    if key in _TWO_MEANINGS:
        return _TWO_MEANINGS[key]
    if _OWN_NOTATION.fullmatch(key) or _SUITS_IN_LOWER_CASE.fullmatch(plain(word)):
        found = list(_with_suits(key, _Habit.RANK_FIRST))
    else:
        found = [*_ranks_together(plain(word))]
        for habit in (_Habit.RANK_FIRST, _Habit.SUIT_FIRST):
            found += _with_suits(key, habit, may_mix_languages=False)
    if not found:
        raise InputError(f"unknown card {word[:40]!r}. {_hint(key)}")
    return found


def _hint(key: str) -> str:
    names = [name for name in NAMES if len(name) > 2]
    jumbled = [name for name in names if sorted(name) == sorted(key)]
    nearest = jumbled or get_close_matches(key, names, n=1, cutoff=0.65)
    return f"Did you mean {NAMES[nearest[0]]!r}?" if nearest else _HELP


def _ranks_together(word: str) -> Iterator[_Reading]:
    key = word.casefold()
    ranks = re.findall(f"{_RANK}|1", key)
    # In `QJd` and `AKd` the last letter is rather a suit than a German rank.
    is_doubtful = (re.search("[bd]", key) and re.search("[tjq]", key)) or (
        re.search("[bd]", word) and not word.islower()
    )
    if "".join(ranks) == key and not is_doubtful:
        yield _Reading(tuple(RANKS.get(rank, "Mahjong") for rank in ranks), _Habit.RANKS_TOGETHER)


def _with_suits(key: str, habit: _Habit, *, may_mix_languages: bool = True) -> Iterator[_Reading]:
    step = 1 if habit is _Habit.RANK_FIRST else -1
    pairs = re.findall("({})({})".format(*(_RANK, _SUIT)[::step]), key)
    cards = [pair[::step] for pair in pairs]
    # Diamonds and clubs are English words, so `DD` is two Queens. `Dr` is always the Dragon.
    is_mixed = not may_mix_languages and any(rank in "bd" and suit in "dc" for rank, suit in cards)
    if "".join(map("".join, pairs)) == key and not is_mixed and ("d", "r") not in pairs:
        yield _Reading(tuple(RANKS[rank] + SUITS[suit] for rank, suit in cards), habit)


def _habits(word: str, reading: _Reading) -> Iterator[_Habit]:
    if reading.habit:
        yield reading.habit
    if reading.habit is _Habit.RANK_FIRST and folded(word)[0] in "bd":
        yield _Habit.GERMAN
    if any(name[0] in "JQ" and name[0] in word.upper() for name in reading.names):
        yield _Habit.ENGLISH


def _meant(word: str, readings: list[_Reading], habits: set[_Habit]) -> tuple[str, ...]:
    fitting = [one for one in readings if one.habit in habits] or readings
    meanings = list(dict.fromkeys(one.names for one in fitting))
    if len(meanings) > 1:
        raise _ambiguous(word, meanings)
    return meanings[0]


def _ambiguous(word: str, meanings: list[tuple[str, ...]]) -> InputError:
    either = " or ".join(repr(" ".join(names[:14])) for names in meanings)
    return InputError(f"{word[:40]!r} is ambiguous: it could be {either}. Write the one you mean.")
