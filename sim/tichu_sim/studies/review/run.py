"""The review of a logged game as a kind of run, and its results."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.logs.logged_deal import LoggedDeal
from tichu_sim.logs.one_log import deals_of, numbered_deal
from tichu_sim.logs.replayer import replay_deal
from tichu_sim.records.named_deal import record_from_json
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.faults import FaultRecord
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.runs.settings import Settings
from tichu_sim.studies.playouts.sampling import seed_for
from tichu_sim.studies.review.findings import COLUMNS, Summary, flat_rows, page, summarize
from tichu_sim.studies.review.jobs import ReviewJob, decisions
from tichu_sim.studies.review.settings import ReviewSettings
from tichu_sim.workers.jobs import Fault, Series

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_DEALS = 200


class Review(RunResult[Summary]):
    """`summary` is what `tichu-sim review --json` prints; docs/analysis.md describes it."""

    @cached_property
    def decisions(self) -> "DataFrame":
        """A row for each decision in which there was a choice, in the order of play."""
        kinds = dict.fromkeys(("cost", "cost_low", "cost_high"), "float64")
        return self._frame(flat_rows(self.summary), COLUMNS).astype(kinds | {"mistake": "bool"})

    @property
    def mistakes(self) -> "DataFrame":
        """The decisions whose cost was confirmed, the costliest first."""
        return self.decisions[self.decisions["mistake"]].sort_values("cost", ascending=False)

    def _page(self) -> Page:
        return page(self.summary)

    def _has_failed(self) -> bool:
        statuses = [one["status"] for one in self.summary["skipped"]]
        return super()._has_failed() or "illegal" in statuses

    def _topic(self) -> str:
        return f" of {len(self.summary['decisions']):,} decisions in {self.folder}"


class ReviewRun(Run[ReviewSettings]):
    SETTINGS = ReviewSettings
    CHUNK_SUFFIX = ".json"

    @classmethod
    def read_inputs(cls, settings: ReviewSettings, progress: bool) -> dict[str, Any]:
        log = Path(settings.log or "").expanduser()
        return {"log": log.name} | _read_game(log, settings)

    def series(self) -> list[Series[bytes]]:
        def of(deal: Mapping[str, Any]) -> Series[bytes]:
            seed, seats = seed_for(settings.seed, deal["deal"]), tuple(deal["seats"])
            job = ReviewJob(spec, seed, record_from_json(deal["record"]), seats, settings.deals)
            return Series(f"deal-{deal['deal']:03}", job, stop=deal["decisions"], step=1)

        settings, spec = self.settings, self.settings.strategy.spec
        with self.folder.reading():
            return [of(deal) for deal in self.manifest["deals"]]

    def results(self) -> Review:
        judged = [
            {"deal": deal["deal"], "player": deal["names"][row["seat"]], **row}
            for series, deal in zip(self.series(), self.manifest["deals"], strict=True)
            for chunk in self.store.read(series)
            for row in json.loads(chunk.value)
        ]
        log, skipped = self.manifest["log"], self.manifest["skipped"]
        return Review(self.path, summarize(judged, self.settings, self.status(), log, skipped))

    def locate(self, fault: Fault, record: FaultRecord) -> str:
        record["deal"] = int(fault.series.removeprefix("deal-"))
        return f"in deal {record['deal']} of {self.manifest['log']}"

    def repeating(self, fault: FaultRecord) -> Settings:
        return replace(self.settings, deal=fault.get("deal") or self.settings.deal)


review = driver.function_of(ReviewRun)


def _read_game(log: Path, settings: ReviewSettings) -> dict[str, Any]:
    """The deals themselves go into the manifest, so that the run does not depend on the log."""
    deals, skipped, everyone = [], [], set()
    for logged in _logged_deals(log, settings.deal):
        replayed, wanted = replay_deal(logged, settings.rules), settings.player
        if replayed.record is None or replayed.status == "illegal":
            reason = replayed.flaw.reason if replayed.flaw else replayed.status
            skipped.append({"deal": logged.number, "status": replayed.status, "reason": reason})
            continue
        names = _told_apart(replayed.names)
        everyone.update(names)
        seats = [
            seat
            for seat, both in enumerate(zip(names, replayed.names, strict=True))
            if not wanted or wanted.casefold() in map(str.casefold, both)
        ]
        count = len(decisions(replayed.record, tuple(seats)))
        facts = {"deal": logged.number, "names": names, "seats": seats, "decisions": count}
        deals += [facts | {"record": asdict(replayed.record)}] if seats else []
    if not everyone:
        raise InputError(f"{log}: no deal can be reviewed: {skipped[0]['reason']}")
    if not deals:
        hint = did_you_mean(str(settings.player), sorted(everyone))
        raise InputError(f"{log}: has no player {settings.player!r}. {hint}")
    return {"deals": deals, "skipped": skipped}


def _told_apart(names: list[str]) -> list[str]:
    """A name that several seats share, or none at all, is completed by the seat's number."""
    told = [f"{name} (seat {s})" if names.count(name) > 1 else name for s, name in enumerate(names)]
    return [told[seat] if name else f"seat {seat}" for seat, name in enumerate(names)]


def _logged_deals(log: Path, number: int | None) -> list[LoggedDeal]:
    if number is not None:
        return [numbered_deal(log, number)]
    deals = list(islice(deals_of(log), MAX_DEALS + 1))
    if not deals:
        raise InputError(f"{log}: holds no deals.")
    if len(deals) > MAX_DEALS:
        raise InputError(f"{log}: has more than the limit of {MAX_DEALS} deals. Choose one deal.")
    return deals
