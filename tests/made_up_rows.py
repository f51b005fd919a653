"""Rows that no engine played, for tests that need any number of strategies of chosen strengths."""

from itertools import combinations

import numpy as np

from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.engine.rows import A_WON, B_WON, CAPPED, ROW
from tichu_sim.stats.totals import Totals


def rows_with_margins(margins, first=0):
    rows = np.zeros(len(margins), ROW)
    rows["deal"] = first + np.arange(len(margins))
    rows["game"] = -1
    rows["score"][:, 0] = margins
    return rows


def deal_rows(deals, edge=0.0, *, seed=0, calls=(0.15, 0.15)):
    """Team a is better by `edge` points. The luck of the cards is the same whatever the seed."""
    random = np.random.default_rng([seed, 1])
    luck = np.repeat(np.random.default_rng(0).normal(0, 120, deals // 2), 2)
    luck[1::2] *= -1
    margins = 5 * np.round((edge + luck + random.normal(0, 100, deals)) / 5)
    rows = rows_with_margins(margins.clip(-750, 750))
    rows["score"] += 50
    calling = random.random((deals, 4)) < np.tile(calls, 2)
    rows["call"] = calling * random.choice([1, 2], (deals, 4), p=[0.7, 0.3])
    rows["made"] = calling & (random.random((deals, 4)) < 0.65)
    rows["double_win"] = np.column_stack([margins > 200, margins < -200])
    return rows


def game_rows(games, edge=0.0, *, seed=0):
    """Games of 3 to 12 deals, of which those of 12 count as capped."""
    lengths = np.random.default_rng([seed, 2]).integers(3, 13, games)
    starts = lengths.cumsum() - lengths
    rows = deal_rows(2 * lengths.sum(), edge, seed=seed)[: lengths.sum()]
    rows["game"] = np.repeat(np.arange(games), lengths)
    rows["deal"] += rows["game"] * DEALS_PER_GAME - np.repeat(starts, lengths)
    lead = np.add.reduceat(rows["score"][:, 0] - rows["score"][:, 1], starts)
    ends = np.where(lengths == 12, CAPPED, np.where(lead > 0, A_WON, B_WON))
    rows["game_end"][starts + lengths - 1] = ends
    return rows


def round_robin(strengths, count=2000, *, games=False):
    """Totals by pairing. The second strategy never calls, and later ones call more and more."""
    calls = {name: 0.05 + 0.01 * at if at != 1 else 0.0 for at, name in enumerate(strengths)}
    pairings = {}
    for seed, (a, b) in enumerate(combinations(strengths, 2)):
        edge = strengths[a] - strengths[b]
        if games:
            rows = game_rows(count, edge, seed=seed)
        else:
            rows = deal_rows(count, edge, seed=seed, calls=(calls[a], calls[b]))
        pairings[a, b] = Totals.from_rows(rows)
    return pairings
