"""The two jobs of a call study, and the .npz file that each of their chunks becomes."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.studies.calls import design
from tichu_sim.workers.jobs import Heartbeat, Job

if TYPE_CHECKING:
    from tichu_sim.plugins.lineup import Lineup
    from tichu_sim.plugins.seating import Player


@dataclass(frozen=True)
class PlainJob(Job[bytes]):
    """Fair deals of self-play, whose scores are the steps of a game."""

    spec: PlayerSpec
    rules: Rules
    seed: int

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return (self.spec,)

    def warm_up(self) -> None:
        from tichu_sim.plugins.lineup import plain_lineup

        # The pool warms up once for all jobs that share this method, so it covers both.
        lineup = plain_lineup()
        PlainJob(self.spec, self.rules, self.seed).play(lineup, 0, 1)
        ForkJob(self.spec, self.rules, self.seed, "eight_cards", 8, True).play(lineup, 0, 1)

    def run(
        self, players: Sequence["Player"], heartbeat: Heartbeat, first: int, count: int
    ) -> bytes:
        from tichu_sim.plugins.lineup import Lineup

        lineup = Lineup([players[0]] * 4, self.rules, self.seed, heartbeat)
        with lineup.blaming():
            rows = self.play(lineup, first, count)
        buffer = io.BytesIO()
        columns: dict[str, Any] = {name: rows[name] for name in rows.dtype.names or ()}
        np.savez_compressed(buffer, **columns)
        return buffer.getvalue()

    def play(self, lineup: "Lineup", first: int, count: int) -> NDArray[Any]:
        from tichu_sim.studies.playouts.plain_deals import play_plain_deals

        rows = np.zeros(count, design.PLAIN)
        play_plain_deals(lineup.board, self.seed, first, rows["score"])
        return rows


@dataclass(frozen=True)
class ForkJob(PlainJob):
    """Deals of self-play that are forked at a decision."""

    moment: str
    hand_size: int
    may_call_later: bool

    def play(self, lineup: "Lineup", first: int, count: int) -> NDArray[Any]:
        from tichu_sim.studies.calls.forks import DECISIONS, fork_deals

        rows, size = np.zeros(count, design.FORK), self.hand_size
        fork_deals(
            *(lineup.board, self.seed, first, DECISIONS[self.moment], self.may_call_later),
            *(design.group_tickets(size).cumsum(), size, design.BOMB_BOOST[size], rows),
        )
        return rows


def columns_in(chunk: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(chunk), allow_pickle=False) as file:
        return dict(file)
