import json
import shutil
from math import comb
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.engine.rules import Rules
from tichu_sim.jit.cache import on_compile
from tichu_sim.plugins.seating import Player
from tichu_sim.runs.settings import read_settings
from tichu_sim.studies.breakdowns import Sums
from tichu_sim.studies.simulate.counting import SimulationJob
from tichu_sim.studies.simulate.settings import SimulateSettings
from tichu_sim.studies.simulate.summary import counts

HERE = {"workers": 0, "progress": False}


def simulate(**options):
    return ts.simulate(**{"strategy": "caller", **HERE, **options})


def covers(estimate, truth, widened=1.0):
    return abs(estimate["value"] - truth) <= widened * (estimate["high"] - estimate["low"]) / 2


def test_it_agrees_with_exact_chances():
    odds = ts.odds(14).summary
    measures = ["me.dealt.bombs > 0", "partner.dealt.has('Dragon')", "next.dealt.count('A')"]
    summary = simulate(measure=measures, by="me.dealt.count('A')", deals="400k").summary
    assert covers(summary["overall"][measures[0]], odds["bomb"] / odds["hands"], 2)
    assert [row["by"] for row in summary["rows"]] == [[0], [1], [2], [3], [4]]
    for aces, row in enumerate(summary["rows"]):
        assert covers(row["share"], odds["aces"][str(aces)] / odds["hands"], 2)
        dragon_elsewhere = 1 - (14 - aces) / 52
        assert covers(row["measures"][measures[1]], dragon_elsewhere / 3, 2)
        assert covers(row["measures"][measures[2]], (4 - aces) / 3, 2)


def test_intervals_cover_the_truth_19_times_in_20():
    """Partners' hands go together here, so intervals that counted hands would be too narrow."""
    together = "me.dealt.has('Dragon') or partner.dealt.has('Dragon')"
    aces, given = "me.dealt.count('A') + partner.dealt.count('A')", "me.seat % 2 == 0"
    options = {"given": f"{given} and not me.dealt.has('Dog')", "measure": [together, aces]}
    question, players = (
        read_settings(SimulateSettings, None, options).question(),
        [Player(ts.Strategy("x"))] * 4,
    )
    truths, hits = {"share": 3 / 8, together: (14 + 41 / 3) / 55, aces: 4 * (14 + 41 / 3) / 55}, []
    for seed in range(1000):
        chunk = SimulationJob((), Rules(), seed, None, question, "x").run(players, None, 0, 400)
        found = counts(Sums.from_bytes(chunk), question)
        estimates = found["overall"] | {"share": found["share"]}
        hits.append(
            [estimates[key]["low"] <= one <= estimates[key]["high"] for key, one in truths.items()]
        )
    coverages = [sum(column) / 1000 for column in zip(*hits, strict=True)]
    print(coverages)
    assert all(0.93 <= one <= 0.97 for one in coverages)


def test_it_counts_what_the_records_of_a_tournament_hold(no_figures):
    hands = ts.records(play("cup", ["caller", "caller"], deals=600, seed=5)).hands
    hands = hands[(hands["deal"] % 8).isin([0, 2, 5, 7]) & hands["held"].cards.has("A")]
    asked = {"given": "'A' in me.held", "measure": ["me.points", "me.call_move"], "by": "me.call"}
    rows = simulate(**asked, deals=300, seed=5).rows.set_index("me.call")
    assert rows.index.tolist() == ["none", "tichu", "grand"]
    assert rows["hands"].to_dict() == hands["call"].value_counts().to_dict()
    assert rows["me.points"].to_dict() == pytest.approx(
        hands.groupby("call")["points"].mean().to_dict()
    )
    assert rows["me.call_move"].isna().tolist() == [True, False, False]


def test_a_deal_whose_cards_rule_it_out_is_not_played():
    body = (
        "def grand(view):\n    with open('asked', 'a') as file: file.write('x')\n    return False"
    )
    bot, given = write_bot(Path(), "spy", body, "grand=grand"), "me.dealt.has('A A A A')"
    summary = simulate(strategy=bot, given=f"me.points < 9999 and {given}", deals=2000).summary
    played = simulate(strategy=bot, given=given, deals=2000).summary["hands"]
    assert 0 < summary["hands"] <= played == len(Path("asked").read_text()) / 4
    assert covers(summary["share"], comb(52, 10) / comb(56, 14), 2)


def test_a_new_question_compiles_nothing():
    simulate(deals=2)
    with on_compile(lambda: pytest.fail("compiled")):
        simulate(
            given="me.held.plays % 3 == 1", measure="me.made", by=["me.call", "me.wish"], deals=9
        )


def test_the_answer_does_not_depend_on_the_workers():
    asked = {"measure": "me.points / 7", "by": ["me.place", "next.call"], "deals": "30k"}
    assert simulate(**asked).summary == simulate(**asked, workers=2).summary


def test_logs_alone_and_side_by_side(no_figures, capsys, monkeypatch):
    monkeypatch.setattr("tichu_sim.studies.simulate.stretches.DEALS_IN_A_STRETCH", 30)
    Path("logs").mkdir()
    for seed in range(3):
        ts.export(play(f"cup-{seed}", deals=40, seed=seed).folder, f"logs/{seed}.tch")
    hands = ts.records("logs").hands
    words = ["simulate", "--logs", "logs", "--given", "me.player != 'random_1'", "--json"]
    words += ["--measure", "me.points", "--by", "me.player", "--workers", "0"]
    capsys.readouterr()
    assert main([*words, "--out", "people"]) == 0
    alone = json.loads(capsys.readouterr().out)
    assert (alone["strategy"], alone["deals"], alone["share"]["value"]) == (None, 120, 0.75)
    means = hands.groupby("player")["points"].mean().drop("random_1").to_dict()
    assert {r["by"][0]: r["measures"]["me.points"]["value"] for r in alone["rows"]} == means
    assert main([*words, "--strategy", "greedy", "--deals", "10"]) == 0
    both = json.loads(capsys.readouterr().out)
    assert both["logs"] == alone["logs"] and both["rows"][0]["by"] == ["greedy"]

    first, *others = sorted(Path("people/chunks/logs").iterdir())
    first.unlink()
    assert len(others) == 2 and not ts.load("people").summary["complete"]
    assert ts.resume("people", **HERE).summary == alone
    first.unlink()
    shutil.copy("logs/0.tch", "logs/2.tch")
    with pytest.raises(ts.InputError, match="the logs have changed"):
        ts.resume("people", **HERE)


def test_a_config_finds_its_logs_beside_it(no_figures):
    ts.export(play("cup", deals=2).folder, "club/game.tch")
    Path("club/ask.toml").write_text('logs = "game.tch"\nmeasure = "me.place == 1"')
    assert ts.simulate("club/ask.toml", **HERE).summary["overall"]["me.place == 1"]["value"] == 0.25


def test_no_hand_and_too_many_rows():
    summary = simulate(given="me.dealt.size == 3", measure="me.made", deals=1000).summary
    assert summary["rows"] == [{"by": [], "hands": 0, "share": None, "measures": {"me.made": None}}]
    assert summary["share"]["value"] == 0 and 0.003 < summary["share"]["high"] < 0.004
    with pytest.raises(ts.InputError, match="more than the limit of 1,000 different values"):
        simulate(by="me.deal", deals=2000)


def test_what_is_missing_meets_no_comparison():
    measures = ["me.place <= 2", "me.call_move != 0", "me.call_move > 0", "me.place"]
    top_two, unequal, greater, place = (
        simulate(measure=measures, deals=500).summary["overall"].values()
    )
    assert top_two["value"] == 0.5 and unequal == greater and 2 < place["value"] < 2.5


def test_every_seat_speaks_first_equally_often():
    body = "def grand(view): return not any(view.calls[seat] for seat in range(4))"
    bot = write_bot(Path(), "eager", body, "grand=grand")
    rows = simulate(strategy=bot, given="me.call", by="me.seat", deals=40).summary["rows"]
    assert [row["hands"] for row in rows] == [10] * 4


def test_an_interval_grows_with_the_unit_of_its_measure():
    rare = "me.dealt.has('A A A A Dragon Phoenix')"
    measures = [f"1 * {rare}", f"200 * {rare} - 7", f"{rare} / 4"]
    plain, large, small = simulate(measure=measures, deals=200).summary["overall"].values()
    assert plain["value"] == 0 < plain["high"]
    assert (large["high"] + 7, small["high"]) == pytest.approx(
        (200 * plain["high"], plain["high"] / 4)
    )


def test_a_breakdown_by_a_gift_names_the_card():
    rows = simulate(strategy="random", by="partner.gave_partner", deals=500).rows
    faces = ["Dog", "Mahjong", *map(str, range(2, 11)), *"JQKA", "Phoenix", "Dragon"]
    assert rows["partner.gave_partner"].tolist() == faces


def test_the_plot_has_the_rows_of_both_sources():
    ts.export(play("cup", deals=4).folder, "cup.tch")
    results = simulate(logs="cup.tch", measure="me.points", by="me.player", deals=10)
    [figure] = results.figures().values()
    assert len(figure.axes[0].get_yticklabels()) == 5
