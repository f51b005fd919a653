"""Intervals pinned to SciPy's, and their behaviour at the edges."""

import numpy as np
import pytest
from scipy import stats

from made_up_rows import deal_rows, game_rows, rows_with_margins
from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.engine.rows import A_WON
from tichu_sim.stats import estimates, pairings, planning
from tichu_sim.stats.totals import Totals


def bounds(estimate):
    return pytest.approx((estimate.low, estimate.high))


def test_a_mean_has_students_interval():
    values = np.array([3, 9, -4, 12, 7])
    expected = tuple(stats.ttest_1samp(values, 0).confidence_interval())
    assert expected == bounds(estimates.mean(values))


@pytest.mark.parametrize(
    ("made", "tried", "method"),
    [(81, 263, "wilson"), (1, 29, "wilson"), (0, 20, "exact"), (20, 20, "exact"), (0, 1, "exact")],
)
def test_a_proportion_has_wilsons_interval_and_the_exact_one_at_the_edges(made, tried, method):
    expected = stats.binomtest(made, tried).proportion_ci(method=method)
    assert tuple(expected) == bounds(estimates.proportion(made, tried))


def test_nothing_to_estimate_gives_none():
    assert estimates.proportion(0, 0) is None
    assert estimates.mean([]) is estimates.mean([4]) is None
    assert estimates.ratio([0, 0], [0, 0]) is estimates.to_json(None) is None


def test_points_take_the_pair_as_their_unit():
    rows = deal_rows(400, 30)
    by_pair = (rows["score"][:, 0] - rows["score"][:, 1]).reshape(-1, 2).mean(axis=1)
    expected = stats.ttest_1samp(by_pair, 0).confidence_interval()
    assert tuple(expected) == bounds(pairings.points_per_deal(Totals.from_rows(rows)))


def test_points_in_games_are_a_ratio_over_pairs_of_games():
    rows = game_rows(800, 30)
    margins = np.bincount(rows["game"] // 2, rows["score"][:, 0] - rows["score"][:, 1])
    expected = estimates.ratio(margins, np.bincount(rows["game"] // 2))
    assert (expected.low, expected.high) == bounds(pairings.points_per_deal(Totals.from_rows(rows)))


def test_a_tied_deal_counts_half():
    assert pairings.deal_win_rate(Totals.from_rows(rows_with_margins([0, 10]))).value == 0.75


def test_twins_get_an_interval_that_shrinks_but_never_vanishes():
    few, many = (Totals.from_rows(rows_with_margins([70, -70] * pairs)) for pairs in (10, 1000))
    for measure, level in ((pairings.points_per_deal, 0), (pairings.deal_win_rate, 0.5)):
        assert measure(few).low < measure(many).low < level < measure(many).high < measure(few).high


def test_a_handful_of_differing_pairs_decides_nothing():
    totals = Totals.from_rows(rows_with_margins([70, -70] * 1000 + [50, 50] * 5))
    assert pairings.points_per_deal(totals).covers(0)


def games_of(lengths):
    rows = rows_with_margins([100] * sum(lengths))
    rows["game"] = np.repeat(np.arange(len(lengths)), lengths)
    rows["deal"] += rows["game"] * DEALS_PER_GAME
    rows["game_end"][np.cumsum(lengths) - 1] = A_WON
    return Totals.from_rows(rows)


def test_twenty_games_of_one_deal_leave_room_for_longer_ones():
    longer = stats.binomtest(0, 10).proportion_ci().high
    assert bounds(pairings.deals_per_game(games_of([1] * 20))) == (1, 1 + longer)


@pytest.mark.parametrize("goes_on", [0.01, 0.05, 0.15])
def test_the_length_of_short_games_is_covered(goes_on):
    runs = np.random.default_rng(0).geometric(1 - goes_on, (500, 20))
    hits = [pairings.deals_per_game(games_of(run)).covers(1 / (1 - goes_on)) for run in runs]
    assert np.mean(hits) >= 0.95


def test_games_of_varied_length_have_students_interval():
    lengths = np.random.default_rng(0).integers(5, 15, 20)
    expected = stats.ttest_1samp(lengths.reshape(-1, 2).mean(axis=1), 0).confidence_interval()
    assert tuple(expected) == bounds(pairings.deals_per_game(games_of(lengths)))


def test_one_pair_rules_nothing_out():
    totals = Totals.from_rows(rows_with_margins([200, 200]))
    assert pairings.points_per_deal(totals) == estimates.Estimate(200, -800, 800)
    assert pairings.deal_win_rate(totals) == estimates.Estimate(1, 0, 1)


def test_winning_every_deal_leaves_room_for_doubt():
    won = pairings.deal_win_rate(Totals.from_rows(rows_with_margins([200] * 100)))
    assert tuple(stats.binomtest(50, 50).proportion_ci()) == bounds(won)


def test_swapping_saves_the_share_of_the_variance_that_is_luck():
    saving = pairings.swap_saving(Totals.from_rows(deal_rows(100_000, 25)))
    assert saving.covers(120**2 / (120**2 + 100**2))
    assert saving.half_width < 0.01


def test_the_deals_needed_show_the_difference_four_times_in_five():
    needed = planning.deals_needed([Totals.from_rows(deal_rows(100_000))])
    deals = next(row["deals"] for row in needed if row["difference"] == 10)
    runs = (Totals.from_rows(deal_rows(deals, 10, seed=seed)) for seed in range(500))
    assert 0.75 < np.mean([pairings.points_per_deal(totals).low > 0 for totals in runs]) < 0.86


def test_a_count_needed_is_rounded_up_to_two_digits_and_whole_pairs():
    assert planning.count_needed(100**2, 1) == 79_000  # (1.960 + 0.842)**2 = 7.849
    assert planning.count_needed(100**2, 50) == 32
    assert planning.count_needed(1, 50) == 2
