"""Positions with known answers. Each is also put to the slow implementation."""

import pytest

import tichu_sim as ts
from reference.cards import OFFICIAL, RANKS, RULE_SETS, SUITS, text_of
from reference.plays import legal_plays
from reference.twins import Endgame, as_cards, as_rules
from tichu_sim.engine.notation import parse_groups

LETTERS = {rank: letter for letter, rank in RANKS.items()}


def plays(hand, table=(), wish=None, rules=OFFICIAL):
    """The legal plays as (cards without suits, kind, rank)."""
    cards, *trick = parse_groups([hand, *table])
    listed = ts.legal_plays(cards, list(map(ts.format_cards, trick)), wish, as_rules(rules))
    found = {(suitless(as_cards(play.cards)), play.kind, play.rank) for play in listed}
    top = None
    for laid in map(as_cards, trick):
        fitting = [play for play in legal_plays(laid, top, None, rules) if play.cards == laid]
        top = max(fitting, key=lambda play: play.rank)
    slow = legal_plays(as_cards(cards), top, wish, rules)
    assert found == {(suitless(play.cards), play.kind, play.rank) for play in slow}
    return found


def suitless(cards):
    return " ".join(name[0] if len(name) == 2 else name for name in text_of(cards).split())


def choices(*position, **options):
    return {cards or "pass" for cards, _, _ in plays(*position, **options)}


def readings(hand, table=(), **options):
    """How the whole hand can be played at once."""
    found = plays(hand, table, **options)
    return {(kind, rank) for cards, kind, rank in found if cards.count(" ") == hand.count(" ")}


def test_no_single_beats_the_dragon():
    assert choices("Phoenix 4", ["Dragon"]) == {"pass"}
    assert choices("A Mahjong Dog", ["Phoenix", "Dragon"]) == {"pass"}
    assert choices("Phoenix 4 4 4 4", ["Dragon"]) == {"pass", "4 4 4 4"}


@pytest.mark.parametrize("rank", range(2, 15))
def test_a_single_phoenix_is_half_a_rank_above_the_top(rank):
    assert plays("Phoenix", [LETTERS[rank]]) == {("", "pass", 0), ("Phoenix", "single", rank + 0.5)}
    higher = {LETTERS[above] for above in range(rank + 1, 15)}
    hand = f"{' '.join(RANKS)} Dragon"
    assert choices(hand, [LETTERS[rank], "Phoenix"]) == {"pass", "Dragon", *higher}


def test_a_nine_beats_the_phoenix_on_an_eight():
    assert choices("5 8 9", ["8", "Phoenix"]) == {"9", "pass"}


def test_a_led_phoenix_lies_between_the_mahjong_and_a_two():
    assert plays("Phoenix") == {("Phoenix", "single", 1.5)}
    assert choices("Mahjong 2", ["Phoenix"]) == {"2", "pass"}
    assert ("Phoenix", "single", 1.5) in plays("Phoenix", ["Mahjong"])


def test_two_pairs_and_the_phoenix_are_either_full_house():
    hand = "J J A A Phoenix"
    assert plays(hand, ["Q Q Q 2 2"]) == {("", "pass", 0), (hand, "full_house", 14)}
    assert readings(hand) == {("full_house", 11), ("full_house", 14)}
    assert readings(hand, ["3 3 3 K K"]) == {("full_house", 11), ("full_house", 14)}


def test_only_the_triple_of_a_full_house_counts():
    assert readings("4 4 4 2 2", ["3 3 3 A A"]) == {("full_house", 4)}
    assert not readings("3 3 3 A A", ["4 4 4 2 2"])


@pytest.mark.parametrize(
    ("hand", "ranks"),
    [
        ("5 6 7 8 Phoenix", {8, 9}),
        ("5 6 8 9 Phoenix", {9}),
        ("2 3 4 5 Phoenix", {6}),
        ("J Q K A Phoenix", {14}),
        ("Mahjong 2 3 4 Phoenix", {5}),
        ("5g 6g 7g 8g Phoenix", {8, 9}),
        ("Mahjong 2g 3g 4g 5g", {5}),
        ("Mahjong 2 3 4 5 6 7 8 9 T J Q K A", {14}),
        ("2 3 4 5 6 7 8 9 T J Q K A Phoenix", set()),
        ("A 2 3 4 5", set()),
        ("J Q K A Dragon", set()),
        ("Dog Mahjong 2 3 4", set()),
        ("2 3 4 5", set()),
    ],
)
def test_the_readings_of_a_straight(hand, ranks):
    assert readings(hand) == {("straight", rank) for rank in ranks}


@pytest.mark.parametrize("other", ["Mahjong", "Dog", "Dragon"])
def test_the_phoenix_pairs_with_no_special_card(other):
    assert choices(f"Phoenix {other}") == {"Phoenix", other}
    assert not readings(f"7 7 7 Phoenix {other}")
    assert not readings(f"2 2 Phoenix {other}")


@pytest.mark.parametrize("letter", RANKS)
def test_the_phoenix_makes_no_bomb_and_no_full_house_of_one_rank(letter):
    assert not readings(f"{letter} {letter} {letter} Phoenix")
    kinds = {kind for _, kind, _ in plays(f"{letter} {letter} {letter} {letter} Phoenix")}
    assert kinds == {"single", "pair", "triple", "bomb"}


def test_the_phoenix_may_stand_for_a_rank_that_the_hand_holds():
    assert choices("7 7 Phoenix", ["5 5"]) == {"pass", "7 7", "7 Phoenix"}
    assert "3 4 6 7 Phoenix" in choices("3 4 5 6 7 Phoenix")


def test_stairs_and_straights_are_beaten_by_the_same_length_only():
    assert choices("6 6 7 7 8 8", ["3 3 4 4"]) == {"pass", "6 6 7 7", "7 7 8 8"}
    assert choices("8 9 T J Q", ["2 3 4 5 6 7"]) == {"pass"}
    assert not readings("6 6 8 8")
    assert not readings("A A 2 2")


@pytest.mark.parametrize("suit", SUITS)
@pytest.mark.parametrize("low", range(3, 11))
def test_a_straight_flush_is_only_ever_a_bomb(suit, low):
    hand = " ".join(LETTERS[rank] + suit for rank in range(low, low + 5))
    assert readings(hand, ["2 3 4 5 6"]) == readings(hand) == {("bomb", low + 4)}
    assert "pass" in choices(hand, ["2 3 4 5 6"])


def test_another_suit_makes_a_plain_straight_of_a_flush():
    found = plays("5g 6g 7g 8g 9g 9r", ["2 3 4 5 6"])
    assert found == {("", "pass", 0), ("5 6 7 8 9", "bomb", 9), ("5 6 7 8 9", "straight", 9)}


BOMBS = ["2r 2g 2b 2s", "Ar Ag Ab As", "3r 4r 5r 6r 7r", "9g Tg Jg Qg Kg", "3b 4b 5b 6b 7b 8b"]


@pytest.mark.parametrize("mine", BOMBS)
def test_bombs_rank_by_length_and_then_by_height(mine):
    for theirs in set(BOMBS) - {mine}:
        assert bool(readings(mine, [theirs])) == (BOMBS.index(mine) > BOMBS.index(theirs))


def test_an_equal_bomb_does_not_beat():
    assert choices("3r 4r 5r 6r 7r", ["3g 4g 5g 6g 7g"]) == {"pass"}


def test_the_dog_is_only_led():
    assert plays("Dog") == {("Dog", "dog", 0)}
    assert choices("Dog", ["Mahjong"]) == {"pass"}


@pytest.mark.parametrize(
    ("table", "wish", "hand", "expected"),
    [
        (["Mahjong"], 8, "8 K", {"8"}),
        (["3 3 4 4"], 7, "6 6 7 7", {"6 6 7 7"}),
        (["3 3 4 4"], 7, "6 6 7 Phoenix K K", {"6 6 7 Phoenix"}),
        (["5 5"], 7, "7 Phoenix", {"7 Phoenix"}),
        (["5 5 5"], 7, "7 7 Phoenix 9 9", {"7 7 Phoenix"}),
        (["9 9 9 3 3"], 2, "2 2 K K K A A", {"2 2 K K K"}),
        (["A"], 7, "7 7 7 7", {"7 7 7 7"}),
        (["A A"], 7, "5g 6g 7g 8g 9g Tg", {"5 6 7 8 9", "6 7 8 9 T", "5 6 7 8 9 T"}),
        ([], 8, "3 8 8 Dog", {"8", "8 8"}),
        ([], 8, "8 K K K K", {"8"}),
        # On an open trick, any bomb will do instead.
        (["Mahjong"], 8, "8 K K K K", {"8", "K K K K"}),
        (["A"], 7, "7 7 7 7 K K K K", {"7 7 7 7", "K K K K"}),
        # A wish that cannot be met binds to nothing.
        (["9"], 8, "8 K", {"pass", "K"}),
        (["9"], 8, "8 K K K K", {"pass", "K", "K K K K"}),
        (["5 5"], 8, "8 K K", {"pass", "K K"}),
        (["Mahjong"], 8, "Phoenix K", {"pass", "Phoenix", "K"}),
        (["2 3 4 5 6"], 8, "5 6 7 9 Phoenix", {"pass", "5 6 7 9 Phoenix"}),
        ([], 8, "3 Dog", {"3", "Dog"}),
    ],
)
def test_what_a_wish_allows(table, wish, hand, expected):
    assert choices(hand, table, wish) == expected


def test_a_wish_can_force_the_phoenix_in_either_reading():
    hand = "5 6 7 8 Phoenix"
    assert plays(hand, ["Mahjong 2 3 4 5"], 7) == {(hand, "straight", 8), (hand, "straight", 9)}


@pytest.mark.parametrize("eight", ["8r", "8g"])
def test_either_suit_meets_a_wish(eight):
    game = Endgame("Mahjong 2r", "8r 8g", "3r", "4r").play(0, "Mahjong").say(8).play(1, eight)
    assert game.position.now["wish"] == 0


def test_suits_are_told_apart_only_where_a_straight_flush_is_at_stake():
    def eights(hand):
        listed = ts.legal_plays(ts.parse_cards(hand), table=["7s"])
        return [ts.format_cards(play.cards) for play in listed if play.rank == 8]

    assert len(eights("8r 8g 8b")) == 1
    assert sorted(eights("5g 6g 7g 8g 9g 8r 8b")) in (["8g", "8r"], ["8b", "8g"])


def test_the_mahjong_beats_a_led_phoenix_under_czech_rules():
    czech = RULE_SETS["czech"]
    assert plays("Phoenix", rules=czech) == {("Phoenix", "single", 0.5)}
    assert choices("Mahjong 2 Dog", ["Phoenix"], rules=czech) == {"pass", "Mahjong", "2"}
    assert ("Phoenix", "single", 1.5) in plays("Phoenix", ["Mahjong"], rules=czech)


@pytest.mark.parametrize("name", ["full_house", "greek"])
@pytest.mark.parametrize(
    ("hand", "ranks"),
    [
        ("9 9 9 6 6", {9}),
        ("9 9 9 5 5", set()),
        ("9 9 9 4 4", set()),
        ("7 7 7 A A", set()),
        ("9 9 K K Phoenix", {9, 13}),
        ("6 6 K K Phoenix", {13}),
        ("4 4 K K Phoenix", set()),
    ],
)
def test_both_parts_of_a_full_house_must_be_higher_by_house_rule(name, hand, ranks):
    found = readings(hand, ["8 8 8 5 5"], rules=RULE_SETS[name])
    assert found == {("full_house", rank) for rank in ranks}
