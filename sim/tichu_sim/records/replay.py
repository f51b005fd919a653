"""Play one deal of a stored run again on a pool, and hold it against what the run stored."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tichu_sim.engine.rows import DEALS_PER_GAME
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.reports.text import printable
from tichu_sim.runs.folder import read_run
from tichu_sim.runs.pairings import PairingJob
from tichu_sim.runs.preflight import Code, require_same_code
from tichu_sim.runs.round_robin import Pairing, StoredRun
from tichu_sim.workers.jobs import Fault, Heartbeat, Job, Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from tichu_sim.engine.position import DealRecord
    from tichu_sim.plugins.seating import Player
    from tichu_sim.records.named_deal import NamedDeal


class UnrepeatableError(InputError):
    """A deal went another way when it was played again."""

    def __init__(self, where: str) -> None:
        super().__init__(
            f"{where} does not go as it did in the run. A strategy must take its randomness "
            "from its view, and keep nothing between deals."
        )


class Replayed(NamedTuple):
    record: "DealRecord | None"  # None: its game ended before it
    seconds: float


@dataclass(frozen=True)
class ReplayJob(Job[Replayed]):
    pairing: PairingJob

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return self.pairing.seats

    def run(
        self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int
    ) -> Replayed:
        from tichu_sim.plugins.lineup import Lineup

        job, started = self.pairing, time.perf_counter()
        lineup = Lineup(players, job.rules, job.seed, heartbeat)
        try:
            record = lineup.record(first, in_game=job.max_game_deals is not None)
        except LookupError:
            record = None
        return Replayed(record, time.perf_counter() - started)


def replay_from_folder(folder: Path, deal: int | None, names: Sequence[str] | None) -> "NamedDeal":
    """Without a number, the first deal; without names, of the only pairing."""
    run = StoredRun(read_run(folder))
    pairing = _only_pairing(run, names)
    deal = pairing.series.start * numbers_per_unit(run) if deal is None else deal
    stored_row(run, pairing, deal)  # a wrong number is refused before anything is loaded
    with Pool(0, time_limit=run.settings.time_limit, progress=False) as pool:
        _require_same_code(run, pairing, pool)
        return replay_deal(run, pairing, deal, pool)[0]


def pairings_of(run: StoredRun, names: Sequence[str] | None) -> list[Pairing]:
    """Those between these two strategies, in either order; without names, all that count."""
    if names is None:
        return run.pairings()
    if isinstance(names, str) or len(names) != 2:
        raise InputError(f"a pairing is two names, such as ('random', 'greedy'), not {names!r}.")
    for name in names:
        if name not in run.names:
            hint = did_you_mean(str(name), run.names)
            raise InputError(f"{run.path}: has no strategy {name!r}. {hint}")
        if name in run.faults:
            raise InputError(f"{run.path}: {name!r} was disqualified, so its deals do not count.")
    found = [one for one in run.pairings() if sorted(one.names) == sorted(names)]
    if not found:
        raise InputError(f"{run.path}: has no deals of {names[0]!r} against {names[1]!r}.")
    return found


def _only_pairing(run: StoredRun, names: Sequence[str] | None) -> Pairing:
    found = pairings_of(run, names)
    if not found:
        raise InputError(f"{run.path}: has no deals that count.")
    if found[1:]:
        raise InputError(
            f"{run.path}: has {len(found):,} pairings. Choose one with --pairing, by two of "
            f"these names: {printable(', '.join(n for n in run.names if n not in run.faults))}."
        )
    return found[0]


def _require_same_code(run: StoredRun, pairing: Pairing, pool: Pool) -> None:
    for name, entry in zip(pairing.names, (pairing.a, pairing.b), strict=True):
        now: Code = {}
        for spec in entry.team:
            place = f"{run.path}: {name} is needed to play the deal"
            if isinstance(found := pool.inspect({place: spec})[place], Fault):
                raise InputError(f"{run.path}: {name} no longer loads: it {found.reason}.")
            now |= found.code
        require_same_code(run.path, name, run.folder.manifest.get("code", {}).get(name, now), now)


def replay_deal(
    run: StoredRun, pairing: Pairing, deal: int, pool: Pool
) -> tuple["NamedDeal", float]:
    """A deal, and the seconds that its strategies took. The caller vouches for their code."""
    from tichu_sim.records.named_deal import NamedDeal

    row = stored_row(run, pairing, deal)
    against = " against ".join(pairing.names)
    where = f"{run.path}: deal {deal} of {against}"
    series = Series(f"deal {deal}", ReplayJob(pairing.job), start=deal, stop=deal + 1, step=1)
    try:
        [chunk] = pool.run([series], counted=False)
    except Fault as fault:
        name = pairing.names[fault.player % 2]
        raise InputError(f"{where} cannot be played again: {name}: {fault.reason}") from None
    record, seconds = chunk.value
    if record is None and row is None:
        raise _no_such_deal(run, pairing, deal)
    if record is None or (row is not None and not _agrees(record, row)):
        raise UnrepeatableError(where)
    return NamedDeal(f"Deal {deal}: {against}", record, pairing.names * 2), seconds


def _agrees(record: "DealRecord", row: dict[str, Any]) -> bool:
    from tichu_sim.engine.keys import BOMB, kind_of

    turns = sum(kind_of(event.key) <= BOMB for event in record.events)
    return (record.score, turns) == ((row["score_a"], row["score_b"]), row["turns"])


def stored_row(run: StoredRun, pairing: Pairing, deal: int) -> dict[str, Any] | None:
    """None if the run keeps totals only. A deal that was not played is an InputError."""
    number, index = divmod(deal, numbers_per_unit(run))
    for chunk in run.store.chunks(pairing.series):
        if 0 <= number - chunk.first < chunk.count and index < run.settings.max_game_deals:
            if run.settings.totals_only:
                return None
            part = replace(pairing.series, start=chunk.first, stop=chunk.first + chunk.count)
            columns = ["deal", "score_a", "score_b", "turns"]
            [table] = run.tables(replace(pairing, series=part), columns)
            numbers = table["deal"].to_pylist()
            if deal in numbers:
                return table.slice(numbers.index(deal), 1).to_pylist()[0]
    raise _no_such_deal(run, pairing, deal)


def numbers_per_unit(run: StoredRun) -> int:
    """How far apart the numbers of two deals lie, or those of two games' first deals."""
    return 1 if run.settings.games is None else DEALS_PER_GAME


def _no_such_deal(run: StoredRun, pairing: Pairing, deal: int) -> InputError:
    series, unit = pairing.series, run.settings.unit
    hint = f"Its {unit} are numbered from {series.start} to {series.stop - 1}."
    if run.settings.games is not None:
        hint += f" Deal k of game g, counted from 0, is g x {DEALS_PER_GAME} + k."
    if sum(chunk.count for chunk in run.store.chunks(series)) < series.stop - series.start:
        hint += " Not all are played yet: `tichu-sim resume` plays the rest."
    return InputError(f"{run.path}: has no deal {deal}. {hint}")
