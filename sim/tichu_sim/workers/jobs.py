"""What is fanned out: a pure job over ranges of numbers, and the ways in which it can end."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tichu_sim.plugins.players import PlayerSpec
    from tichu_sim.plugins.seating import Player

T = TypeVar("T")
Heartbeat: TypeAlias = NDArray[np.int64]


class Job(ABC, Generic[T]):
    """A pure function of a range of numbers. It is pickled with every chunk, so keep it small."""

    IS_TIMED: ClassVar[bool] = False  # its result is a pair, of which the second is a time

    @property
    @abstractmethod
    def specs(self) -> Sequence["PlayerSpec"]:
        """The strategies to ship and build. Seat s is played by number s % len(specs)."""

    def warm_up(self) -> None:
        """Compile what `run` calls. One worker of a node does so while the others wait."""
        from tichu_sim.plugins.lineup import plain_lineup

        plain_lineup().play_deals(0, 1)

    @abstractmethod
    def run(self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int) -> T:
        """The result for `count` numbers from `first`. `heartbeat` shows who hangs or dies."""


@dataclass(frozen=True)
class Series(Generic[T]):
    """A job over the numbers from `start` to before `stop`, in chunks of whole `step`s.

    The name is the series' folder in a store. A pool also remembers each name's speed.
    """

    name: str
    job: Job[T]
    stop: int
    start: int = 0
    step: int = 2
    largest: int = 1 << 17  # numbers in a chunk, which bounds memory


@dataclass(frozen=True)
class Chunk(Generic[T]):
    """A finished part of a series."""

    series: Series[T]
    first: int
    count: int
    value: T


@dataclass(eq=False)
class Fault(Exception):
    """A strategy raised, answered illegally, killed its process or hung."""

    player: int  # an index into the job's specs
    deal: int | None  # None: while it was being loaded
    hook: str | None
    reason: str
    series: str = ""
    job: "Job[Any] | None" = None  # the pool adds these two

    def __str__(self) -> str:
        return self.reason if self.deal is None else f"deal {self.deal}: {self.reason}"

    def __reduce__(self) -> tuple[type["Fault"], tuple[object, ...]]:
        return Fault, (self.player, self.deal, self.hook, self.reason, self.series)


def unloadable(why: str) -> Fault:
    return Fault(0, None, None, f"could not be loaded: {why}")


class WorkersFailed(OSError):
    """The workers cannot do their work, and no strategy is to blame."""
