"""What one pairing's totals say about a against b. The swapped pair is the unit throughout."""

import numpy as np

from tichu_sim.stats.estimates import (
    ALPHA,
    Estimate,
    around,
    doubt,
    rate,
    ratio,
    ratio_errors,
    unseen_share,
)
from tichu_sim.stats.totals import Array, Totals, none_if_unknown

# A double win (200) with one Grand Tichu made (200) and two lost by the others (400).
LARGEST_MARGIN = 800.0
# A kind of pair that the sample missed is taken to be two double wins for the weaker side.
UNSEEN_MARGIN = 200.0
# A kind of game that the sample missed is taken to be so much longer or shorter.
UNSEEN_DEALS = 1.0
# A ratio of two variances from fewer pairs than this is noise.
PAIRS_TO_JUDGE_SPREAD = 30


@none_if_unknown
def points_per_deal(totals: Totals, alpha: float = ALPHA) -> Estimate | None:
    """Team a's score minus team b's."""
    if totals.pairs == 0:
        return None
    value = totals["margin"] / totals.deals
    if totals.pairs == 1:
        return Estimate(value, -LARGEST_MARGIN, LARGEST_MARGIN)
    at_least = least_reach(totals, alpha)
    estimate = around(
        value, points_variance(totals), totals.pairs - 1, at_least=at_least, alpha=alpha
    )
    return estimate.clipped(-LARGEST_MARGIN, LARGEST_MARGIN)


@none_if_unknown
def deal_win_rate(totals: Totals, alpha: float = ALPHA) -> Estimate | None:
    """The share of deals in which a scored more than b, a tie counting half."""
    if totals.pairs == 0:
        return None
    variance = _variance_per_deal(totals, "deal_halves") / 4
    return _win_rate(totals, "deal", variance, alpha)


@none_if_unknown
def game_win_rate(totals: Totals, alpha: float = ALPHA) -> Estimate | None:
    """The share of games that a won, a capped game counting half."""
    if totals.games == 0:
        return None
    return _win_rate(totals, "game", game_variance(totals), alpha)


def _win_rate(totals: Totals, unit: str, variance: float, alpha: float) -> Estimate:
    value, errors = ratio_errors(
        totals.by_bucket(f"{unit}_halves"), 2 * totals.by_bucket(f"{unit}s")
    )
    pairs = totals.pairs
    return rate(value, variance, pairs - 1, units=pairs, doubt=doubt(errors), alpha=alpha)


@none_if_unknown
def deals_per_game(totals: Totals, alpha: float = ALPHA) -> Estimate | None:
    if totals.games == 0:
        return None
    unseen = unseen_share(totals.pairs, alpha) * UNSEEN_DEALS
    deals, games = totals.by_bucket("deals"), totals.by_bucket("games")
    estimate = ratio(deals, games, unseen=unseen, alpha=alpha)
    return estimate and estimate.clipped(1.0, np.inf)


def least_reach(totals: Totals, alpha: float) -> float:
    """How far an interval of points reaches however alike the pairs so far came out."""
    distance = abs(totals["margin"]) / totals.deals + UNSEEN_MARGIN
    return doubt(points_errors(totals)) * unseen_share(totals.pairs, alpha) * distance


def points_errors(totals: Totals) -> Array:
    """Each bucket's part in the error of the points per deal."""
    return ratio_errors(totals.by_bucket("margin"), totals.by_bucket("deals"))[1]


def points_variance(totals: Totals) -> float:
    """The variance of the estimate of points per deal."""
    return _variance_per_deal(totals, "margin")


def game_variance(totals: Totals) -> float:
    """The variance of the estimate of the game win rate."""
    pairs = totals.pairs
    spread = pairs * totals["game_halves*game_halves"] - totals["game_halves"] ** 2
    return spread / (16 * pairs**2 * max(pairs - 1, 1))


def _variance_per_deal(totals: Totals, name: str) -> float:
    """The delta method for a sum divided by the deals, in whole numbers until the last step."""
    total, deals, pairs = totals[name], totals.deals, totals.pairs
    spread = (
        deals**2 * totals[f"{name}*{name}"]
        - 2 * deals * total * totals[f"{name}*deals"]
        + total**2 * totals["deals*deals"]
    )
    return spread * pairs / (deals**4 * max(pairs - 1, 1))


@none_if_unknown
def swap_saving(totals: Totals, alpha: float = ALPHA) -> Estimate | None:
    """The share of deals that swapping saved, against fresh cards for the same precision.

    It is judged on points in a run of deals, and on games won in a run of games. The interval
    is the jackknife's, leaving out one bucket at a time.
    """
    if totals.pairs < PAIRS_TO_JUDGE_SPREAD:
        return None
    if totals.games:
        total, by_pair = map(totals.by_bucket, ("game_halves", "game_halves*game_halves"))
        by_seating = 2 * total - totals.by_bucket("capped")  # 2 squares to 4, and 1 to 1
    else:
        total, by_pair = map(totals.by_bucket, ("margin", "margin*margin"))
        by_seating = totals.by_bucket("deal_margin_squared")
    sums = np.array([totals.by_bucket("pairs"), total, by_pair, by_seating], float)
    sums = sums[:, sums[0] > 0]
    # The first column leaves nothing out.
    pairs, kept, paired, single = sums.sum(axis=1, keepdims=True) - np.pad(sums, [(0, 0), (1, 0)])
    spread_unpaired = single - kept**2 / (2 * pairs)
    buckets = sums.shape[1]
    if buckets < 2 or (spread_unpaired <= 0).any():
        return None
    savings = 1 - (paired - kept**2 / pairs) / spread_unpaired
    saving = float(savings[0])
    # The saving is minus the correlation of the two seatings. Rare outcomes fool the jackknife,
    # so it may not claim less than the variance of a correlation of normal values.
    variance = max((buckets - 1) * float(savings[1:].var()), (1 - saving**2) ** 2 / totals.pairs)
    at_least = unseen_share(totals.pairs, alpha)
    return around(saving, variance, buckets - 1, at_least=at_least, alpha=alpha).clipped(-1.0, 1.0)
