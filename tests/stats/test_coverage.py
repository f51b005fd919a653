"""Do the intervals mean what they say? Checked on deals that the engine played.

The engine plays a population of swapped pairs, the same cards in every pairing. A repeat draws
pairs from it with replacement, the same ones in every pairing as in a real run, so the
population's own means are the exact truth. TICHU_SIM_REPEATS sets the number of repeats; `-s`
prints the figures.
"""

import os
from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.engine.rows import A_WON, B_WON, CAPPED, GRAND_CALL
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.stats import estimates
from tichu_sim.stats.pairings import game_win_rate, points_per_deal
from tichu_sim.stats.sequential import decide, look_points
from tichu_sim.stats.totals import Totals
from tichu_sim.studies.tournament.summary import summarize

REPEATS = int(os.environ.get("TICHU_SIM_REPEATS", "1000"))
NAMES = ("random", "greedy", "caller")


class Population:
    def __init__(self, rows):
        self.rows, self.games = rows, rows["game"][0] >= 0
        self.lengths = np.bincount(rows["game"] if self.games else rows["deal"])
        self.starts = self.lengths.cumsum() - self.lengths
        self.pairs = len(self.lengths) // 2

    def draw(self, pairs, first=0):
        """The rows of these pairs, numbered as if they had been played from pair `first` on."""
        seatings = (2 * pairs[:, None] + [0, 1]).ravel()
        lengths = self.lengths[seatings]
        within = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        whole_rows = self.rows.view(f"V{self.rows.itemsize}")  # far quicker to gather
        rows = whole_rows[np.repeat(self.starts[seatings], lengths) + within].view(self.rows.dtype)
        numbers = np.repeat(2 * first + np.arange(len(seatings)), lengths)
        rows["deal"] = numbers * DEALS_PER_GAME + within if self.games else numbers
        rows["game"] = numbers if self.games else -1
        return rows

    def with_mirror_image(self):
        """Every pair, and every pair with the teams' results exchanged: exact equals."""
        mirror = self.draw(np.arange(self.pairs), first=self.pairs)
        mirror["score"] = mirror["score"][:, ::-1].copy()
        mirror["game_end"] = np.array([0, B_WON, A_WON, CAPPED])[mirror["game_end"]]
        return Population(np.concatenate([self.rows, mirror], dtype=mirror.dtype))


@cache
def population(a, b, games):
    lineup = Lineup([build_player(PlayerSpec(name)) for name in (a, b, a, b)], Rules(), seed=41)
    return Population(lineup.play_games(0, 4000, 100) if games else lineup.play_deals(0, 40_000))


def estimates_of(summary):
    """Every estimate, by its measure and by whom it is about."""
    found = {}
    for record in summary["pairings"] + summary["strategies"] + summary["neighbours"]:
        about = " v ".join(
            sorted(record[key] for key in ("a", "b", "name", "higher", "lower") if key in record)
        )
        for measure, estimate in record.items():
            if isinstance(estimate, dict):
                found[measure, about] = estimates.Estimate(**estimate)
    for two in summary["neighbours"]:  # the same way round, whoever came out higher
        if two["higher"] > two["lower"]:
            key = "difference", f"{two['lower']} v {two['higher']}"
            found[key] = estimates.Estimate(-found[key].value, -found[key].high, -found[key].low)
    return found


def coverage(games, pairs_by_pairing):
    """For each estimate, the share of repeats in which its interval held the truth."""
    populations = {pairing: population(*pairing, games) for pairing in pairs_by_pairing}
    size = next(iter(populations.values())).pairs

    def run(drawn):
        totals = {key: Totals.from_rows(populations[key].draw(drawn[key])) for key in drawn}
        return estimates_of(summarize(NAMES, totals))

    # Pooled rates weigh pairings by their deals, so the truth holds the populations in proportion.
    fewest = min(pairs_by_pairing.values())
    assert all(count % fewest == 0 for count in pairs_by_pairing.values())
    truth = run({key: np.tile(np.arange(size), n // fewest) for key, n in pairs_by_pairing.items()})
    hits = defaultdict(list)
    for repeat in range(REPEATS):
        drawn = np.random.default_rng(repeat).integers(size, size=max(pairs_by_pairing.values()))
        found = run({pairing: drawn[:count] for pairing, count in pairs_by_pairing.items()})
        for key in found.keys() & truth.keys():
            hits[key].append(found[key].covers(truth[key].value))
    return hits, truth


@pytest.mark.parametrize(
    ("games", "pairs"),
    [(False, (1000, 1000, 1000)), (False, (400, 800, 1200)), (True, (150, 150, 150))],
    ids=["deals", "unequal-counts", "games"],
)
def test_intervals_cover_the_truth_95_times_in_100(games, pairs):
    hits, truth = coverage(games, dict(zip(combinations(NAMES, 2), pairs, strict=True)))
    # Chance alone moves one of so many figures by three standard errors now and then, so a single
    # figure gets four of them, or 2 points if that is more. Each measure's mean gets 2 points.
    leeway = max(4 * (0.95 * 0.05 / REPEATS) ** 0.5, 0.02)
    by_measure = defaultdict(list)
    for (measure, about), hit in sorted(hits.items()):
        value = truth[measure, about].value
        print(f"{measure:16} {about:16} {value:9.4f} {np.mean(hit):7.1%}")
        assert np.mean(hit) >= 0.95 - leeway, (measure, about)
        # With next to no events no interval can miss 5 times in 100; it errs on the safe side.
        if not (measure.endswith("rate") and min(value, 1 - value) < 0.005):
            by_measure[measure].append(np.mean(hit))
    assert by_measure.keys() >= {"points_per_deal", "deal_win_rate", "tichu_success", "rating"}
    assert ("game_win_rate" in by_measure) == games
    del by_measure["swap_saving"]  # its variance has a floor, so it promises 95% or more
    for measure, shares in by_measure.items():
        assert max(shares) <= 0.95 + leeway, measure
        assert 0.93 <= np.mean(shares) <= 0.97, measure


def test_the_population_would_expose_intervals_that_ignore_the_shared_cards():
    populations = [population(other, "caller", False) for other in ("random", "greedy")]
    truth = np.mean([one.rows["call"][:, 1::2] == GRAND_CALL for one in populations])
    hits = []
    for repeat in range(REPEATS):
        drawn = np.random.default_rng(repeat).integers(populations[0].pairs, size=500)
        calls = np.array([one.draw(drawn)["call"][:, 1::2] == GRAND_CALL for one in populations])
        hits.append(estimates.proportion(calls.sum(), calls.size).covers(truth))
    assert np.mean(hits) < 0.9


def looks_at(equals, limit, repeat):
    """The totals at each look of one match."""
    random, totals = np.random.default_rng(repeat), Totals.empty()
    for look in look_points(limit, games=equals.games):
        drawn = random.integers(equals.pairs, size=look // 2 - totals.pairs)
        totals += Totals.from_rows(equals.draw(drawn, first=totals.pairs))
        yield totals


@pytest.mark.parametrize(("games", "limit"), [(False, 6000), (True, 400)], ids=["deals", "games"])
def test_a_match_between_equals_errs_no_more_often_than_it_promises(games, limit):
    equals = population("greedy", "caller", games).with_mirror_image()
    measure, level = (game_win_rate, 0.5) if games else (points_per_deal, 0)
    assert measure(Totals.from_rows(equals.rows)).value == level
    errors = errors_of_peeking = 0
    for repeat in range(REPEATS):
        looks = list(looks_at(equals, limit, repeat))
        errors += any(decide(totals).stops for totals in looks)
        errors_of_peeking += any(not measure(totals).covers(level) for totals in looks)
    print(f"wrong verdicts: {errors / REPEATS:.1%}; by peeking {errors_of_peeking / REPEATS:.1%}")
    assert errors <= 0.05 * REPEATS < errors_of_peeking / 2
