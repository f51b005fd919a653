"""Small endgames, against every layout of the hidden cards.

The enumeration shares nothing with the sampler. A layout counts if the deal's whole history can be
played again with it, which leaves the gifts, the Mahjong and the wish for the engine to judge.
"""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations, islice

import numpy as np
import pytest

import tichu_sim as ts
from tichu_sim.engine import board, state
from tichu_sim.engine.position import Position
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.studies.playouts.beliefs import Beliefs
from tichu_sim.studies.playouts.questions import question_at
from trying_everything import best_points

SEED = 5
UNSEEN = range(4, 7)
EVENLY = {"uniform": True, "deals": 4000}


@cache
def lineup(name):
    return Lineup([build_player(PlayerSpec(name))] * 4, ts.Rules(), SEED)


def each_card(cards):
    return [1 << bit for bit in range(56) if cards >> bit & 1]


def splits(cards, sizes):
    if not sizes:
        yield ()
        return
    for some in combinations(each_card(cards), sizes[0]):
        yield from ((sum(some), *rest) for rest in splits(cards ^ sum(some), sizes[1:]))


def replayed_with(record, at, hands):
    """The same history, had the seats these cards left; None if it could not have happened."""
    me = at.actor
    held = [hand | played for hand, played in zip(hands, at.now["played"].tolist(), strict=True)]
    gifts = {(a, (a + step) % 4): record.gifts[a][step - 1] for a in range(4) for step in (1, 2, 3)}
    gifts = {way: card for way, card in gifts.items() if me in way}
    if any(not card & held[to] for (_, to), card in gifts.items()):
        return None
    for giver, to in ((a, b) for a in range(4) for b in range(4) if me != a != b != me):
        gifts[giver, to] = each_card(held[to] & ~sum(gifts.values()))[0]
    kept = [cards & ~sum(gifts.values()) for cards in held]
    given = tuple(tuple(gifts[a, (a + step) % 4] for step in (1, 2, 3)) for a in range(4))
    dealt = tuple(cards | sum(three) for cards, three in zip(kept, given, strict=True))
    first_eight = tuple(sum(each_card(cards)[:8]) for cards in dealt)
    other = replace(record, dealt=dealt, first_eight=first_eight, gifts=given)
    try:
        for position, _ in other.steps():
            if position.now["turns"] == at.now["turns"] and position.decision == state.PLAY:
                return position
    except ValueError:
        return None


def layouts(record, at):
    others = [seat for seat in range(4) if seat != at.actor]
    hidden = [at.hands[seat] for seat in others]
    for split in splits(sum(hidden), [hand.bit_count() for hand in hidden]):
        hands = at.hands
        for seat, hand in zip(others, split, strict=True):
            hands[seat] = hand
        yield replayed_with(record, at, hands)


def points_after(position: Position, play):
    team, position, table = position.actor & 1, position.fork(), lineup("greedy").board
    position.play(*play)
    table["deal"] = position.deal
    board.reset_seats(table, 0, 0)
    board.play_out(table)
    return int(table.deal.score[team] - table.deal.score[1 - team])


def endgames(name, deals, is_wanted):
    for number in deals:
        record = lineup(name).record(number)
        for position, _ in record.steps():
            if position.decision == state.PLAY and position.now["turns"] > 25:
                unseen = sum(position.hands) ^ position.hands[position.actor]
                if unseen.bit_count() in UNSEEN and is_wanted(position):
                    plays = position.plays()
                    if len(plays) == len({cards for cards, _ in plays}) > 1:
                        yield number, record, position.fork()
                        break


def misses(analysis, at, possible):
    """For each estimate, by how many half widths it misses the exact value."""
    rows = {row["choice"]: row for row in analysis.summary["choices"]}
    plays = {ts.format_cards(cards) or "pass": (cards, key) for cards, key in at.plays()}
    assert rows.keys() == plays.keys()
    exact = {
        words: np.mean([points_after(position, play) for position in possible])
        for words, play in plays.items()
    }
    best = exact[analysis.summary["choices"][0]["choice"]]
    for words, row in rows.items():
        for key, truth in (("points", exact[words]), ("points_behind", best - exact[words])):
            if row[key]:
                yield abs(truth - row[key]["value"]) / (row[key]["high"] - row[key]["value"])


def stored_run(name, deals):
    options = {"workers": 0, "progress": False, "totals_only": True, "seed": SEED}
    return ts.tournament(strategies=[name, name], deals=deals, out="run", **options).folder


def assert_within_intervals(found):
    found = np.array(found)
    print(f"{(found <= 1).sum()} of {len(found)} intervals hold; worst miss {found.max():.2f}")
    assert (found <= 1).mean() >= 0.88
    assert found.max() < 1.8  # 3.5 standard errors


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("tichu_sim.studies.tournament.page.draw", lambda summary: {})


def test_endgames_agree_with_every_possible_layout(analyze):
    run, found, ruled_out, all_layouts = stored_run("random", 24), [], 0, 0
    for number, record, at in endgames("random", range(0, 24, 2), lambda position: True):
        everything = list(layouts(record, at))
        possible = list(filter(None, everything))
        ruled_out += len(everything) - len(possible)
        all_layouts += len(everything)
        move = int(at.now["turns"]) + 1
        analysis = analyze(run, deal=number, move=move, strategy="greedy", seed=number, **EVENLY)
        found += misses(analysis, at, possible)
    assert len(found) > 40
    assert 0 < ruled_out < all_layouts
    assert_within_intervals(found)


def test_the_listed_layouts_are_the_possible_ones_and_weigh_as_the_draws_fall():
    checked = 0
    for _, record, at in endgames("random", range(0, 24, 2), lambda position: True):
        beliefs = Beliefs(question_at(at, at.actor, state.PLAY))
        listed, weights = beliefs.listed(600)
        possible = {tuple(np.roll(one.hands, -at.actor)) for one in layouts(record, at) if one}
        assert set(map(tuple, listed)) == possible and len(listed) == len(possible)
        drawn = Counter(map(tuple, beliefs.layouts(4000, 1).tolist()))
        shares = np.array([drawn[tuple(layout)] for layout in listed.tolist()]) / 4000
        assert np.all(abs(shares - weights) < 4.5 * np.sqrt(weights / 4000) + 1e-3)
        checked += len(listed)
    assert checked > 100


def test_with_two_seats_left_the_points_are_those_of_best_play(analyze):
    def is_small_duel(at):
        return at.now["seats_out"] == 2 and sum(at.hands).bit_count() <= 9

    run, differs = stored_run("random", 60), 0
    for number, _, at in endgames("random", range(0, 60, 2), is_small_duel):
        summary = analyze(
            run, deal=number, move=int(at.now["turns"]) + 1, strategy="greedy"
        ).summary
        found = {row["choice"]: row["points"] for row in summary["choices"]}
        assert summary["exact"] and summary["deals"] == 1
        for play in at.plays():
            (after := at.fork()).play(*play)
            best = best_points(after) * (-1 if at.actor & 1 else 1)
            assert set(found[ts.format_cards(play[0]) or "pass"].values()) == {best}
            differs += best != points_after(at, play)
    assert differs  # so greedy's own play would have given another answer


WISH = """
hand = "4r Kg"
trick = ["next: Mahjong", "partner: 5s", "previous: 7s"]
wish = "K"
unseen = "3b 9g Kb Ab"
next.cards = 1
partner.cards = 2
previous.cards = 1
"""


@pytest.mark.parametrize("uniform", [True, False])
def test_seats_that_did_not_meet_the_wish_never_hold_the_rank(analyze, position, uniform):
    # Only `next` can hold the other King, so saying that it does must change nothing.
    told = WISH.replace("9g Kb", "9g") + 'next.holds = "Kb"'
    wrong = WISH.replace("9g Kb", "Kb") + 'next.holds = "9g"'
    [inferred], [known] = (
        analyze(position(text), deals=4000, uniform=uniform).summary["choices"]
        for text in (WISH, told)
    )
    assert inferred["points"]["low"] <= known["points"]["value"] <= inferred["points"]["high"]
    with pytest.raises(ts.InputError, match=r"cannot arise.*did not meet the wish"):
        analyze(position(wrong), uniform=uniform)


def test_a_heard_tichu_keeps_the_layouts_on_which_the_strategy_calls(analyze):
    def caller_of(position):
        calls = position.now["calls"].tolist()
        return calls.index(1) if sum(calls) == 1 else None

    def is_wanted(position):
        caller = caller_of(position)
        if caller in (None, position.actor) or not position.hands[caller]:
            return False
        unseen = sum(position.hands) ^ position.hands[position.actor]
        return bool(unseen & (ts.DRAGON | ts.PHOENIX | ts.cards_of_rank(14)))

    def would_call(position):
        seat = caller_of(position)
        cards = position.hands[seat] | int(position.now["played"][seat])
        aces, specials = cards & ts.cards_of_rank(14), cards & (ts.DRAGON | ts.PHOENIX)
        return aces.bit_count() + 2 * specials.bit_count() >= 5

    deals = [n for n in range(0, 8000, 2) if lineup("caller").play_deals(n, 1)["call"].sum() == 1]
    run, found, blind = stored_run("caller", 8000), [], []
    for number, record, at in islice(endgames("caller", deals, is_wanted), 4):
        possible = list(filter(None, layouts(record, at)))
        analysis = analyze(run, deal=number, move=int(at.now["turns"]) + 1, seed=number, **EVENLY)
        assert analysis.summary["position"]["calls"][0]["fit"] == "strategy"
        found += misses(analysis, at, list(filter(would_call, possible)))
        blind += misses(analysis, at, possible)
    assert_within_intervals(found)
    assert max(blind) > 3  # so the call mattered
