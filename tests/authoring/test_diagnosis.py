"""The mistakes that newcomers make in compiled hooks: each gets its line and a hint that fits."""

import pytest

from running import write_bot
from tichu_sim import InputError
from tichu_sim.plugins.players import PlayerSpec, build_player

SETTING = """
import random
from tichu_sim import count_cards, format_cards
P, TABLE, LIST = Params(risk=0.5), dict(a=1), [1, 2]
def helper(): return 0
def elsewhere(nothing): return nothing
@njit
def play(view):
    {line}
    return 0
"""

MISTAKES = {
    "view.hnd": "Did you mean 'hand'?",
    "view.top.size": "cards, kind, rank, length",
    "view.history[-1].player": "seat, cards",
    "view.rules.target": "Did you mean 'target_score'?",
    "view.params[P.rsk]": "Did you mean 'risk'?",
    "view.params['risk']": "view.params[P.risk]",
    "print(nothing)": "Define or import 'nothing'",
    "helper()": "Put @njit on 'helper'",
    "print(TABLE['a'])": "a tuple or a NumPy array",
    "print(LIST[0])": "a tuple or a NumPy array",
    "format_cards(view.hand)": "remove @njit",
    "len(view.hand)": "count_cards",
    "print(DRAGON in view.hand)": "view.hand & DRAGON",
    "for card in view.hand: pass": "lowest_card",
    "count_cards(view.top)": "option.cards",
    "view.hand()": "parentheses",
    "view.hand = 0": "view.memory",
    "global LIST; LIST = 1": "view.memory",
    "view.plays[1:]": "cannot be sliced",
    "view.counts[view.top.rank]": "int()",
    "random.choice(view.plays)": "view.random_below",
    "any(p.rank > 3 for p in view.plays)": "as a loop",
    "print(f'{view.top.rank:.1f}')": "plain values",
    "import math": "top of the file",
}


@pytest.mark.parametrize(("line", "hint"), MISTAKES.items())
def test_a_compile_error_is_the_users_line_and_a_hint(line, hint, tmp_path):
    bot = write_bot(tmp_path, "bot", SETTING.format(line=line), "play=play, params=P")
    with pytest.raises(InputError) as caught:
        build_player(PlayerSpec(str(bot)))
    _, place, quoted, advice = str(caught.value).splitlines()
    number = bot.read_text().splitlines().index(f"    {line}") + 1
    assert (place.strip(), quoted.strip()) == (f"bot.py, line {number}:", line)
    assert hint in advice
