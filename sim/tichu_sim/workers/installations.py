"""Nodes may run other commits under one version number. Their chunks count only if they agree."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING

from tichu_sim.errors import InputError
from tichu_sim.plugins.faults import OUR_CODE
from tichu_sim.plugins.libraries import BUILT_IN_CODE
from tichu_sim.workers.messages import Briefing, Busy, Done, Order
from tichu_sim.workers.supervisors import Worker

if TYPE_CHECKING:
    from tichu_sim.plugins.players import PlayerSpec

SECONDS_CHECKED = 5.0  # of each strategy's play on each other installation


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
        self._milliseconds: Counter[tuple[str, str]] = Counter()

    def check(
        self, done: Done, order: Order, briefing: Briefing, specs: Sequence["PlayerSpec"]
    ) -> None:
        keys = {(done.installation, name) for name in [*map(repr, specs)] or [""]}
        if min(self._milliseconds[key] for key in keys) >= 1000 * SECONDS_CHECKED:
            return
        ours = self._worker.take(order, briefing)
        while isinstance(ours, Busy):
            ours = self._worker.wait()
        if not isinstance(ours, Done) or ours.value != done.value:
            raise InputError(
                f"the node {done.node} has other code than this machine, though both say "
                f"tichu-sim {briefing.version}, and its results differ. "
                "Install the same commit on every node."
            )
        self._milliseconds.update(dict.fromkeys(keys, 1 + int(1000 * done.seconds)))

    def close(self) -> None:
        self._worker.close()
