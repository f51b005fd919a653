"""Cards as (rank, suit) pairs, hands as sets of them, and the house rules."""

from typing import NamedTuple

RANKS = dict(zip("23456789TJQKA", range(2, 15), strict=True))
SUITS = "rgbs"


class Card(NamedTuple):
    rank: int
    suit: str  # a special card's name stands in for its suit

    def __repr__(self):
        return "23456789TJQKA"[self.rank - 2] + self.suit if self.suit in SUITS else self.suit


DOG = Card(0, "Dog")
MAHJONG = Card(1, "Mahjong")
DRAGON = Card(15, "Dragon")
PHOENIX = Card(16, "Phoenix")  # this rank only sorts it last
DECK = (DOG, MAHJONG, *(Card(r, s) for r in RANKS.values() for s in SUITS), DRAGON, PHOENIX)
BY_NAME = {repr(card): card for card in DECK}


class HouseRules(NamedTuple):
    phoenix_lead: float = 1.5
    full_house: str = "triple"
    tichu_success: str = "first_out"
    dragon_gift: str = "won_by"
    mahjong_points: int = 0
    wish: bool = True
    double_win: bool = True


OFFICIAL = HouseRules()
# Every preset, and every option changed alone.
RULE_SETS = {
    "official": OFFICIAL,
    "czech": HouseRules(phoenix_lead=0.5),
    "greek": HouseRules(full_house="both", tichu_success="before_partner", dragon_gift="contains"),
    "full_house": HouseRules(full_house="both"),
    "tichu_success": HouseRules(tichu_success="before_partner"),
    "dragon_gift": HouseRules(dragon_gift="contains"),
    "mahjong_points": HouseRules(mahjong_points=1),
    "wish": HouseRules(wish=False),
    "double_win": HouseRules(double_win=False),
    "all_changed": HouseRules(0.5, "both", "before_partner", "contains", 1, False, False),
}


def cards_of(text):
    return frozenset(BY_NAME[name] for name in text.split())


def text_of(cards):
    return " ".join(map(repr, sorted(cards)))


def points(cards, rules):
    by_rank = {5: 5, 10: 10, 13: 10}
    special = {DRAGON: 25, PHOENIX: -25, MAHJONG: rules.mahjong_points}
    return sum(special.get(card, by_rank.get(card.rank, 0)) for card in cards)
