"""Decide whether a strategy is to blame for the death of a process."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tichu_sim.workers.jobs import Fault, WorkersFailed
from tichu_sim.workers.messages import Died
from tichu_sim.workers.watchdog import Activity

if TYPE_CHECKING:
    from tichu_sim.plugins.players import PlayerSpec

MOST_ATTEMPTS = 6


def fault_at(activity: Activity, specs: Sequence["PlayerSpec"], reason: str) -> Fault:
    from tichu_sim.engine.state import HOOK_NAMES

    hook = None if activity.decision is None else HOOK_NAMES[activity.decision]
    deed, stop, more = reason.partition(". ")
    reason = f"{hook} {reason}" if hook else f"{deed} while it was being loaded{stop}{more}"
    return Fault(activity.seat % len(specs), activity.deal, hook, reason)


class CrashReports:
    """One death proves nothing: anybody may have killed the process, or its machine.

    A strategy is blamed when the chunk dies again at the same question, or when it has twice been
    the one asked as a process exited or crashed. The second rule catches a strategy whose death
    depends on what its process has played before.
    """

    def __init__(self) -> None:
        self._activities: defaultdict[tuple[str, int], list[Activity | None]] = defaultdict(list)
        self._crashes: Counter[str] = Counter()

    def forget(self, series: str, first: int) -> None:
        """The chunk has been played. A later round may have another of the same name."""
        self._activities.pop((series, first), None)

    def judge(
        self, death: Died, series: str, first: int, specs: Sequence["PlayerSpec"]
    ) -> Fault | None:
        """The fault, or None if the chunk should be played again."""
        earlier = self._activities[series, first]
        if death.activity is not None:
            fault = fault_at(death.activity, specs, death.complaint)
            suspect = repr(specs[fault.player])
            self._crashes[suspect] += death.by_itself
            if death.activity in earlier or self._crashes[suspect] > 1:
                return fault
        earlier.append(death.activity)
        if len(earlier) >= MOST_ATTEMPTS:
            raise WorkersFailed(
                f"the chunk at {first:,} of {series} failed {MOST_ATTEMPTS} times, with no "
                f"strategy to blame (the last time: {death.how}). Is memory short?"
            )
        return None
