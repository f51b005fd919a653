"""The words for cards, ranks and suits. A spelling that was once accepted keeps its meaning."""

import unicodedata

_MAHJONG_HALVES = (
    ("mah ma", "jong jongg džong"),
    ("μα μαχ", "τζονγκ τζογκ γιονγκ ζονγκ"),
)
_NAMES = {
    "Dog": "Dog Dogs Hound Hounds  Hund Hunde Hu  Pes Psi Psík Pejsek  "
    "Σκύλος Σκυλί Σκυλιά Σκυλάκι Σκυλάκια Skylos Skilos Skylia Skilia",
    "Mahjong": "Mah Ma MJ M 1 One Sparrow Bird  Spatz Eins  Vrabec Jednička  Σπουργίτι Ένα",
    "Phoenix": "Phoenix Ph Pho Phoe Phx  Phönix  Fénix  Φοίνικας Φοίνιξ Foinikas Finikas",
    "Dragon": "Dragon Dr Dra Drag Drg  Drache Drachen  Drak  Δράκος Δράκοντας Drakos",
    "J": "Jack  Bube  Kluk  Βαλές",
    "Q": "Queen  Dame  Dáma  Ντάμα",
    "K": "King  König Koenig  Král  Ρήγας",
    "A": "Ace  Ass  Eso  Άσος Άσσος",
}


def plain(word: str) -> str:
    """Without accents, the marks that make a suit an emoji, and what takes no space."""
    signs = unicodedata.normalize("NFD", word)
    return "".join(sign for sign in signs if unicodedata.category(sign) not in ("Mn", "Cf"))


def folded(word: str) -> str:
    return plain(word).casefold()


# All keys are folded. The values are our own notation.
TWO_WORDS = {
    (folded(first), folded(second))
    for firsts, seconds in _MAHJONG_HALVES
    for first in firsts.split()
    for second in seconds.split()
}
NAMES = {folded(name): card for card, names in _NAMES.items() for name in names.split()}
NAMES |= dict.fromkeys(sorted(map("".join, TWO_WORDS)), "Mahjong")
ARTICLES = set(folded("the der die das ο το τα").split())  # noqa: RUF001

RANKS = {rank.lower(): rank for rank in "23456789TJQKA"} | {"10": "T", "b": "J", "d": "Q"}
# They look like ours, and a Greek keyboard gives them.
RANKS |= {"\N{GREEK SMALL LETTER ALPHA}": "A", "\N{GREEK SMALL LETTER KAPPA}": "K"}
# An ordinary deck's suits have the colours of a four-colour deck.
SUITS = {
    sign: suit
    for suit, signs in {"r": "rh♥♡❤", "g": "gc♣♧", "b": "bd♦♢", "s": "s♠♤"}.items()
    for sign in signs
}
