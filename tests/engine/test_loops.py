import numpy as np
import pytest

from seats import at_random, lineup
from tichu_sim import Rules, Strategy
from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.engine.position import Position
from tichu_sim.engine.rows import A_WON, B_WON, CAPPED


def test_a_deal_depends_on_its_number_alone():
    whole = lineup("random").play_deals(0, 100)
    assert np.array_equal(lineup("random").play_deals(37, 63), whole[37:])
    assert not np.array_equal(lineup("random", seed=2).play_deals(0, 100), whole)


@pytest.mark.parametrize(
    ("first", "second", "in_game"), [(6, 7, False), (1, DEALS_PER_GAME + 1, True)]
)
def test_the_twin_of_a_deal_has_the_teams_cards_swapped(first, second, in_game):
    one, twin = (lineup("random").record(number, in_game) for number in (first, second))
    assert (*twin.dealt[1:], twin.dealt[0]) == one.dealt
    assert (*twin.first_eight[1:], twin.first_eight[0]) == one.first_eight
    assert twin.starter == (one.starter + 1) % 4
    assert sum(one.dealt) == 2**56 - 1


def test_random_play_is_like_that_of_other_engines():
    rows = lineup("random").play_deals(0, 20_000)
    assert 98 < rows["turns"].mean() < 103
    assert 0.26 < rows["double_win"].any(axis=1).mean() < 0.30
    assert set(rows["score"].sum(axis=1).tolist()) == {100, 200}


def test_a_game_ends_at_the_target_and_never_in_a_tie():
    rows = lineup("random", rules=Rules(target_score=100)).play_games(0, 2000, 50)
    ties = 0
    for game in np.split(rows, np.flatnonzero(rows["game_end"])[:-1] + 1):
        a, b = game["score"].cumsum(axis=0).T
        decided = (np.maximum(a, b) >= 100) & (a != b)
        assert decided[-1] and not decided[:-1].any()
        assert game["game_end"][-1] == (A_WON if a[-1] > b[-1] else B_WON)
        ties += len(game) > 2
    assert ties and rows["game"][-1] == 1999


def test_a_game_of_bad_callers_is_capped():
    rows = lineup(Strategy("reckless", grand=lambda view: True)).play_games(0, 1, 30)
    assert rows["game_end"].tolist() == [0] * 29 + [CAPPED]


def test_a_record_steps_through_the_decisions_that_were_made():
    table = lineup(at_random())
    for number in range(60):
        record, position = table.record(number), Position(table.record(number))
        for position, _ in record.steps():  # noqa: B007
            pass
        assert position.record() == record
