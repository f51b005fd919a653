"""Replay BrettspielWelt logs on the engine."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

from tichu_sim.engine.rules import RulesLike, resolve_rules
from tichu_sim.errors import InputError
from tichu_sim.formats.log_files import EmptyLog, PathLike, Unread, read_logs
from tichu_sim.formats.logged_deal import LoggedDeal
from tichu_sim.formats.replayer import ReplayedDeal, Status, replay_deal
from tichu_sim.formats.tally import tally
from tichu_sim.reports.text import printable

if TYPE_CHECKING:
    from pandas import DataFrame

STATUSES = list(get_args(Status))


@dataclass(frozen=True, repr=False)
class ReplayResults:
    """What became of each logged deal. `summary` is what `tichu-sim replay --json` prints."""

    summary: dict[str, Any]

    @cached_property
    def deals(self) -> "DataFrame":
        """A row for each deal. Team a holds seats 0 and 2; docs/logs.md describes the columns."""
        import pandas as pd

        rows = [
            (
                *(printable(deal["file"]), deal["deal"], deal["status"]),
                *(deal["score"] or (None, None)),
                *(deal["logged"] or (None, None)),
                *(deal["line"], deal["reason"]),
            )
            for deal in self.summary["deals"]
        ]
        kinds: dict[str, Any] = {
            **{"file": "category", "deal": "int64", "status": pd.CategoricalDtype(STATUSES)},
            **dict.fromkeys(("score_a", "score_b", "logged_a", "logged_b"), "Int64"),
            **{"line": "int64", "reason": "string"},
        }
        return pd.DataFrame(rows, columns=list(kinds), dtype=object).astype(kinds)

    def __repr__(self) -> str:
        counts = self.summary["counts"].items()
        return f"<ReplayResults: {', '.join(f'{n:,} {status}' for status, n in counts)}>"


def replay(
    logs: PathLike | Iterable[PathLike], *, rules: RulesLike | None = None, progress: bool = True
) -> ReplayResults:
    """Check every deal in these files, folders and archives against the rules, and score it.

    Without `rules`, a deal is judged by the house rules that `export` noted above it, or else by
    the official ones. A file that cannot be read is listed in the summary's "unread"; only if
    nothing at all can be read is that an InputError.
    """
    deals, unread, empty = [], [], []
    restarts = 0
    for found in replay_each(logs, rules, progress=progress):
        if isinstance(found, Unread):
            unread.append(found._asdict())
        elif isinstance(found, EmptyLog):
            empty.append(found.file)
        else:
            deals.append(_as_json(found))
            restarts += found.logged.restarts
    if unread and not deals:
        others = f" Nor can {len(unread) - 1:,} more be read." if unread[1:] else ""
        raise InputError(unread[0]["message"] + others)
    counts = Counter(deal["status"] for deal in deals)
    return ReplayResults(
        {
            "deals": deals,
            "counts": {status: counts[status] for status in STATUSES},
            "restarts": restarts,
            "unread": unread,
            "empty": empty,
        }
    )


def replay_each(
    logs: PathLike | Iterable[PathLike], rules: RulesLike | None = None, *, progress: bool = False
) -> Iterator[ReplayedDeal | Unread | EmptyLog]:
    """The logs' deals one at a time, each with its record and its players' names."""
    house_rules = None if rules is None else resolve_rules(rules)
    with tally("Replayed", is_shown=progress) as count_one:
        for found in read_logs(logs):
            if isinstance(found, LoggedDeal):
                yield replay_deal(found, house_rules)
                count_one()
            else:
                yield found


def _as_json(deal: ReplayedDeal) -> dict[str, Any]:
    logged = deal.logged
    return {
        "file": logged.file,
        "deal": logged.number,
        "status": deal.status,
        "score": deal.score and list(deal.score),
        "logged": logged.score and list(logged.score),
        "line": deal.flaw.line if deal.flaw else logged.line,
        "reason": deal.flaw and deal.flaw.reason,
    }
