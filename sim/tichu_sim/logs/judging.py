"""Judge parcels of logged deals, and give the outcome as arrays that compiled code can read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.rules import Rules
from tichu_sim.logs.log_files import Parcel
from tichu_sim.logs.replayer import STATUSES as STATUSES, replay_deal
from tichu_sim.logs.tch_reading import parse_deal

_DEAL_BYTES = np.dtype((np.void, state.DEAL.itemsize))


@dataclass(frozen=True)
class JudgedDeals:
    """Every field has an item for each deal, in the order of the logs."""

    files: list[str]
    numbers: NDArray[np.int64]  # from 1 in each file
    statuses: NDArray[np.int8]  # indices into STATUSES
    names: list[list[str]]  # by seat; empty where the log gives none
    deals: NDArray[Any]
    """`state.DEAL` records, as far as the play was legal; all zero if it never began."""

    @property
    def is_finished(self) -> NDArray[np.bool_]:
        """Which deals are legal and whole. Their `score` is right, whatever the log says."""
        return self.statuses <= STATUSES.index("score_differs")


def judge_parcels(parcels: Iterable[Parcel], rules: Rules | None = None) -> JudgedDeals:
    """Judge by `rules`, else by those that a deal's log states, else by the official ones."""
    texts = [(text, parcel.file) for parcel in parcels for text in parcel.texts]
    deals, statuses, names = np.zeros(len(texts), state.DEAL), np.zeros(len(texts), np.int8), []
    as_bytes = deals.view(_DEAL_BYTES)  # NumPy would copy a record field by field
    for index, (text, file) in enumerate(texts):
        replayed = replay_deal(parse_deal(text, file), rules)
        statuses[index] = STATUSES.index(replayed.status)
        names.append(replayed.names)
        if replayed.final is not None:
            as_bytes[index] = replayed.final.tobytes()
    numbers = np.array([text.number for text, _ in texts], np.int64)
    return JudgedDeals([file for _, file in texts], numbers, statuses, names, deals)
