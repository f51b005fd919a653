"""Backends: a set of workers, here or on Ray, that takes orders and hands back their outcomes."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from tichu_sim.workers.jobs import WorkersFailed
from tichu_sim.workers.messages import Briefing, Busy, Died, Order, Outcome, Surroundings
from tichu_sim.workers.supervisors import ProcessWorker, Worker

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
    briefing: Briefing | None = None
    ticket: Any = None  # None while it starts or idles


class RayBackend:
    """A Ray actor for each worker. One that is lost is replaced, wherever a CPU is free."""

    def __init__(self, workers: int | None, surroundings: Surroundings | None) -> None:
        import ray

        self._ray: Any = ray
        self._hire = partial(self._ray.remote(num_cpus=1)(ProcessWorker).remote, surroundings)
        self._wanted = workers
        self._idle: list[_Member] = []
        self._awaited: dict[Any, _Member] = {}
        self._failed_starts = 0
        self._recount()

    def _recount(self) -> None:
        """Hire up to the size wanted, which by default grows with the cluster."""
        self._counted_at = time.monotonic()
        self.size = self._wanted or max(1, int(self._ray.cluster_resources().get("CPU", 0)))
        for _ in range(self.size - len(self._idle) - len(self._awaited)):
            actor = self._hire()
            self._awaited[actor.get_ready.remote()] = _Member(actor)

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
            self._recount()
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
                member.ticket = None
                self._idle.append(member)
                self._failed_starts = 0
        return None if ticket is None else (ticket, outcome)

    def _replace(self, member: _Member, error: Exception) -> None:
        self._ray.kill(member.actor)
        self._failed_starts += member.ticket is None
        if self._failed_starts > 3 * self.size:
            raise WorkersFailed(
                f"Ray's workers do not start. Is tichu-sim installed on every node?\n{error}"
            )
        self._recount()

    def close(self) -> None:
        for member in (*self._idle, *self._awaited.values()):
            self._ray.kill(member.actor)
