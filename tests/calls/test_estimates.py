"""Intervals, the rule and the score table, on made-up deals whose truth is known."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit

from tichu_sim.stats.estimates import Estimate
from tichu_sim.studies.calls import design, people, wording
from tichu_sim.studies.calls.bands import break_even, sort_into_bands
from tichu_sim.studies.calls.game_score import score_table
from tichu_sim.studies.calls.hand_sums import HandSums
from tichu_sim.studies.calls.table_rule import Chances, TableRule, derive_rule, fit_chances

ACES, DRAGON, PHOENIX = np.array(design.GROUPS, np.int8).T
TRUTH = Chances(-1.8, {"aces": 0.5, "dragon": 1.0, "phoenix": 1.0})
SUCCESS = expit(-1.8 + 0.5 * ACES + DRAGON + PHOENIX)


def made_up_forks(count, seed, declining_earns=lambda chance: 0 * chance):
    generator, tickets = np.random.default_rng(seed), design.group_tickets(8)
    group = generator.choice(len(tickets), count, p=tickets / tickets.sum())
    made = generator.random(count) < SUCCESS[group]
    rows = dict.fromkeys((*design.FEATURES, "fresh", "called_later"), np.zeros(count, np.int8))
    return rows | {
        **{"aces": ACES[group], "dragon": DRAGON[group], "phoenix": PHOENIX[group]},
        **{"deal": np.arange(count), "stratum": 2 * group, "made": made, "made_uncalled": made},
        "weight": design.stratum_weights(8)[2 * group],
        "gain": np.where(made, 200, -200) - declining_earns(SUCCESS[group]),
        "score_called": np.outer(np.where(made, 200, -200), [1, 0]).astype(np.int16),
        "score_uncalled": np.zeros((count, 2), np.int16),
    }


def tallied(*chunks):
    return HandSums.of(chunks, 8, 200)


def test_weighted_intervals_cover_the_truth_95_times_in_100():
    chances, strong, trials = design.group_chances(8), ACES >= 2, 600
    hits = np.zeros(5)
    for seed in range(trials):
        sums = tallied(made_up_forks(1500, seed))
        chosen = sums["aces"] >= 2
        success = np.average(SUCCESS[strong], weights=chances[strong])
        hits += [
            sums.share(chosen).covers(chances[strong].sum()),
            sums.chance("made").covers(chances @ SUCCESS),
            sums.where(chosen).chance("made").covers(success),
            sums.where(chosen).gain().covers(200 * (2 * success - 1)),
            sums.gain(1.0 * chosen).covers(chances[strong].sum() * 200 * (2 * success - 1)),
        ]
    assert hits / trials == pytest.approx([0.95] * 5, abs=0.03)


def test_a_few_calls_that_were_all_made_prove_little():
    rows = made_up_forks(3000, 3)
    chosen = np.flatnonzero(rows["made"] & (rows["stratum"] == 0))[:10]
    lucky = tallied({name: column[chosen] for name, column in rows.items()})
    assert (lucky.hands, lucky.gain().value) == (10, pytest.approx(200))
    assert lucky.chance("made").low < 0.9
    assert lucky.gain().low < 160


def test_the_sums_do_not_depend_on_the_chunks(monkeypatch):
    monkeypatch.setattr("tichu_sim.studies.calls.hand_sums._ROWS_AT_ONCE", 100)
    rows = made_up_forks(1000, 0)
    parts = [{name: one[at : at + 70] for name, one in rows.items()} for at in range(0, 1000, 70)]
    np.testing.assert_equal(tallied(*parts).cells, tallied(rows).cells)


def test_the_fit_and_the_rule_recover_the_truth():
    sums = tallied(made_up_forks(200_000, 0))
    chances = fit_chances(sums, 8)
    assert chances.bias == pytest.approx(TRUTH.bias, abs=0.04)
    assert chances.weights == pytest.approx(
        dict.fromkeys(chances.weights, 0) | TRUTH.weights, abs=0.04
    )
    assert derive_rule(sums, chances) == TableRule({"aces": 1, "dragon": 2, "phoenix": 2}, 4)


def test_there_is_no_rule_where_no_call_pays():
    sums = tallied(made_up_forks(5000, 0, lambda chance: 0 * chance + 400))
    assert derive_rule(sums, fit_chances(sums, 8)) is None


def test_the_rule_comes_from_one_half_and_is_judged_on_the_other(grand):
    summary, deals = grand.summary, grand.deals
    fitting, fresh = deals[~deals.fresh], deals[deals.fresh]

    def count(part):
        return sum(points * part[name] for name, points in summary["rule"]["points"].items())

    def points(part, calls):
        return np.average(part.gain * calls, weights=part.weight)

    threshold = summary["rule"]["threshold"]
    gains = {at: points(fitting, count(fitting) >= at) for at in range(-20, 60)}
    assert gains[threshold] == max(gains.values())
    ours, thumb, _ = summary["rules"]
    assert ours["points"]["value"] == pytest.approx(points(fresh, count(fresh) >= threshold))
    lead = ours["points"]["value"] - thumb["points"]["value"]
    assert thumb["behind_derived"]["value"] == pytest.approx(lead)
    assert sum(one["hands"] for one in summary["calibration"]) == len(fresh) == 30_000


@pytest.mark.parametrize("low", [-1.0, 1.0])
def test_a_rule_that_fresh_deals_do_not_bear_out_says_so(grand, low):
    summary = grand.summary | {"rules": [{"gain": {"value": 2.0, "low": low, "high": 5.0}}]}
    assert ("do not show that this beats keeping" in wording.rule(summary)) == (low < 0)


def test_the_sweep_trades_rate_for_success_and_marks_its_top(grand):
    sweep = grand.tables["sweep"]
    assert sweep.call_rate.is_monotonic_decreasing
    assert sweep.success[sweep.call_rate > 0.005].is_monotonic_increasing
    best = sweep[sweep.in_best_range]
    assert 0.4 < best.threshold.min() <= 0.5 <= best.threshold.max()
    assert sweep.points.idxmax() in best.index
    assert sweep.best.sum() == best.best.sum() == 1


def test_the_chance_needed_allows_for_what_strong_hands_earn_by_declining():
    """The gain is 400 p - 200 - 100 p, which is zero at 2/3."""
    found = [
        break_even(sort_into_bands([made_up_forks(60_000, seed, lambda p: 100 * p)], TRUTH))
        for seed in range(40)
    ]
    assert sum(one.covers(2 / 3) for one in found) >= 35
    assert np.mean([one.value for one in found]) == pytest.approx(2 / 3, abs=0.005)
    assert max(one.half_width for one in found) < 0.05


@pytest.mark.parametrize(("earns", "value"), [(400, 1), (-400, 0)])
def test_a_chance_beyond_the_bands_is_only_bounded(earns, value):
    forks = made_up_forks(60_000, 0, lambda chance: 0 * chance + earns)
    found = break_even(sort_into_bands([forks], TRUTH))
    assert found.value == value
    assert 0.1 < found.high - found.low < 0.25


def test_the_score_table_agrees_with_an_exact_recursion():
    steps = [(100, 0), (0, 100), (200, 0), (0, 200), (50, 50)]

    @cache
    def wins(own, other):
        if max(own, other) >= 1000 and own != other:
            return float(own > other)
        return 0.5 if own == other else np.mean([wins(own + a, other + b) for a, b in steps])

    plain = np.random.default_rng(0).choice(np.array(steps, np.int16), 40_000)
    table = score_table(plain, sort_into_bands([made_up_forks(100_000, 0)], TRUTH), 1000, seed=0)
    assert len(table) == 100
    judged = 0
    for cell in table:
        own, other, win, needed = cell.values()
        assert abs(win["value"] - wins(own, other)) <= win["high"] - win["low"] < 0.02
        lost, kept, won = (wins(own + stake, other) for stake in (-200, 0, 200))
        if needed:
            judged += 1
            truth, slack = (kept - lost) / (won - lost), (needed["high"] - needed["low"]) / 2
            assert needed["low"] - slack <= truth <= needed["high"] + slack
    assert judged > 70


def test_the_correlation_with_people():
    def measured(values, reach):
        return [Estimate(one, one - reach, one + reach) for one in values]

    alike = people.correlation_with_people(measured(np.array(people.GRAND_SUCCESS) / 2, 0.001))
    assert alike.value == pytest.approx(1)
    by_aces = people.correlation_with_people(measured(ACES / 5, 0.05))
    assert by_aces.value == pytest.approx(np.corrcoef(ACES[:16], people.GRAND_SUCCESS)[0, 1])
    assert 0.01 < by_aces.half_width < 0.1
    assert people.correlation_with_people([None, *measured(ACES[1:] / 5, 0.05)]) is None


@pytest.mark.parametrize("deals", [300, 1000, 2500, 10_000])
def test_the_correlation_covers_the_truth_or_is_left_out(deals):
    truth, given = np.corrcoef(SUCCESS[:16], people.GRAND_SUCCESS)[0, 1], []
    for seed in range(200):
        sums = tallied(made_up_forks(deals, seed))
        groups = [sums.where(sums["stratum"] == 2 * group).chance("made") for group in range(16)]
        if found := people.correlation_with_people(groups):
            given.append(found.covers(truth))
    assert np.mean(given) >= 0.95 and len(given) > 190 if deals > 2000 else not given


def test_groups_that_differ_little_more_than_their_noise_have_no_correlation():
    values = 0.25 + np.array(people.GRAND_SUCCESS) / 10
    assert not people.correlation_with_people([Estimate(x, x - 0.02, x + 0.02) for x in values])


def test_a_study_of_300_deals_has_no_correlation(study):
    assert study(deals=300).summary["people_correlation"] is None
