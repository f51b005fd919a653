"""How far the beliefs lower the Brier score of counting alone, on the moves of logged deals.

At each play and pass, the seat that makes it guesses the holder of every unseen card. Counting
alone places the seat's own gifts and the first leader's Mahjong, and shares the other cards out by
the room in each hand. Scores are summed over all guesses; intervals take the deal as the unit.

With --analyze K, `analyze` itself is asked about every Kth move, and its `beliefs` are scored.
With --expert, the layouts that `expert` searches are, by how often they give a seat each card.

    python benchmarks/judge_beliefs.py LOGS [--analyze K | --expert]
    python benchmarks/judge_beliefs.py --strategy NAME [--deals N] [--seed S] [--expert]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import t as student

from tichu_sim import Rules, View, analyze, parse_cards
from tichu_sim.cli.options import count
from tichu_sim.engine.board import SEAT
from tichu_sim.engine.cards import DECK_SIZE
from tichu_sim.engine.position import DealRecord
from tichu_sim.engine.state import BOMB_OFFER, PLAY, SEATS, TABLE
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.logs.log_files import read_logs
from tichu_sim.logs.logged_deal import LoggedDeal
from tichu_sim.logs.replayer import replay_deal
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.studies.playouts.beliefs import Beliefs
from tichu_sim.studies.playouts.questions import SEAT_NAMES, Question, question_at
from tichu_strategies.expert.layouts import begin_chains, next_layouts

STAGES = {"all moves": (0, 56), "over 40 cards held": (41, 56), "26 to 40": (26, 40)}
STAGES["25 or fewer"] = (0, 25)
CHAINS, STEPS, SWAPS = 16, 25, 50


def as_flags(hands: Sequence[int], viewer: int) -> NDArray[np.int64]:
    """By the other three seats and by card: 1 where the hand has it."""
    return np.roll(hands, -viewer)[1:, None] >> np.arange(DECK_SIZE) & 1


def of_toolkit(question: Question) -> NDArray[np.float64]:
    return Beliefs(question).chances()[1:]


def of_expert(question: Question) -> NDArray[np.float64]:
    """The noise of so few layouts costs it a few tenths of a point."""
    seat, table = new_record(SEAT), new_record(TABLE)
    table.base[0] = question.table
    seat.table, seat.number, seat.decision = python_address(table), question.seat, PLAY
    seat.hand, seat.gave, seat.received = question.hand, question.gave, question.received
    view, held = View(python_address(seat)), np.zeros((SEATS - 1, DECK_SIZE))
    chains = begin_chains(view, CHAINS, SWAPS)
    for _ in range(STEPS):
        held += sum(as_flags(layout, 0) for layout in next_layouts(view, chains))
    return held / (CHAINS * STEPS)


def of_analyze(deal: LoggedDeal, question: Question) -> NDArray[np.float64]:
    """The beliefs depend on no strategy, so the fastest advises."""
    move, quick = int(question.table.now.turns) + 1, {"strategy": "random", "alone": True}
    answer = analyze(deal.file, deal=deal.number, move=move, deals=2, progress=False, **quick)
    chances = np.zeros((SEATS - 1, DECK_SIZE))
    for card, held in answer.summary["beliefs"].items():
        chances[:, parse_cards(card).bit_length() - 1] = [held[seat] for seat in SEAT_NAMES[1:]]
    return chances


def moves_of(
    record: DealRecord,
    believe: Callable[[Question], NDArray[np.float64]] = of_toolkit,
    every: int = 1,
    offset: int = 0,
) -> Iterator[tuple[int, float, float]]:
    """For each move: the cards held by all, and the scores of counting and of the beliefs."""
    for position, choice in record.steps():
        is_move = position.decision == PLAY or (position.decision == BOMB_OFFER and choice[0])
        if is_move and (int(position.now["turns"]) + offset) % every == 0:
            question = question_at(position, position.actor, position.decision)
            truth, known = (as_flags(h, question.seat) for h in (position.hands, question.known))
            room, free = (truth - known).sum(axis=1, keepdims=True), (truth - known).sum(axis=0)
            counting = known + free * room / max(room.sum(), 1)
            beliefs = believe(question)
            held = sum(position.hands).bit_count()
            yield held, np.square(counting - truth).sum(), np.square(beliefs - truth).sum()


def report(scored: Sequence[Iterator[tuple[int, float, float]]]) -> None:
    deals = [np.array(list(moves)).reshape(-1, 3) for moves in scored]
    print(f"{len(deals):,} deals, {sum(map(len, deals)):,} moves")
    for title, (low, high) in STAGES.items():
        stages = [moves[(low <= moves[:, 0]) & (moves[:, 0] <= high)] for moves in deals]
        _, counting, beliefs = np.array([moves.sum(axis=0) for moves in stages]).T
        ratio = beliefs.sum() / counting.sum()
        error = (beliefs - ratio * counting).std(ddof=1) / counting.mean() / np.sqrt(len(deals))
        print(f"{title}: {1 - ratio:.1%} ±{100 * student.ppf(0.975, len(deals) - 1) * error:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("logs", nargs="?", type=Path)
    source.add_argument("--strategy", help="judge on its self-play instead")
    parser.add_argument("--deals", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.add_mutually_exclusive_group()
    asked.add_argument("--analyze", type=count, metavar="K", help="ask it about every Kth move")
    asked.add_argument("--expert", action="store_true", help="judge its layouts")
    args = parser.parse_args()
    believe = of_expert if args.expert else of_toolkit
    if args.analyze and not args.logs:
        parser.error("--analyze needs logs")
    if args.logs:
        logged = (found for found in read_logs(args.logs) if isinstance(found, LoggedDeal))
        deals = [(deal, record) for deal in logged if (record := replay_deal(deal).record)]
        scored = [
            moves_of(record, partial(of_analyze, deal), args.analyze, offset)
            if args.analyze
            else moves_of(record, believe)
            for offset, (deal, record) in enumerate(deals)
        ]
    else:
        lineup = Lineup([build_player(PlayerSpec(args.strategy))] * SEATS, Rules(), args.seed)
        scored = [moves_of(lineup.record(2 * number), believe) for number in range(args.deals)]
    if len(scored) < 2:
        parser.error("an interval needs at least two deals")
    report(scored)


if __name__ == "__main__":
    main()
