"""Tournaments and matches as kinds of run, and their results."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import pyarrow as pa

from tichu_sim.errors import InputError
from tichu_sim.files import PathArgument
from tichu_sim.reports.page import Page
from tichu_sim.runs import driver
from tichu_sim.runs.entries import Entry, EntryLike
from tichu_sim.runs.faults import fault_record
from tichu_sim.runs.folder import read_run
from tichu_sim.runs.pairings import empty_table, totals_in
from tichu_sim.runs.result import RunResult
from tichu_sim.runs.round_robin import RoundRobin, read_round_robin
from tichu_sim.runs.round_robin_settings import Extension, MatchSettings, TournamentSettings
from tichu_sim.runs.schema import plain
from tichu_sim.runs.settings import Settings, read_settings
from tichu_sim.stats.sequential import Decision, decide, look_points
from tichu_sim.stats.totals import Totals
from tichu_sim.studies.tournament import notable
from tichu_sim.studies.tournament.page import page
from tichu_sim.studies.tournament.summary import Summary, summarize
from tichu_sim.studies.tournament.tables import tournament_tables
from tichu_sim.text import notice
from tichu_sim.workers.jobs import unloadable
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from pandas import DataFrame


class Results(RunResult[Summary]):
    """A tournament or a match. `load` opens one; docs/runs.md describes the columns."""

    def __init__(self, run: "Tournament") -> None:
        super().__init__(run.path, run.summary())
        self._run = run

    @cached_property
    def deals(self) -> "DataFrame":
        """A row for each deal, by pairing and then by number. It is read when first asked for."""
        import pandas as pd

        run = self._run
        if run.settings.totals_only:
            raise InputError(f"{run.path}: this run keeps totals only, so it has no rows.")
        tables = [table for series in run.series() for table in run.tables(series)]
        whole = pa.concat_tables(tables or [empty_table(run.settings.games is not None)])
        frame: DataFrame = whole.to_pandas()
        # The same categories in both columns, so that one can be compared with the other.
        return frame.astype(dict.fromkeys("ab", pd.CategoricalDtype(run.names)))

    @property
    def pairings(self) -> "DataFrame":
        """A row for each pairing, with each estimate's interval in `_low` and `_high` columns."""
        return self._frame(tournament_tables(self.summary)["pairings"])

    @property
    def strategies(self) -> "DataFrame":
        """A row for each strategy, by rating. In a run of games, `place` is by games won."""
        return self._frame(tournament_tables(self.summary)["strategies"])

    def _page(self) -> Page:
        title = self._run.settings.title or f"Tichu {self._run.folder.kind}"
        return page(self.summary, title, notable.links(self._run, self.summary["notable"]))

    def _has_failed(self) -> bool:
        return bool(self._run.faults or self._run.settings.left_out)

    def _topic(self) -> str:
        names = ", ".join(self._run.names)
        return f" of {self.summary['deals']:,} deals among {names} in {self.folder}"


class Tournament(RoundRobin):
    SETTINGS: ClassVar[Any] = TournamentSettings

    def results(self) -> Results:
        return Results(self)

    def summary(self) -> Summary:
        totals = {one.names: totals_in(self.store.read(one.series)) for one in self.pairings()}
        faults = {
            fault["name"]: fault | {"command": self.command_for(fault, config)}
            for config, fault in self.faults_by_config().items()
        }
        for name, reason in self.settings.left_out.items():
            faults[name] = fault_record(unloadable(reason), name, name) | {
                "pairing": None,
                "command": None,
            }
        decision = self.decision(*totals.values()) if len(totals) == 1 else None
        is_complete = all(2 * one.pairs == self.count for one in totals.values())
        names = [*self.names, *self.settings.left_out]
        return summarize(names, totals, faults, decision=decision, is_complete=is_complete)

    def decision(self, totals: Totals) -> Decision | None:
        return None

    def write_files(self, results: Results, pool: Pool | None) -> None:
        notable.write_pages(self, results.summary["notable"], pool)

    def report(self, pool: Pool | None = None) -> RunResult[Any]:
        results = super().report(pool)
        if pool and self.manifest.pop("extending", None) is not None:
            self.folder.save()
        return results

    def about(self) -> dict[str, Any]:
        settings, entries = self.settings, self.settings.strategies
        return {
            "schedule": f"gauntlet of {self.names[0]}" if settings.gauntlet else "round robin",
            f"{settings.unit} per pairing": f"{self.count:,}",
            "strategies": {
                name: e.description for name, e in zip(self.names, entries, strict=True)
            },
            "numbered from": str(settings.start) if settings.start else None,
            "cap on a game's deals": f"{settings.max_game_deals:,}" if settings.games else None,
        }


class Match(Tournament):
    SETTINGS = MatchSettings
    settings: MatchSettings

    def decision(self, totals: Totals) -> Decision:
        given = self.settings
        return decide(
            totals, precision=given.precision, alpha=given.alpha, tolerance=given.tolerance
        )

    def play(self, pool: Pool) -> None:
        """Nothing past a look is played before that look is judged, so no worker's luck counts."""
        settings = self.settings
        for series in self.series():
            totals, start = Totals.empty(), settings.start
            for look in look_points(settings.count, games=settings.games is not None):
                stretch = replace(series, start=start, stop=settings.start + look)
                self.fill(pool, [stretch], label=f"Playing to {look:,}", unit=settings.unit)
                totals, start = totals + totals_in(self.store.read(stretch)), stretch.stop
                if self.decision(totals).stops:
                    break
            self.folder.save(stopped_at=look)


tournament = driver.function_of(Tournament)
match = driver.function_of(Match)


def extend(
    folder: PathArgument,
    *,
    deals: int | str | None = None,
    games: int | str | None = None,
    add: Sequence[EntryLike] = (),
    workers: int | None = None,
    address: str | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Results:
    """Raise a tournament's `deals` or `games` per pairing, or `add` strategies.

    Only what is new is played, and the rows are those of a run that was so large from the start.
    """
    more = read_settings(Extension, None, {"deals": deals, "games": games, "add": add})
    if read_round_robin(folder).folder.kind != TournamentSettings.KIND:
        raise InputError(f"{folder}: a match stops by its own test, and cannot be extended.")
    options = {"workers": workers, "address": address, "time_limit": time_limit}
    try:
        return driver.resume(Tournament, folder, progress, options, partial(_extended, more))
    except KeyboardInterrupt as interrupt:
        if "extending" not in read_run(folder).manifest:
            interrupt.add_note("The run was not extended yet: give the same command again.")
        raise


def _extended(more: Extension, run: Tournament) -> Settings:
    """Given again after it was stopped, an extension only goes on."""
    settings, unit, count = run.settings, run.settings.unit, more.games or more.deals
    asked = [_essence(entry) for entry in more.add]
    # Format 1 kept no note of an extension, so there any unfinished run may be one.
    may_be_stopped = "begun_by" in run.manifest and not run.status()["complete"]
    is_stopped = run.manifest.get("extending", asked if may_be_stopped else None) == asked
    if not count and not more.add:
        raise InputError(f"{run.path}: give a higher number of {unit}, or strategies to add.")
    if count and not getattr(more, unit):
        raise InputError(f"{run.path}: this run counts {unit}, so give a number of {unit}.")
    if count and count < settings.count + (not more.add and not is_stopped):
        raise InputError(
            f"{run.path}: already has {settings.count:,} {unit} in each pairing. "
            "Give the new total, which must be higher."
        )
    latest = settings.strategies[2:][-len(asked) :] if is_stopped else ()
    is_entered = [_essence(entry) for entry in latest] == asked
    # One that has been disqualified since may have been mended.
    standing = {
        at for at, entry in enumerate(latest) if is_entered and entry.name not in run.faults
    }
    added = [entry for at, entry in enumerate(more.add) if at not in standing]
    if len(added) < len(asked):
        notice("These strategies were entered when this was asked before. Going on from there.")
    run.manifest["extending"] = asked
    changes: dict[str, Any] = {unit: count or settings.count}
    settings = replace(settings, strategies=(*settings.strategies, *added), **changes)
    return settings.settled(set(), set())


def _essence(entry: Entry) -> Any:
    return plain(entry.pinned({}), ("name",))
