"""Judge the decisions of one deal: pick the best alternative, then measure it on fresh layouts."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

from tichu_sim.engine import state
from tichu_sim.engine.position import DealRecord
from tichu_sim.plugins.seating import Player
from tichu_sim.studies.playouts.choices import (
    WAIT,
    Choice,
    candidate_exchanges,
    card_words,
    choice_words,
    legal_choices,
)
from tichu_sim.studies.playouts.comparing import BY_POINTS, Mean, narrow
from tichu_sim.studies.playouts.decision_points import DecisionPoint, decision_points
from tichu_sim.studies.playouts.sampling import Sampler, SamplingJob, seed_for
from tichu_sim.workers.jobs import Heartbeat


@lru_cache(maxsize=4)
def decisions(record: DealRecord, seats: tuple[int, ...]) -> list[DecisionPoint]:
    """Those of these seats in which there was a choice. Not to call counts at the last chance."""
    return [one for one in decision_points(record) if one.question.seat in seats and _is_open(one)]


def _is_open(point: DecisionPoint) -> bool:
    if point.decision == "tichu":
        return point.chosen != WAIT
    return point.decision == "exchange" or len(legal_choices(point.question, point.chosen)) > 1


@dataclass(frozen=True)
class ReviewJob(SamplingJob[bytes]):
    """Its numbers are indices into `decisions`, and a chunk is a JSON list."""

    record: DealRecord
    seats: tuple[int, ...]
    layouts: int

    def run(self, players: Sequence[Player], heartbeat: Heartbeat, first: int, count: int) -> bytes:
        mine = decisions(self.record, self.seats)[first : first + count]
        return json.dumps([self._judge(point, players[0], heartbeat) for point in mine]).encode()

    def _judge(self, point: DecisionPoint, player: Player, heartbeat: Heartbeat) -> dict[str, Any]:
        question, chosen = point.question, point.chosen
        seed = seed_for(self.seed, point.move, question.seat, point.decision, chosen.answer)
        sampler = Sampler(question, player, seed, heartbeat)
        own_exchange = sampler.prepare().own_exchange
        if question.decision == state.EXCHANGE:
            choices = candidate_exchanges(question.hand, chosen.answer, own_exchange)
        else:
            choices = legal_choices(question, chosen)
        others = [choice for choice in choices if choice != chosen]
        [(rival, lead)] = narrow(
            sampler.sample, BY_POINTS, chosen, others, keep=1, playouts=self.layouts
        ).items()
        words = dict(zip(choices, choice_words(question, choices), strict=True))
        return {
            **{"move": point.move, "seat": question.seat, "decision": point.decision},
            **{"hand": card_words(question.hand), "on": card_words(question.table.now.top_cards)},
            **{"played": words[chosen], "alternative": words[rival] if lead > 0 else None},
            "cost": asdict(self._cost(sampler, chosen, rival)) if lead > 0 else None,
        }

    def _cost(self, sampler: Sampler, chosen: Choice, rival: Choice) -> Mean:
        points = BY_POINTS.of(sampler.sample("confirmation", [rival, chosen], self.layouts))
        return Mean.of(points[:, 0] - points[:, 1])
