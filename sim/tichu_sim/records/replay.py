"""Play a stored run's deals again from their numbers, and hold them against what it stored."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.files import PathArgument
from tichu_sim.runs.pairings import TeamsJob, table_in
from tichu_sim.runs.preflight import inspect
from tichu_sim.runs.round_robin import Pairing, RoundRobin, read_round_robin
from tichu_sim.text import printable
from tichu_sim.workers.jobs import Fault, Heartbeat, Series
from tichu_sim.workers.pool import Pool

if TYPE_CHECKING:
    from tichu_sim.plugins.seating import Player
    from tichu_sim.records.named_deal import NamedDeal

_DEALS_AT_ONCE, _GAMES_AT_ONCE = 5000, 16


class UnrepeatableError(InputError):
    """A deal went another way when it was played again."""

    def __init__(self, where: str) -> None:
        super().__init__(
            f"{where} does not go as it did in the run. A strategy must take its randomness "
            "from its view, and keep nothing between deals."
        )


class Row(NamedTuple):
    """What a run knows of a deal. If it keeps totals only, that is just the number."""

    deal: int
    score_a: int | None = None
    score_b: int | None = None
    turns: int | None = None


class Replayed(NamedTuple):
    deals: NDArray[Any]  # `state.DEAL` records; all zero for one whose game ended before it
    seconds: float


@dataclass(frozen=True)
class ReplayJob(TeamsJob[Replayed]):
    """Its numbers are indices into `deals`."""

    IS_TIMED = True
    deals: tuple[int, ...]

    def run(
        self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int
    ) -> Replayed:
        lineup, started = self.lineup(players, heartbeat), time.perf_counter()
        in_game = self.max_game_deals is not None
        return Replayed(
            lineup.replay(self.deals[first : first + count], in_game), time.perf_counter() - started
        )


def replay_from_folder(
    folder: PathArgument, deal: int | None, names: Sequence[str] | None
) -> "NamedDeal":
    """Without a number, the first deal; without names, of the only pairing."""
    run = read_round_robin(folder)
    pairing = only_pairing(run, names)
    deal = pairing.series.start * _numbers_per_unit(run) if deal is None else deal
    _row_of(run, pairing, deal)  # a wrong number is refused before anything is loaded
    with replaying(run, pairing) as pool:
        return replay_from_run(run, pairing, deal, pool)[0]


def only_pairing(run: RoundRobin, names: Sequence[str] | None) -> Pairing:
    if not (found := pairings_of(run, names)):
        raise InputError(f"{run.path}: has no deals that count.")
    if found[1:]:
        raise InputError(
            f"{run.path}: has {len(found):,} pairings. Choose one with --pairing, by two of "
            f"these names: {printable(', '.join(n for n in run.names if n not in run.faults))}."
        )
    return found[0]


def pairings_of(run: RoundRobin, names: Sequence[str] | None) -> list[Pairing]:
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


@contextmanager
def replaying(run: RoundRobin, pairing: Pairing) -> Iterator[Pool]:
    """A pool in this process that has the pairing's strategies, with their code unchanged."""
    players = run.players(pairing.indices)

    def origin(place: str) -> str:
        return f"{run.path}: {players[place].label} is needed to play the deal: "

    with Pool(0, time_limit=run.settings.time_limit, progress=False) as pool:
        inspect(run, pool, players, origin, known=players)
        yield pool


def replay_from_run(
    run: RoundRobin, pairing: Pairing, deal: int, pool: Pool
) -> tuple["NamedDeal", float]:
    """A deal, and the seconds that its strategies took. The pool vouches for their code."""
    from tichu_sim.engine.position import DealRecord
    from tichu_sim.records.named_deal import NamedDeal

    [played], seconds = _replay(run, pairing, [_row_of(run, pairing, deal)], pool)
    title = f"Deal {deal}: {' against '.join(pairing.names)}"
    return NamedDeal(title, DealRecord.of(played, pairing.job.rules), pairing.names * 2), seconds


def replay_all(
    run: RoundRobin, pairing: Pairing, most: int
) -> Iterator[tuple[list[int], NDArray[Any]]]:
    """A pairing's first deals in order, some at a time: their numbers, and the engine's records.

    No pool is open between two batches, so the caller may do anything meanwhile, or give up.
    """
    rows = islice(_rows(run, pairing), most)
    while batch := list(islice(rows, _DEALS_AT_ONCE)):
        with replaying(run, pairing) as pool:
            deals = _replay(run, pairing, batch, pool).deals
        yield [row.deal for row in batch], deals


def _replay(run: RoundRobin, pairing: Pairing, rows: Sequence[Row], pool: Pool) -> Replayed:
    from tichu_sim.engine.state import OVER

    job, numbers = pairing.job, tuple(row.deal for row in rows)
    again = ReplayJob(job.seats, job.rules, job.seed, job.max_game_deals, numbers)
    with _blaming(run, pairing):
        parts = pool.values([Series(f"again {pairing.series.name}", again, len(rows), step=1)])
    deals = np.concatenate([part.deals for part in parts], dtype=parts[0].deals.dtype)
    facts = (deals["decision"], deals["score"], deals["table"]["now"]["turns"])
    for row, decision, score, turns in zip(rows, *(one.tolist() for one in facts), strict=True):
        if decision != OVER and row.turns is None:
            raise _no_such_deal(run, pairing, row.deal)
        if row.turns is not None and (*score, turns) != row[1:]:
            raise UnrepeatableError(_named(run, pairing, row.deal))
    return Replayed(deals, sum(part.seconds for part in parts))


@contextmanager
def _blaming(run: RoundRobin, pairing: Pairing) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        where, name = _named(run, pairing, fault.deal), pairing.names[fault.player % 2]
        raise InputError(f"{where} cannot be played again: {name}: {fault.reason}") from None


def _named(run: RoundRobin, pairing: Pairing, deal: int | None) -> str:
    return f"{run.path}: deal {deal} of {' against '.join(pairing.names)}"


def _rows(run: RoundRobin, pairing: Pairing) -> Iterator[Row]:
    series, with_rows = pairing.series, replace(pairing.job, totals_only=False)
    if not run.settings.totals_only:
        yield from (row for chunk in run.store.read(series) for row in _rows_in(chunk.value))
        return
    for stored in run.store.chunks(series):
        numbers = range(stored.first, stored.first + stored.count)
        if run.settings.games is None:
            yield from map(Row, numbers)
            continue
        for first in numbers[::_GAMES_AT_ONCE]:  # only playing a game tells how many deals it has
            games = with_rows.series(series.name, min(_GAMES_AT_ONCE, numbers.stop - first), first)
            with replaying(run, pairing) as pool, _blaming(run, pairing):
                played = pool.values([games])
            yield from (row for chunk in played for row in _rows_in(chunk))


def _rows_in(chunk: bytes) -> Iterator[Row]:
    return map(Row, *(column.to_pylist() for column in table_in(chunk, Row._fields).columns))


def _row_of(run: RoundRobin, pairing: Pairing, deal: int) -> Row:
    number, index = divmod(deal, _numbers_per_unit(run))
    for chunk in run.store.chunks(pairing.series):
        if 0 <= number - chunk.first < chunk.count and index < run.settings.max_game_deals:
            if run.settings.totals_only:
                return Row(deal)
            part = replace(pairing.series, start=chunk.first, stop=chunk.first + chunk.count)
            [table] = run.tables(part, Row._fields)
            if deal in (numbers := table["deal"].to_pylist()):
                return Row(**table.slice(numbers.index(deal), 1).to_pylist()[0])
    raise _no_such_deal(run, pairing, deal)


def _numbers_per_unit(run: RoundRobin) -> int:
    """How far apart the numbers of two deals lie, or those of two games' first deals."""
    return 1 if run.settings.games is None else DEALS_PER_GAME


def _no_such_deal(run: RoundRobin, pairing: Pairing, deal: int) -> InputError:
    series, unit = pairing.series, run.settings.unit
    hint = f"Its {unit} are numbered from {series.start} to {series.stop - 1}."
    if run.settings.games is not None:
        hint += f" Deal k of game g, counted from 0, is g x {DEALS_PER_GAME} + k."
    if not run.store.has(series):
        hint += " Not all are played yet: `tichu-sim resume` plays the rest."
    return InputError(f"{run.path}: has no deal {deal}. {hint}")
