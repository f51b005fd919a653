"""What people do: the published figures.

The figures are from fabianvdW/tichu-essentials, an analysis of 21 million BrettspielWelt deals.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tichu_sim.stats.estimates import ALPHA, Estimate, critical_value
from tichu_sim.studies.calls.design import Columns

# Grand Tichu made, for the first sixteen of GROUPS: neither, Dragon, Phoenix, both.
GRAND_SUCCESS = (
    *(0.367, 0.557, 0.565, 0.755),
    *(0.430, 0.632, 0.642, 0.803),
    *(0.513, 0.700, 0.703, 0.837),
    *(0.589, 0.753, 0.745, 0.859),
)
# In hundredths, so that a sum of exactly 3 is not lost to rounding.
_THUMB = {"aces": 100, "dragon": 200, "phoenix": 190, "kings": 5, "mahjong": 1, "dog": 1}
_THUMB_NEEDS = 300
_REDRAWS = 4000
# Noise drags a correlation towards 0, and beyond these limits its interval misses too often. The
# first limit holds where luck spreads a few deals' groups so far apart that they pass the second.
_LARGEST_ERROR = 0.06  # the root mean square of the groups' standard errors
_MOST_NOISE = 0.15  # as a share of the variance between the groups


def rule_of_thumb(hands: Columns) -> NDArray[np.bool_]:
    """Whether the known rule calls Grand Tichu."""
    counts = [points * hands[name].astype(np.int64) for name, points in _THUMB.items()]
    return np.sum(counts, axis=0) >= _THUMB_NEEDS


def correlation_with_people(successes: Sequence[Estimate | None]) -> Estimate | None:
    """Pearson's, over the published groups; None if they are measured too roughly for that.

    The interval redraws each group within its error.
    """
    known = [one for one in successes[: len(GRAND_SUCCESS)] if one is not None]
    values = np.array([one.value for one in known])
    if len(known) < len(GRAND_SUCCESS) or not np.ptp(values):
        return None
    errors = np.array([one.half_width for one in known]) / critical_value()
    if np.square(errors).mean() > min(_LARGEST_ERROR**2, _MOST_NOISE * values.var(ddof=1)):
        return None
    redrawn = np.random.default_rng(0).normal(values, errors, (_REDRAWS, len(values)))
    value, others = _pearson(values), _pearson(redrawn)
    # Noise lowers a correlation, so the truth tends to lie above the value, as that lies above the
    # redrawn ones: reach as far each way as they stray.
    reach = float(np.quantile(np.abs(others - value), 1 - ALPHA))
    return Estimate(*np.clip([value, value - reach, value + reach], -1.0, 1.0).tolist())


def _pearson(successes: NDArray[np.float64]) -> NDArray[np.float64]:
    """The correlation of each row with people's."""
    theirs = (np.array(GRAND_SUCCESS) - np.mean(GRAND_SUCCESS)) / np.std(GRAND_SUCCESS)
    return successes @ theirs / (len(theirs) * successes.std(axis=-1))
