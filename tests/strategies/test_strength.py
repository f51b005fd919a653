"""Seeded, so these are no matter of luck. docs/ladder.md has the figures from larger runs."""

import pytest

import tichu_sim as ts
from seats import lead, lineup, player
from tichu_sim.engine.rows import A_WON


def test_heuristic_beats_the_baselines():
    assert lead("heuristic", "random", 4000) > 215
    assert lead("heuristic", "greedy", 4000) > 80


@pytest.mark.parametrize("in_games", [False, True])
def test_heuristic_calls_like_people(in_games):
    table = lineup("heuristic")
    rows = table.play_games(0, 3000, 100) if in_games else table.play_deals(0, 20_000)
    tichu, grand = rows["call"] == 1, rows["call"] == 2
    assert 0.08 < tichu.mean() < 0.18 and rows["made"][tichu].mean() > 0.68
    assert 0.04 < grand.mean() < 0.14 and rows["made"][grand].mean() > 0.55


def test_heuristic_calls_more_when_it_is_far_behind():
    rows = lineup("heuristic").play_games(0, 600, 100)
    margin, called, lead_so_far = 0, {True: [], False: []}, rows["score"] @ [1, -1]
    for row, gain in zip(rows, lead_so_far, strict=True):
        if abs(margin) > 400:
            called[bool(margin > 0)].append(row["call"][::2].any())
        margin = 0 if row["game_end"] else margin + gain
    ahead, behind = (sum(called[side]) / len(called[side]) for side in (True, False))
    assert behind > 2 * ahead
    assert 0.4 < (rows["game_end"] == A_WON).sum() / 600 < 0.6


def test_heuristic_helps_a_partner_who_has_called():
    def exchange(view):
        gifts = ts.suggest_exchange(view)
        if view.hand & ts.DRAGON and not view.calls[0]:
            gives_dragon[view.calls[2] > 0].append(gifts[1] in (ts.DRAGON, ts.PHOENIX))
        return gifts

    gives_dragon = {True: [], False: []}
    watcher = ts.Strategy("watcher", grand=lambda view: view.random() < 0.3, exchange=exchange)
    lineup(player(watcher, "heuristic")).play_deals(0, 400)
    called, silent = (sum(gives_dragon[key]) / len(gives_dragon[key]) for key in (True, False))
    assert called > 0.9 and silent < 0.5


def test_search_without_rollouts_is_its_player():
    idle = player("search", "caller", rollouts=0, call_rollouts=0, gift_rollouts=0)
    assert (lineup(idle).play_deals(0, 200) == lineup("caller").play_deals(0, 200)).all()


def test_search_beats_its_player():
    assert lead(player("search", rollouts=48, horizon=24, call_rollouts=0), "heuristic", 400) > 10
