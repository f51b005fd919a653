"""Exported deals replay as they were played. TICHU_SIM_EXPORTED sets how many are tried."""

import os

import pytest

import tichu_sim as ts
from tichu_sim.cli.main import main
from tichu_sim.records.lookup import find_deal
from tichu_sim.studies.replay.run import replay_each

DEALS = int(os.environ.get("TICHU_SIM_EXPORTED", 60))

# Bombs, calls and wishes at every chance that a simple rule of thumb on its own cards gives it.
RESTLESS = """
from tichu_sim import Strategy

strategy = Strategy(
    name="restless: [one] ä\\N{NO-BREAK SPACE}(2)",
    grand=lambda view: view.hand % 11 == 0,
    tichu=lambda view: (view.hand + len(view.plays)) % 7 == 0,
    play=lambda view: view.hand % 1009 % len(view.plays),
    bomb=lambda view: len(view.plays) - 1 if view.hand % 3 else 0,
    wish=lambda view: view.hand % 13 + 2,
)
"""


def play(folder, strategies=("random", "caller"), **options):
    return ts.tournament(strategies=list(strategies), workers=0, out=folder, **options)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return play(tmp_path_factory.mktemp("run"), ("random", "greedy", "caller"), deals=4)


def assert_replays_as_played(results, log, count):
    assert ts.export(results.folder, log, limit=count) == count
    deals = ts.replay(log).deals
    assert list(deals["status"]) == ["ok"] * count
    for score in ("score_a", "score_b"):
        assert list(deals[score]) == list(results.deals[score][:count])


def test_exported_deals_replay_as_ok(tmp_path):
    assert_replays_as_played(play(tmp_path / "run", deals=DEALS), tmp_path / "deals.tch", DEALS)
    assert (tmp_path / "deals.tch").read_text().startswith("---------------Gr.Tichukarten---")


def test_house_rules_and_whole_games_replay_without_being_named_again(tmp_path):
    rules = {"preset": "greek", "phoenix_lead": 0.5, "mahjong_points": 1, "double_win": False}
    results = play(tmp_path / "run", games=4, rules=rules)
    assert_replays_as_played(results, tmp_path / "deals.tch.gz", 20)
    assert ts.replay(tmp_path / "deals.tch.gz", rules="official").summary["counts"]["ok"] == 0


def test_every_move_and_every_reading_of_the_phoenix_survives(tmp_path):
    def moves(record):
        return [(seat, cards, key) for seat, cards, key in record.events if cards], record.gifts

    bot = tmp_path / "restless.py"
    bot.write_text(RESTLESS, encoding="utf-8")
    results = play(tmp_path / "run", (bot, "random"), deals=40)
    ts.export(results.folder, tmp_path / "deals.tch")
    for number, deal in zip(range(40), replay_each(tmp_path / "deals.tch"), strict=True):
        assert deal.status == "ok"
        assert moves(deal.record) == moves(find_deal(results.folder, number).record)
        assert deal.names[:2] == ["restless___one__ä__2__0", "random_1"]

    bot.write_text(RESTLESS.replace("1009", "1013"), encoding="utf-8")
    with pytest.raises(ts.InputError, match="changed"):
        ts.export(results.folder, tmp_path / "again.tch")


def test_a_strategy_that_does_not_repeat_itself_is_refused(tmp_path):
    (tmp_path / "fickle.py").write_text(
        "import random\nfrom tichu_sim import Strategy\n"
        "strategy = Strategy('fickle', play=lambda view: random.randrange(len(view.plays)))\n"
    )
    results = play(tmp_path / "run", (tmp_path / "fickle.py", "random"), deals=40)
    with pytest.raises(ts.InputError, match="does not go as it did"):
        ts.export(results.folder, tmp_path / "out" / "deals.tch")
    assert not list((tmp_path / "out").iterdir())


def test_a_run_that_keeps_totals_only_exports_the_same(run, tmp_path):
    config = tmp_path / "totals.toml"
    config.write_text("totals_only = true\n")
    totals = play(tmp_path / "run", ("random", "greedy", "caller"), config=config, deals=4)
    assert ts.export(totals.folder, tmp_path / "a.tch") == ts.export(run.folder, tmp_path / "b.tch")
    assert (tmp_path / "a.tch").read_bytes() == (tmp_path / "b.tch").read_bytes()


def test_the_limit_runs_through_the_pairings_and_one_can_be_chosen(run, tmp_path):
    assert_replays_as_played(run, tmp_path / "ten.tch", 10)
    assert ts.export(run.folder, tmp_path / "one.tch", pairing=("caller", "greedy")) == 4
    assert "random" not in (tmp_path / "one.tch").read_text()


def test_a_file_is_replaced_only_when_asked(run, tmp_path, capsys):
    out = tmp_path / "deals.tch"
    out.write_text("precious")
    command = ["export", str(run.folder), "--format", "tch", "--limit", "2", "--out", str(out)]
    assert (main(command), out.read_text()) == (2, "precious")
    assert "--overwrite" in capsys.readouterr().err
    assert main([*command, "--overwrite"]) == 0
    assert out.read_text().count("Ergebnis") == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"format": "tcx"}, "Did you mean 'tch'"),
        ({"limit": 0}, "limit: 0 is outside"),
        ({"limit": "2M"}, "1,000,000"),
        ({"pairing": ("random", "gredy")}, "Did you mean 'greedy'"),
        ({"pairing": ("random", "random")}, "has no deals of"),
        ({"pairing": "random"}, "two names"),
        ({"out": ".", "overwrite": True}, "not a plain file"),
    ],
)
def test_bad_options_are_named(run, tmp_path, options, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.export(run.folder, **{"out": tmp_path / "deals.tch", **options})
    assert not list(tmp_path.iterdir())
