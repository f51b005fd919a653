from collections import Counter

from scipy.stats import chisquare

import tichu_sim as ts
from seats import lineup, player


def choices_of(name, deals):
    """What the strategy does in each position of its self-play."""

    def play(view):
        index = ts.suggest(view)
        seen.append((list(view.plays), index, view.owner, view.wish, view.hand))
        return index

    seen = []
    lineup(player(ts.Strategy("watcher", play=play), name)).play_deals(0, deals)
    return seen


def test_random_is_uniform():
    picks = Counter(index for plays, index, *_ in choices_of("random", 150) if len(plays) == 4)
    assert len(picks) == 4 and chisquare(list(picks.values())).pvalue > 0.001


def test_greedy_plays_as_it_says():
    cases = Counter()
    for plays, index, owner, wish, hand in choices_of("greedy", 60):
        chosen = plays[index]
        if wish:
            continue
        if owner < 0:
            lowest = ts.lowest_card(hand)
            rank = ts.cards_of_rank(ts.rank_of(lowest)) or lowest
            assert chosen.cards & rank
            assert chosen.length == max(play.length for play in plays if play.cards & rank)
        elif owner == 2:
            assert chosen.kind == "pass"
        else:
            plain = [p for p in plays[1:] if p.kind != "bomb" and not p.cards & ts.PHOENIX]
            assert chosen.kind != "pass"
            if plain and plain[0].cards != ts.DRAGON:
                assert chosen in plain and chosen.rank == min(play.rank for play in plain)
        cases[owner] += 1
    assert all(cases[owner] for owner in (-1, 1, 2, 3))


def test_only_caller_calls_and_it_plays_like_greedy():
    random, greedy, caller = (lineup(n).play_deals(0, 2000) for n in ("random", "greedy", "caller"))
    assert not random["call"].any() and not greedy["call"].any()
    assert set(caller["call"].ravel().tolist()) == {0, 1, 2}
    assert (caller["place"] == greedy["place"]).all()
