"""How often a review blames a strong player, and how many planted blunders it finds.

False alarms: the player plays deals against itself, and `review` takes them as a log.

Blunders: in further deals, a random play or pass is changed to a random other one. A referee that
shares no layout and no playout code with the review measures what that costs. The blunder is
judged as one decision of a ten-deal review. As a check that rests on no beliefs and no referee,
the player also finishes the deal from there with the true cards.

    python benchmarks/judge_review.py PLAYER [--deals N] [--blunders N] [--seed S] [--out DIR]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import tichu_sim as ts
from tichu_sim.engine import board, state
from tichu_sim.engine.position import DealRecord, Position
from tichu_sim.engine.tricks import note_holders, take_turn
from tichu_sim.logs.narrator import narrate
from tichu_sim.logs.tch_writing import format_deal
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import build_player
from tichu_sim.reports.display import percent, points
from tichu_sim.runs.entries import LoneEntry
from tichu_sim.runs.schema import validate
from tichu_sim.runs.settings import read_settings
from tichu_sim.stats.estimates import Estimate, grouped_proportion, mean, proportion, to_json
from tichu_sim.studies.playouts.beliefs import Beliefs
from tichu_sim.studies.playouts.choices import Choice
from tichu_sim.studies.playouts.decision_points import DecisionPoint
from tichu_sim.studies.playouts.questions import question_at
from tichu_sim.studies.review.jobs import ReviewJob
from tichu_sim.studies.review.settings import ReviewSettings
from tichu_sim.studies.review.summary import Judged, decided

LEAST_COST, LARGE_COST = 30, 60
SCREENING_LAYOUTS, REFEREE_LAYOUTS = 100, 2000
GAME_DEALS = 10


class Blunder(NamedTuple):
    record: DealRecord
    point: DecisionPoint
    cost: float  # by the referee
    hindsight: int  # with the true cards


def lineup_of(entry: str, seed: int) -> Lineup:
    spec = validate(LoneEntry, entry, "", base=Path.cwd()).spec
    return Lineup([build_player(spec)] * state.SEATS, ts.Rules(), seed)


def points_after(lineup: Lineup, at: Position, play: Choice, layout: Sequence[int] = ()) -> int:
    """For the actor's team: with the true cards, or with a layout that begins at the actor."""
    deal, seat = lineup.board.deal, at.actor
    lineup.board["deal"] = at.deal
    if len(layout):
        deal.hands = np.roll(layout, seat)
        for giver in (seat + np.arange(1, state.SEATS)) % state.SEATS:  # gifts that it never saw
            deal.gifts[giver, np.arange(3) != (seat - giver - 1) % state.SEATS] = 0
        note_holders(deal)
    take_turn(deal, play.answer, play.key)
    board.reset_seats(lineup.board, lineup.seed, 0)
    board.play_out(lineup.board)
    return int(deal.score[seat & 1] - deal.score[~seat & 1])


def blunders(player: Lineup, referee: Lineup, first_deal: int) -> Iterator[Blunder]:
    """At most one in a deal, so that they are independent."""
    generator = np.random.default_rng(player.seed)

    def cost(at: Position, right: Choice, wrong: Choice, layouts: int) -> float:
        beliefs = Beliefs(question_at(at, at.actor, state.PLAY))
        drawn = beliefs.layouts(layouts, int(generator.integers(1 << 62)))
        gains = (
            points_after(referee, at, right, one) - points_after(referee, at, wrong, one)
            for one in drawn
        )
        return sum(gains) / layouts

    for number in count(first_deal):
        record = player.record(2 * number)
        turns = [
            (at.fork(), Choice(*chosen))
            for at, chosen in record.steps()
            if at.decision == state.PLAY and len(at.plays()) > 1
        ]
        for turn in generator.permutation(len(turns)):
            at, right = turns[turn]
            others = [Choice(*play) for play in at.plays() if play != right[:2]]
            wrong = others[generator.integers(len(others))]
            if cost(at, right, wrong, SCREENING_LAYOUTS) < LEAST_COST / 3:
                continue
            if (measured := cost(at, right, wrong, REFEREE_LAYOUTS)) >= LEAST_COST:
                move, question = int(at.now["turns"]) + 1, question_at(at, at.actor, state.PLAY)
                hindsight = points_after(player, at, right) - points_after(player, at, wrong)
                yield Blunder(record, DecisionPoint(move, question, wrong), measured, hindsight)
                break


def reviewed(planted: Sequence[Blunder], summary: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """With intervals as wide as in ten deals like those of the summary."""
    settings, rows = (
        read_settings(ReviewSettings, None, {"deals": summary["deals"]}),
        summary["decisions"],
    )
    measured = ([row["cost"] for row in rows], [row["second"]["cost"] for row in rows])
    scale = GAME_DEALS / len(summary["scores"])
    comparisons = [round(scale * sum(map(bool, costs))) for costs in measured]
    advisers = [lineup_of(str(one), 0) for one in settings.advisers.values()]
    for seed, blunder in enumerate(planted):
        spec, layouts, least = settings.strategy.spec, settings.deals, settings.least_cost
        job = ReviewJob(spec, seed, blunder.record, (), layouts, least, uniform=False)
        opinions = [job.judge(blunder.point, one.players[0], one.heartbeat) for one in advisers]
        yield decided(Judged({"deal": seed, "names": "0123"}, opinions), comparisons, least)


def shown(estimate: Estimate | None, form: Any = percent) -> str:
    return str(form(to_json(estimate))) if estimate else "too few"


def report_false_alarms(
    player: Lineup, deals: int, layouts: int | None, out: Path
) -> dict[str, Any]:
    names = [f"seat_{seat}" for seat in range(state.SEATS)]
    text = "".join(format_deal(narrate(player.record(2 * n), names)) for n in range(deals))
    out.mkdir(parents=True, exist_ok=True)
    (out / "deals.tch").write_text(text, encoding="utf-8")
    started = time.process_time()
    review = ts.review(
        out / "deals.tch", single_deals=True, deals=layouts, workers=0, out=out / "review"
    )
    seconds, by_deal = time.process_time() - started, review.decisions.groupby("deal")
    print(f"{len(review.decisions):,} decisions in {deals} deals, in {seconds:.0f} CPU seconds")
    for verdict in ("mistake", "disputed"):
        print(f"  {verdict}: {shown(grouped_proportion(by_deal[verdict].sum(), by_deal.size()))}")
    return dict(review.summary)


def report_blunders(planted: Sequence[Blunder], rows: Sequence[dict[str, Any]]) -> None:
    print(f"{len(planted)} blunders that cost {LEAST_COST} points or more")
    print(f"  by the referee: {shown(mean([one.cost for one in planted]), points)} points")
    print(f"  with the true cards: {shown(mean([one.hindsight for one in planted]), points)}")
    for verdict in ("mistake", "disputed"):
        print(f"  {verdict}: {shown(proportion(sum(row[verdict] for row in rows), len(rows)))}")
    small = [
        row["mistake"] for one, row in zip(planted, rows, strict=True) if one.cost < LARGE_COST
    ]
    found = shown(proportion(sum(small), len(small)))
    print(f"  mistake, of the {len(small)} that cost under {LARGE_COST}: {found}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("player", help="whose deals are reviewed, as --strategy takes it")
    parser.add_argument("--referee", default="neural", help="plays on after a blunder")
    parser.add_argument("--deals", type=int, default=GAME_DEALS)
    parser.add_argument("--blunders", type=int, default=100)
    parser.add_argument("--layouts", type=int, help="as `review --deals`")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keep the deals and their review here")
    args = parser.parse_args()
    player, referee = lineup_of(args.player, args.seed), lineup_of(args.referee, args.seed)
    with tempfile.TemporaryDirectory() as scratch:
        summary = report_false_alarms(player, args.deals, args.layouts, args.out or Path(scratch))
    planted = list(islice(blunders(player, referee, args.deals), args.blunders))
    report_blunders(planted, list(reviewed(planted, summary)))


if __name__ == "__main__":
    main()
