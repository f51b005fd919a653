"""The standings of a cup of whole games: by the share of games won, a capped game counting half."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from tichu_sim.stats.estimates import ALPHA, Estimate, around, doubt, unseen_share
from tichu_sim.stats.pooled import sides_of, surplus_of
from tichu_sim.stats.totals import BUCKETS, Array, Totals


class Standings:
    """Of the strategies that have played a game. Ties keep the order of `names`."""

    def __init__(
        self,
        names: Sequence[str],
        pairings: Mapping[tuple[str, str], Totals],
        alpha: float = ALPHA,
    ) -> None:
        played = {two: totals for two, totals in pairings.items() if totals.games}
        self.won: dict[str, int] = {}
        self.lost: dict[str, int] = {}
        self._shares: dict[str, float] = {}
        self._errors: dict[str, Array] = {}  # each bucket's part in the error of a share
        for name in names:
            if not (sides := sides_of(name, played)):
                continue
            games = sum(side.totals.games for side in sides)
            capped = sum(side.totals["capped"] for side in sides)
            credit = float(sum(side["games_won"].sum() for side in sides))
            self.won[name] = round(credit - capped / 2)
            self.lost[name] = games - capped - self.won[name]
            share = self._shares[name] = credit / games
            surplus = sum(surplus_of(side, "games_won", "games", share) for side in sides)
            self._errors[name] = np.round(surplus, 9) / games
        # In a gauntlet each share is one against the first strategy, which is level with itself.
        if (first := gauntlet_among(list(played))) is not None:
            self._shares[first], self._errors[first] = 0.5, np.zeros(BUCKETS)
        self._pairs, self._alpha = min((one.pairs for one in played.values()), default=0), alpha
        self.ranking = sorted(self._shares, key=lambda name: -self._shares[name])

    def place(self, name: str) -> int:
        """Strategies that are exactly level share a place."""
        return 1 + sum(share > self._shares[name] for share in self._shares.values())

    def difference(self, one: str, other: str) -> Estimate:
        """Of two shares. The games of the two are partly the same, and all on the same cards."""
        value, buckets = self._shares[one] - self._shares[other], min(self._pairs, BUCKETS)
        if buckets < 2:
            return Estimate(value, -1.0, 1.0)
        errors = (self._errors[one] - self._errors[other]) * math.sqrt(buckets / (buckets - 1))
        least = doubt(errors) * unseen_share(self._pairs, self._alpha) * (1 + abs(value))
        variance = float(np.square(errors).sum())
        estimate = around(value, variance, buckets - 1, at_least=least, alpha=self._alpha)
        return estimate.clipped(-1.0, 1.0)


def gauntlet_among(pairings: Sequence[tuple[str, str]]) -> str | None:
    """The first strategy, if it has several opponents and these have not met each other."""
    firsts = {a for a, _ in pairings}
    return firsts.pop() if len(pairings) > 1 and len(firsts) == 1 else None
