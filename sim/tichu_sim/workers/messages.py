"""What passes between the driver and a worker.

Jobs and their results travel as bytes, so that a supervisor imports neither Numba nor a strategy.
"""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeAlias

from tichu_sim.plugins.versions import play_of_this_installation
from tichu_sim.workers.jobs import Fault
from tichu_sim.workers.watchdog import Activity

# For each source, the digest of each file.
Code: TypeAlias = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Order:
    job: bytes
    first: int
    count: int  # 0: only warm the job up


@dataclass(frozen=True)
class Briefing:
    """What a worker must know before it takes orders."""

    session: str  # tells this pool's marks on a node from those of earlier pools
    version: str
    time_limit: float
    bundles: bytes = field(default=b"", repr=False)
    play: dict[str, int] = field(default_factory=play_of_this_installation)
    installation: str = ""  # the digest of the driver's code, for workers that may have another


@dataclass(frozen=True)
class Surroundings:
    """The driver's view of its machine, for players on it: Ray's own processes have another."""

    environment: dict[str, str] = field(repr=False)
    folder: str
    import_path: list[str]

    @classmethod
    def of_this_process(cls) -> Self:
        return cls(dict(os.environ), str(Path.cwd()), [path or "." for path in sys.path])


@dataclass(frozen=True)
class Done:
    value: bytes
    seconds: float  # loading and compiling aside
    late_code: Code = field(default_factory=dict)  # loaded, but not so in the players' bundles
    installation: str = ""  # the worker's, if the briefing has one
    node: str = ""


@dataclass(frozen=True)
class Busy:
    """The order is still in hand, and waits for the compiler."""

    player: int | None  # None: the engine or the job


@dataclass(frozen=True)
class Refused:
    """The job raised InputError."""

    message: str


@dataclass(frozen=True)
class Crashed:
    """The job raised anything else."""

    traceback: str


@dataclass(frozen=True)
class Hung:
    activity: Activity
    complaint: str


@dataclass(frozen=True)
class Died:
    activity: Activity | None
    how: str
    by_itself: bool  # an exit or a crash, as opposed to a signal that anyone may have sent

    @property
    def complaint(self) -> str:
        return f"killed its process ({self.how})"


Outcome: TypeAlias = Done | Busy | Refused | Crashed | Hung | Died | Fault
