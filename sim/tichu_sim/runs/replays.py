"""Play a stored run's deals again from their numbers, for `export` and `show`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.runs.folder import PathArgument, read_run
from tichu_sim.runs.preflight import require_same_code
from tichu_sim.runs.round_robin import Pairing, StoredRun
from tichu_sim.workers.shipping import pack


@dataclass(frozen=True)
class Replay:
    """One pairing of a stored run. Team a holds seats 0 and 2."""

    _run: StoredRun
    _pairing: Pairing

    @property
    def names(self) -> tuple[str, str]:
        return self._pairing.names

    @property
    def seats(self) -> tuple[PlayerSpec, ...]:
        return self._pairing.job.seats

    @property
    def rules(self) -> Rules:
        return self._pairing.job.rules

    @property
    def seed(self) -> int:
        return self._pairing.job.seed

    @property
    def in_games(self) -> bool:
        return self._pairing.job.max_game_deals is not None

    @cached_property
    def lineup(self) -> Lineup:
        """The four players, loaded into this process. Code that has changed is refused."""
        recorded = self._run.folder.manifest.get("code", {})
        for name, entry in zip(self.names, (self._pairing.a, self._pairing.b), strict=True):
            now = {src: one.digests for spec in entry.team for src, one in pack(spec).items()}
            require_same_code(self._run.path, name, recorded.get(name, now), now)
        return Lineup([build_player(spec) for spec in self.seats], self.rules, self.seed)

    def deal_numbers(self) -> Iterator[int]:
        """The numbers of the deals that were played, in order, even if the run keeps no rows."""
        for chunk in self._run.store.chunks(self._pairing.series):
            for number in range(chunk.first, chunk.first + chunk.count):
                yield from self._deals_of(number) if self.in_games else [number]

    def _deals_of(self, game: int) -> list[int]:
        rows = self.lineup.play_games(game, 1, self._run.settings.max_game_deals)
        return list(rows["deal"].tolist())

    def record(self, deal: int) -> DealRecord:
        return self.lineup.record(deal, in_game=self.in_games)


def replays(folder: PathArgument) -> list[Replay]:
    """The pairings of a tournament or a match, but for those of disqualified strategies."""
    run = StoredRun(read_run(folder))
    return [Replay(run, pairing) for pairing in run.pairings()]
