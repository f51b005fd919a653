"""Actions from simulated deals, each with hands that the seat might have held instead.

North and South are the viewers. They read their partner, and both opponents.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tichu_sim import MAHJONG, Rules, View, believed_layouts, count_cards, plan_hand
from tichu_sim.engine.board import SEAT, answer_question, ask, pose_question
from tichu_sim.engine.loops import begin_deal
from tichu_sim.engine.plays import list_plays
from tichu_sim.engine.state import OVER, PLAY, SEATS, TABLE
from tichu_sim.engine.streams import STUDY, draw_below, draw_card, open_stream, stream_on_stack
from tichu_sim.engine.view.numba_type import seat_of, view_at
from tichu_sim.jit.dispatcher import Record, allocating
from tichu_sim.jit.intrinsics import address_of, clear_record, copy_record, record_on_stack
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.seating import Player
from tichu_sim.toolkit.advice import answer_of
from tichu_strategies.cards import DECK
from tichu_strategies.expert.actions import CONTEXT_WIDTH, FULL_HAND, actions_of
from tichu_strategies.expert.holdings import HOLDING_WIDTH, describe_holding
from tichu_strategies.neural.hands import without_suits

HANDS = 8
# A turn's `same` says which of the hands would have made the same play. An opening has a sample for
# each other seat, whose hands are whole layouts. The first is the true one.
SAMPLE = np.dtype(
    [
        ("context", np.uint8, CONTEXT_WIDTH),
        ("holdings", np.uint8, (HANDS, HOLDING_WIDTH)),
        ("same", np.uint8, HANDS),
    ]
)
TURNS_PER_OPENING = 6

_seat_on_stack, _table_on_stack = record_on_stack(SEAT), record_on_stack(TABLE)


def draw_samples(
    teams: Sequence[Sequence[Player]], rules: Rules, seed: int, count: int, of_turns: bool
) -> NDArray[Any]:
    """`teams` has the styles of the viewers' team, and as many of their opponents."""
    lineup, samples = Lineup(teams[0][:1] * SEATS, rules, seed), np.zeros(count, SAMPLE)
    players = np.array([[style.address for style in team] for team in teams])
    with lineup.blaming():
        fill(lineup.board, players, seed, of_turns, samples)
    return samples


@allocating
def fill(
    board: Record, players: NDArray[np.int64], seed: int, of_turns: bool, samples: NDArray[Any]
) -> None:
    deal, stream, before = board.deal, stream_on_stack(), _table_on_stack()
    open_stream(stream, seed, 0, STUDY)
    count = number = 0
    while count < len(samples):
        for seat in range(SEATS):
            board.seats[seat].player = players[seat & 1, draw_below(stream, players.shape[1])]
        begin_deal(board, seed, 2 * number, False)  # an odd deal repeats the cards before it
        number += 1
        while deal.decision != OVER and deal.table.now.seats_out < 2 and count < len(samples):
            actor = pose_question(board)
            is_turn, answer = deal.decision == PLAY, ask(board, actor)
            if is_turn and of_turns:
                copy_record(before, deal.table)
            answer_question(board, actor, answer)
            viewer = board.seats[
                2 * draw_below(stream, 2) if actor.number & 1 else actor.number ^ 2
            ]
            viewer.decision, viewer.hand = PLAY, deal.hands[viewer.number]
            if not (is_turn and viewer.hand and deal.hands[actor.number]):
                continue
            view = view_at(address_of(viewer))
            if of_turns:
                count += write_turn(samples[count], view, actor, before, answer)
            elif not draw_below(stream, TURNS_PER_OPENING):
                write_openings(samples[count:], view, deal.hands)
                count += SEATS - 1


@allocating
def write_turn(sample: Record, view: View, actor: Record, before: Record, answer: int) -> bool:
    """Ask the actor's own player what it would have done with other cards beside those played."""
    seat, twin = (actor.number - seat_of(view).number) & 3, _seat_on_stack()
    # A record does not keep its array alive, so each use indexes `actions` anew.
    actions, made = actions_of(view, seat), actor.plays.items[answer]
    if actions[-1].time != before.now.event_count:
        return False
    twin.player, twin.table, twin.number = actor.player, address_of(before), actor.number
    twin.gave[:], twin.received[:], twin.decision = actor.gave, actor.received, PLAY
    copy_record(twin.stream, seat_of(view).stream)
    sample.context[:] = actions[-1].row
    for index, kept in enumerate(believed_layouts(view, HANDS)[:, seat]):
        hand = twin.hand = kept | made.cards
        clear_record(twin.memory)
        list_plays(twin.plays, hand, before.now.top, before.now.wish, before.rules)
        play = twin.plays.items[answer_of(twin) if twin.plays.count > 1 else 0]
        is_alike = without_suits(play.cards) == without_suits(made.cards)
        sample.same[index] = is_alike and play.key == made.key
        row = sample.holdings[index]
        describe_holding(row, actions[-1], hand, plan_hand(hand), plan_hand(kept).plays)
    return True


@allocating
def write_openings(samples: NDArray[Any], view: View, hands: NDArray[np.int64]) -> None:
    """The false layouts know only the viewer's gifts, and who had the Mahjong."""
    viewer, known = seat_of(view), MAHJONG | sum(view.gave)
    free = np.full(HANDS, DECK & ~(view.hand | view.played[0] | known))
    for seat in range(1, SEATS):
        sample, actions = samples[seat - 1], actions_of(view, seat)
        sample.context[:] = actions[0].row
        hand = true_hand = hands[(viewer.number + seat) & 3] | view.played[seat]
        for index in range(HANDS):
            while count_cards(hand) < FULL_HAND:
                card = draw_card(viewer.stream, free[index])
                hand, free[index] = hand | card, free[index] ^ card
            plan = plan_hand(hand)
            describe_holding(sample.holdings[index], actions[0], hand, plan, plan.plays)
            hand = true_hand & known
