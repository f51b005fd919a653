"""What the bots do at a table, as jobs for a pool: take their turns, and play a deal alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from tichu_sim.engine import board as boards, heartbeat as beats, state
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.rules import Rules
from tichu_sim.engine.streams import shuffle
from tichu_sim.jit.dispatcher import Record, kernel
from tichu_sim.jit.intrinsics import new_record
from tichu_sim.play.deal import ME, PLAYS, LiveDeal, Start, Step
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec
from tichu_sim.plugins.seating import Player
from tichu_sim.plugins.strategy import Strategy
from tichu_sim.workers.jobs import Heartbeat, Job, T


def shuffled(rules: Rules, seed: int, number: int, game_score: tuple[int, int]) -> Start:
    deal, starter = new_record(state.DEAL), number % state.SEATS
    shuffle(deal, seed, number, starter)
    eight, dealt = tuple(deal.first_eight.tolist()), tuple(deal.dealt.tolist())
    return Start(DealRecord(rules, eight, dealt, starter, game_score), seed, number)


@kernel
def _ask_actor(board: Record) -> int:
    boards.show_gifts(board)
    return boards.ask(board, boards.pose_question(board))


class _Seated:
    """Players who follow one deal, with whatever they remember of it."""

    def __init__(
        self, players: Sequence[Player], heartbeat: Heartbeat | None, start: Start
    ) -> None:
        self.lineup = Lineup(players, start.record.rules, start.seed, heartbeat)
        self.deal = LiveDeal(start)
        with self.lineup.blaming():
            boards.reset_seats(self.lineup.board, start.seed, start.number)

    def ask(self) -> Step:
        board, seat, kind = self.lineup.board, self.deal.position.actor, self.deal.kind
        board["deal"] = self.deal.position.deal
        self.lineup.heartbeat[beats.DEAL] = self.deal.start.number
        with self.lineup.blaming():
            answer = _ask_actor(board)
        if kind in PLAYS:
            return Step(seat, kind, *board.seats[seat]["plays"]["items"][answer].tolist())
        return Step(seat, kind, answer)

    def catch_up(self, steps: Sequence[Step]) -> None:
        """A bot is asked again so that it remembers, but what it did then stands."""
        for step in steps[len(self.deal.steps) :]:
            if step.seat != ME:
                self.ask()
            self.deal.take(step)


# The deal that this process played last. It only saves catching up from the start.
_latest: list[_Seated] = []


@dataclass(frozen=True)
class _TableJob(Job[T]):
    seats: tuple[PlayerSpec, ...]
    start: Start

    @property
    def specs(self) -> Sequence[PlayerSpec]:
        return self.seats

    def warm_up(self) -> None:
        players = [Player(Strategy("defaults"))] * state.SEATS
        _Seated(players, None, shuffled(Rules(), 0, 0, (0, 0))).ask()


@dataclass(frozen=True)
class TurnJob(_TableJob[list[Step]]):
    """The steps that `LiveDeal.go_on` adds to these."""

    steps: tuple[Step, ...]
    moves: bool

    def run(
        self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int
    ) -> list[Step]:
        seated = _latest.pop() if _latest else None
        if seated is None or not self._follows(seated, players):
            seated = _Seated(players, heartbeat, self.start)
        seated.catch_up(self.steps)
        seated.deal.go_on(seated.ask, moves=self.moves)
        _latest.append(seated)
        return seated.deal.steps[len(self.steps) :]

    def _follows(self, seated: _Seated, players: Sequence[Player]) -> bool:
        known = tuple(seated.deal.steps)
        is_same = seated.lineup.players == tuple(players) and seated.deal.start == self.start
        return is_same and self.steps[: len(known)] == known


class TwinJob(_TableJob[DealRecord]):
    """The same cards at the same score, with a bot in the person's seat too."""

    def run(
        self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int
    ) -> DealRecord:
        seated = _Seated(players, heartbeat, self.start)
        while not seated.deal.is_over:
            seated.deal.take(seated.ask())
        return seated.deal.position.record()
