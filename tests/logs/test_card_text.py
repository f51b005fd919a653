"""Seeded properties of the card parser. TICHU_SIM_EXAMPLES sets how many cases are tried."""

import os
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import example, given, settings, strategies as st

from reference.cards import BY_NAME, RANKS
from tichu_sim import format_cards, parse_cards

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TICHU_SIM_EXAMPLES", 150)),
)
names = st.lists(st.sampled_from(list(BY_NAME)), unique=True, min_size=1)
SPELLINGS = {"Mahjong": "Ma", "Phoenix": "Ph", "Dragon": "Dr"} | {f"T{s}": f"10{s}" for s in "rgbs"}


@seeded
@given(st.integers(0, 2**56 - 1))
def test_cards_survive_being_written(cards):
    text = format_cards(cards)
    assert parse_cards(text) == cards
    assert len(set(text.split()) & set(BY_NAME)) == cards.bit_count()


@seeded
@given(names, st.randoms(use_true_random=False))
def test_every_spelling_gives_the_same_cards(cards, rng):
    text = ""
    for name in cards:
        spelled = rng.choice([name, SPELLINGS.get(name, name)])
        text += rng.choice([str.lower, str.upper, str.swapcase, str])(spelled)
        text += rng.choice([" ", ",", ", ", "\t", "\r\n", "\N{NO-BREAK SPACE}"])
    assert sorted(format_cards(parse_cards(text)).split()) == sorted(cards)


@seeded
@given(names, st.randoms(use_true_random=False))
def test_suits_may_be_left_out(cards, rng):
    typed = [name[0] if len(name) == 2 and rng.random() < 0.6 else name for name in cards]
    read = format_cards(parse_cards(" ".join(typed))).split()
    assert Counter(BY_NAME[name].rank for name in read) == Counter(BY_NAME[n].rank for n in cards)
    assert set(typed) - set(RANKS) <= set(read)


@seeded
@given(names)
def test_a_repeated_card_is_named(cards):
    with pytest.raises(ValueError, match=cards[0]):
        parse_cards(" ".join([*cards, cards[0].lower()]))


@seeded
@given(st.text(max_size=20) | st.text("0123TtAKrgsPhDogİ\N{KELVIN SIGN}², \0", max_size=20))
@example("21")
@example("11")
def test_any_text_gives_the_cards_of_its_words_or_a_value_error(text):
    """A word may be ranks run together, and so several cards."""
    try:
        cards = parse_cards(text)
    except ValueError as error:
        assert "card" in str(error) or "is ambiguous: it could be" in str(error)
    else:
        assert 0 <= cards < 2**56
        words = text.replace(",", " ").split()
        with suppress(ValueError):  # half of a name, such as "Mah Jong"
            assert cards.bit_count() == sum(parse_cards(word).bit_count() for word in words)
