"""The pool: play series of chunks on workers, and survive what happens to them."""

import math
import os
import pickle
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tichu_sim._version import __version__
from tichu_sim.errors import InputError
from tichu_sim.plugins.files import forget_files
from tichu_sim.plugins.output import stdout_to_stderr
from tichu_sim.plugins.versions import is_built_in
from tichu_sim.text import notice
from tichu_sim.workers import messages, ray_session
from tichu_sim.workers.backends import Backend, LocalBackend, RayBackend
from tichu_sim.workers.blame import CrashReports, fault_at
from tichu_sim.workers.bundles import Bundle, bundle_keys
from tichu_sim.workers.inspection import Inspection, Profile, add_late_code
from tichu_sim.workers.installations import SpotChecks, installation
from tichu_sim.workers.jobs import Chunk, Fault, Job, Series, T, WorkersFailed, unloadable
from tichu_sim.workers.limits import DEFAULT_TIME_LIMIT, LEAST_TIME_LIMIT, MAX_WORKERS
from tichu_sim.workers.progress import Meter
from tichu_sim.workers.schedule import Pace, Schedule, Ticket
from tichu_sim.workers.supervisors import ProcessWorker
from tichu_sim.workers.threads import ThreadWorker

if TYPE_CHECKING:
    from tichu_sim.plugins.players import PlayerSpec

_MOST_WORKERS_PER_CORE = 16


class Pool:
    """Workers that stay up for any number of rounds. Use it in a `with` statement.

    `workers=0` plays in this process. The default is a local Ray with a worker for each usable
    core; with `address`, in a Ray job, or with a Ray that the caller has started, one for each of
    that Ray's CPUs.
    While the pool is open, standard output goes to standard error, for strategies may print.
    With `in_child`, `workers=0` plays in a child process, which spares this one all of that.
    """

    def __init__(
        self,
        workers: int | None = None,
        address: str | None = None,
        *,
        time_limit: float = DEFAULT_TIME_LIMIT,
        progress: bool = True,
        in_child: bool = False,
    ) -> None:
        address = address or (ray_session.address_of_job() if workers != 0 else None)
        _check_size(workers, address)
        if time_limit < LEAST_TIME_LIMIT:
            notice(f"The least time limit is {LEAST_TIME_LIMIT:g} s, so that is what applies.")
        self._workers, self._address = workers, address
        self._surroundings = messages.Surroundings.of_this_process()
        self._briefing = messages.Briefing(uuid.uuid4().hex, __version__, time_limit)
        self._bundles: dict[str, Bundle] = {}
        self.late_code: messages.Code = {}
        """The users' modules that were first loaded while playing, as of the latest chunk."""
        self.on_late_code: Callable[[messages.Code], None] = lambda _: None
        self._local_worker = ProcessWorker(self._surroundings) if in_child else ThreadWorker()
        self._next_job: Job[Any] | None = None
        self._paces: dict[str, Pace] = {}
        self._crashes = CrashReports()
        self._spot_checks = SpotChecks(ProcessWorker(self._surroundings))
        self._meter = Meter(progress)
        self.shows_progress = progress
        self._session: ray_session.RaySession | None = None
        self._backend: Backend | None = None
        self._stack = ExitStack()
        self._opened_at = time.monotonic()

    def __enter__(self) -> Self:
        forget_files()  # or this process would play on with what a new worker would not
        self._stack.callback(self._meter.close)
        self._meter.start()
        if isinstance(self._local_worker, ThreadWorker):
            self._stack.enter_context(stdout_to_stderr())
        self._stack.callback(self._local_worker.close)
        self._stack.callback(self._spot_checks.close)
        return self

    def __exit__(self, _: object, stop: BaseException | None, __: object) -> None:
        if self._address and isinstance(stop, KeyboardInterrupt | OSError):
            stop.add_note(f"To use the cluster again, add --address {self._address}.")
        self._stack.close()

    def inspect(
        self,
        specs: Mapping[str, "PlayerSpec"],
        *,
        start_workers: bool = True,
        is_lenient: bool = False,
        then: Job[Any] | None = None,
    ) -> dict[str, Profile | Fault]:
        """Load and compile strategies where they can do no harm, while the workers start.

        The keys say where each spec was given, and begin the message of an InputError. A Fault is a
        strategy that hung or killed its process, or if `is_lenient` any that does not load. Its
        code as it is now is what the pool will play. `then` is the job that comes next.
        """
        self._next_job = then
        if start_workers:
            self._start_ray()
        self._meter.wait_for("Loading the strategies")
        found: dict[str, Profile | Fault] = {}
        backend = self._local_backend()
        failed: dict[str, Fault] = {}  # a source that hung is not waited for twice
        try:
            for place, spec in specs.items():
                try:
                    found[place] = failed.get(spec.source) or self._inspect(backend, spec)
                except Fault as fault:
                    found[place] = failed[spec.source] = fault
                except InputError as error:
                    if not is_lenient:
                        raise InputError(f"{place}: {error}" if place else str(error)) from None
                    found[place] = unloadable(str(error))
        finally:
            self._next_job = None
            if self._workers != 0:  # the thread that imported a bot goes on to play it
                backend.close()
        if self._session is not None:
            # HOME is not the user's own until Ray is up, so the caller must not go on before then.
            self._wait_for_ray(self._session)
        return found

    def _inspect(self, backend: Backend, spec: "PlayerSpec") -> Profile:
        series = Series(f"loading {spec.source}", Inspection(spec), stop=1, step=1)
        [(chunk, _)] = self._play(backend, Schedule([series], [[range(1)]], {}), [series])
        if not chunk.value.bundles.keys() <= self._bundles.keys():
            self._bundles = chunk.value.bundles | self._bundles
            self._briefing = replace(self._briefing, bundles=pickle.dumps(self._bundles))
        return chunk.value

    def run(
        self,
        series: Sequence[Series[T]],
        *,
        label: str = "Playing",
        unit: str = "deals",
        counted: bool = True,
        within: range | None = None,
        gaps: Sequence[Sequence[range]] | None = None,
    ) -> Iterator[Chunk[T]]:
        """Yield the chunks of some series as they finish, in any order and of any size.

        If strategies fail, it raises the Fault that one worker, playing in order, would meet first.
        Work that is not `counted` is left out of the progress shown. If the series go on where
        others stopped, progress can be shown `within` the numbers of them all. With `gaps`, only
        those parts of each series are played.
        """
        gaps = gaps or [[range(one.start, one.stop)] for one in series]
        schedule = Schedule(series, [list(filter(None, one)) for one in gaps], self._paces)
        if schedule.is_over:
            return
        self._inspect_strangers(series)
        backend = self._started_backend()
        if not counted:
            yield from (chunk for chunk, _ in self._play(backend, schedule, series))
            return
        total = sum(one.stop - one.start for one in series)
        done = total - schedule.numbers_left
        if within is not None:
            done, total = min(one.start for one in series) - within.start, len(within)
        self._meter.begin(done, total, unit)
        for chunk, seconds in self._play(backend, schedule, series):
            left = schedule.seconds_left() if within is None else None
            self._meter.advance(chunk.count, seconds, left and left / backend.size, label)
            yield chunk

    def values(self, series: Sequence[Series[T]], **progress: Any) -> list[T]:
        """As `run`, but in the order of their numbers, however the workers shared them."""
        chunks = self.run(series, **progress or {"counted": False})
        return [chunk.value for chunk in sorted(chunks, key=lambda chunk: chunk.first)]

    def _inspect_strangers(self, series: Sequence[Series[T]]) -> None:
        for one in series:
            for index, spec in enumerate(one.job.specs):
                is_known = self._bundles.keys() >= bundle_keys(spec)
                if not is_known and isinstance(found := self.inspect({"": spec})[""], Fault):
                    raise replace(found, player=index, series=one.name, job=one.job)

    def _play(
        self, backend: Backend, schedule: Schedule, series: Sequence[Series[T]]
    ) -> Iterator[tuple[Chunk[T], float]]:
        faults: dict[Ticket, Fault] = {}
        self._hand_out(backend, schedule, series)
        while not schedule.is_over:
            finished = []
            for receipt, outcome in backend.collect():
                owner, ticket = receipt
                if owner is not schedule:
                    continue  # left over from a round that its caller gave up
                one = series[ticket.index]
                if isinstance(outcome, messages.Busy):
                    self._meter.wait_for(_compiling(one.job, outcome))
                    self._compile_alongside(one.job)
                elif isinstance(outcome, messages.Done):
                    is_foreign = outcome.installation != self._briefing.installation
                    if is_foreign and backend is self._backend:
                        order = _order(one, ticket)
                        self._spot_checks.check(outcome, order, self._briefing, one.job)
                    add_late_code(self.late_code, outcome.late_code, self._bundles)
                    self.on_late_code(self.late_code)
                    schedule.finish(ticket, outcome.seconds)
                    self._crashes.forget(one.name, ticket.first)
                    chunk = Chunk(one, ticket.first, ticket.count, pickle.loads(outcome.value))
                    finished.append((chunk, outcome.seconds))
                elif fault := self._fault_in(outcome, one, ticket):
                    faults[ticket] = replace(fault, series=one.name, job=one.job)
                    schedule.stop_at(ticket)
                else:
                    schedule.retry(ticket)
            self._hand_out(backend, schedule, series)
            yield from finished
        if faults:
            raise faults[min(faults)]

    def _compile_alongside(self, compiling: Job[Any]) -> None:
        """If a built-in has to be compiled, so has the engine: let another core do that."""
        is_cold = all(is_built_in(spec.source) for spec in compiling.specs)
        if self._next_job and is_cold and usable_cores() > 1 and not self._address:
            job, self._next_job = self._next_job, None
            helper = ProcessWorker(self._surroundings)
            self._stack.callback(helper.close)
            helper.begin(
                messages.Order(pickle.dumps(job), 0, 0), replace(self._briefing, bundles=b"")
            )

    def _hand_out(self, backend: Backend, schedule: Schedule, series: Sequence[Series[T]]) -> None:
        # Chunks lengthen with the run and with more workers: fewer files, less for the driver.
        age = time.monotonic() - self._opened_at
        seconds = min(max(0.5, age / 100, backend.size / 50), 10.0)
        while backend.has_room and (ticket := schedule.next_ticket(seconds, backend.size)):
            backend.give((schedule, ticket), _order(series[ticket.index], ticket), self._briefing)

    def _fault_in(
        self, outcome: messages.Outcome, series: Series[T], ticket: Ticket
    ) -> Fault | None:
        """Who is to blame for a chunk that failed; None if it deserves another try."""
        match outcome:
            case Fault():
                return outcome
            case messages.Hung(activity, complaint):
                return fault_at(activity, series.job.specs, complaint)
            case messages.Died():
                fault = self._crashes.judge(outcome, series.name, ticket.first, series.job.specs)
                if fault is None:
                    notice(f"A worker died ({outcome.how}). Its chunk will be played again.")
                return fault
            case messages.Refused(message):
                raise InputError(message)
            case messages.Crashed(traceback):
                raise RuntimeError(f"{series.name} failed in a worker:\n{traceback}")
        raise WorkersFailed(f"a worker answered {outcome!r}")

    def _local_backend(self) -> Backend:
        return LocalBackend(
            self._local_worker if self._workers == 0 else ProcessWorker(self._surroundings)
        )

    def _start_ray(self) -> None:
        if self._workers != 0 and self._session is None and not ray_session.is_running():
            self._session = ray_session.RaySession(self._address, self._workers or usable_cores())
            self._stack.callback(self._session.close)

    def _wait_for_ray(self, session: ray_session.RaySession) -> None:
        if self._backend is None:
            self._meter.wait_for("Joining the cluster" if self._address else "Starting Ray")
            session.wait_until_up()

    def _started_backend(self) -> Backend:
        if self._backend is None:
            self._start_ray()
            if self._session is not None:
                self._wait_for_ray(self._session)
            if self._workers == 0:
                self._backend = self._local_backend()
            else:
                self._meter.wait_for("Waiting for the workers")
                is_ours = self._session is not None and self._address is None
                if is_cluster := not ray_session.is_local():
                    self._briefing = replace(self._briefing, installation=installation())
                around = self._surroundings if is_ours else None
                self._backend = RayBackend(self._workers, around, may_grow=is_cluster)
            self._stack.callback(self._backend.close)
        return self._backend


def _order(series: Series[T], ticket: Ticket) -> messages.Order:
    return messages.Order(pickle.dumps(series.job), ticket.first, ticket.count)


def _compiling(job: Job[Any], busy: messages.Busy) -> str:
    what = (
        "the engine for this job"
        if busy.player is None
        else Path(job.specs[busy.player].source).name
    )
    return f"Compiling {what} (only the first time)"


def _check_size(workers: int | None, address: str | None) -> None:
    if address is not None and workers == 0:
        raise InputError("workers = 0 plays in this process, so it cannot go with an address.")
    if address is not None and ray_session.is_running():
        raise InputError("this program is already connected to a Ray: leave the address out.")
    is_local = address is None and not ray_session.is_running()
    most = _MOST_WORKERS_PER_CORE * usable_cores() if is_local else MAX_WORKERS
    if workers is not None and (type(workers) is not int or not 0 <= workers <= most):
        raise InputError(f"workers must be a whole number from 0 to {most:,}, not {workers!r}.")


def usable_cores() -> int:
    """The cores that this process may use, within a container's quota. Ray ignores affinity."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            words = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in files).split()
            quota, period = map(int, words)
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return cores
