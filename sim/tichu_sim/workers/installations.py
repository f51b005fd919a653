"""Nodes may run other commits under one version number. Their chunks count only if they agree."""

import pickle
from collections import Counter
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from tichu_sim.errors import InputError
from tichu_sim.plugins.libraries import BUILT_IN_CODE, OUR_CODE
from tichu_sim.text import notice
from tichu_sim.workers.jobs import Job
from tichu_sim.workers.messages import Briefing, Busy, Done, Order
from tichu_sim.workers.supervisors import Worker

if TYPE_CHECKING:
    from tichu_sim.plugins.players import PlayerSpec

SECONDS_CHECKED = 5.0  # of each strategy's play on each other installation
_MOST_ATTEMPTS = 20


@cache
def installation() -> str:
    """A digest of tichu-sim's code and weights on this machine."""
    digest = sha256()
    for root in (OUR_CODE, BUILT_IN_CODE):
        for file in sorted(root.rglob("*")):
            if file.suffix in (".py", ".npz"):
                digest.update(file.read_bytes())
    return digest.hexdigest()


class SpotChecks:
    """Plays again, on this machine, the first chunks that come from other code than its own."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._milliseconds: Counter[tuple[str, ...]] = Counter()
        self._given_up: set[frozenset[tuple[str, ...]]] = set()

    def check(self, done: Done, order: Order, briefing: Briefing, job: Job[Any]) -> None:
        players = [_sources(spec) for spec in job.specs] or [()]
        keys = frozenset((done.installation, *sources) for sources in players)
        is_checked = min(self._milliseconds[key] for key in keys) >= 1000 * SECONDS_CHECKED
        if is_checked or keys in self._given_up:
            return
        results = self._results(order, briefing, job)
        if (ours := next(results)) == _result(done, job):
            self._milliseconds.update(dict.fromkeys(keys, 1 + int(1000 * done.seconds)))
        elif ours is not None and all(again == ours for again in results):
            raise InputError(
                f"the node {done.node} has other code than this machine, though both say "
                f"tichu-sim {briefing.version}, and its results differ. "
                "Install the same commit on every node."
            )
        else:
            if not self._given_up:
                notice(
                    f"The node {done.node} has other code than this machine. Some of its results "
                    "cannot be checked, for this machine does not repeat its own."
                )
            self._given_up.add(keys)

    def _results(self, order: Order, briefing: Briefing, job: Job[Any]) -> Iterator[bytes | None]:
        """Of one chunk, often enough to show a strategy that throws dice of its own."""
        seconds = 0.0
        for attempt in range(_MOST_ATTEMPTS):
            if attempt == 2:  # another process has other hashes and addresses, as the node has
                self._worker.close()
            outcome = self._worker.take(order, briefing)
            while isinstance(outcome, Busy):
                outcome = self._worker.wait()
            yield _result(outcome, job) if isinstance(outcome, Done) else None
            seconds += outcome.seconds if isinstance(outcome, Done) else 0.0
            if attempt >= 2 and seconds > SECONDS_CHECKED:
                return

    def close(self) -> None:
        self._worker.close()


def _sources(spec: "PlayerSpec | None") -> tuple[str, ...]:
    """Without parameters, or every candidate of a tuning would be played again."""
    return () if spec is None else (spec.source, *_sources(spec.player))


def _result(done: Done, job: Job[Any]) -> bytes:
    return pickle.dumps(pickle.loads(done.value)[0]) if job.IS_TIMED else done.value
