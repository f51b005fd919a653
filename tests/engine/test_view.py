import random
from collections import Counter

import numpy as np
import pytest
from numba import njit

from seats import FACTS, at_random, everything_in, lineup
from tichu_sim import Strategy, View, card_points, count_cards
from tichu_sim.engine import board as boards, loops, state, tricks
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.plugins.faults import StrategyFault


def view_of_actor(board):
    boards.pose_question(board)
    offset = boards.BOARD.fields["seats"][1] + int(board.deal.actor) * boards.SEAT.itemsize
    return View(python_address(board) + offset)


def redeal_hidden_cards(board, rng):
    """Shuffle the other hands and the cards still to come, and forget the others' own gifts."""
    deal, me = board.deal, int(board.deal.actor)
    others = [seat for seat in range(4) if seat != me]
    hidden = 2**56 - 1 - int(deal.hands[me]) - int(deal.table.now.played.sum())
    cards = [1 << bit for bit in range(56) if hidden >> bit & 1]
    rng.shuffle(cards)
    for seat in others:
        deal.hands[seat] = sum(cards.pop() for _ in range(deal.table.now.counts[seat]))
        deal.first_eight[seat] = deal.dealt[seat] = deal.hands[seat]
        for gift in range(3):
            if (seat + 1 + gift) % 4 != me or not deal.table.now.exchanged:
                deal.gifts[seat, gift] = 1 << rng.randrange(56)
    deal.dealt[me] = 0
    tricks.note_holders(deal)
    boards.show_gifts(board)


def test_redealing_the_hidden_cards_leaves_the_view_unchanged():
    table, rng, decisions, changed = lineup(at_random()), random.Random(1), Counter(), 0
    other_world = new_record(boards.BOARD)
    for number in range(40):
        loops.begin_deal(table.board, 1, number, False)
        while table.board.deal.decision != state.OVER:
            boards.fork(other_world, table.board)
            redeal_hidden_cards(other_world, rng)
            view, other_view = view_of_actor(table.board), view_of_actor(other_world)
            assert everything_in(other_view) == everything_in(view)
            assert other_view.random() == view.random()
            changed += (other_world.deal.hands != table.board.deal.hands).any()
            decisions[int(table.board.deal.decision)] += 1

            seat = table.board.seats[table.board.deal.actor]
            boards.answer_question(table.board, seat, boards.ask(table.board, seat))
    assert set(decisions) == set(range(state.OVER))
    assert changed > 0.9 * decisions.total()


def test_that_test_reads_the_whole_view():
    public = {name for name in dir(View) if not name.startswith("_")}
    sequences = ("plays", "history", "params", "memory", "weights")
    assert public == {*FACTS, *sequences, "random", "random_below"}


def test_a_view_agrees_with_itself():
    def look(view, hook):
        history = view.history[:]
        assert view.counts[0] == count_cards(view.hand)
        assert view.hand | view.unseen | sum(view.played) == 2**56 - 1
        assert view.exchanged == any(view.received) == any(view.gave)
        assert view.received[2] & (view.hand | view.played[0]) == view.received[2]
        for seat in range(4):
            own = [event for event in history if event.seat == seat]
            taken = sum(event.cards for event in own if event.kind in ("trick", "gift"))
            assert view.played[seat] == sum(event.cards for event in own if event.length)
            assert view.points[seat] == card_points(taken)
            assert view.calls[seat] == sum({"tichu": 100, "grand": 200}.get(e.kind, 0) for e in own)
        if view.top.cards:
            last = [event for event in history if event.length][-1]
            assert (view.owner, *view.top) == tuple(last)
        asked.add(hook)

    asked = set()
    lineup(at_random(look)).play_deals(0, 30)
    assert len(asked) == 7


def test_a_declined_bomb_leaves_no_trace():
    def note(view, hook):
        if hook == "play":
            seen.append(everything_in(view))

    def decline(view):
        offers.append(view.hand)
        return 0

    def call(view):
        asked_off_turn.append(view.exchanged and view.turn != 0)
        return False

    offers, asked_off_turn, seen = [], [], []
    play = at_random(note).play
    lineup(Strategy("asked", play=play, bomb=decline, tichu=call)).play_deals(0, 20)
    with_offers, seen = seen, []
    lineup(Strategy("not asked", play=play)).play_deals(0, 20)
    assert offers and with_offers == seen
    assert asked_off_turn and not any(asked_off_turn)


def survey(view):
    """A choice that depends on everything, written to run both compiled and not."""
    total = view.hand % 97 + view.unseen % 89 + view.trick % 83 + view.owner + view.turn + view.wish
    for seat in range(4):
        total += (seat + 1) * (view.counts[seat] + view.places[seat] + view.points[seat])
        total += view.gave[seat] % 7 + view.received[seat] % 11 + view.played[seat] % 13
    for event in view.history:
        total += event.seat * event.length + int(2 * event.rank) + (event.kind in ("wish", "gift"))
    for play in view.plays:
        total += (play.kind == view.top.kind) + (play.kind != "pair") + len(str(play.kind))
    total += view.score[0] + view.in_game + (view.rules.full_house == "triple")
    view.memory[3] += view.random_below(5) + view.plays[-1].length
    return (total + view.memory[3]) % len(view.plays)


def test_compiled_and_plain_hooks_see_the_same():
    compiled = lineup(Strategy("compiled", play=njit(survey))).play_games(0, 2, 5)
    assert np.array_equal(lineup(Strategy("plain", play=survey)).play_games(0, 2, 5), compiled)


def test_memory_is_a_seats_own_and_lasts_one_deal():
    def look(view, hook):
        if hook == "grand":
            assert not any(view.memory)
            view.memory[0] = view.memory[-1] = view.hand
        elif not view.exchanged:
            assert view.memory[63] & view.hand == view.memory[63] != 0

    assert len(lineup(at_random(look)).play_deals(0, 4)) == 4


def test_a_kept_view_is_no_window_on_later_deals():
    kept = []
    lineup(at_random(lambda view, hook: kept.append(view))).play_deals(0, 1)
    for read in (lambda view: view.hand, lambda view: len(view.plays)):
        with pytest.raises(RuntimeError, match="valid only until its hook returns"):
            read(kept[0])


@pytest.mark.parametrize("compile_it", [njit, lambda function: function])
def test_reading_past_the_plays_is_an_error(compile_it):
    def play(view):
        return view.plays[len(view.plays)].length

    with pytest.raises(StrategyFault, match=r"IndexError: view\.plays has no such index"):
        lineup(Strategy("nosy", play=compile_it(play))).play_deals(0, 1)


@pytest.mark.parametrize("compile_it", [njit, lambda function: function])
def test_writing_past_the_memory_cannot_change_the_plays(compile_it):
    def play(view):
        view.memory[65] = view.hand
        return 0

    with pytest.raises(StrategyFault, match=r"IndexError: view\.memory has no such index"):
        lineup(Strategy("careless", play=compile_it(play))).play_deals(0, 1)
