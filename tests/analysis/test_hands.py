import json
import subprocess
import sys

import pytest

import tichu_sim as ts
from running import write_bot
from tichu_sim.cli.main import main

STRONG, WEAK = "Dragon Phoenix A A Q 8 6 2", "2 3 4 6 7 9 J Dog"
FOURTEEN = "Dr Ph A A K K 9 9 8 7 6 5 3 Dog"
SURE = "Mahjong 2r 3r 4r 5r 6r 7r 8r 9r Tr Jr Qr Kr Ar"


def test_the_default_strategy_advises_for_a_strong_hand_and_against_a_weak_one(analyze):
    strong, weak = (analyze(hand=hand, strategy=None).summary for hand in (STRONG, WEAK))
    assert (strong["verdict"], weak["verdict"]) == ("call", "do_not_call")
    assert weak["gain"]["high"] < 0 < strong["gain"]["low"]
    assert weak["success"]["high"] < 0.5 < strong["success"]["low"]


def test_the_command_prints_one_json_object_and_leaves_ray_alone():
    script = (
        "import sys; from tichu_sim.cli.main import main;"
        f"main(['analyze', '--hand', {STRONG!r}, '--strategy', 'caller', '--json']);"
        "sys.exit(' '.join({'ray', 'pandas', 'matplotlib'} & set(sys.modules)) or None)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert summary["success"].keys() == summary["gain"].keys() == {"value", "low", "high"}


def test_where_nobody_reacts_to_a_call_its_gain_follows_from_its_chance(analyze):
    for hand, stake in ((STRONG, 200), (FOURTEEN, 100)):
        summary = analyze(hand=hand, strategy="greedy", deals=500).summary
        assert summary["gain"]["value"] == pytest.approx(
            stake * (2 * summary["success"]["value"] - 1)
        )


def test_not_calling_tichu_means_not_later_either(analyze):
    summary = analyze(hand=SURE, exchanged=True, deals=50, strategy="greedy").summary
    assert (summary["success"]["value"], summary["gain"]["value"]) == (1, 100)
    points = analyze(hand=FOURTEEN, exchanged=True, deals=600, uniform=True).choices.set_index(
        "choice"
    )["points"]
    assert points["decide later"] > points["no Tichu"] + 10


def test_a_few_layouts_are_too_close_to_tell(analyze):
    for seed in range(10):  # on some of them, the call is made all four times
        analysis = analyze(hand=STRONG, strategy="greedy", deals=4, seed=seed)
        assert analysis.summary["verdict"] == "too_close"
        assert analysis.advice.startswith("Too close to tell")


def test_the_answer_follows_from_the_seed_and_not_from_the_workers(analyze):
    options = {"hand": FOURTEEN, "called": {"next": "grand"}, "score": (0, 300), "deals": 300}
    alone = analyze(**options).summary
    assert analyze(**options, workers=2).summary == alone
    assert analyze(**options, seed=1).summary["gain"] != alone["gain"]


def test_known_cards_and_heard_calls_move_the_chance(analyze):
    def chance(**options):
        summary = analyze(hand="A A K K Q 8 6 2", deals=3000, **options).summary
        return summary["success"], [call["fit"] for call in summary["position"]["calls"]]

    plain, _ = chance()
    assert chance(known={"next": "Dragon Phoenix A A"})[0]["high"] < plain["low"]
    for strategy, fit in (("caller", "strategy"), ("greedy", "high_cards")):
        heard, fits = chance(called={"next": "Grand Tichu"}, strategy=strategy)
        assert fits == [fit]
        assert heard["high"] < plain["low"]


def test_the_score_can_turn_the_advice(analyze):
    assert analyze(hand=STRONG, strategy="greedy").summary["verdict"] == "call"
    ahead = analyze(hand=STRONG, strategy="greedy", score=(995, 650)).summary
    assert ahead["gain"]["low"] > 0 > ahead["game_gain"]["high"]
    assert (ahead["verdict"], ahead["measure"]) == ("do_not_call", "game_win")
    assert analyze(hand="A A K Q J 8 6 2", score=(700, 990)).summary["verdict"] == "call"


def test_a_level_game_between_equals_is_an_even_chance(analyze, position):
    text = 'hand = "2r"\nunseen = "3r 4r"\nnext.cards = 1\npartner.cards = 1\nout = ["previous"]'
    [row] = analyze(position(text), score=(400, 400), deals=500, uniform=True).summary["choices"]
    assert row["points"]["value"] == 0
    assert row["game_win"]["low"] < 0.5 < row["game_win"]["high"] < 0.51


def test_exchanges_are_ranked_and_keep_the_dragon_from_the_opponents(analyze):
    analysis = analyze(hand=FOURTEEN, called={"me": "grand"}, deals=300)
    exchanges = analysis.exchanges
    assert analysis.choices.empty and analysis.summary["gain"] is None
    assert len(exchanges) == 6 and exchanges["points"].is_monotonic_decreasing
    assert not exchanges["choice"].str.contains("^Dragon|Dragon$").any()
    assert list(analysis.figures()) == ["exchanges"]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, "give a hand"),
        ({"hand": "A A K"}, "has 3 cards"),
        ({"hand": "A A A A A 2 3 4"}, "more than four"),
        ({"hand": "Dragon Dr 2 3 4 5 6 7"}, "twice"),
        ({"hand": "Dragn 2 3 4 5 6 7 8"}, "hand: unknown card 'Dragn'"),
        ({"hand": STRONG, "known": {"next": "Dragon"}}, "twice"),
        ({"hand": STRONG, "known": {"left": "K"}}, "unknown seat 'left'"),
        ({"hand": STRONG, "known": {"next": "3 3 3 4 4 4 5 5 5"}}, "holds 8 cards, not 9"),
        ({"hand": STRONG, "called": {"next": "tichu"}}, "nobody has called Tichu"),
        ({"hand": STRONG, "called": {"next": "grnd"}}, "Did you mean 'grand'"),
        ({"hand": STRONG, "called": {"me": "grand"}}, "no call left"),
        ({"hand": STRONG, "score": (1000, 20)}, "is over"),
        ({"hand": STRONG, "score": 7}, "two numbers"),
        ({"hand": STRONG, "move": 3}, "move does not go with a hand"),
        ({"hand": STRONG, "deals": 1}, "outside the limits"),
        ({"hand": STRONG, "deals": "40M"}, "at most 25,000,000"),
    ],
)
def test_bad_input_is_refused_with_the_reason(analyze, options, complaint):
    with pytest.raises(ts.InputError, match=complaint):
        analyze(**options)


def test_a_failing_strategy_ends_the_command_with_status_one(tmp_path, capsys):
    bot = write_bot(tmp_path, "wild", "def play(view):\n    return 999")
    assert main(["analyze", "--hand", STRONG, "--strategy", str(bot)]) == 1
    assert "play gave an illegal answer" in capsys.readouterr().err


def test_the_text_fits_eighty_columns(capsys):
    flags = "--strategy caller --deals 50 --score -100 650 --called next=tichu --known partner=A"
    assert main(["analyze", "--hand", *FOURTEEN.split(), *flags.split()]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "Game score: -100 to 650" in lines and "Calls: next Tichu" in lines
    assert max(map(len, lines)) <= 80
