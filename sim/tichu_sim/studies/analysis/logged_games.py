"""The deals of one log."""

from pathlib import Path

from tichu_sim.errors import InputError
from tichu_sim.formats.log_files import Unread, read_logs
from tichu_sim.formats.logged_deal import LoggedDeal


def logged_deals(log: Path, number: int | None, *, most: int) -> list[LoggedDeal]:
    """The deal of this number, or all of them if there are no more than `most`."""
    deals: list[LoggedDeal] = []
    file, last = None, 0
    for found in read_logs(log):
        if isinstance(found, Unread):
            raise InputError(found.message)
        if isinstance(found, LoggedDeal):
            if file not in (None, found.file):
                raise InputError(f"{log}: holds several logs. Name one, such as {file}.")
            file, last = found.file, found.number
            if number in (None, found.number) and len(deals) <= most:
                deals.append(found)
    if not last:
        raise InputError(f"{log}: holds no deals.")
    if not deals:
        raise InputError(f"{log}: has no deal {number}. They are numbered from 1 to {last:,}.")
    if len(deals) > most:
        raise InputError(f"{log}: has {last:,} deals, and the limit is {most}. Choose one deal.")
    return deals
