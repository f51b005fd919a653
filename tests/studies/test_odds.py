import json
from collections import Counter
from itertools import groupby
from math import comb

import numpy as np
import pytest
from scipy.stats import binomtest, chisquare

import tichu_sim as ts
from tichu_sim.cli.main import main
from tichu_sim.engine.cards import DRAGON, PHOENIX
from tichu_sim.plugins.lineup import Lineup
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.reports.style import png
from tichu_sim.studies.odds.counting import runs_within, without_bombs

SHUFFLES = 50_000
UNLIKELY = 1e-5  # 72 checks are made, so a fair shuffle fails with one seed in 1,400
LOWEST_OF_EACH_RANK = int("1" * 13, 16)


def longest_runs(rank_sets):
    """Of sets with one bit in every four, the most that are adjacent."""
    length = np.zeros(rank_sets.shape, int)
    while rank_sets.any():
        length += rank_sets != 0
        rank_sets = rank_sets & rank_sets >> 4
    return length


def describe(plain_cards):
    suits = np.array([plain_cards >> suit & LOWEST_OF_EACH_RANK for suit in range(4)])
    suited_run = longest_runs(suits).max(axis=0)
    four = np.bitwise_and.reduce(suits) != 0
    return {
        "longest_run": longest_runs(np.bitwise_or.reduce(suits)),
        "longest_suited_run": suited_run,
        "four_of_a_kind": four,
        "straight_flush": suited_run >= 5,
        "bomb": four | (suited_run >= 5),
    }


def test_the_published_counts():
    """From fabianvdW/tichu-essentials."""
    eight, fourteen = ts.odds(8).summary, ts.odds(14).summary
    assert (eight["hands"], eight["bomb"]) == (1_420_494_075, 4_229_667)
    assert (fourteen["hands"], fourteen["bomb"]) == (5_804_731_963_800, 294_663_199_638)
    assert fourteen["four_of_a_kind"] == 204_703_407_480
    assert fourteen["straight_flush"] == 92_272_299_834


def test_counting_agrees_with_listing_every_subset_of_five_ranks():
    subsets = np.arange(1 << 20)
    sizes, facts = np.bitwise_count(subsets), describe(subsets)

    def tally(chosen):
        return np.bincount(sizes[chosen], minlength=21).tolist()

    assert without_bombs(ranks=5).tolist() == tally(~facts["bomb"])
    for length in range(6):
        assert runs_within(length, 4, ranks=5).tolist() == tally(facts["longest_run"] <= length)


@pytest.mark.parametrize("cards", [8, 14])
def test_longest_runs_agree_with_listing_every_set_of_ranks(cards):
    def holding_exactly(ranks):
        """By inclusion and exclusion of the ranks that are missing."""
        terms = (comb(ranks, out) * comb(4 * (ranks - out) + 4, cards) for out in range(ranks + 1))
        return sum((-1) ** out * term for out, term in enumerate(terms))

    expected = Counter()
    for ranks in range(1, 1 << 13):
        longest = max(len(list(run)) for bit, run in groupby(f"{ranks:b}") if bit == "1")
        expected[str(longest)] += holding_exactly(ranks.bit_count())
    assert ts.odds(cards).summary["longest_run"] == +expected


@pytest.mark.parametrize("cards", [8, 14])
def test_every_breakdown_accounts_for_every_hand(cards):
    odds = ts.odds(cards)
    for name in ("runs", "suited_runs", "aces", "specials", "high_cards"):
        assert odds.tables[name]["hands"].sum() == comb(56, cards)
        assert odds.tables[name]["chance"].sum() == pytest.approx(1)


@pytest.fixture(scope="module")
def dealt():
    """The engine's hands by size, as [shuffle, seat]."""
    lineup = Lineup([build_player(PlayerSpec("greedy"))] * 4, ts.Rules(), seed=5)
    hands = {8: np.zeros((SHUFFLES, 4), np.int64), 14: np.zeros((SHUFFLES, 4), np.int64)}
    deal = lineup.board.deal
    for pair in range(SHUFFLES):
        lineup.play_deals(2 * pair, 1)
        hands[8][pair], hands[14][pair] = deal.first_eight, deal.dealt
    return hands


def agreement(observed, counts):
    """Pearson's p-value, with the outcomes too rare to judge alone put with the least rare one."""
    assert set(np.unique(observed)) <= set(counts)
    rarest_first = sorted(counts, key=counts.get)
    seen = np.array([np.count_nonzero(observed == outcome) for outcome in rarest_first])
    expected = np.array([counts[one] / sum(counts.values()) for one in rarest_first]) * len(
        observed
    )
    cuts = [0, *np.flatnonzero(expected >= 20)[1:]]
    return chisquare(np.add.reduceat(seen, cuts), np.add.reduceat(expected, cuts)).pvalue


def p_values(hands, counts):
    facts = describe(hands >> 4)
    facts |= {"aces": np.bitwise_count(hands >> 52), "specials": np.bitwise_count(hands & 15)}
    for key, observed in facts.items():
        if isinstance(counts[key], dict):
            yield key, agreement(observed, {int(n): count for n, count in counts[key].items()})
        else:
            yield key, binomtest(observed.sum(), len(hands), counts[key] / counts["hands"]).pvalue
    groups = {
        16 * group["aces"] + DRAGON * group["dragon"] + PHOENIX * group["phoenix"]: group["hands"]
        for group in counts["high_cards"]
    }
    yield "high_cards", agreement(16 * facts["aces"] + (hands & (DRAGON | PHOENIX)), groups)
    held = [np.count_nonzero(hands >> card & 1) for card in range(56)]
    chance = counts["given_card"] / counts["hands"]
    yield "given_card", 56 * min(binomtest(times, len(hands), chance).pvalue for times in held)


@pytest.mark.parametrize("cards", [8, 14])
@pytest.mark.parametrize("seat", range(4))
def test_the_shuffle_deals_what_was_counted(dealt, cards, seat):
    found = p_values(dealt[cards][:, seat], ts.odds(cards).summary)
    assert [(key, p) for key, p in found if not p > UNLIKELY] == []


def test_a_slightly_crooked_shuffle_would_be_caught(dealt):
    hands = dealt[14][:, 0].copy()
    hands[::20] = dealt[14][::20].max(axis=1)  # one time in twenty, the hand with the top card
    assert dict(p_values(hands, ts.odds(14).summary))["given_card"] < UNLIKELY


@pytest.mark.parametrize("cards", [8, 14])
def test_the_command_prints_the_counts(capsys, cards):
    counts = ts.odds(cards).summary
    assert main(["odds", "--cards", str(cards), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == counts
    assert main(["odds", "--cards", str(cards)]) == 0
    text = capsys.readouterr().out
    assert f"{counts['bomb']:,}" in text and max(map(len, text.splitlines())) <= 80


def test_the_figures_show_every_hand():
    figures = ts.odds(8).figures()
    heights = [bar.get_height() for bar in figures["high_cards"].axes[0].patches]
    assert sum(heights) == pytest.approx(100)
    assert png(figures["runs"]).startswith(b"\x89PNG")


@pytest.mark.parametrize("cards", [0, 13, "8", None])
def test_other_hand_sizes_are_refused(cards):
    with pytest.raises(ts.InputError, match="8 or 14"):
        ts.odds(cards)
