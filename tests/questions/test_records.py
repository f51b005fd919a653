from pathlib import Path

import pandas as pd
import pytest

import tichu_sim as ts
from running import play

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.mark.parametrize("size", [{"deals": 120}, {"games": 4}], ids=["deals", "games"])
def test_hands_agree_with_the_rows_that_the_run_stored(size):
    results = play("cup", ["caller", "greedy", "random"], **size)
    hands, rows = ts.records(results).hands, results.deals
    assert hands["player"].nunique() == 3 and (hands["call"] != "none").any()
    for seat in range(4):
        mine, (ours, theirs) = hands[hands["seat"] == seat], "ba" if seat % 2 else "ab"
        expected = {name: rows[f"{name}_{seat}"] for name in ("call", "made", "place")}
        expected |= {"deal": rows["deal"], "player": rows[ours], "a": rows["a"], "b": rows["b"]}
        expected["points"] = rows[f"score_{ours}"] - rows[f"score_{theirs}"]
        for name, column in expected.items():
            assert mine[name].tolist() == column.tolist(), name
    assert (hands["call_move"].isna() == (hands["call"] == "none")).all()
    assert (hands.loc[hands["call"] == "grand", "call_move"] == 0).all()


def test_moves_agree_with_the_viewer_and_with_the_hands():
    found = ts.records(play("cup", ["caller", "random"], deals=12).folder)
    for deal, moves in found.moves.groupby("deal"):
        events, hands = ts.show("cup", deal).events, found.hands[found.hands["deal"] == deal]
        shown = events[events["kind"].isin(moves["kind"].cat.categories)]
        for column in ("move", "seat", "kind"):
            assert moves[column].tolist() == shown[column].tolist()
        held, takers = hands["held"].tolist(), events[events["kind"].isin(["trick", "gift"])]
        for move in moves.itertuples():
            assert move.hand == held[move.seat] and not move.cards & ~move.hand
            held[move.seat] ^= move.cards
        assert (
            moves.groupby("trick")["taken_by"].first().dropna().tolist() == takers["seat"].tolist()
        )
        wishes = events[events["kind"] == "wish"]
        assert hands["wish"][hands["wish"] > 0].tolist() == wishes["rank"].tolist()


def test_a_run_and_its_log_give_the_same_records():
    results = play("cup", ["caller", "random"], deals=60)
    ts.export("cup", "deals.tch")
    run, log = ts.records(results), ts.records("deals.tch")
    assert set(log.hands["file"]) == {"deals.tch"} and log.hands["player"][1] == "random_1"
    for name in ("hands", "moves"):
        ours, theirs = getattr(run, name), getattr(log, name)
        same = ours.columns.difference(["a", "b", "deal", "player"])
        pd.testing.assert_frame_equal(ours[same], theirs[same])
        assert (theirs["deal"] == ours["deal"] + 1).all()


@pytest.mark.parametrize("source", ["cup", "deals.tch"])
def test_a_limit_and_batches_cut_the_same_records(source):
    ts.export(play("cup", ["caller", "greedy", "random"], deals=10).folder, "deals.tch")
    whole = ts.records(source, limit=25)
    batches = list(whole.batches(8))
    assert [len(one.hands) for one in batches] == [32, 32, 32, 4]
    assert [c for one in batches for c in one.moves["cards"]] == whole.moves["cards"].tolist()
    assert whole.hands["dealt"].tolist() == ts.records(source).hands["dealt"].tolist()[:100]


def test_a_run_without_rows_has_records_too():
    kept, summed = play("kept", games=2), play("summed", games=2, totals_only=True)
    pd.testing.assert_frame_equal(ts.records(kept).moves, ts.records(summed).moves)


def test_columns_of_cards():
    ts.records  # noqa: B018 (its first use gives pandas the accessor)
    texts = ["Ar Ag Dragon", "Dog 5r 5g 5b 5s Ab", ""]
    column = pd.Series(map(ts.parse_cards, texts), index=[7, 8, 9])
    assert column.cards.has("Dragon A A").to_dict() == {7: True, 8: False, 9: False}
    assert column.cards.count("A Dog").tolist() == [2, 2, 0]
    assert column.cards.text.tolist() == texts
    facts = ("size", "bombs", "plays", "rank", "points")
    assert [getattr(column.cards, fact)[8] for fact in facts] == [6, 1, 3, 14, 20]


def test_what_is_no_source_is_refused_at_once():
    play("cup", deals=2)
    Path("empty.tch").touch()
    for source, options, words in [
        ("nowhere", {}, "no such file"),
        (7, {}, "give a run's folder"),
        ("cup", {"rules": "greek"}, "keeps its own rules"),
        ("cup", {"pairing": ("caller", "randm")}, "Did you mean 'random'"),
        ("cup", {"limit": 0}, "limit: 0 is outside"),
    ]:
        with pytest.raises(ts.InputError, match=words):
            ts.records(source, **options)
    assert ts.records("empty.tch").hands.empty and "taken_by" in ts.records("empty.tch").moves


@pytest.mark.parametrize("values", [[-1], [1 << 60], pd.array([3, None], "Int64")])
def test_a_column_that_holds_no_cards_is_refused(values):
    with pytest.raises(ts.InputError, match="no sets of cards"):
        pd.Series(values).cards.has("A")


def test_several_runs_are_refused(no_figures):
    with pytest.raises(ts.InputError, match="one run at a time"):
        ts.records([play("cup", deals=2).folder] * 2)
