"""Cards as players type them."""

import hashlib
import random
import re
import unicodedata

import pytest
from hypothesis import given, settings, strategies as st

import tichu_sim as ts
from manual import ROOT
from tichu_sim.engine.notation import CARD_NAMES, parse_groups
from tichu_sim.logs.tch_words import CARD_WORDS
from tichu_sim.records.vocabulary import any_of, needs_of
from tichu_sim.spelling.names import NAMES
from tichu_sim.spelling.reader import LONGEST_TEXT, read_cards
from tichu_sim.studies.analyze.position_files import read_position

often = settings(derandomize=True, database=None, deadline=None, max_examples=300)
hands = st.lists(st.sampled_from(CARD_NAMES), min_size=1, max_size=14, unique=True)
ranks = st.lists(st.sampled_from("23456789TJQKA"), min_size=3, max_size=14)


def read(text):
    return " ".join(card.name for card in read_cards(text))


def documented(heading):
    """The rows of the table under a heading of the docs, each cell as its quoted texts."""
    section = (
        (ROOT / "docs/cards.md").read_text("utf-8").split(f"## {heading}")[1].split("\n## ")[0]
    )
    lines = [line for line in section.splitlines() if line.startswith("|")][2:]
    return [[re.findall("`(.*?)`", cell) for cell in line.split("|")[1:-1]] for line in lines]


def answers_to_released_spellings(parse):
    """What comes of 5,000 positions in all that release 0.1.0 read, repeated cards included."""
    faces = [*"23456789TJQKA", "10"]
    words = [face + suit for face in faces for suit in ("", "", *"rgbs")]
    words += ["Dog", "Mahjong", "Phoenix", "Dragon", "Ma", "Ph", "Dr"]
    draw = random.Random(1).random  # the one method whose numbers Python promises to keep

    def pick(some):
        return some[int(draw() * len(some))]

    def word():
        typed = "".join(pick([sign.lower(), sign.upper()]) for sign in pick(words))
        return typed + pick([" ", ",", ", ", "\t", "\n", "\N{NO-BREAK SPACE}"])

    for _ in range(5000):
        texts = ["".join(word() for _ in range(pick(range(8)))) for _ in range(pick([1, 2, 3]))]
        try:
            yield parse(texts)
        except ValueError as error:
            yield str(error)


def test_every_released_spelling_keeps_its_cards_its_free_suits_and_its_refusals():
    digest = hashlib.sha256(repr(list(answers_to_released_spellings(parse_groups))).encode())
    assert digest.hexdigest()[:16] == "5b097262bc326cf4"  # as release 0.1.0 gives it


@often
@given(hands, st.lists(st.sampled_from(["AA", "GK", "A♠", "Bs", "DD", "Hu", "1"]), max_size=3))
def test_our_own_notation_means_the_same_in_any_company(hand, company):
    ours = [{"Dragon": "Dr"}.get(name, name).upper() for name in hand]
    assert read(" ".join([*ours, *company])).split()[: len(hand)] == hand


@pytest.mark.parametrize("row", documented("Ranks and suits"))
def test_ranks_and_suits_are_read_as_documented(row):
    assert read(row[1][0]) == row[2][0]


@pytest.mark.parametrize("row", documented("Special cards"))
def test_a_special_card_has_its_names_in_any_case_with_or_without_accents(row):
    for name in (name for cell in row for name in cell):
        apart = unicodedata.normalize("NFD", name)
        bare = "".join(sign for sign in apart if not unicodedata.combining(sign))
        for typed in (name, name.upper(), name.lower(), apart, bare, bare.upper()):
            assert read(f"5r {typed} A") == f"5r {row[0][0]} A"


@pytest.mark.parametrize("row", documented("Words with two readings"))
def test_an_ambiguous_word_is_refused_with_both_readings(row):
    [typed], [one], [other] = row
    with pytest.raises(ts.InputError, match=f"'{typed}' is ambiguous.*'{one}' or '{other}'"):
        ts.parse_cards(f"Phoenix {typed} 7")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("AA KK DD BB", "A A K K Q Q J J"),
        ("GK R2 BB", "Kg 2r Jb"),
        ("AKDB109", "A K Q J T 9"),
        ("AH KD QS", "Ar Kb Qs"),
        ("Dg Bs Dr", "Qg Js Dragon"),
        ("Dr Ag Dr A", "Dragon Ag Dragon A"),
        ("12345 110", "Mahjong 2 3 4 5 Mahjong T"),
        ("9\N{EN DASH}10 - J; Ph-A", "9 T J Phoenix A"),
        ("\ufeffA♠\ufe0f 10♡", "As Tr"),
        ("\N{GREEK CAPITAL LETTER ALPHA}\N{GREEK CAPITAL LETTER KAPPA}", "A K"),
    ],
)
def test_hands_as_they_are_typed(typed, meant):
    assert read(typed) == meant


@often
@given(hands, st.sampled_from(["rgbs", "hcds", "♥♣♦♠"]), st.sampled_from([" ", ",", "-"]))
def test_any_hand_can_be_typed_in_any_suits(hand, suits, gap):
    signs = dict(zip("rgbs", suits, strict=True))
    typed = [one[0].replace("T", "10") + signs[one[1]] if len(one) == 2 else one for one in hand]
    assert read(gap.join(typed)).split() == hand


@often
@given(hands)
def test_a_hand_from_a_log_is_read_unless_all_its_suits_are_blue(hand):
    text = " ".join(CARD_WORDS[name] for name in hand)
    if {name[1] for name in hand if len(name) == 2} == {"b"}:
        with pytest.raises(ts.InputError, match="ambiguous"):
            read(text)
    else:
        assert read(text).split() == hand


@often
@given(ranks, st.sampled_from(["", "-", " "]), st.sampled_from([("T", "J", "Q"), ("10", "B", "D")]))
def test_ranks_may_be_run_together_or_joined(some, gap, faces):
    text = gap.join(dict(zip("TJQ", faces, strict=True)).get(rank, rank) for rank in some)
    try:
        assert read(text).split() == some
    except ts.InputError as error:  # such as `5B6B`
        assert "ambiguous" in str(error) and repr(" ".join(some)) in str(error)
        assert not gap and len(some) % 2 == 0 and set(some) & {"J", "Q"}


@often
@given(st.text() | st.text("0123456789TJQKABDrgbshdcPMu♠ -,\u0301", max_size=12))
def test_any_text_gives_cards_or_a_short_message(text):
    try:
        cards = ts.parse_cards(text)
    except ts.InputError as error:
        assert len(str(error)) < 600 and str(error).isprintable()
    else:
        assert cards.bit_count() == len(read_cards(text))
        assert ts.parse_cards(ts.format_cards(cards)) == cards


def test_no_name_hides_a_run_of_ranks_or_a_card_with_a_suit():
    rank, suit = "(10|[2-9tjqkabd])", "[rgbshdc]"
    pattern = f"{rank}+|({rank}{suit})+|({suit}{rank})+"
    assert {name for name in NAMES if re.fullmatch(pattern, name)} == {"dr", "drag"}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Pheonix", "unknown card 'Pheonix'. Did you mean 'Phoenix'?"),
        ("Dgo", "Did you mean 'Dog'?"),
        ("Mahjonk", "Did you mean 'Mahjong'?"),
        ("Δράκως", "Did you mean 'Dragon'?"),
        ("AKQs", "unknown card 'AKQs'. A card is a rank"),
        ("AKd", "unknown card 'AKd'"),
        ("QQ JJ KD", "'KD' is ambiguous"),
        ("A K-", "'K-' lacks one of them"),
        ("Ar A♥", "the card 'A♥' (Ar) is there twice"),
        ("AAAAA", "more than four"),
        ("A" * (LONGEST_TEXT + 1), "at most 2,000 characters"),
    ],
)
def test_what_cannot_be_read_is_told(typed, message):
    with pytest.raises(ts.InputError, match=re.escape(message)):
        ts.parse_cards(typed)


def test_a_condition_reads_them_too():
    assert needs_of("Drache AA A♠ 1") == needs_of("Dragon A A As Mahjong")
    assert any_of("D Hund") == ts.parse_cards("Qr Qg Qb Qs Dog")


@pytest.mark.parametrize(
    ("ours", "typed"), [("4r 9g Qs Phoenix", "4♥ G9 Ds Fénix"), ("4 9 Q Phoenix", "49D Φοίνικας")]
)
def test_a_position_file_reads_them_too(tmp_path, ours, typed):
    def position(hand, play, unseen, wish):
        seats = "".join(f"{seat}.cards = 1\n" for seat in ("next", "partner", "previous"))
        text = (
            f'hand = "{hand}"\ntrick = ["previous: {play}"]\nunseen = "{unseen}"\nwish = "{wish}"\n'
        )
        (tmp_path / "position.toml").write_text(text + seats, "utf-8")
        return read_position(tmp_path / "position.toml")

    assert position(typed, "8♣", "Hu 3-5", "D") == position(ours, "8g", "Dog 3 5", "Q")
