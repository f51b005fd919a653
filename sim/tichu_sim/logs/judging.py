"""Judge parcels of logged deals, and give the outcome as arrays that compiled code can read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine import state
from tichu_sim.engine.position import Position
from tichu_sim.engine.rules import Rules
from tichu_sim.logs.log_files import Parcel
from tichu_sim.logs.replayer import Status, replay_deal

STATUSES: tuple[Status, ...] = get_args(Status)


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
    replayed = [replay_deal(logged, rules) for parcel in parcels for logged in parcel.deals()]
    deals = np.zeros(len(replayed), state.DEAL)
    for index, one in enumerate(replayed):
        if one.record:
            position = Position(one.record)
            for position, _ in one.record.steps():  # noqa: B007
                pass
            deals[index] = position.deal
    return JudgedDeals(
        [one.logged.file for one in replayed],
        np.array([one.logged.number for one in replayed], np.int64),
        np.array([STATUSES.index(one.status) for one in replayed], np.int8),
        [one.names for one in replayed],
        deals,
    )
