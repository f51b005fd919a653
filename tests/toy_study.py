"""A whole kind of run: how many turns does a deal take? docs/extending.md walks through it."""

from dataclasses import dataclass

import numpy as np

from tichu_sim.reports.display import plus_minus
from tichu_sim.reports.page import Findings, Page
from tichu_sim.runs.driver import function_of
from tichu_sim.runs.entries import LoneEntry
from tichu_sim.runs.pairings import TeamsJob
from tichu_sim.runs.result import RunResult, status_alerts
from tichu_sim.runs.run import Run
from tichu_sim.runs.schema import Count
from tichu_sim.runs.settings import Settings, option
from tichu_sim.stats.estimates import mean, to_json
from tichu_sim.workers.jobs import Series


class TurnsSettings(Settings):
    """Count the turns of a deal."""

    KIND = "turns"

    strategy: LoneEntry = option(LoneEntry(source="greedy"), "plays all seats", "A")
    pairs: Count = option(1000, "swapped pairs of deals to play", "N")


@dataclass(frozen=True)
class TurnsJob(TeamsJob[bytes]):
    def run(self, players, heartbeat, first, count):
        rows = self.rows(self.lineup(players, heartbeat), first, count)
        return rows["turns"].reshape(-1, 2).mean(axis=1).tobytes()


class Turns(RunResult):
    def _page(self):
        [turns] = plus_minus([self.summary["turns"]])
        return Page("Turns", [*status_alerts(self.summary), Findings([f"A deal takes {turns}."])])


class TurnsRun(Run[TurnsSettings]):
    SETTINGS = TurnsSettings

    def series(self):
        settings = self.settings
        job = TurnsJob((settings.strategy.spec,) * 4, settings.rules, settings.seed, None)
        return [Series("turns", job, 2 * settings.pairs)]

    def results(self):
        pairs = np.frombuffer(b"".join(one.value for one in self.store.read(*self.series())))
        return Turns(self.path, self.status() | {"turns": to_json(mean(pairs))})


turns = function_of(TurnsRun)
