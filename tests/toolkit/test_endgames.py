import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from numba import njit

import tichu_sim as ts
from reference.cards import DECK, DOG, DRAGON, MAHJONG, PHOENIX, RULE_SETS, SUITS, Card, text_of
from reference.endgames import BruteForce, fork
from reference.sampling import any_answer
from reference.twins import OVER, Endgame, as_play
from seats import at_random, lineup, player
from tichu_sim.engine import state
from tichu_sim.engine.board import SEAT
from tichu_sim.engine.deal import list_choices
from tichu_sim.jit.intrinsics import new_record, python_address
from tichu_sim.plugins.faults import StrategyFault

PLENTY = 10_000_000
UNSOLVED = ts.Solution(False, 0, 0)
LATE_HOOKS = ("tichu", "play", "bomb", "wish", "gift")


def solution_at(position, budget=PLENTY):
    """Through a view of the actor's seat, which holds no other hand."""
    seat, table = new_record(SEAT), new_record(state.TABLE)
    table.base[0] = position.deal.table
    seat.table, seat.number = python_address(table), position.actor
    seat.decision, seat.hand = position.decision, position.hands[position.actor]
    list_choices(position.deal, seat.plays)
    return ts.solve_endgame(ts.View(python_address(seat)), budget)


def set_up(*hands, **situation):
    """The twins, and the slow deal as it was before its first question."""
    twins = Endgame(*hands, **situation)
    gone = set(DECK).difference(*twins.deal.hands)
    twins.position.now["played"] = [ts.parse_cards(text_of(gone)), 0, 0, 0]
    return twins, fork(twins.deal)


def any_endgame(rng, rules):
    """A few cards that bear on each other: close ranks, points, special cards, often a bomb."""
    low = rng.choice([2, 3, 4, 8, 9, 10, 11])
    near = [Card(rank, suit) for rank in range(low, low + 4) for suit in SUITS]
    cards = rng.sample([DOG, MAHJONG, PHOENIX, DRAGON], rng.randint(0, 3))
    cards += rng.sample(near, rng.randint(4, 6) - len(cards))
    rng.shuffle(cards)
    cut = rng.randint(1, len(cards) - 1)
    held = [cards[:cut], cards[cut:]]
    if rng.random() < 0.3:
        flush = [Card(rank, "r") for rank in range(min(low, 10), min(low, 10) + 5)]
        bomb = flush if rng.random() < 0.2 else near[4:8]
        spare = [card for card in cards if card not in bomb]
        held = [bomb + spare[2 : 2 + (bomb != flush)], spare[:2] or [Card(7, "s")]]
    first, second, *left = rng.sample(range(4), 4)
    if second == first ^ 2 and rules.double_win:
        second, left[0] = left[0], second
    hands, taken = [""] * 4, [[] for _ in range(4)]
    for seat, hand in zip(left, held, strict=True):
        hands[seat] = text_of(hand)
    for card in DECK:
        if card not in held[0] + held[1]:
            rng.choice(taken).append(card)
    can_wish = rules.wish and MAHJONG not in held[0] + held[1]
    leader = rng.choice(left)
    return leader, set_up(
        *hands,
        out=(first, second),
        leader=leader,
        wish=rng.choice([None, low, low + 1]) if can_wish else None,
        calls={seat: rng.choice(["tichu", "grand"]) for seat in range(4) if rng.random() < 0.3},
        taken=dict(enumerate(map(text_of, taken))),
        rules=rules,
    )


def as_answer(position, choice):
    if position.decision in (state.PLAY, state.BOMB_OFFER):
        return as_play(*position.plays()[choice])
    return (position.actor + choice) % 4 if position.decision == state.GIFT else choice or None


@pytest.mark.parametrize("name", RULE_SETS)
def test_every_decision_is_solved_as_by_brute_force(name):
    rng, asked = random.Random(name), Counter()
    for _ in range(60):
        leader, (twins, start) = any_endgame(rng, RULE_SETS[name])
        slow, answers = BruteForce(), ()
        while twins.question is not OVER:
            solution, sign = solution_at(twins.position), (-1) ** twins.question.seat
            best = slow.value(start, leader, answers)
            chosen = as_answer(twins.position, solution.choice)
            assert solution.solved and sign * solution.points == best
            assert slow.value(start, leader, (*answers, chosen)) == best
            asked[twins.question.decision] += 1
            answers = (*answers, any_answer(rng, twins.question))
            twins.answer(answers[-1])
    assert {"play", "bomb", "dragon"} <= set(asked) and ("wish" in asked) == RULE_SETS[name].wish


def test_the_ace_comes_before_the_three():
    twins, _ = set_up("3r Ar", "Kg", "", "", out=(2, 3), rest_with=1)
    solution = solution_at(twins.position)
    assert ts.format_cards(twins.position.plays()[solution.choice][0]) == "Ar"
    assert solution.points == 100


def test_a_budget_that_runs_out_gives_no_answer():
    twins, _ = set_up("3r 5g 9b Ar", "4g 8s Kg", "", "", out=(2, 3), rest_with=1)
    found = [solution_at(twins.position, budget) for budget in (-1, 0, 3, 10_000, PLENTY)]
    assert found[:3] == [UNSOLVED] * 3 and found[3] == found[4] and found[3].solved


@pytest.mark.parametrize(
    "rules", [ts.Rules(), ts.Rules(double_win=False, tichu_success="before_partner")]
)
def test_in_real_deals_the_solution_is_the_best_of_the_choices(rules):
    """Too large for brute force, but each choice is solved by a search of its own."""

    def look(view, hook):
        solution = ts.solve_endgame(view, 20_000)
        if sum(map(bool, view.counts[1:])) > 1:
            assert solution == UNSOLVED
        elif solution.solved:
            choices = {"tichu": (0, 1), "wish": (0, *range(2, 15)), "gift": (1, 3)}
            layout = ts.sample_layout(view)
            points = {
                choice: ts.solved_rollout(view, layout, choice, 0, PLENTY)
                for choice in choices.get(hook, range(len(view.plays)))
            }
            assert points[solution.choice] == solution.points == max(points.values())
            sizes.append(sum(view.counts))

    sizes = []
    lineup(player(at_random(look), model="greedy"), rules=rules).play_deals(0, 60)
    assert len(sizes) > 100 and max(sizes) > 12


@njit
def solving(view):
    solution = ts.solve_endgame(view, PLENTY)
    return solution.choice if solution.solved else ts.suggest(view)


def test_a_solved_rollout_on_the_true_layout_is_the_deal_of_players_who_solve():
    def hook(view):
        choice = solving(view)
        if view.exchanged:
            deal = table.board.deal
            truth = np.roll(deal.hands, -deal.actor)
            foreseen.add(ts.solved_rollout(view, truth, choice, 0, PLENTY) * (-1) ** deal.actor)
            unsolved = ts.solved_rollout(view, truth, choice, 0, 0)
            assert unsolved == ts.rollout(view, truth, choice, 0)
        return choice

    plain = ts.Strategy("plain", **dict.fromkeys(LATE_HOOKS, hook))
    compiled = replace(plain, **dict.fromkeys(LATE_HOOKS, solving))
    table = lineup(player(plain, model="caller"))
    for number in range(0, 20, 2):
        foreseen = set()
        row = table.play_deals(number, 1)
        assert foreseen == {row["score"][0, 0] - row["score"][0, 1]}
        assert row == lineup(player(compiled, model="caller")).play_deals(number, 1)


def test_a_seat_that_goes_out_second_wishes_without_seeing_the_last_two_hands():
    def keep_the_mahjong(view):
        others = [at for at, play in enumerate(view.plays) if not play.cards & ts.MAHJONG]
        return others[-1] if others else 0

    def wish(view):
        asked.append(view.counts.count(0) == 2 and not view.hand and sum(view.counts) < 9)
        return 0

    def grand(view):
        ts.solved_rollout(view, ts.sample_layout(view), 0, view.random_below(1000), 100_000)
        return False

    asked, model = [], player(ts.Strategy("keeper", play=keep_the_mahjong, wish=wish))
    lineup(player(ts.Strategy("dreamer", grand=grand), model=model)).play_deals(0, 200)
    assert sum(asked) > 3  # the solver would answer for it


def test_a_solver_that_is_offered_only_some_plays_chooses_among_those():
    def play(view):
        if view.counts.count(0) == 2 and sum(view.counts) < 10:
            layout, order = ts.sample_layout(view), ts.shortlist(view, len(view.plays))
            points = [ts.solved_rollout(view, layout, choice, 0, PLENTY) for choice in order]
            assert points == sorted(points, reverse=True)
            spreads.append(points[0] - points[-1])
        return view.random_below(len(view.plays))

    spreads, solver = [], player(ts.Strategy("solver", play=solving), model="greedy")
    lineup(player(ts.Strategy("ranker", play=play), model=solver)).play_deals(0, 40)
    assert np.count_nonzero(spreads) > 10


def test_a_solved_rollout_refuses_an_illegal_choice():
    def play(view):
        return ts.solved_rollout(view, ts.sample_layout(view), len(view.plays), 0, 10)

    with pytest.raises(StrategyFault, match="not a legal answer"):
        lineup(player(ts.Strategy("wrong", play=play), model="greedy")).play_deals(0, 1)
