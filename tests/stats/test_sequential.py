import math

import numpy as np
import pytest

from made_up_rows import deal_rows, game_rows, rows_with_margins
from tichu_sim.errors import InputError
from tichu_sim.stats.estimates import critical_value
from tichu_sim.stats.pairings import points_per_deal
from tichu_sim.stats.sequential import LEAST_ALPHA, decide, look_points, mixture_boundary
from tichu_sim.stats.totals import Totals
from tichu_sim.studies.tournament.summary import summarize


@pytest.mark.parametrize("games", [False, True])
def test_looks_are_whole_pairs_and_a_higher_limit_only_adds_to_them(games):
    looks = look_points(10**9, games=games)
    assert looks == sorted(set(looks)) and looks[-1] == 10**9 and len(looks) < 80
    assert all(look % 2 == 0 for look in looks)
    assert look_points(5000, games=games)[:-1] == [look for look in looks if look < 5000]
    assert look_points(10, games=games) == [10]


def test_the_boundary_is_where_the_mixture_martingale_reaches_one_over_alpha():
    pairs, mixture = 3000, 500
    total = mixture_boundary(pairs, mixture, 0.05) * math.sqrt(pairs)
    slopes = np.linspace(-0.5, 0.5, 20_001)
    prior = np.exp(-mixture * slopes**2 / 2)
    martingale = np.average(np.exp(slopes * total - pairs * slopes**2 / 2), weights=prior)
    assert martingale == pytest.approx(20)


@pytest.mark.parametrize(
    ("edge", "verdict"), [(30, "a_better"), (-30, "b_better"), (0, "undecided")]
)
def test_deals_are_judged_by_points_and_games_by_wins(edge, verdict):
    for rows, measure in (
        (deal_rows(2000, edge), "points_per_deal"),
        (game_rows(400, edge), "game_win_rate"),
    ):
        decision = decide(Totals.from_rows(rows))
        assert (decision.verdict, decision.measure) == (verdict, measure)
        assert decision.stops == (edge != 0)


@pytest.mark.parametrize(("games", "mixture"), [(False, 500), (True, 100)])
def test_at_the_least_alpha_every_look_reaches_its_whole_boundary(games, mixture):
    totals = Totals.from_rows(game_rows(100) if games else deal_rows(500))
    assert 2 * totals.pairs == look_points(10**6, games=games)[0]
    while totals.deals < 10**12:
        reach = critical_value(alpha=decide(totals, alpha=LEAST_ALPHA).look_alpha)
        assert reach == pytest.approx(mixture_boundary(totals.pairs, mixture, LEAST_ALPHA))
        totals += totals


def test_equals_stop_once_the_precision_is_reached():
    totals = Totals.from_rows(deal_rows(20_000))
    reach = decide(totals).estimate.half_width
    assert decide(totals, precision=1.01 * reach).verdict == "precision_reached"
    assert decide(totals, precision=0.99 * reach).verdict == "undecided"


@pytest.mark.parametrize("margins", [[], [200, 200], [200] * 4, [200] * 6])
def test_a_few_pairs_decide_nothing(margins):
    assert not decide(Totals.from_rows(rows_with_margins(margins)), precision=5).stops


def test_the_summary_of_a_match_holds_the_always_valid_interval():
    totals = Totals.from_rows(deal_rows(4000, 20))
    decision = decide(totals)
    summary = summarize("ab", {("a", "b"): totals}, decision=decision)
    assert summary["pairings"][0]["points_per_deal"] == decision.estimate.to_json()
    assert decision.estimate.half_width > 1.5 * points_per_deal(totals).half_width
    assert (summary["match"]["verdict"], summary["pairings"][0]["better"]) == ("a_better", "a")


@pytest.mark.parametrize(
    "option", [{"alpha": 0}, {"alpha": 5}, {"precision": 0}, {"precision": math.nan}]
)
def test_senseless_options_are_refused(option):
    with pytest.raises(InputError, match=next(iter(option))):
        decide(Totals.empty(), **option)
