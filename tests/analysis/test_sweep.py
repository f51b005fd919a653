import json

import pytest

import tichu_sim as ts
from running import write_bot
from tichu_sim.cli.main import main

QUICK = {"workers": 0, "progress": False}
RASH = """
P = Params(needs=Param(9, 0, 9), idle=1.0)

@njit
def grand(view):
    return view.params[P.needs] == 0
"""


@pytest.fixture
def bot(tmp_path):
    return write_bot(tmp_path, "rash", RASH, "grand=grand, params=P")


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(ts.Sweep, "figures", lambda self: {})
    monkeypatch.setattr("tichu_sim.studies.tournament.page.draw", lambda summary: {})


def test_a_parameter_is_compared_with_its_own_value(bot):
    sweep = ts.sweep(param="needs", values=[5, 0], strategy=bot, deals=2000, **QUICK)
    effects = sweep.effects.set_index("value")
    assert list(effects.index) == [0, 5, 9]
    assert list(effects["grand_rate"]) == [1, 0, 0]
    # Both partners call, and in half of the deals one of them makes it.
    assert list(effects.loc[[0, 5], "points_per_deal_change"]) == [-200, 0]
    assert sweep.summary["clear_changes"] == [{"value": 0, "measure": "points_per_deal"}]
    assert (sweep.folder / "figures" / "effects.png").read_bytes().startswith(b"\x89PNG")


def test_a_rule_gives_what_two_tournaments_on_the_same_cards_give(no_figures):
    options = {"deals": 4000, "seed": 3, **QUICK}
    sweep = ts.sweep(rule="Double-Win", strategy="caller", opponent="random", **options)
    pairs = []
    for row in sweep.summary["values"]:
        rules = {"double_win": row["value"]}
        run = ts.tournament(strategies=["caller", "random"], rules=rules, **options)
        assert row["points_per_deal"] == run.summary["pairings"][0]["points_per_deal"]
        pairs.append(
            (run.deals["score_a"] - run.deals["score_b"]).groupby(run.deals["pair"]).mean()
        )
    change, difference = row["points_per_deal_change"], pairs[1] - pairs[0]
    assert change["value"] == pytest.approx(difference.mean())
    assert change["high"] - change["value"] == pytest.approx(1.96 * difference.sem(), rel=0.15)


def test_the_target_score_is_swept_over_whole_games(no_figures):
    teams = {"strategy": "caller", "opponent": "random"}
    effects = ts.sweep(rule="target_score", values=["1"], games=400, **teams, **QUICK).effects
    assert (
        effects["deals_per_game_change_high"][0] < -4 and effects["game_win_rate_low"].min() > 0.9
    )
    assert effects["deals_per_game"][0] < 1.2 < 4 < effects["deals_per_game"][1]


def test_it_resumes_to_the_same_result_and_refuses_changed_code(bot, capsys, no_figures):
    whole = ts.sweep(param="needs", values=[0], strategy=bot, deals=500, out="run", **QUICK)
    min(whole.folder.glob("chunks/*/*")).unlink()
    assert not ts.report("run").summary["complete"]
    assert main(["resume", "run", "--workers", "0", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == whole.summary
    bot.write_text(bot.read_text() + "# edited\n")
    with pytest.raises(ts.InputError, match=r"rash\.py differs"):
        ts.resume("run", **QUICK)


def test_a_failing_strategy_is_reported_with_status_one(tmp_path, capsys):
    body = "P = Params(pick=0)\ndef play(view):\n    return int(view.params[P.pick])"
    bot = write_bot(tmp_path, "wild", body, "play=play, params=P")
    flags = f"sweep --param pick --values 500 --deals 20 --workers 0 --strategy {bot}"
    assert main(flags.split()) == 1
    assert "wild failed in deal 0" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, "either a param"),
        ({"param": "needs"}, "give those to try"),
        ({"param": "neds", "values": [1]}, "Did you mean 'needs'"),
        ({"param": "needs", "values": [1, 10]}, r"values\[1\].*from 0 to 9"),
        ({"param": "needs", "values": ["many"]}, "not a number"),
        ({"param": "needs", "values": ["nan"]}, "not a number"),
        ({"param": "needs", "values": [9]}, "is the baseline"),
        ({"rule": "whish"}, "Did you mean 'wish'"),
        ({"rule": "full_house", "values": ["pair"]}, "must be 'triple' or 'both'"),
        ({"rule": "target_score", "values": [500]}, "number of games"),
        ({"rule": "wish", "deals": 2, "games": 2}, "not both"),
    ],
)
def test_bad_input_leaves_nothing_behind(bot, tmp_path, options, complaint):
    with pytest.raises(ts.InputError, match=complaint):
        ts.sweep(strategy=bot, out="run", **QUICK, **options)
    assert not (tmp_path / "run").exists()


def test_the_report_says_what_was_played_and_a_fault_has_its_reason(tmp_path):
    body = "P = Params(pick=0, idle=1)\ndef play(view):\n    return int(view.params[P.pick])"
    bot = write_bot(tmp_path, "wild", body, "play=play, params=P")
    strategy = {"source": bot, "params": {"idle": 2}}
    sweep = ts.sweep(param="pick", values=[500], strategy=strategy, rules="greek", deals=2, **QUICK)
    assert sweep.summary["fault"]["hook"] == "play"
    assert "illegal answer: 500" in sweep.summary["fault"]["reason"]
    page = (sweep.folder / "report.html").read_text("utf-8")
    assert "wild.py (idle = 2)" in page
    assert "greek" in page
