"""The review of a game as a kind of run, and its results."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.position import DealRecord
from tichu_sim.records.named_deal import record_from_json
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.faults import FaultRecord
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.runs.settings import Settings
from tichu_sim.studies.playouts.sampling import seed_for
from tichu_sim.studies.review.deal_pages import write_deal_pages
from tichu_sim.studies.review.jobs import ReviewJob
from tichu_sim.studies.review.page import COLUMNS, DTYPES, flat_rows, page
from tichu_sim.studies.review.reading import read_deals
from tichu_sim.studies.review.settings import ReviewSettings
from tichu_sim.studies.review.summary import Judged, Summary, gravity, summarize
from tichu_sim.workers.jobs import Fault, Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame


class Review(RunResult[Summary]):
    """`summary` is what `tichu-sim review --json` prints; docs/review.md describes it."""

    @cached_property
    def decisions(self) -> "DataFrame":
        """A row for each decision in which there was a choice, in the order of play."""
        return self._frame(flat_rows(self.summary), COLUMNS).astype(DTYPES)

    @property
    def mistakes(self) -> "DataFrame":
        """The decisions whose cost every strategy confirmed, the costliest first."""
        rows = self.summary["decisions"]
        found = (at for at, row in enumerate(rows) if row["mistake"])
        return self.decisions.iloc[sorted(found, key=lambda at: -gravity(rows[at]))]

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
        return read_deals(settings)

    @cached_property
    def records(self) -> dict[int, DealRecord]:
        with self.folder.reading():
            return {one["deal"]: record_from_json(one["record"]) for one in self.manifest["deals"]}

    def series(self) -> list[Series[bytes]]:
        with self.folder.reading():
            deals, advisers = self.manifest["deals"], self.settings.advisers
            return [self._series(deal, adviser) for deal in deals for adviser in advisers]

    def _series(self, deal: Mapping[str, Any], adviser: str) -> Series[bytes]:
        settings, number = self.settings, deal["deal"]
        spec, seed = settings.advisers[adviser].spec, seed_for(settings.seed, number)
        how = settings.deals, settings.least_cost, settings.uniform
        job = ReviewJob(spec, seed, self.records[number], tuple(deal["seats"]), *how)
        return Series(f"{adviser}deal-{number:03}", job, stop=deal["decisions"], step=1)

    def results(self) -> Review:
        """A decision counts once every adviser has judged it."""
        judged = []
        for deal in self.manifest["deals"]:
            first, *_ = opinions = [self._stored(deal, one) for one in self.settings.advisers]
            ready = (index for index in first if all(index in rows for rows in opinions))
            judged += [Judged(deal, [rows[index] for rows in opinions]) for index in ready]
        return Review(self.path, summarize(judged, self.settings, self.status(), self.manifest))

    def _stored(self, deal: Mapping[str, Any], adviser: str) -> dict[int, Any]:
        return {
            index: row
            for chunk in self.store.read(self._series(deal, adviser))
            for index, row in enumerate(json.loads(chunk.value), chunk.first)
        }

    def write_files(self, results: Review, pool: Pool | None) -> None:
        write_deal_pages(self.path, results.summary, self.records)

    def locate(self, fault: Fault, record: FaultRecord) -> str:
        record["deal"] = int(fault.series.rpartition("-")[2])
        return f"in deal {record['deal']} of {self.manifest['log']}"

    def repeating(self, fault: FaultRecord) -> Settings:
        settings = self.settings.up_to(fault.get("name"))
        if fault.get("deal") is None:
            return settings
        return replace(settings, deal=fault["deal"], limit=None)


review = driver.function_of(ReviewRun)
