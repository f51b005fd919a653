"""What the table has shown counts, and the answer says how sure it is."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import tichu_sim as ts
from reference.logs import random_log
from running import write_bot
from tichu_sim.cli.main import main
from tichu_sim.engine import state
from tichu_sim.plugins import versions
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.records.lookup import find_deal
from tichu_sim.reports.display import plus_minus
from tichu_sim.studies.analyze import run, steps
from tichu_sim.studies.playouts import sampling
from tichu_sim.studies.playouts.decision_points import find_decision
from trying_everything import best_points

SHARED_LOG = Path(__file__).parents[3] / "shared" / "bsw-logs" / "game_01.tch"
SPANS_ZERO = Path(__file__).with_name("worse-but-interval-spans-zero.tch")
SITS_ON_DRAGON = Path(__file__).with_name("neural-sits-on-dragon.tch")
# With its last card, `next` would have beaten the 4 if it could.
PASSED = """
hand = "Jg Qg"
trick = ["me: 4b", "next: pass", "previous: 8s"]
unseen = "2r Tb Kr"
out = ["partner"]
next.cards = 1
previous.cards = 2
"""


def printed(capsys, *words):
    assert main(["analyze", *map(str, words)]) == 0
    return capsys.readouterr().out


def test_a_pass_in_a_file_shows_the_card_and_few_layouts_give_an_exact_answer(position, capsys):
    summary = ts.analyze(position(PASSED), progress=False).summary
    assert (summary["strategy"], summary["second"]["strategy"]) == ("neural", "heuristic")
    assert list(summary["beliefs"]) == ["2r", "Tb", "Kr"]
    assert summary["beliefs"]["2r"]["next"] > 0.95
    assert all(sum(one.values()) == pytest.approx(1) for one in summary["beliefs"].values())
    assert (summary["exact"], summary["deals"]) == (True, 3)
    assert [row["verdict"] for row in summary["choices"]] == ["best", "close", "close"]
    text = printed(capsys, "position.toml")
    assert "±" not in text and "Trick: me: 4b, next: pass, previous: 8s" in text
    assert re.search(r"^2r +(9\d|>99) +- ", text, re.MULTILINE)
    evenly = ts.analyze("position.toml", uniform=True, progress=False).summary
    assert evenly["beliefs"] is None and evenly["choices"][-1]["verdict"] == "worse"


@pytest.mark.skipif(not SHARED_LOG.exists(), reason="the BrettspielWelt logs are not here")
def test_a_logged_pass_on_a_three_shows_the_three():
    summary = ts.analyze(SHARED_LOG, deal=6, move=56, progress=False).summary
    assert summary["beliefs"]["3r"]["next"] > 0.99 and "next: pass" in summary["position"]["turns"]
    asked = {"deal": 6, "move": 56, "strategy": "neural@1", "progress": False}
    assert ts.analyze(SHARED_LOG, **asked).summary["choices"][-1]["points_behind"]["value"] < 0.5
    told = ts.analyze(SHARED_LOG, known={"next": "3"}, **asked).summary
    assert told["advice"].startswith("All choices come to the same")


@pytest.mark.skipif(not SHARED_LOG.exists(), reason="the BrettspielWelt logs are not here")
def test_the_default_player_values_that_ending_as_perfect_play_does():
    """After a pass, `previous` should lead its 10 before its King. `neural@1` does not see that."""
    turns = find_deal(SHARED_LOG, 6).record.steps()
    at = next(at for at, _ in turns if (at.now["turns"], at.decision) == (55, state.PLAY))
    perfect = {}
    for cards, key in at.plays():
        (after := at.fork()).play(cards, key)
        perfect[ts.format_cards(cards) or "pass"] = best_points(after)
    rows = ts.analyze(SHARED_LOG, deal=6, move=56, progress=False).summary["choices"]
    found = {row["choice"]: row["points"]["value"] for row in rows}
    assert found == pytest.approx(perfect, abs=0.5)


@pytest.mark.skipif(not SHARED_LOG.exists(), reason="the BrettspielWelt logs are not here")
def test_the_printed_beliefs_beat_counting_on_peoples_deals(monkeypatch, capsys):
    script = str(Path(__file__).parents[2] / "benchmarks/judge_beliefs.py")
    monkeypatch.setattr(sys, "argv", [script, str(SHARED_LOG.parent), "--analyze", "40"])
    runpy.run_path(script, run_name="__main__")
    assert float(re.search(r"all moves: (\S+)%", capsys.readouterr().out)[1]) >= 5


def test_a_caller_with_only_the_dragon_is_advised_to_go_out():
    summary = ts.analyze(SITS_ON_DRAGON, move=55, progress=False).summary
    assert [one["choices"][0]["choice"] for one in (summary, summary["second"])] == ["Dragon"] * 2


@pytest.mark.parametrize("version", range(1, len(versions.BUILT_INS["neural"]) + 1))
def test_only_the_first_neural_sits_on_the_dragon_that_would_make_its_call(version):
    question = find_decision(find_deal(SITS_ON_DRAGON, 1).record, 55, None, None).question
    choice = sampling.own_play(question, build_player(PlayerSpec(f"neural@{version}")), 0, None)
    assert choice.answer == (0 if version == 1 else ts.DRAGON)


def test_a_seat_that_has_gone_out_wishes_without_seeing_the_last_two_hands(analyze, position):
    # A wish for the 3 lets the partner out before `next`, but only in one of the three layouts.
    others = 'unseen = "3r 9g Kb"\nnext.cards = 2\npartner.cards = 1\n'
    leading = 'hand = "Mahjong"\nout = ["previous"]\n'
    wishing = 'hand = ""\nout = ["previous", "me"]\ntrick = ["me: Mahjong"]\ndecide = "wish"\n'
    bot = write_bot(Path(), "modest", "def wish(view):\n    return 0", "wish=wish")
    [lead], wishes = (
        analyze(position(text + others), strategy=bot).choices.set_index("choice")["points"]
        for text in (leading, wishing)
    )
    assert wishes["wish for 3"] > wishes["no wish"] + 1
    assert lead == pytest.approx(wishes["no wish"], abs=1)


def test_a_stored_answer_keeps_its_players_and_layouts_when_the_defaults_change(monkeypatch):
    Path("game.tch").write_text(random_log(1), encoding="utf-8")
    monkeypatch.setattr(run, "effort_for", lambda *_: steps.Effort(1, 30, 10))
    monkeypatch.setattr("tichu_sim.runs.run.write_report", lambda *_: None)
    here = {"workers": 0, "progress": False}
    analysis = ts.analyze("game.tch", deal=1, move=9, out="analysis", **here)
    review = ts.review("game.tch", player="Anna", deals=100, out="review", **here)
    assert analysis.summary["deals"] == 30
    monkeypatch.setattr(run, "effort_for", steps.effort_for)
    for name in ("neural", "heuristic"):
        later = (*versions.BUILT_INS[name], *versions.BUILT_INS["random"])
        monkeypatch.setitem(versions.BUILT_INS, name, later)
    for whole in (analysis, review):
        shutil.rmtree(whole.folder / "chunks")
        assert ts.resume(whole.folder, **here).summary == whole.summary
    newer = ts.analyze("game.tch", deal=1, move=9, deals=30, **here).summary
    assert newer["choices"] != analysis.summary["choices"]


def test_the_advice_quotes_the_interval_that_allows_for_choosing_the_best(analyze, position):
    text = 'hand = "Ar Ag 2r"\nunseen = "3b 4s 5g 6r 7b 8s"\nme.call = "tichu"\n'
    text += "next.cards = 1\npartner.cards = 2\nprevious.cards = 3"
    summary = analyze(position(text), strategy="random", deals=300).summary
    runner_up = summary["choices"][1]
    wide, narrow = (plus_minus([runner_up[key]])[0] for key in ("behind", "points_behind"))
    assert wide != narrow and summary["advice"].endswith(f"by {wide} points.")


def test_the_second_opinion_covers_the_exchange_that_follows_a_call(capsys):
    flags = ["--strategy", "greedy", "--second", "caller", "--deals", 40]
    text = " ".join(printed(capsys, "--hand", "A A K Q Q J 9 9 8 7 6 5 3 2", *flags).split())
    best = r"The exchange that did best: [^.]+\. It is not clearly better than \d others?\."
    assert re.search(rf"{best} A second opinion, by caller,", text)


@pytest.mark.parametrize(("ace", "others"), [("A", "A A A"), ("Ag", "Ar Ab As")])
def test_suits_are_shown_and_explained_only_if_the_hand_has_some(capsys, ace, others):
    flags = ["--exchanged", "--called", "next=tichu", "--strategy", "greedy", "--alone"]
    text = printed(capsys, "--hand", f"{ace} K K Q Q J 9 9 8 7 6 5 3 2", *flags, "--deals", 4)
    assert re.search(rf"^{others} +\d", text, re.MULTILINE)
    assert ("r red, g green" in " ".join(text.split())) == (ace == "Ag")


def test_the_advice_says_when_an_ending_was_not_solved(analyze, position, monkeypatch):
    text = 'hand = "2r 5g 9b Kg"\nunseen = "3b 7s Tr Ab"\nout = ["partner", "next"]\n'
    duel = position(text + "previous.cards = 4")
    assert "too long to solve" not in analyze(duel).advice
    monkeypatch.setattr(sampling.Sampler, "_budget", lambda *_: 2)
    assert analyze(duel).advice.endswith("too long to solve, so caller began them.")


def test_nothing_is_exact_where_chance_remains(analyze, position):
    assert analyze(position(PASSED), deals=50).summary["exact"]
    for options in ({"strategy": "random"}, {"score": (100, 200)}):
        summary = analyze(position(PASSED), deals=50, **options).summary
        assert (summary["exact"], summary["deals"]) == (False, 50)


def test_cards_can_be_known_at_a_logged_move(analyze):
    Path("game.tch").write_text(random_log(1), encoding="utf-8")
    question = find_decision(find_deal("game.tch", 1).record, 5, None, None).question
    gift = ts.format_cards(question.known[(question.seat + 2) % 4])
    free = ts.format_cards(question.unseen & ~sum(question.known)).split()

    def partners(**known):
        beliefs = analyze("game.tch", deal=1, move=5, known=known, deals=4).summary["beliefs"]
        assert len(beliefs) == question.unseen.bit_count()
        return {card for card, chances in beliefs.items() if chances["partner"] == 1}

    assert len(gift) == 2 and any(card[0] == gift[0] for card in free)
    assert partners() == partners(partner=gift[0]) == {gift}
    assert partners(partner=free[3]) == {gift, free[3]}
    own = ts.format_cards(ts.lowest_card(question.hand))
    for known, complaint in (
        ({"next": own}, "next cannot hold"),
        ({"next": gift}, "next cannot hold"),
        ({"next": free[0], "previous": free[0]}, "previous cannot hold"),
        ({"next": " ".join(free[:15])}, r"next holds \d+ cards, not"),
    ):
        with pytest.raises(ts.InputError, match=complaint):
            partners(**known)


def test_the_reader_learns_that_the_player_matters_more_than_the_interval(capsys):
    flags = ["--exchanged", "--score", 300, 800, "--rules", "greek", "--deals", 500]
    text = " ".join(
        printed(
            capsys, "--hand", "A A K Q Q J 9 9 8 7 6 5 3 2", *flags, "--strategy", "neural@1"
        ).split()
    )
    pattern = r"(\d+)% ±\d+ if all play like neural@1, but (\d+)% ±\d+ if all play like heuristic"
    assert list(map(int, re.search(pattern, text).groups())) == pytest.approx([58, 76], abs=6)
    assert "Who plays matters more than the ± shows." in text


def test_the_answer_says_where_the_strategies_disagree(analyze):
    options = {"hand": "Dragon Phoenix A A K K 9 9", "deals": 300, "strategy": "greedy"}
    # Whoever has called passes whenever it may.
    bot = write_bot(
        Path(), "meek", "def play(view):\n    return 0 if view.calls[0] else len(view.plays) - 1"
    )
    split = analyze(second=bot, **options).summary
    assert (split["verdict"], split["second"]["verdict"]) == ("call", "do_not_call")
    assert split["disputed"] and "by meek, disagrees. It says: Do not call" in split["advice"]
    same = analyze(second="greedy", **options).summary
    assert same["second"]["choices"] == same["choices"]
    assert same["disputed"] is False and "by greedy-2, agrees" in same["advice"]
    with pytest.raises(ts.InputError, match="second or alone, not both"):
        analyze(second="caller", alone=True, **options)


def test_a_play_is_disputed_if_no_choice_is_good_for_both():
    from tichu_sim.studies.analyze.advice import second_opinion

    def answer(**verdicts):
        behind = {"value": 20, "low": 10, "high": 30}
        rows = [{"choice": key, "verdict": one, "behind": behind} for key, one in verdicts.items()]
        return {"strategy": "other", "gain": None, "choices": rows}

    def opinion(first, second):
        return second_opinion(first, second, "points")

    clear, close = answer(A="best", K="worse"), answer(A="best", K="close")
    assert opinion(clear, close) == (False, "A second opinion, by other, agrees.")
    is_disputed, words = opinion(clear, answer(K="best", A="worse"))
    assert is_disputed and words.endswith("A is worse than K by 20 ±10 points.")
    assert opinion(close, answer(K="best", A="worse"))[1].endswith("Both are content with K.")
    assert "leans to K" in opinion(clear, answer(K="best", A="close"))[1]
    assert "about equally good" in opinion(close, answer(K="best", A="close"))[1]


def test_a_call_before_the_exchange_is_not_disputed_if_both_can_wait():
    from tichu_sim.studies.analyze.advice import second_opinion

    def is_disputed(later, exchanges):
        first, second = (
            {"strategy": "other", "gain": 1, "advice": "", "exchanges": exchanges}
            | {"verdict": verdict, "choices": [{"choice": "decide later", "verdict": rated}]}
            for verdict, rated in (("wait", "best"), ("call", later))
        )
        return second_opinion(first, second, "points")[0]

    assert not is_disputed("close", ["one"])
    assert is_disputed("worse", ["one"]) and is_disputed("close", [])


def test_printed_figures_never_contradict_their_verdicts(capsys):
    asked = [[SPANS_ZERO, "--move", 35, "--strategy", "neural@1", "--uniform"]]
    asked += [
        [SPANS_ZERO, "--move", 1, "--strategy", "caller", "--deals", 150, "--seed", seed]
        for seed in range(4)
    ]
    texts = [printed(capsys, *words) for words in asked]
    assert "2.14 ±2.12  worse" in texts[0]
    found = re.findall(r"([\d.]+) ±([\d.]+) +(worse|close)", "".join(texts))
    assert len(found) > 40 and {verdict for *_, verdict in found} == {"worse", "close"}
    for value, reach, verdict in found:
        assert (float(value) > float(reach)) == (verdict == "worse")


def test_no_interval_is_rounded_across_zero():
    for value, reach in np.random.default_rng(0).normal((40, 40), 1, (300, 2)):
        [cell] = plus_minus([{"value": value, "low": value - reach, "high": value + reach}])
        shown, longer = map(float, cell.split(" ±"))
        assert (shown > longer) == (value > reach)


@pytest.mark.parametrize("strategy", ["search", "expert"])
@pytest.mark.parametrize(
    "later_trick",
    [
        'unseen = "Mahjong 5s 7g 7r Jb Qr Qs Ab Phoenix"',
        'unseen = "3b 5s 7g 7r Jb Kr 2s Ab Phoenix"\nwish = "K"\n'
        'trick = ["next: Qr Qs", "partner: pass", "previous: pass"]',
    ],
    ids=["the Mahjong is unseen", "a wish was not met"],
)
def test_a_strategy_that_draws_layouts_can_advise_on_a_typed_position(
    analyze, position, strategy, later_trick
):
    counts = "next.cards = 2\npartner.cards = 4\nprevious.cards = 3"
    file = position(f'hand = "4r Ag As Kg Dragon"\n{later_trick}\n{counts}')
    choices = analyze(file, strategy=strategy, deals=10).choices
    assert len(choices) > 1 and choices["points"].notna().all()
