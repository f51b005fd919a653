"""`show` finds the right deal in a run or a log, and refuses what it cannot show."""

import json
import zipfile
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play, write_bot
from scripted_logs import script
from tichu_sim.cli.main import main

SHARED_LOGS = Path(__file__).parents[3] / "shared" / "bsw-logs"


def test_a_runs_deals_are_those_of_its_rows():
    results = play("cup", ("caller", "random", "greedy"), deals=20)
    for row in results.deals.iloc[::13].itertuples():
        shown = ts.show("cup", row.deal, pairing=(row.b, row.a))
        assert shown.summary["names"] == [row.a, row.b] * 2
        assert shown.summary["score"] == [row.score_a, row.score_b]
        assert shown.events["move"].max() == row.turns
    with pytest.raises(ts.InputError, match=r"3 pairings.*caller, random, greedy"):
        ts.show("cup", 0)
    with pytest.raises(ts.InputError, match="Did you mean 'greedy'"):
        ts.show("cup", 0, pairing=("gredy", "random"))
    for deal in (-1, 20, 10**30):
        with pytest.raises(ts.InputError, match="numbered from 0 to 19"):
            ts.show("cup", deal, pairing=("greedy", "random"))


@pytest.mark.parametrize("totals_only", [False, True])
def test_a_deal_of_a_game_knows_the_games_score(totals_only):
    rows = play("rows", games=2).deals.query("game == 1")
    play("cup", games=2, totals_only=totals_only)
    shown = ts.show("cup", rows["deal"].iloc[2])
    before = [int(rows[column].iloc[:2].sum()) for column in ("score_a", "score_b")]
    assert shown.summary["game_score"] == before
    assert f"The game stands at {before[0]} to {before[1]}." in " ".join(shown.text.split())
    with pytest.raises(ts.InputError, match=r"has no deal .*g x 10000 \+ k"):
        ts.show("cup", rows["deal"].iloc[-1] + 1)


def test_an_exported_deal_is_shown_as_in_its_run():
    play("cup", deals=6)
    ts.export("cup", "cup.tch", progress=False)
    for deal in range(6):
        run, log = ts.show("cup", deal).events, ts.show("cup.tch", deal + 1).events
        assert run["move"].count() > 10
        assert log.dropna(subset="move").equals(run.dropna(subset="move"))


def test_changed_or_missing_code_is_refused(tmp_path):
    bot = write_bot(tmp_path, "first", "def play(view):\n    return 0")
    play("cup", (bot, "random"), deals=2)
    bot.write_text(bot.read_text() + "# changed\n")
    with pytest.raises(ts.InputError, match=r"first\.py differs"):
        ts.show("cup")
    bot.unlink()
    with pytest.raises(ts.InputError, match="first is needed to play the deal"):
        ts.show("cup")


def test_a_bot_that_prints_spoils_no_json(tmp_path, capsys):
    body = "print('loading')\ndef play(view):\n    print('thinking')\n    return 0"
    play("cup", (write_bot(tmp_path, "chatty", body), "random"), deals=2)
    assert main(["show", "cup", "--deal", "1", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["title"] == "Deal 1: chatty against random"
    assert "thinking" in err


def test_an_illegal_deal_is_shown_as_far_as_it_goes(capsys):
    Path("bad.tch").write_text(script("(0): Ma; Wunsch:9; 1"))
    assert main(["show", "bad.tch"]) == 1
    text = " ".join(capsys.readouterr().out.split())
    assert "wishes for a 9 The log breaks the rules at line 19. Seat 1 passes, but" in text
    for_seat_0 = ts.show("bad.tch", seat=0)
    assert for_seat_0.text.endswith("The log breaks the rules at line 19.")
    assert "passes, but" not in for_seat_0.html


def test_a_log_in_an_archive_is_named_as_replay_names_it():
    with zipfile.ZipFile("logs.zip", "w") as archive:
        archive.writestr("a/1.tch", script("(0): Ma"))
        archive.writestr("a/2.tch", script("(0): R2"))
    file = ts.replay("logs.zip", progress=False).summary["deals"][1]["file"]
    assert ts.show(file).events["cards"].iloc[-1] == "2r"
    with pytest.raises(ts.InputError, match=r"several logs.*logs\.zip/a/1\.tch"):
        ts.show("logs.zip")
    with pytest.raises(ts.InputError, match=r"holds no log 'a/3\.tch'"):
        ts.show("logs.zip/a/3.tch")


def test_a_page_overwrites_nothing_unasked():
    Path("one.tch").write_text(script("(0): Ma"))
    page = Path("pages/deal.html")
    assert main(["show", "one.tch", "--out", str(page)]) == 0
    assert main(["show", "one.tch", "--out", str(page), "--seat", "1"]) == 2
    assert page.read_text(encoding="utf-8") == ts.show("one.tch").html
    assert main(["show", "one.tch", "--out", str(page), "--seat", "1", "--overwrite"]) == 0
    assert page.read_text(encoding="utf-8") == ts.show("one.tch", seat=1).html


@pytest.mark.parametrize(
    ("source", "options", "complaint"),
    [
        ("one.tch", {"deal": 0}, "holds 1 deal, numbered from 1"),
        ("one.tch", {"deal": "1"}, "whole number"),
        ("one.tch", {"seat": 4}, "0, 1, 2 or 3"),
        ("one.tch", {"pairing": ("a", "b")}, "no pairings"),
        ("one.tch", {"rules": "grek"}, "Did you mean 'greek'"),
        ("one.tch", {"out": "one.tch", "overwrite": True}, "such as deal.html"),
        ("one.tch", {"out": "one.tch/deal.html"}, "cannot be written"),
        ("stump.tch", {}, "cannot be shown"),
        ("empty.tch", {}, "holds 0 deals"),
        ("none.tch", {}, "no such file"),
        ("", {}, "name a run"),
    ],
)
def test_bad_input_is_explained(source, options, complaint):
    Path("one.tch").write_text(script("(0): Ma"))
    Path("stump.tch").write_text(script("")[:300])
    Path("empty.tch").touch()
    with pytest.raises(ts.InputError, match=complaint):
        ts.show(source, **options)


@pytest.mark.skipif(not SHARED_LOGS.is_dir(), reason="the real logs are not on this machine")
def test_peoples_deals_end_with_the_score_that_replay_gives():
    logs = sorted(SHARED_LOGS.glob("*.tch"))[::2]
    scored = [deal for deal in ts.replay(logs, progress=False).summary["deals"] if deal["score"]]
    assert scored
    for deal in scored[::4]:
        assert ts.show(deal["file"], deal["deal"]).summary["score"] == deal["score"]
