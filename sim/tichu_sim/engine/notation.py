"""Cards as text."""

import operator
from collections import Counter

from tichu_sim.engine.cards import BITS_PER_RANK, DECK, DECK_SIZE, Cards, flush_starts
from tichu_sim.errors import InputError
from tichu_sim.spelling.reader import read_cards

RANK_LETTERS = "23456789TJQKA"
SUIT_LETTERS = "rgbs"
SPECIALS = ("Dog", "Mahjong", "Phoenix", "Dragon")
CARD_NAMES = (*SPECIALS, *(rank + suit for rank in RANK_LETTERS for suit in SUIT_LETTERS))
CARD_BY_NAME = {name: 1 << bit for bit, name in enumerate(CARD_NAMES)}

_WEAKEST_FIRST = (0, 1, *range(4, DECK_SIZE), 2, 3)


def parse_cards(text: str) -> Cards:
    """The cards named in a text such as "5r 6g 10b Phoenix", as an int below 2**56.

    A rank alone, as in "A A K", gets a free suit that completes no straight flush. Cards may be
    spelled as players do: "QQJJ109", "A♠ Kh", "Phönix Mah Jong", or "GK Hu" as in a log.
    """
    return parse_groups([text])[0]


def parse_groups(texts: list[str], taken: Cards = 0) -> list[Cards]:
    """Several groups of cards that share no card with each other or with `taken`."""
    groups, bare_ranks = [], []
    for text in texts:
        cards, ranks = parse_named(text, taken)
        taken |= cards
        groups.append(cards)
        bare_ranks.append(ranks)
    for index, ranks in enumerate(bare_ranks):
        # The ranks with the least choice of suits go first.
        for rank, count in ranks.most_common():
            for _ in range(count):
                card = _free_card(rank, groups[index], taken)
                groups[index] |= card
                taken |= card
    return groups


def parse_named(text: str, taken: Cards = 0) -> tuple[Cards, Counter[int]]:
    """The cards that are named in full, and the ranks that come without a suit."""
    cards = 0
    ranks: Counter[int] = Counter()
    for typed in read_cards(text):
        if typed.rank:
            ranks[typed.rank] += 1
        elif (card := CARD_BY_NAME[typed.name]) & (cards | taken):
            spelling = "" if typed.word == typed.name else f" ({typed.name})"
            raise InputError(f"the card {typed.word[:40]!r}{spelling} is there twice.")
        else:
            cards |= card
    return cards, ranks


def _free_card(rank: int, group: Cards, taken: Cards) -> Cards:
    in_turn = (1 << BITS_PER_RANK * (rank - 1) + (rank + step) % 4 for step in range(4))
    free = [card for card in in_turn if not card & taken]
    if not free:
        raise InputError(f"there are more than four cards of the rank {RANK_LETTERS[rank - 2]!r}.")
    flushes = flush_starts.py_func  # type: ignore[attr-defined]  # no compiling just to read text
    return min(free, key=lambda card: flushes(group | card) != flushes(group))


def check_cards(cards: Cards) -> Cards:
    """The same cards as a plain int, if they are a set of cards at all."""
    try:
        cards = operator.index(cards)
    except TypeError:
        raise InputError(f"cards must be an int from parse_cards, not {cards!r}.") from None
    if not 0 <= cards <= DECK:
        raise InputError(f"{cards} is no set of cards: it must be from 0 to 2**56 - 1.")
    return cards


def format_cards(cards: Cards) -> str:
    """Cards as text, weakest first: "Mahjong 5r Tg Phoenix"."""
    cards = check_cards(cards)
    return " ".join(CARD_NAMES[bit] for bit in _WEAKEST_FIRST if cards >> bit & 1)
