import json

import pytest

from made_up_rows import deal_rows, game_rows, round_robin, rows_with_margins
from tichu_sim.engine.rows import CAPPED
from tichu_sim.stats.cycles import find_cycles
from tichu_sim.stats.totals import Totals
from tichu_sim.studies.tournament.summary import summarize

RATES = ("tichu_rate", "tichu_success", "grand_rate", "grand_success", "double_win_rate")


def steady(margin, deals=1000):
    return Totals.from_rows(rows_with_margins([margin + 100, margin - 100] * (deals // 2)))


def by_name(summary, key):
    return {strategy["name"]: strategy[key] for strategy in summary["strategies"]}


def ratings(summary):
    return {name: rating and rating["value"] for name, rating in by_name(summary, "rating").items()}


def estimates_in(summary):
    for record in summary["pairings"] + summary["strategies"]:
        yield from ((key, value) for key, value in record.items() if isinstance(value, dict))


@pytest.mark.parametrize("games", [False, True])
@pytest.mark.parametrize("count", [2, 4, 6, 60, 600])
def test_every_estimate_is_sound_however_few_the_pairs(count, games):
    summary = summarize("abc", round_robin({"a": 0, "b": 5, "c": 700}, count, games=games))
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary
    for key, estimate in estimates_in(summary):
        assert estimate["low"] <= estimate["value"] <= estimate["high"], key
        assert estimate["low"] < estimate["high"], key
        if key.endswith(("rate", "success")):
            assert estimate["low"] >= 0 and estimate["high"] <= 1, key
    assert (summary["pairings"][0]["game_win_rate"] is not None) == games


def test_a_pairing_without_deals_has_only_nulls():
    summary = summarize("ab", {("a", "b"): Totals.empty()})
    assert list(estimates_in(summary)) == []
    assert {"name", "status", "rating", *RATES} <= summary["strategies"][0].keys()


def test_ratings_give_back_consistent_margins_around_a_mean_of_zero():
    summary = summarize(
        "abc", {("a", "b"): steady(-30), ("a", "c"): steady(30), ("b", "c"): steady(60)}
    )
    assert ratings(summary) == pytest.approx({"a": 0, "b": 30, "c": -30})
    assert by_name(summary, "rank") == {"a": 2, "b": 1, "c": 3}
    assert summary["cycles"] == []


def test_a_gauntlet_is_rated_through_its_hero_whatever_the_counts():
    summary = summarize("hxy", {("h", "x"): steady(10, 40), ("y", "h"): steady(-50, 4000)})
    assert ratings(summary) == pytest.approx({"h": 20, "x": 10, "y": -30})


def test_groups_that_never_met_are_rated_apart():
    summary = summarize("abcde", {("a", "b"): steady(20), ("c", "d"): steady(-100)})
    assert summary["ratings"]["groups"] == [["a", "b"], ["d", "c"]]
    assert ratings(summary) == pytest.approx({"a": 10, "b": -10, "c": -50, "d": 50, "e": None})
    assert [(two["higher"], two["lower"]) for two in summary["neighbours"]] == [
        ("a", "b"),
        ("d", "c"),
    ]


def test_close_neighbours_are_not_told_apart():
    summary = summarize("abc", round_robin({"a": 0, "b": 0, "c": 50}))
    assert [two["told_apart"] for two in summary["neighbours"]] == [True, False]


def test_a_cycle_needs_clear_wins():
    circle = {("a", "b"): steady(20), ("b", "c"): steady(20), ("a", "c"): steady(-20)}
    assert summarize("abc", circle)["cycles"] == [["a", "b", "c"]]
    assert summarize("abc", circle | {("a", "c"): steady(-20, 4)})["cycles"] == []


def test_longer_cycles_are_found_once_each():
    wins = ["ab", "bc", "cd", "da", "de", "ef", "fg", "ge"]
    assert find_cycles("abcdefg", map(tuple, wins)) == [list("efg"), list("abcd")]


def test_rates_belong_to_the_team_that_earned_them():
    rows = rows_with_margins([100] * 4)
    rows["call"][:, 0], rows["made"][0, 0] = 1, True
    rows["call"][0, 3], rows["double_win"][:2, 1] = 2, True
    a, b = summarize("ab", {("a", "b"): Totals.from_rows(rows)})["strategies"]
    assert [a[key] and a[key]["value"] for key in RATES] == [0.5, 0.25, 0, None, 0]
    assert [b[key] and b[key]["value"] for key in RATES] == [0, None, 0.125, 0, 0.5]
    assert (a["deal_win_rate"]["value"], b["deal_win_rate"]["value"]) == (1, 0)


def test_the_same_cards_against_more_opponents_are_no_more_evidence():
    totals = Totals.from_rows(deal_rows(4000, calls=(0.2, 0.0)))
    once = summarize("ab", {("a", "b"): totals})["strategies"][0]
    thrice = summarize("abcd", {("a", other): totals for other in "bcd"})["strategies"][0]
    for key in RATES:
        assert thrice[key] == pytest.approx(once[key])


def test_self_play_counts_both_teams_and_rates_nobody():
    totals = Totals.from_rows(deal_rows(4000, calls=(0.2, 0.0)))
    (strategy,) = summarize("aa", {("a", "a"): totals})["strategies"]
    assert strategy["rating"] is None
    assert strategy["tichu_rate"]["value"] == totals["a_tichu"] / 16_000


def test_a_disqualified_strategy_leaves_no_trace_in_the_others_numbers():
    pairings = round_robin({"a": 0, "b": 20, "bad": 90})
    fault = {"reason": "it raised", "deal": 7, "command": "tichu-sim check bad"}
    summary = summarize(["a", "b", "bad"], pairings, {"bad": fault})
    bad = summary["strategies"].pop()
    assert (bad["status"], bad["fault"], bad["rating"]) == ("disqualified", fault, None)
    assert summary == summarize("ab", {("a", "b"): pairings["a", "b"]})


def test_capped_games_are_counted_and_count_half():
    rows = game_rows(40)
    rows["game_end"][rows["game_end"] > 0] = CAPPED
    (pairing,) = summarize("ab", {("a", "b"): Totals.from_rows(rows)})["pairings"]
    assert (pairing["capped_games"], pairing["game_win_rate"]["value"]) == (40, 0.5)
    assert pairing["deals_per_game"]["value"] == len(rows) / 40


def test_notable_deals_are_the_largest_swings_on_different_cards():
    pairings = {
        ("a", "b"): Totals.from_rows(rows_with_margins([300, 200, 10, 10])),
        ("a", "c"): Totals.from_rows(rows_with_margins([-400, -200, 5, -5])),
    }
    notable = summarize("abc", pairings)["notable"]
    assert [(one["b"], one["deal"], one["swing"]) for one in notable] == [
        ("c", 0, -600),
        ("b", 2, 20),
    ]
