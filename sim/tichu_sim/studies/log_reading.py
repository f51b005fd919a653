"""Work through logs for a command, here or on its workers, and say which deals were left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from tichu_sim.files import PathArgument
from tichu_sim.logs.log_files import EmptyLog, Parcel, Unread, cut_logs
from tichu_sim.logs.spreading import Work, map_parcels
from tichu_sim.reports.page import Alert
from tichu_sim.runs.driver import pool_for
from tichu_sim.runs.settings import Settings, read_settings
from tichu_sim.text import counted
from tichu_sim.workers.counter import deal_counter
from tichu_sim.workers.jobs import T


class _Place(Settings):
    PLAYS_HERE = True


def map_logs(
    work: Work[T],
    logs: PathArgument | Iterable[PathArgument],
    workers: int | None,
    address: str | None,
    *,
    progress: bool,
) -> Iterator[T | Unread | EmptyLog]:
    """As `map_parcels`, in this process unless `workers` or an `address` is given."""
    place = read_settings(_Place, None, {"workers": workers, "address": address})
    with pool_for(place, False) as pool, deal_counter("Replayed", is_shown=progress) as add_deals:
        for found in map_parcels(pool, partial(_counting, work), cut_logs(logs)):
            if isinstance(found, Unread | EmptyLog):
                yield found
            else:
                add_deals(found[0])
                yield found[1]


def _counting(work: Work[T], parcels: Sequence[Parcel]) -> tuple[int, T]:
    return sum(len(parcel.texts) for parcel in parcels), work(parcels)


def left_out_alert(logs: Mapping[str, Any] | None) -> Alert | None:
    """From a summary's `logs`."""
    if not logs or not logs["illegal"] + logs["incomplete"] + logs["unread"]:
        return None
    return Alert(
        f"Left out of the logs: {counted(logs['illegal'], 'illegal deal')}, "
        f"{logs['incomplete']:,} incomplete, {counted(logs['unread'], 'unreadable file')}. "
        "`tichu-sim replay` lists them."
    )
