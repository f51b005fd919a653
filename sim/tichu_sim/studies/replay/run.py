"""Replay BrettspielWelt logs on the engine."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from tichu_sim.engine.rules import Rules, RulesLike, resolve_rules
from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.logs.log_files import EmptyLog, Parcel, Unread, read_logs
from tichu_sim.logs.logged_deal import LoggedDeal
from tichu_sim.logs.replayer import STATUSES, ReplayedDeal, replay_deal
from tichu_sim.reports.csv_files import flatten
from tichu_sim.reports.page import Page
from tichu_sim.runs.entries import EntryLike
from tichu_sim.runs.result import Result
from tichu_sim.studies.log_reading import map_logs
from tichu_sim.studies.replay.page import KINDS_OF_PLAY, Summary, page
from tichu_sim.text import printable
from tichu_sim.workers.counter import deal_counter

if TYPE_CHECKING:
    from pandas import DataFrame


class ReplayResults(Result[Summary]):
    """What became of each logged deal. `summary` is what `tichu-sim replay --json` prints."""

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
            **{"file": "category", "deal": "int64", "status": pd.CategoricalDtype([*STATUSES])},
            **dict.fromkeys(("score_a", "score_b", "logged_a", "logged_b"), "Int64"),
            **{"line": "int64", "reason": "string"},
        }
        return pd.DataFrame(rows, columns=list(kinds), dtype=object).astype(kinds)

    @property
    def agreement(self) -> "DataFrame":
        """A row for each strategy that was asked, with intervals in `_low` and `_high`."""
        shares = [f"{kind}_agreed" for kind in KINDS_OF_PLAY]
        estimates = list(flatten(dict.fromkeys(shares), shares))
        rows = [
            row | flatten(row, shares) | {"fault_reason": row["fault"] and row["fault"]["reason"]}
            for row in self.summary["agreement"]
        ]
        frame = self._frame(rows, ["name", *KINDS_OF_PLAY, *estimates, "fault_reason"])
        return frame.astype(dict.fromkeys(estimates, "float64"))

    def _page(self) -> Page:
        return page(self.summary)

    def _has_failed(self) -> bool:
        has_fault = any(row["fault"] for row in self.summary["agreement"])
        return has_fault or bool(self.summary["counts"]["illegal"] or self.summary["unread"])

    def _topic(self) -> str:
        return ": " + ", ".join(f"{n:,} {status}" for status, n in self.summary["counts"].items())


def replay(
    logs: PathArgument | Iterable[PathArgument],
    *,
    rules: RulesLike | None = None,
    strategies: Sequence[EntryLike] | None = None,
    seed: int | None = None,
    workers: int | None = None,
    address: str | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> ReplayResults:
    """Check every deal in these files, folders and archives against the rules, and score it.

    Without `rules`, a deal is judged by the house rules that `export` noted above it, or else by
    the official ones. A file that cannot be read is listed in the summary's "unread"; only if
    nothing at all can be read is that an InputError.

    Each of the `strategies` is asked for its play at every turn that had a choice. The result's
    `agreement` counts the matches. All runs in this process unless `workers` or an `address` is
    given.
    """
    ledger, agreement = _Ledger(), []
    if strategies is None:
        work = partial(_replay_parcels, rules=None if rules is None else resolve_rules(rules))
        for found in map_logs(work, logs, workers, address, progress=progress):
            ledger.note(found)
    else:
        from tichu_sim.studies.replay.agreement import measure_agreement

        deals = ledger.noting(replay_each(logs, rules, progress=progress))
        options = {"strategies": strategies, "seed": seed, "time_limit": time_limit}
        agreement = measure_agreement(deals, options | {"workers": workers, "address": address})
    return ReplayResults(ledger.summary(agreement))


class _Entries(NamedTuple):
    """What the summary needs of some deals."""

    deals: list[dict[str, Any]]
    restarts: int

    @classmethod
    def of(cls, deals: Iterable[ReplayedDeal]) -> Self:
        rows = [(_as_json(deal), deal.logged.restarts) for deal in deals]
        return cls([row for row, _ in rows], sum(restarts for _, restarts in rows))


def _replay_parcels(parcels: Sequence[Parcel], rules: Rules | None) -> _Entries:
    return _Entries.of(replay_deal(deal, rules) for parcel in parcels for deal in parcel.deals())


class _Ledger:
    """Keeps what the summary needs of the logs as they stream past."""

    def __init__(self) -> None:
        self._deals: list[dict[str, Any]] = []
        self._unread: list[dict[str, str]] = []
        self._empty: list[str] = []
        self._restarts = 0

    def note(self, found: _Entries | Unread | EmptyLog) -> None:
        if isinstance(found, Unread):
            self._unread.append(found._asdict())
        elif isinstance(found, EmptyLog):
            self._empty.append(found.file)
        else:
            self._deals += found.deals
            self._restarts += found.restarts

    def noting(self, logs: Iterable[ReplayedDeal | Unread | EmptyLog]) -> Iterator[ReplayedDeal]:
        for found in logs:
            if isinstance(found, ReplayedDeal):
                self.note(_Entries.of([found]))
                yield found
            else:
                self.note(found)

    def summary(self, agreement: list[dict[str, Any]]) -> Summary:
        unread = self._unread
        if unread and not self._deals:
            others = f" Nor can {len(unread) - 1:,} more be read." if unread[1:] else ""
            raise InputError(unread[0]["message"] + others)
        counts = Counter(deal["status"] for deal in self._deals)
        return {
            "deals": self._deals,
            "counts": {status: counts[status] for status in STATUSES},
            "restarts": self._restarts,
            "unread": unread,
            "empty": self._empty,
            "agreement": agreement,
        }


def replay_each(
    logs: PathArgument | Iterable[PathArgument],
    rules: RulesLike | None = None,
    *,
    progress: bool = False,
) -> Iterator[ReplayedDeal | Unread | EmptyLog]:
    """The logs' deals one at a time, each with its record and its players' names."""
    house_rules = None if rules is None else resolve_rules(rules)
    with deal_counter("Replayed", is_shown=progress) as add_deals:
        for found in read_logs(logs):
            if isinstance(found, LoggedDeal):
                yield replay_deal(found, house_rules)
                add_deals(1)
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
