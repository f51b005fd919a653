"""What people do: the published figures, and the calls in a user's own logs.

The figures are from fabianvdW/tichu-essentials, an analysis of 21 million BrettspielWelt deals.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.stats.estimates import ALPHA, Estimate, critical_value
from tichu_sim.studies.calls.design import GROUPS, Columns
from tichu_sim.studies.calls.settings import Moment
from tichu_sim.workers.progress import notice

if TYPE_CHECKING:
    from tichu_sim.engine.position import DealRecord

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


def count_logged_calls(
    logs: PathArgument | Iterable[PathArgument], moment: Moment, *, progress: bool
) -> Mapping[str, Any]:
    """By group: the hands that could have called at this moment, those that did, and made it."""
    from tichu_sim.logs.log_files import Unread
    from tichu_sim.logs.replayer import ReplayedDeal
    from tichu_sim.studies.replay.run import replay_each

    groups = np.zeros((len(GROUPS), 3), np.int64)
    seen: Counter[str] = Counter()
    for found in replay_each(logs, progress=progress):
        if isinstance(found, Unread):
            notice(found.message)
            seen["unread"] += 1
        elif isinstance(found, ReplayedDeal):
            if found.status in ("ok", "score_differs") and found.record is not None:
                seen["deals"] += 1
                for group, called, made in _decisions(found.record, moment):
                    groups[group] += (1, called, called and made)
            else:
                seen[found.status] += 1
    if not seen["deals"]:
        raise InputError("the logs hold no finished, legal deal. `tichu-sim replay` says why.")
    counts = {name: seen[name] for name in ("deals", "illegal", "incomplete", "unread")}
    return counts | {"groups": groups.tolist()}


def _decisions(record: "DealRecord", moment: Moment) -> Iterator[tuple[int, bool, bool]]:
    """For each seat that had not called earlier: its group, its call, and whether it would hold."""
    from tichu_sim.engine.cards import ACE, DRAGON, PHOENIX, cards_of_rank

    exchanged = list(record.dealt)
    for giver, gifts in enumerate(record.gifts):
        for step, card in enumerate(gifts, 1):
            exchanged[giver] ^= card
            exchanged[(giver + step) % 4] ^= card
    held = {
        "eight_cards": record.first_eight,
        "before_exchange": record.dealt,
        "first_turn": tuple(exchanged),
    }
    calls, order = _calls_and_finishing_order(record, exchanged)
    earlier = list(held)[: list(held).index(moment)]
    needs_first = moment == "eight_cards" or record.rules.tichu_success == "first_out"
    for seat, hand in enumerate(held[moment]):
        if calls.get(seat) not in earlier:
            aces = (hand & cards_of_rank(ACE)).bit_count()
            group = GROUPS.index((aces, bool(hand & DRAGON), bool(hand & PHOENIX)))
            rivals = [one for one in order if needs_first or one % 2 == seat % 2]
            yield group, calls.get(seat) == moment, rivals[:1] == [seat]


def _calls_and_finishing_order(
    record: "DealRecord", exchanged: Sequence[int]
) -> tuple[dict[int, str], list[int]]:
    from tichu_sim.engine import keys

    calls, order, hands, tichu_moment = {}, [], list(exchanged), "before_exchange"
    for seat, cards, key in record.events:
        kind = keys.kind_of(key)
        if kind == keys.EXCHANGED:
            tichu_moment = "first_turn"
        elif kind in (keys.GRAND_CALLED, keys.TICHU_CALLED):
            calls[seat] = "eight_cards" if kind == keys.GRAND_CALLED else tichu_moment
        elif kind <= keys.BOMB and cards:
            hands[seat] ^= cards
            if not hands[seat]:
                order.append(seat)
    return calls, order
