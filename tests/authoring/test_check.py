import json

import pytest

import tichu_sim as ts
from running import write_bot
from tichu_sim.authoring.check.cases import rigged_case
from tichu_sim.cli.main import main
from tichu_sim.engine.cards import DECK
from tichu_sim.engine.rules import CHOICES, PRESETS

EVERY_HOOK = """
from tichu_strategies.caller import grand, tichu
from tichu_strategies.random import exchange, gift, play, wish
"""
HOOKS = "grand=grand, tichu=tichu, exchange=exchange, play=play, bomb=play, wish=wish, gift=gift"


def check(tmp_path, body, hooks="play=play", **options):
    bot = write_bot(tmp_path, "bot", body, hooks)
    return ts.check(bot, progress=False, **{"deals": 200, **options})


def test_rigged_deals_are_whole_decks_under_every_rule():
    starts = [rigged_case(3, number).start for number in range(500)]
    for start in starts:
        assert sum(start.dealt) == DECK
        for eight, hand in zip(start.first_eight, start.dealt, strict=True):
            assert (eight.bit_count(), (eight & hand).bit_count(), hand.bit_count()) == (8, 8, 14)
    assert {start.rules for start in starts} >= set(PRESETS.values())
    for option, values in CHOICES.items():
        assert {getattr(start.rules, option) for start in starts} == set(values)


def test_a_sound_strategy_meets_every_hook_and_rare_position(tmp_path, capsys):
    bot = write_bot(tmp_path, "bot", EVERY_HOOK, HOOKS)
    assert main(["check", str(bot), "--deals", "2000", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["passed"] and found["repeats"] and found["deals"] == 2000
    assert len(found["hooks"]) == 7 and min(row["asked"] for row in found["hooks"]) > 50
    assert min(found["situations"].values()) > 30


def test_each_hooks_fault_is_shown_with_its_position(tmp_path):
    body = """
        @njit
        def play(view):
            return len(view.plays) if view.counts[0] == 2 and view.hand & DRAGON else 0
        def gift(view):
            return 1 // (view.rules.dragon_gift != "contains")
        def wish(view):
            return 15 if view.score[0] >= 995 else 0
    """
    found = check(tmp_path, body, "play=play, gift=gift, wish=wish", deals=1000)
    problems = {problem.hook: problem for problem in found.problems}
    assert not found and "FAILED: 3 problems" in str(found)
    assert "illegal answer" in problems["play"].message
    assert problems["play"].position["hand"].split()[1:] == ["Dragon"]
    assert "ZeroDivisionError" in problems["gift"].message and "line" in problems["gift"].message
    assert "dragon_gift=contains" in problems["gift"].position["rules"]
    assert problems["wish"].position["score"].startswith(("(995,", "(1100,"))


def test_a_fault_in_ordinary_self_play_has_its_position_too(tmp_path):
    body = "def gift(view):\n    return 2 if view.rules.wish and view.counts[0] == 0 else 1"
    [problem] = check(tmp_path, body, "gift=gift", deals=1).problems
    assert problem.position["hand"] == "" and problem.position["top"].endswith("Dragon>")


@pytest.mark.parametrize(
    "body",
    [
        "import numpy as np\n@njit\ndef play(view): return np.random.randint(len(view.plays))",
        "seen = []\ndef play(view):\n    seen.append(1)\n    return int(len(seen) > 100)",
    ],
    ids=["np.random", "a global"],
)
def test_answers_that_do_not_repeat_are_caught(body, tmp_path):
    [problem] = check(tmp_path, body, deals=20).problems
    assert (problem.kind, problem.hook) == ("repeat", "play")
    assert "view.random()" in problem.message and problem.position["hand"]


@pytest.mark.parametrize(
    ("deed", "words"), [("time.sleep(600)", "hung"), ("os._exit(3)", "killed its process")]
)
def test_a_hang_or_a_crash_is_a_problem_with_a_position(deed, words, tmp_path):
    [problem] = check(tmp_path, f"def wish(view): {deed}", "wish=wish", time_limit=1).problems
    assert words in problem.message and "Mahjong" in problem.position["top"]


def test_a_compile_error_fails_the_check_and_a_wrong_name_is_bad_input(tmp_path, capsys):
    bot = write_bot(tmp_path, "bot", "@njit\ndef play(view):\n    return view.hnd")
    assert main(["check", str(bot)]) == 1
    assert "    return view.hnd\nHint:" in capsys.readouterr().out
    assert main(["check", "gredy"]) == main(["check", "greedy", "--time-limit", "0"]) == 2
