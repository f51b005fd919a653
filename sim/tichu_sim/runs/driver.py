"""Carry a tournament or a match from wherever it stands to its report."""

from dataclasses import replace
from pathlib import Path

from tichu_sim.runs.config import validate
from tichu_sim.runs.faults import disqualify
from tichu_sim.runs.folder import PathArgument, new_run, read_run, reopened_run
from tichu_sim.runs.preflight import admit, require_same_settings
from tichu_sim.runs.round_robin import Pairing, StoredRun
from tichu_sim.runs.round_robin_settings import MatchSettings, Settings
from tichu_sim.stats.sequential import decide, look_points
from tichu_sim.stats.totals import Totals
from tichu_sim.studies.tournament.results import Results, write_outputs
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.pool import Pool
from tichu_sim.workers.progress import notice


def begin_run(
    kind: str,
    settings: Settings,
    config: PathArgument | None,
    out: PathArgument | None,
    *,
    where: str,
    progress: bool,
) -> Results:
    pool = settings.pool(progress=progress)
    stem = None if config is None else Path(config).stem
    with new_run(out, kind, {"settings": settings.to_json()}, stem) as folder:
        run = StoredRun(folder)
        with pool:
            admit(run, pool, run.settings, where=where)
            play(run, pool)
            return write_outputs(run, pool)


def resume_run(
    folder: PathArgument,
    *,
    workers: int | None,
    address: str | None,
    time_limit: float | None,
    progress: bool,
) -> Results:
    with reopened_run(folder) as opened:
        run = StoredRun(opened)
        require_same_settings(run)
        settings = with_time_limit(run.settings, time_limit)
        will_play = any(run.store.gaps(pairing.series) for pairing in run.pairings())
        with Pool(workers, address, time_limit=settings.time_limit, progress=progress) as pool:
            admit(run, pool, settings, where=f"{run.path}: ", will_play=will_play)
            play(run, pool)
            return write_outputs(run, pool)


def with_time_limit(settings: Settings, time_limit: float | None) -> Settings:
    if time_limit is None:
        return settings
    checked = validate(Settings, {"time_limit": time_limit}, "", base=None)
    return settings.model_copy(update={"time_limit": checked.time_limit})


def load_run(folder: PathArgument) -> Results:
    return _with_warning(Results(StoredRun(read_run(folder))))


def report_run(folder: PathArgument) -> Results:
    with reopened_run(folder) as opened:
        return _with_warning(write_outputs(StoredRun(opened)))


def _with_warning(results: Results) -> Results:
    if not results.summary["complete"]:
        notice(f"This run is not finished. `tichu-sim resume {results.folder}` plays the rest.")
    return results


def play(run: StoredRun, pool: Pool) -> None:
    """Play what is missing. A strategy that fails is disqualified, and the others go on."""
    while pairings := run.pairings():
        try:
            if isinstance(run.settings, MatchSettings):
                _play_until_decided(run, run.settings, pairings[0], pool)
            else:
                pool.fill(run.store, [one.series for one in pairings], unit=run.settings.unit)
            return
        except Fault as fault:
            disqualify(run, fault)


def _play_until_decided(
    run: StoredRun, settings: MatchSettings, pairing: Pairing, pool: Pool
) -> None:
    """Nothing past a look is played before that look is judged, so no worker's luck counts."""
    totals, start = Totals.empty(), settings.start
    for look in look_points(settings.count, games=settings.games is not None):
        stretch = replace(pairing.series, start=start, stop=settings.start + look)
        pool.fill(run.store, [stretch], label=f"Playing to {look:,}", unit=settings.unit)
        totals, start = totals + run.totals(stretch), stretch.stop
        if decide(totals, precision=settings.precision, alpha=settings.alpha).stops:
            break
    run.folder.save(stopped_at=look)
