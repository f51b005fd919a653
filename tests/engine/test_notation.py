import pytest

import tichu_sim as ts


def test_cards_are_written_weakest_first():
    cards = ts.parse_cards("dr,PH  10G ma 5r DOG")
    assert ts.format_cards(cards) == "Dog Mahjong 5r Tg Phoenix Dragon"


def test_the_deck_has_56_bits():
    assert ts.parse_cards(ts.format_cards(2**56 - 1)) == 2**56 - 1


@pytest.mark.parametrize(
    ("text", "named"),
    [("5r 5x", "5x"), ("5r 5R", "5R"), ("Tg 10g", "10g"), ("1r", "1r"), ("A A A A A", "A")],
)
def test_a_wrong_or_repeated_card_is_named(text, named):
    with pytest.raises(ValueError, match=f"'{named}'"):
        ts.parse_cards(text)


@pytest.mark.parametrize("cards", [-1, 2**56, "5r", 1.5])
def test_only_sets_of_cards_can_be_formatted(cards):
    with pytest.raises(ValueError, match="cards"):
        ts.format_cards(cards)


@pytest.mark.parametrize(
    "text", ["2 3 4 5 6 7 8 9 T J Q K A", "2 2 2 3 3 3 4 4 4 5 5 5 6 6", "2r 3r 4r 6r 5 7 8"]
)
def test_ranks_alone_make_no_straight_flush(text):
    cards = ts.parse_cards(text)
    assert (ts.count_cards(cards), ts.bomb_cards(cards)) == (len(text.split()), 0)


def test_the_card_helpers():
    hand = ts.parse_cards("Mahjong 5r Ks Ag Phoenix")
    assert (ts.lowest_card(hand), ts.highest_card(hand)) == (ts.MAHJONG, ts.PHOENIX)
    assert ts.lowest_card(ts.PHOENIX | ts.DRAGON) == ts.PHOENIX
    assert ts.lowest_card(0) == ts.highest_card(0) == ts.cards_of_rank(15) == 0
    ranks = [ts.rank_of(ts.parse_cards(card)) for card in ("Dog", "Ma", "2s", "Ar", "Ph", "Dr")]
    assert ranks == [0, 1, 2, 14, 15, 15]
    assert (ts.card_points(hand), ts.card_points(2**56 - 1)) == (-10, 100)
