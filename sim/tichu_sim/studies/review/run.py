"""The review of a game as a kind of run, and its results."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tichu_sim.engine.position import DealRecord
from tichu_sim.records.named_deal import record_from_json
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.faults import FaultRecord
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.runs.settings import Settings
from tichu_sim.studies.playouts.sampling import NO_LATER_DEALS, LaterDealsJob, seed_for
from tichu_sim.studies.review.deal_pages import write_deal_pages
from tichu_sim.studies.review.jobs import ReviewJob
from tichu_sim.studies.review.page import COLUMNS, KINDS, flat_rows, page
from tichu_sim.studies.review.reading import read_deals
from tichu_sim.studies.review.settings import ReviewSettings
from tichu_sim.studies.review.summary import Judged, Summary, summarize
from tichu_sim.workers.jobs import Fault, Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame

LATER_DEALS = 4000  # from whose scores the rest of a game is drawn


class Review(RunResult[Summary]):
    """`summary` is what `tichu-sim review --json` prints; docs/review.md describes it."""

    @cached_property
    def decisions(self) -> "DataFrame":
        """A row for each decision in which there was a choice, in the order of play."""
        return self._frame(flat_rows(self.summary), list(COLUMNS)).astype(KINDS)

    @property
    def mistakes(self) -> "DataFrame":
        """The decisions whose cost every strategy confirmed, the costliest first."""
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
        return read_deals(settings)

    @cached_property
    def records(self) -> dict[int, DealRecord]:
        with self.folder.reading():
            return {one["deal"]: record_from_json(one["record"]) for one in self.manifest["deals"]}

    def series(self) -> list[Series[bytes]]:
        return self._all_series(dict.fromkeys(self.settings.advisers, NO_LATER_DEALS))

    def _all_series(self, later_deals: Mapping[str, Any]) -> list[Series[bytes]]:
        with self.folder.reading():
            return [
                self._series(deal, adviser, scores)
                for deal in self.manifest["deals"]
                for adviser, scores in later_deals.items()
            ]

    def _series(self, deal: Mapping[str, Any], adviser: str, later_deals: Any) -> Series[bytes]:
        settings, number = self.settings, deal["deal"]
        spec, seed = settings.advisers[adviser].spec, seed_for(settings.seed, number)
        record, seats = self.records[number], tuple(deal["seats"])
        job = ReviewJob(
            spec,
            seed,
            record,
            seats,
            settings.deals,
            settings.least_cost,
            settings.uniform,
            later_deals,
        )
        return Series(f"{adviser}deal-{number:03}", job, stop=deal["decisions"], step=1)

    def play(self, pool: Pool) -> None:
        """The later deals are not stored: they are soon played again, and always go alike."""
        later_deals = dict.fromkeys(self.settings.advisers, NO_LATER_DEALS)
        in_game = next((one for one in self.records.values() if one.game_score), None)
        if in_game and any(map(self.store.gaps, self.series())):
            for adviser, entry in self.settings.advisers.items():
                job = LaterDealsJob(entry.spec, self.settings.seed, in_game.rules)
                parts = pool.values([Series(f"{adviser}later", job, stop=LATER_DEALS, step=1)])
                later_deals[adviser] = np.concatenate(parts)
        self.fill(pool, self._all_series(later_deals), unit=self.settings.unit)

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
            for chunk in self.store.read(self._series(deal, adviser, NO_LATER_DEALS))
            for index, row in enumerate(json.loads(chunk.value), chunk.first)
        }

    def write_files(self, results: Review, pool: Pool | None) -> None:
        write_deal_pages(self.path, results.summary, self.records)

    def locate(self, fault: Fault, record: FaultRecord) -> str:
        number = fault.series.rpartition("deal-")[2]
        record["deal"] = int(number) if number.isdigit() else None
        if record["deal"] is None:
            return "in a deal for the rest of the game"
        return f"in deal {record['deal']} of {self.manifest['log']}"

    def repeating(self, fault: FaultRecord) -> Settings:
        if fault.get("deal") is None:
            return self.settings
        return replace(self.settings, deal=fault["deal"], limit=None)


review = driver.function_of(ReviewRun)
