import re

from numba import njit

from seats import at_random, everything_in, lineup
from tichu_sim import Strategy, format_cards


def test_a_printed_view_shows_all_of_it():
    shown = []

    def look(view, hook):
        view.memory[3] = 77
        text, facts = str(view), everything_in(view)
        parts = dict(re.findall(r"^  (\w+) +(.*(?:\n {12}.*)*)", text, re.MULTILINE))
        parts = {name: " ".join(part.split()) for name, part in parts.items()}
        assert text.startswith(f"View for {hook}.") and parts.keys() == facts.keys()
        assert max(map(len, text.splitlines())) <= 100
        for name in ("hand", "unseen", "trick"):
            assert parts[name] == (format_cards(facts[name]) or "none")
        assert all(f"{at} {play!r}" in parts["plays"] for at, play in enumerate(view.plays))
        plays = [one for one in view.history if one.length]
        assert all(f"plays {format_cards(one.cards)}" in parts["history"] for one in plays)
        assert parts["counts"] == str(view.counts) and parts["memory"] == "[3] = 77"
        shown.append(view)

    lineup(at_random(look)).play_deals(0, 1)
    assert repr(shown[0]) == "<a view whose hook has returned>"


def test_compiled_code_prints_the_same(capsys):
    def wish(view):
        print(view)
        return 0

    printed = []
    for hook in (wish, njit(wish)):
        lineup(Strategy("printer", wish=hook)).play_deals(0, 1)
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] and "self plays Mahjong" in printed[0]
