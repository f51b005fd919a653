"""What a deal is worth in a game, and the scores at which training deals are played."""

import numpy as np
import pytest

from seats import lineup
from tichu_sim import Rules
from tichu_sim.engine.rows import A_WON
from tichu_sim.engine.state import DEAL, write_rules
from tichu_sim.engine.streams import STREAM
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.studies.train.games import draw_score, game_model, win_chance, worth_of


def worth(before, points, target=1000):
    deal = new_record(DEAL)
    write_rules(deal.table.rules, Rules(target_score=target))
    deal.table.in_game, deal.table.game_score, deal.score = bool(before), before or 0, points
    return worth_of(deal, game_model())


def test_outside_a_game_a_deal_is_worth_its_points():
    assert worth(None, (170, -70)) == 240


def test_early_in_a_game_it_is_worth_about_its_points():
    assert worth((0, 0), (170, 30)) == pytest.approx(140, rel=0.1)
    assert worth((0, 0), (30, 170)) == pytest.approx(-worth((0, 0), (170, 30)), abs=0.01)


@pytest.mark.parametrize("target", [1000, 500, 100_000])
def test_a_team_about_to_win_should_not_call_and_one_about_to_lose_should(target):
    def gain(needs, chance):
        before = target - needs[0], target - needs[1]
        made, lost = worth(before, (160, 40), target), worth(before, (-40, 40), target)
        return chance * made + (1 - chance) * lost - worth(before, (60, 40), target)

    assert gain((30, 200), 0.9) < 0 < gain((100, 30), 0.2)


def test_the_chances_are_those_of_real_games():
    rows = lineup("heuristic").play_games(0, 3000, 100)
    chances, wins = [], []
    for game in np.split(rows, np.flatnonzero(np.diff(rows["game"])) + 1):
        for first, second in game["score"].astype(int).cumsum(axis=0)[:-1]:
            chances.append(win_chance(game_model(), first, second, 1000))
            wins.append(game["game_end"][-1] == A_WON)
    chances, wins = np.array(chances), np.array(wins)
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        band = (low <= chances) & (chances <= low + 0.2)
        assert wins[band].mean() == pytest.approx(chances[band].mean(), abs=0.04)


@pytest.mark.parametrize("target", [1, 1000, 1_000_000])
def test_drawn_scores_are_those_of_games_that_go_on(target):
    table, stream, scores = new_record(DEAL).table, new_record(STREAM), []
    write_rules(table.rules, Rules(target_score=target))
    for _ in range(2000):
        draw_score(table, game_model(), stream)
        scores.append(table.game_score.tolist())
    assert all(max(score) < target or score[0] == score[1] for score in scores)
    assert np.mean([target - max(score) <= 200 for score in scores]) > 0.1
    assert not np.any(np.array(scores) % 5)
