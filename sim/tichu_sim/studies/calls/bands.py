"""Forks in bands of like chance, and the chance from which a call begins to pay.

What a made call wins and a failed one loses is not the same for all hands: the stronger a hand, the
more it would have earned by declining. So the worth of calling is measured in each band, and the
chance needed is where a parabola through the bands crosses zero.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tichu_sim.stats.estimates import Estimate, critical_value
from tichu_sim.studies.calls.design import Columns
from tichu_sim.studies.calls.table_rule import Chances

BATCHES = 20
FEWEST_DEALS = 10 * BATCHES
_BANDS = range(1, 9)  # tenths of fitted chance: from 10% to 90%
_MOST_IN_A_BAND = 120_000
_KEPT = ("made", "weight", "gain", "score_called", "score_uncalled")
_STEPS = 2001
_WIDEST_USEFUL = 0.5


def sort_into_bands(chunks: Iterable[Columns], chances: Chances) -> list[Columns]:
    """The first so many forks of each band that has enough, the partner not having called."""
    parts: dict[int, list[Columns]] = {band: [] for band in _BANDS}
    room = dict.fromkeys(_BANDS, _MOST_IN_A_BAND)
    for rows in chunks:
        bands = np.where(rows["partner_called"], -1, np.floor(10 * chances.of(rows)))
        for band in _BANDS:
            chosen = np.flatnonzero(bands == band)[: room[band]]
            room[band] -= len(chosen)
            parts[band].append({name: rows[name][chosen] for name in _KEPT})
    return [
        {name: np.concatenate([part[name] for part in parts[band]]) for name in _KEPT}
        for band in _BANDS
        if _MOST_IN_A_BAND - room[band] >= FEWEST_DEALS
    ]


def batch_of(band: Columns, batch: int) -> Columns:
    return {name: column[batch::BATCHES] for name, column in band.items()}


def break_even(bands: Sequence[Columns]) -> Estimate | None:
    """The chance from which a call gains points."""
    gains = [[_mean(batch_of(band, batch), "gain") for band in bands] for batch in range(BATCHES)]
    return chance_needed(bands, np.array(gains))


def chance_needed(bands: Sequence[Columns], worths: NDArray[np.float64]) -> Estimate | None:
    """From the worth of calling by batch and band; None where that tells too little.

    The interval holds the chances at which the worth cannot be told from zero. The value is 1 if no
    band pays and 0 if all do, for nothing is known beyond the bands.
    """
    if len(bands) < 3:
        return None
    chances = np.array([_mean(band, "made") for band in bands])
    steps = np.linspace(chances.min(), chances.max(), _STEPS)
    trust = np.sqrt([len(band["made"]) for band in bands])
    terms = min(len(bands) - 1, 3)
    fits = np.linalg.lstsq(np.vander(chances, terms) * trust[:, None], (worths * trust).T)[0]
    curves = np.vander(steps, terms) @ fits
    worth = curves.mean(axis=1)
    reach = critical_value(BATCHES - 1) * curves.std(axis=1, ddof=1) / np.sqrt(BATCHES)
    first_to_pay = int(np.argmin(np.concatenate([[0], worth.cumsum()])))
    value = 0.0 if first_to_pay == 0 else 1.0 if first_to_pay == _STEPS else steps[first_to_pay]
    low = steps[(worth + reach < 0) & (steps < value)].max(initial=0.0)
    high = steps[(worth - reach > 0) & (steps >= value)].min(initial=1.0)
    if high - low > _WIDEST_USEFUL:
        return None
    return Estimate(*np.round([value, low, high], 4).tolist())


def _mean(forks: Columns, name: str) -> float:
    return float(np.average(forks[name], weights=forks["weight"]))
