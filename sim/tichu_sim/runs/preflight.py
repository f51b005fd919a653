"""Before anything is played: load the strategies, and see that a run goes on as it began."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from tichu_sim.errors import InputError
from tichu_sim.plugins.programs.command import Command, is_program
from tichu_sim.plugins.versions import BUILT_INS, FOUNDATIONS, RELEASED
from tichu_sim.runs.entries import Entry, entries_in, read_parameter_file, with_entries
from tichu_sim.runs.folder import CONFIG
from tichu_sim.runs.migrations import relocated
from tichu_sim.runs.pairings import PairingJob, totals_in
from tichu_sim.runs.round_robin_settings import RoundRobinSettings, TournamentSettings
from tichu_sim.runs.run import Run
from tichu_sim.runs.schema import plain, validate
from tichu_sim.runs.settings import Settings
from tichu_sim.runs.toml_files import read_toml
from tichu_sim.stats.totals import Totals
from tichu_sim.text import notice
from tichu_sim.workers.inspection import Profile
from tichu_sim.workers.jobs import Fault, Series
from tichu_sim.workers.messages import Code
from tichu_sim.workers.pool import Pool

_CHANGES_NAMED = 8
_CHUNKS_REPLAYED = 3


def preflight(run: Run[Any], pool: Pool, settings: Settings, origin: Callable[[str], str]) -> bool:
    """Load the players of `settings`, and save those. Returns whether there can be any play.

    For the place of a player, `origin` gives the start of a message, such as the name of its file.
    """
    known = run.players() if "code" in run.manifest else {}
    from_format_1 = run.series() if "begun_by" in run.manifest else []
    run.settings = settings
    if not (players := run.players()) and entries_in(settings):
        return False  # it has players, and needs none of them any more
    series = run.series()
    will_play = not series or any(run.store.gaps(one) for one in series)
    found = inspect(run, pool, players, origin, known, will_play=will_play and bool(players))
    profiles = {place: one for place, one in found.items() if isinstance(one, Profile)}
    for warning in dict.fromkeys(one.warning for one in profiles.values() if one.warning):
        notice(warning)

    if will_play and len({Path(source).parent for source in run.manifest.get("code", ())}) > 1:
        for one in from_format_1:
            _require_same_deals(run, pool, one)

    def pinned(place: str, entry: Entry) -> Entry:
        if place in known or place not in players:
            return entry
        return entry.pinned(profiles[place].borrows if place in profiles else entry.borrows)

    run.settings = with_entries(settings, pinned)
    if can_play := run.OUTLIVES_FAULTS or profiles == found:
        run.admit(profiles)
    code = _code_to_record(run.manifest.get("code", {}), profiles, known)
    run.save(code=code, **({} if run.OUTLIVES_FAULTS else {"fault": None}))
    for place, fault in found.items():
        if isinstance(fault, Fault):
            run.note_fault(replace(fault, series=place, job=None))
    return can_play


def _code_to_record(recorded: Code, profiles: Mapping[str, Profile], known: Iterable[str]) -> Code:
    """What was recorded of a source that still plays holds, modules loaded in play included."""
    kept = {source for place in profiles.keys() & known for source in profiles[place].code}
    code = dict(recorded)
    for profile in profiles.values():
        for source, files in profile.code.items():
            code[source] = files | (code.get(source, {}) if source in kept else {})
    return code


def inspect(
    run: Run[Any],
    pool: Pool,
    players: Mapping[str, Entry],
    origin: Callable[[str], str],
    known: Iterable[str],
    *,
    will_play: bool = True,
) -> dict[str, Profile | Fault]:
    """Load players, by their places. Those that are `known` must be as the run recorded them."""
    recorded = run.manifest.get("code", {})
    for part, version in FOUNDATIONS.items():
        # The toolkit is part of a built-in's own version.
        if (was := run.manifest["play"].get(part)) != version and (recorded or part == "engine"):
            raise InputError(
                f"{run.path}: was played by version {was} of the {part}, and this tichu-sim has "
                f"version {version}. Go on with tichu-sim {run.manifest.get('version')}."
            )
    for name in recorded.keys() & (BUILT_INS.keys() - RELEASED.keys()):
        raise InputError(
            f"{run.path}: its {name} came from another package, and is now the name of a built-in "
            f"strategy. Go on with tichu-sim {run.manifest.get('version')}."
        )
    specs = {f"{origin(place)}{place}": entry.spec for place, entry in players.items()}
    is_lenient = isinstance(run.settings, RoundRobinSettings) and run.settings.skip_unloadable
    try:
        job = run.first_job() if will_play else None
        loads = pool.inspect(specs, start_workers=will_play, is_lenient=is_lenient, then=job)
    except InputError as error:
        if isinstance(run.settings, TournamentSettings) and len(specs) > 2 and not known:
            error.add_note("To play without an entrant that does not load, add --skip-unloadable.")
        raise
    found = dict(zip(players, loads.values(), strict=True))
    for place in players.keys() & known:
        name, loaded = players[place].label, found[place]
        if isinstance(loaded, Profile):
            source = players[place].source
            near = str(Command.of(source).folder) if is_program(source) else source
            _refuse(run, f"the code of {name}", loaded.changes(recorded), near)
        elif players[place].source in recorded:
            raise InputError(f"{run.path}: {name} no longer loads: it {loaded.reason}.")
    return found


def _require_same_deals(run: Run[Any], pool: Pool, series: Series[bytes]) -> None:
    """In format 1, bots in two folders may have played with one's modules in place of their own."""
    chunks = list(islice(run.store.read(series), _CHUNKS_REPLAYED))
    if chunks and isinstance(series.job, PairingJob):
        parts = [replace(series, start=one.first, stop=one.first + one.count) for one in chunks]
        with suppress(Fault):  # it will be met again, and recorded
            now, again = (totals_in(pool.run(parts, counted=False)) for _ in range(2))
            # A bot that never plays the same way twice proves nothing.
            if _outcome(now) == _outcome(again) != _outcome(totals_in(chunks)):
                raise InputError(
                    f"{run.path}: its deals do not go as they did. The tichu-sim that began it let "
                    "bots in two folders share like-named modules, so its results are not those "
                    "of these bots. Start a new run."
                )


def _outcome(totals: Totals) -> list[list[int]]:
    return [totals.by_bucket(name).tolist() for name in ("margin", "deals")]


def require_same_settings(run: Run[Any]) -> None:
    """Refuse an edited config of the run's, or an edited parameter file of a tournament's."""
    if (config := run.path / CONFIG).exists() and run.settings.TAKES_CONFIG:
        edited = validate(type(run.settings), read_toml(config), str(config), base=None)
        _refuse(run, CONFIG, _differences(_flat(run.settings), _flat(relocated(edited, run.moved))))
    # A study may lay values of its own over a file's.
    entries = run.players().values() if isinstance(run.settings, RoundRobinSettings) else ()
    for part in (part for entry in entries for part in entry.parts()):
        if part.params_file is not None and (file := Path(part.params_file)).exists():
            now = read_parameter_file(file).params
            _refuse(run, str(file), _differences(part.params, now))


def _flat(settings: Settings) -> dict[str, Any]:
    def walk(value: Any, place: str) -> Iterator[tuple[str, Any]]:
        if isinstance(value, dict):
            for key in value:
                yield from walk(value[key], f"{place}.{key}" if place else key)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from walk(item, f"{place}[{index}]")
        else:
            yield place, value

    return dict(walk(plain(settings, ("params_file", "borrows", *settings.NOT_STORED)), ""))


def _differences(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    def shown(side: Mapping[str, Any], key: str) -> str:
        return repr(side[key]) if key in side else "not set"

    keys = sorted(key for key in before.keys() | now.keys() if before.get(key) != now.get(key))
    return [f"{key} was {shown(before, key)} and is {shown(now, key)}" for key in keys]


def _refuse(run: Run[Any], what: str, changes: list[str], file: str = "") -> None:
    if changes:
        more = len(changes) - _CHANGES_NAMED
        listed = "; ".join(changes[:_CHANGES_NAMED]) + (f"; and {more} more" if more > 0 else "")
        raise InputError(
            f"{run.path}: {what} has changed since the run began: {listed}. "
            f"Undo that{f' near {file}' * Path(file).is_absolute()}, or start a new run."
        )
