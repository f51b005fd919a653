"""The comparison as a kind of run, and its results."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from tichu_sim.engine.state import SEATS
from tichu_sim.records.named_deal import NamedDeal, record_from_json
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.entries import labelled
from tichu_sim.runs.faults import FaultRecord
from tichu_sim.runs.pairings import seats_of
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.run import Run
from tichu_sim.studies.breakdowns import Sums
from tichu_sim.studies.compare.lines import ComparisonJob
from tichu_sim.studies.compare.page import DECISIONS, flat_rows, page, path_of
from tichu_sim.studies.compare.settings import CompareSettings
from tichu_sim.studies.compare.summary import Summary, costliest, summarize
from tichu_sim.studies.examples import write_twins
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Fault, Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame


class Comparison(RunResult[Summary]):
    """`summary` is what `tichu-sim compare --json` prints; docs/compare.md describes it."""

    @property
    def decisions(self) -> "DataFrame":
        """A row for each kind of decision, with intervals in `_low` and `_high`."""
        return self._frame(flat_rows(self.summary))

    def _page(self) -> Page:
        return page(self.summary)


class ComparisonRun(Run[CompareSettings]):
    SETTINGS = CompareSettings
    CHUNK_SUFFIX = ".npz"

    @property
    def _names(self) -> list[str]:
        """Of A, B and their opponent."""
        return self.manifest.get("names") or [one.label for one in self.settings.entries]

    def admit(self, profiles: Mapping[str, Profile]) -> None:
        players = self.players()
        own_names = {players[place].source: one.name for place, one in profiles.items()}
        a, b, opponent = self.settings.entries
        distinct = [a, b] if opponent in (a, b) else [a, b, opponent]
        names = [one.label for one in labelled(distinct, own_names)]
        self.manifest["names"] = [
            *names[:2],
            names[1 if opponent == b else distinct.index(opponent)],
        ]

    def series(self) -> list[Series[bytes]]:
        settings = self.settings
        a, b, opponent = (one.team for one in settings.entries)
        seats = (*seats_of(a, opponent), *seats_of(b, opponent))
        job = ComparisonJob(seats, settings.rules, settings.seed, None)
        return [Series("deals", job, settings.deals)]

    def locate(self, fault: Fault, record: FaultRecord) -> str:
        board, record["seat"] = divmod(fault.player, SEATS)
        record["name"] = self._names[2 if fault.player % 2 else board]
        return super().locate(fault, record)

    def _sums(self) -> Sums:
        sums = Sums()
        for chunk in self.counted(*self.series()):
            sums = Sums.joined([sums, Sums.from_bytes(chunk.value)])
            sums.notes = costliest(sums.notes)
        return sums

    def results(self) -> Comparison:
        summary = summarize(self._sums(), self._names, self.settings.seed, self.status())
        return Comparison(self.path, summary)

    def write_files(self, results: Comparison, pool: Pool | None) -> None:
        a, b, opponent = self._names
        notes = {(one["kind"], one["deal"]): one for one in self._sums().notes}
        for row in results.summary["decisions"]:
            kind = row["kind"]
            for place, example in enumerate(row["examples"]):
                twins = {
                    path_of(kind, place, line): NamedDeal(
                        f"Deal {example['deal']}, with {name} deciding {DECISIONS[kind]}",
                        record_from_json(notes[kind, example["deal"]][line]),
                        (a, opponent) * 2,
                    )
                    for line, name in (("usual", a), ("tried", b))
                }
                write_twins(self.path, twins)


compare = driver.function_of(ComparisonRun)
