"""The deals of one log, for whatever takes a deal by its number."""

from collections.abc import Iterator
from pathlib import Path

from tichu_sim.errors import InputError
from tichu_sim.logs.log_files import Unread, read_logs
from tichu_sim.logs.logged_deal import LoggedDeal
from tichu_sim.text import counted, printable


def deals_of(path: Path) -> Iterator[LoggedDeal]:
    """Deals are numbered within a log, so a folder or an archive must hold just one.

    A log inside an archive is named as `replay` names it: games.zip/2019/1.tch.
    """
    archive = next((parent for parent in path.parents if parent.is_file()), None)
    log = None
    for found in read_logs(archive or path):
        if archive and found.file != str(path):
            continue
        if isinstance(found, Unread):
            raise InputError(printable(found.message))
        if log not in (None, found.file):
            raise InputError(printable(f"{path}: holds several logs. Name one, such as {log}."))
        log = found.file
        if isinstance(found, LoggedDeal):
            yield found
    if archive and log is None:
        raise InputError(f"{archive}: holds no log {str(path.relative_to(archive))!r}.")


def numbered_deal(path: Path, number: int) -> LoggedDeal:
    wanted, count = None, 0
    for deal in deals_of(path):
        count, wanted = deal.number, deal if deal.number == number else wanted
        if wanted and deal.file == str(path):  # no other log can follow
            break
    if wanted is None:
        span = f", numbered from 1 to {count:,}" if count else ""
        raise InputError(f"{path}: has no deal {number}. It holds {counted(count, 'deal')}{span}.")
    return wanted
