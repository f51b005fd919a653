"""Backends: a set of workers, here or on Ray, that takes orders and hands back their outcomes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from tichu_sim.workers.jobs import WorkersFailed
from tichu_sim.workers.limits import GROWS_TO
from tichu_sim.workers.messages import Briefing, Busy, Died, Order, Outcome, Surroundings
from tichu_sim.workers.supervisors import NodeWorker, Worker

_WAIT_SECONDS = 0.25
_RECOUNT_SECONDS = 10


class Backend(Protocol):
    """Each worker holds one order at a time, which bounds what is in flight."""

    @property
    def size(self) -> int: ...

    @property
    def has_room(self) -> bool: ...

    def give(self, ticket: object, order: Order, briefing: Briefing) -> None: ...

    def collect(self) -> list[tuple[Any, Outcome]]:
        """Wait for news of the orders given. It may return with none."""

    def close(self) -> None: ...


class LocalBackend:
    """One worker, driven from this thread."""

    size = 1

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._briefing: Briefing | None = None
        self._held: tuple[Any, Callable[[], Outcome]] | None = None

    @property
    def has_room(self) -> bool:
        return self._held is None

    def give(self, ticket: object, order: Order, briefing: Briefing) -> None:
        news = None if briefing is self._briefing else briefing
        self._briefing = briefing
        self._held = ticket, partial(self._worker.take, order, news)

    def collect(self) -> list[tuple[Any, Outcome]]:
        assert self._held is not None
        ticket, wait = self._held
        outcome = wait()
        self._held = (ticket, self._worker.wait) if isinstance(outcome, Busy) else None
        return [(ticket, outcome)]

    def close(self) -> None:
        self._worker.close()


@dataclass
class _Member:
    actor: Any
    has_started: bool = False
    briefing: Briefing | None = None
    ticket: Any = None  # None while it starts or idles


class RayBackend:
    """A Ray actor for each worker. One that is lost is replaced, wherever a CPU is free.

    An actor that finds no CPU waits for one, and that is what makes an autoscaler add a node.
    """

    def __init__(
        self, workers: int | None, surroundings: Surroundings | None, *, may_grow: bool = False
    ) -> None:
        import ray

        self._ray: Any = ray
        self._hire = partial(self._ray.remote(num_cpus=1)(NodeWorker).remote, surroundings)
        self._wanted, self._may_grow = workers, may_grow
        self._idle: list[_Member] = []
        self._awaited: dict[Any, _Member] = {}
        self._failed_starts = self._most = 0
        self._counted_at = time.monotonic()
        self._hire_up_to(0)

    @property
    def _members(self) -> list[_Member]:
        return [*self._idle, *self._awaited.values()]

    def _hire_up_to(self, least: int) -> None:
        """As many as were asked for, or else one for each of the cluster's CPUs."""
        cpus = max(1, int(self._ray.cluster_resources().get("CPU", 0)))
        wanted = self._wanted or max(cpus, least)
        self.size, self._most = min(wanted, cpus), max(self._most, wanted)
        for _ in range(wanted - len(self._members)):
            self._call_on(_Member(self._hire()))

    def _call_on(self, member: _Member) -> None:
        self._awaited[member.actor.get_ready.remote()] = member

    @property
    def has_room(self) -> bool:
        return bool(self._idle)

    def give(self, ticket: object, order: Order, briefing: Briefing) -> None:
        member = self._idle.pop()
        news = None if briefing is member.briefing else briefing
        member.briefing, member.ticket = briefing, ticket
        self._awaited[member.actor.take.remote(order, news)] = member

    def collect(self) -> list[tuple[Any, Outcome]]:
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._counted_at = time.monotonic()
            playing = sum(member.ticket is not None for member in self._members)
            self._hire_up_to(min(2 * playing, GROWS_TO) if self._may_grow and not self._idle else 0)
        ready, _ = self._ray.wait(list(self._awaited), timeout=_WAIT_SECONDS)
        return [news for reference in ready if (news := self._receive(reference))]

    def _receive(self, reference: Any) -> tuple[Any, Outcome] | None:
        member = self._awaited.pop(reference)
        ticket = member.ticket
        try:
            outcome = self._ray.get(reference)
        except self._ray.exceptions.RayError as error:
            self._replace(member, error)
            outcome = Died(None, "its Ray worker was lost", by_itself=False)
        else:
            if isinstance(outcome, Busy):
                self._awaited[member.actor.wait.remote()] = member
            else:
                member.ticket, member.has_started = None, True
                self._idle.append(member)
                self._failed_starts = 0
        return None if ticket is None else (ticket, outcome)

    def _replace(self, member: _Member, error: Exception) -> None:
        self._ray.kill(member.actor)
        self._failed_starts += not member.has_started
        if self._failed_starts > 3 * self._most:
            raise WorkersFailed(
                f"Ray's workers do not start. Is tichu-sim installed on every node?\n{error}"
            )
        # An idle actor's death shows only at its next call, which must not cost a chunk a try.
        while self._idle:
            self._call_on(self._idle.pop())
        self._hire_up_to(0)

    def close(self) -> None:
        for member in self._members:
            self._ray.kill(member.actor)
