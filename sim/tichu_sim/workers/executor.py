"""Carry out orders, in the process or the thread where strategies run."""

import os
import pickle
import tempfile
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock
from numba.core import event

from tichu_sim._version import __version__
from tichu_sim.errors import InputError
from tichu_sim.jit.cache import cache_folder
from tichu_sim.plugins import lineup  # noqa: F401 (slow to import, so not while holding a lock)
from tichu_sim.plugins.faults import ProgramError, StrategyFault, watcher
from tichu_sim.plugins.loading import MAX_NESTING, is_path
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.versions import is_built_in, play_of_this_installation
from tichu_sim.workers.blame import fault_at
from tichu_sim.workers.bundles import Bundle
from tichu_sim.workers.installations import installation
from tichu_sim.workers.jobs import Fault, Job
from tichu_sim.workers.messages import Briefing, Code, Crashed, Done, Order, Outcome, Refused
from tichu_sim.workers.watchdog import NOBODY, WorkerState

_PLAYERS_KEPT = 256
_IDLE_PROGRAMS_KEPT = 4  # each is a process


class _CompilerWatch(event.Listener):  # type: ignore[misc]
    def __init__(self, state: WorkerState) -> None:
        self._state = state

    def on_start(self, _: object) -> None:
        self._state.compiling(+1)

    def on_end(self, _: object) -> None:
        self._state.compiling(-1)


class Executor:
    def __init__(self, state: WorkerState) -> None:
        self._state = state
        self._briefing: Briefing | None = None
        self._installation = ""
        self._bundles: dict[str, Bundle] = {}
        self._players: dict[str, Player] = {}
        self._compiled: set[str] = set()
        self._verified: set[str] = set()
        self._lock: BaseFileLock | None = None

    def carry_out(self, order: Order, briefing: Briefing) -> Outcome:
        try:
            self._hear(briefing)
            watcher.leave_last_words = self._state.leave_last_words
            watcher.count_compilers = self._state.compiling
            with event.install_listener("numba:compile", _CompilerWatch(self._state)):
                return self._perform(pickle.loads(order.job), order)
        except InputError as error:
            return Refused(str(error))
        except BaseException:
            return Crashed(traceback.format_exc())

    def close(self) -> None:
        """End the programs that play for it. Any thread may call this."""
        for player in list(self._players.values()):
            player.close()

    def abandon(self) -> None:
        """Free the node from a thread that hangs while it loads a strategy."""
        if self._lock is not None:
            self._lock.release(force=True)

    def _hear(self, briefing: Briefing) -> None:
        if briefing.version != __version__:
            raise InputError(
                f"a worker has tichu-sim {__version__}, and this machine {briefing.version}. "
                "Install the same version on every node."
            )
        if briefing is not self._briefing:
            _require_same_play(briefing.play)
            self._briefing = briefing
            self._installation = briefing.installation and installation()
            self._bundles = pickle.loads(briefing.bundles) if briefing.bundles else {}

    def _perform(self, job: Job[Any], order: Order) -> Outcome:
        warm_up = type(job).warm_up
        if (name := f"{warm_up.__module__}.{warm_up.__qualname__}") not in self._compiled:
            with self._once_per_node(name):
                job.warm_up()
        if not order.count:  # only the compiled code was wanted
            return Done(b"", 0.0)
        try:
            players = [self._player(index, spec) for index, spec in enumerate(job.specs)]
        except ProgramError as error:
            loading = self._state.activity()
            assert loading is not None
            return fault_at(loading, job.specs, str(error))
        idle = [key for key, one in self._players.items() if one.program and one not in players]
        for key in idle[:-_IDLE_PROGRAMS_KEPT]:
            self._players.pop(key).close()
        started = time.perf_counter()
        try:
            value = job.run(players, self._state.heartbeat, order.first, order.count)
        except StrategyFault as fault:
            return Fault(fault.seat % len(players), fault.deal, fault.hook, fault.reason)
        seconds = time.perf_counter() - started
        late_code = self._late_code(job.specs, players)
        return Done(
            pickle.dumps(value), seconds, late_code, self._installation, os.uname().nodename
        )

    def _player(self, index: int, spec: PlayerSpec) -> Player:
        key = repr(spec)
        if key not in self._players:
            if len(self._players) >= _PLAYERS_KEPT:
                del self._players[next(iter(self._players))]
            with self._once_per_node(spec.source):
                self._state.loading(index)
                homes: dict[str, dict[str, Path]] = {}
                self._players[key] = build_player(self._located(spec, homes), homes)
                self._state.loading(NOBODY)
        return self._players[key]

    def _chain(self, spec: PlayerSpec) -> list[PlayerSpec]:
        """A spec and its players, those too that a bundle names."""
        chain = [spec]
        for link in chain:
            bundle = self._bundles.get(link.source)
            if link.player is not None:
                chain.append(link.player)
            elif bundle and bundle.default_player and len(chain) <= MAX_NESTING:
                chain.append(PlayerSpec(bundle.default_player))
        return chain

    def _located(self, spec: PlayerSpec, homes: dict[str, dict[str, Path]]) -> PlayerSpec:
        """The spec with this machine's paths. `homes` is filled in."""
        located = None
        for link in reversed(self._chain(spec)):
            source, weights = link.source, link.weights
            bundle = None if is_built_in(source) else self._bundles.get(source)
            if bundle is not None and (is_path(source) or source not in self._verified):
                self._verified.add(source)
                source = bundle.locate(_node_folder() / "shipped", spec.borrows)
                root = bundle.root if source == link.source else Path(source).parent
                homes[source] = {name: root / home for name, home in bundle.homes.items()}
            if weights in self._bundles:
                weights = self._bundles[weights].locate(_node_folder() / "shipped")
            located = replace(link, source=source, player=located, weights=weights)
        return located or spec

    def _late_code(self, specs: Sequence[PlayerSpec], players: Sequence[Player]) -> Code:
        late: Code = {}
        for spec, player in zip(specs, players, strict=True):
            for link, own in zip(self._chain(spec), player.chain, strict=False):
                if (bundle := self._bundles.get(link.source)) is None or own.scope.folder is None:
                    continue
                loaded = [item for one in own.lineage for item in one.scope.files.items()]
                for file, digest in loaded:
                    name = bundle.name_of(file, own.scope.folder)
                    if bundle.digests.get(name) != digest:
                        late.setdefault(link.source, {})[name] = digest
        return late

    @contextmanager
    def _once_per_node(self, what: str) -> Iterator[None]:
        """The node's first worker to get here compiles; the others wait, then load side by side."""
        if what in self._compiled or cache_folder() is None:
            yield
            self._compiled.add(what)
            return
        assert self._briefing is not None
        mark = _node_folder() / "locks" / sha256(repr(what).encode()).hexdigest()[:16]
        mark.parent.mkdir(exist_ok=True)
        done = f"{self._briefing.session} {what!a}"
        self._state.queuing(True)
        lock = self._lock = FileLock(mark.with_suffix(".lock"), thread_local=False)
        with lock:
            self._state.queuing(False)
            if mark.exists() and mark.read_text() == done:
                lock.release()
                yield
            else:
                yield
                mark.write_text(done)
        self._compiled.add(what)


def _require_same_play(drivers: dict[str, int]) -> None:
    ours = play_of_this_installation()
    for name in sorted(ours.keys() | drivers.keys()):
        if ours.get(name) != drivers.get(name):
            there, here = (
                f"{name}@{one[name]}" if name in one else f"no {name}" for one in (ours, drivers)
            )
            raise InputError(
                f"a worker has {there}, and this machine {here}. "
                "Install the same version on every node."
            )


def _node_folder() -> Path:
    return cache_folder() or _temporary_folder()


@cache
def _temporary_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="tichu-sim-"))
