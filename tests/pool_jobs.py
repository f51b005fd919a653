"""Jobs for the tests of the pool. Workers import them by name."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from tichu_sim import InputError, Rules
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.workers.jobs import Job


@dataclass(frozen=True)
class Squares(Job):
    """The first time that it reaches `victim`'s number, it kills its process or its Ray worker."""

    mark: Path | None = None
    victim: str = "process"
    specs = ()

    def warm_up(self):
        pass

    def run(self, players, heartbeat, first, count):
        if self.mark and first <= 100 < first + count and not self.mark.exists():
            self.mark.touch()
            os.kill(os.getpid() if self.victim == "process" else os.getppid(), signal.SIGKILL)
            time.sleep(60)
        return [number**2 for number in range(first, first + count)]


class Surroundings(Squares):
    def run(self, players, heartbeat, first, count):
        print("chatter")
        return os.environ["HOME"], os.environ.get("RAY_USAGE_STATS_ENABLED"), Path.cwd()


class Doomed(Squares):
    def run(self, players, heartbeat, first, count):
        os._exit(3)


class Choosy(Squares):
    def run(self, players, heartbeat, first, count):
        raise InputError("not like that") if first else ZeroDivisionError("a bug")


@dataclass(frozen=True)
class Scores(Job):
    sources: tuple[str, ...]

    @property
    def specs(self):
        return [PlayerSpec(source) for source in self.sources]

    def run(self, players, heartbeat, first, count):
        from tichu_sim.plugins.lineup import Lineup

        return Lineup(players * 2, Rules(), 0, heartbeat).play_deals(first, count)["score"].tolist()


class Calls(Scores):
    def run(self, players, heartbeat, first, count):
        from tichu_sim.plugins.lineup import Lineup

        return Lineup(players * 2, Rules(), 0, heartbeat).play_deals(first, count)["call"].tolist()
