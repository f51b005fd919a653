"""The calls in a user's own logs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import keys
from tichu_sim.engine.cards import ACE, DRAGON, PHOENIX, cards_of_rank
from tichu_sim.engine.rows import GRAND_CALL
from tichu_sim.engine.state import SEATS
from tichu_sim.errors import InputError
from tichu_sim.logs.judging import STATUSES, judge_parcels
from tichu_sim.logs.log_files import EmptyLog, Parcel, Unread
from tichu_sim.studies.calls.design import GROUPS
from tichu_sim.studies.calls.settings import CallSettings, Moment
from tichu_sim.studies.log_reading import map_logs
from tichu_sim.text import notice

_EIGHT_CARDS, _BEFORE_EXCHANGE, _FIRST_TURN, _NEVER = range(4)  # as `Moment` lists them


def count_logged_calls(settings: CallSettings, *, progress: bool) -> Mapping[str, Any]:
    """By group: the hands that could have called at the study's moment, did, and made it."""
    groups = np.zeros((len(GROUPS), 3), np.int64)
    seen: Counter[str] = Counter()
    work, logs = partial(_count, moment=settings.moment), settings.logs or ()
    for found in map_logs(work, logs, settings.workers, settings.address, progress=progress):
        if isinstance(found, Unread):
            notice(found.message)
            seen["unread"] += 1
        elif not isinstance(found, EmptyLog):
            seen += found[0]
            groups += found[1]
    if not (deals := seen["ok"] + seen["score_differs"]):
        raise InputError("the logs hold no finished, legal deal. `tichu-sim replay` says why.")
    counts = {name: seen[name] for name in ("illegal", "incomplete", "unread")}
    return {"deals": deals, **counts, "groups": groups.tolist()}


def _count(parcels: Sequence[Parcel], moment: Moment) -> tuple[Counter[str], NDArray[np.int64]]:
    judged, when = judge_parcels(parcels), get_args(Moment).index(moment)
    deals = judged.deals[judged.is_finished]
    now = deals["table"]["now"]
    hands = (deals["first_eight"], deals["dealt"], deals["hands"] | now["played"])[when]
    aces = np.bitwise_count(hands & cards_of_rank(ACE))
    group = 4 * aces + 2 * (hands & PHOENIX != 0) + (hands & DRAGON != 0)  # the order of GROUPS
    called_at = _moments_of_calls(deals)
    made = (called_at == when) & _would_make_call(deals, when)
    counts = [
        np.bincount(group[seats], minlength=len(GROUPS))
        for seats in (called_at >= when, called_at == when, made)
    ]
    return Counter(STATUSES[status] for status in judged.statuses), np.stack(counts, axis=1)


def _moments_of_calls(deals: NDArray[Any]) -> NDArray[np.int64]:
    calls = deals["table"]["now"]["calls"]
    moments = np.select([calls == GRAND_CALL, calls != 0], [_EIGHT_CARDS, _FIRST_TURN], _NEVER)
    opening = deals["table"]["events"][:, :SEATS]  # nothing but calls comes before the exchange
    is_early = np.cumsum(opening["key"] == keys.make_key(keys.EXCHANGED, 0, 0), axis=1) == 0
    deal, event = np.nonzero(is_early & (opening["key"] == keys.make_key(keys.TICHU_CALLED, 0, 0)))
    moments[deal, opening["seat"][deal, event]] = _BEFORE_EXCHANGE
    return moments


def _would_make_call(deals: NDArray[Any], when: int) -> NDArray[np.bool_]:
    places = deals["table"]["now"]["places"]
    places = np.where(places == 0, SEATS, places)
    is_lenient = deals["table"]["rules"]["tichu_before_partner"] & (when != _EIGHT_CARDS)
    return np.where(is_lenient[:, None], places < np.roll(places, 2, axis=1), places == 1)
