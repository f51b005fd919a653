import zlib

import numpy as np
import pytest

from made_up_rows import deal_rows, game_rows, rows_with_margins
from tichu_sim.engine.limits import DEALS_PER_GAME
from tichu_sim.engine.rows import A_WON, CAPPED
from tichu_sim.errors import InputError
from tichu_sim.stats import pairings
from tichu_sim.stats.totals import BUCKETS, SUMS, SWINGS_KEPT, Swing, Totals, none_if_unknown

BOTH_KINDS = pytest.mark.parametrize("rows", [deal_rows(1200, 20), game_rows(600, 20)])


def pair_of(rows):
    return np.where(rows["game"] < 0, rows["deal"], rows["game"]) // 2


def margin_of(row):
    return int(row["score"][0]) - int(row["score"][1])


def naive_sums(rows):
    """The sums of one pair."""
    margins = [margin_of(row) for row in rows]
    ends = rows["game_end"].tolist()
    sums = {
        "pairs": 1,
        "deals": len(rows),
        "games": len(set(rows["game"].tolist()) - {-1}),
        "capped": ends.count(CAPPED),
        "margin": sum(margins),
        "deal_halves": sum(2 if margin > 0 else margin == 0 for margin in margins),
        "game_halves": 2 * ends.count(A_WON) + ends.count(CAPPED),
        "deal_margin_squared": sum(margin**2 for margin in margins),
    }
    for team, seats in (("a", (0, 2)), ("b", (1, 3))):
        calls = [(row["call"][seat], row["made"][seat]) for row in rows for seat in seats]
        for name, kind in (("tichu", 1), ("grand", 2)):
            sums[f"{team}_{name}_made"] = calls.count((kind, True))
            sums[f"{team}_{name}"] = calls.count((kind, True)) + calls.count((kind, False))
        sums[f"{team}_double_wins"] = sum(bool(row["double_win"][seats[0]]) for row in rows)
    return [np.prod([sums[factor] for factor in name.split("*")]) for name in SUMS]


@BOTH_KINDS
def test_every_sum_agrees_with_a_plain_loop(rows):
    expected = np.zeros((len(SUMS), BUCKETS), int)
    for pair in np.unique(pair_of(rows)):
        expected[:, pair % BUCKETS] += naive_sums(rows[pair_of(rows) == pair])
    assert expected[SUMS.index("b_grand_made")].any()
    assert np.array_equal(Totals.from_rows(rows).sums, expected)


@BOTH_KINDS
def test_the_largest_swings_agree_with_a_plain_loop(rows):
    margins = {int(row["deal"]): margin_of(row) for row in rows}
    step = DEALS_PER_GAME if rows["game"][0] >= 0 else 1
    swings = [
        Swing(deal, deal + step, margin, margins[deal + step])
        for deal, margin in margins.items()
        if deal // step % 2 == 0 and deal + step in margins
    ]
    swings.sort(key=lambda swing: -abs(swing.points))
    assert list(Totals.from_rows(rows).swings) == swings[:SWINGS_KEPT]


@BOTH_KINDS
@pytest.mark.parametrize("pairs_in_chunk", [1, 7, 257])
def test_totals_depend_neither_on_chunks_nor_on_their_order(rows, pairs_in_chunk):
    chunk = pair_of(rows) // pairs_in_chunk
    order = np.random.default_rng(1).permutation(chunk.max() + 1)
    parts = (Totals.from_rows(rows[chunk == number]) for number in order)
    assert sum(parts, Totals.empty()) == Totals.from_rows(rows)


def test_equal_swings_go_to_the_earliest_deals_and_level_pairs_are_no_swings():
    rows = rows_with_margins([50, -50] + [100, 100, -100, -100] * 10)
    late_first = Totals.from_rows(rows[20:]) + Totals.from_rows(rows[:20])
    assert [swing.deal for swing in late_first.swings] == [2, 4, 6, 8, 10]
    assert Totals.from_rows(rows[:2]).swings == ()


def test_no_rows_give_empty_totals():
    assert Totals.from_rows(deal_rows(2)[:0]) == Totals.empty() != Totals.from_rows(deal_rows(2))


@pytest.mark.parametrize(
    "rows",
    [
        deal_rows(10)[:9],
        deal_rows(10)[1:9],
        deal_rows(10)[[0, 3]],
        game_rows(3),
        game_rows(4)[:-1],
    ],
)
def test_broken_pairs_are_refused(rows):
    with pytest.raises(ValueError, match="the rows"):
        Totals.from_rows(rows)


def test_deals_and_games_do_not_mix():
    with pytest.raises(ValueError, match="cannot be added"):
        Totals.from_rows(deal_rows(2)) + Totals.from_rows(game_rows(2))


def test_a_trillion_deals_of_the_widest_margins_stay_exact():
    totals = Totals.from_rows(rows_with_margins([800, 800, -800, -800]))
    for _ in range(38):
        totals += totals
    assert totals.deals == 2**40
    assert totals["margin*margin"] == 1600**2 * 2**39
    assert pairings.points_variance(totals) == pytest.approx(800**2 / 2**39, rel=1e-9)


@pytest.mark.parametrize("rows", [deal_rows(2)[:0], deal_rows(600), game_rows(60)])
def test_totals_survive_storage(rows):
    totals = Totals.from_rows(rows)
    assert Totals.from_bytes(totals.to_bytes()) == totals


def test_format_1_keeps_its_layout():
    numbers = np.zeros(24 * 256 + 4, "<i8")
    numbers[[3, 256 + 3, 4 * 256 + 3, 23 * 256 + 3]] = 1, 2, -30, 1
    numbers[-4:] = 6, 7, -10, -20
    totals = Totals.from_bytes(b"TSTO\x01\x00" + zlib.compress(numbers.tobytes()))
    assert (totals.pairs, totals.deals, totals["margin"], totals["b_double_wins"]) == (1, 2, -30, 1)
    assert totals.swings == (Swing(6, 7, -10, -20),)


def test_format_2_names_its_sums_and_those_of_a_later_version_are_passed_over():
    numbers = np.repeat([7, 2, 1], 256).astype("<i8").tobytes()
    totals = Totals.from_bytes(b"TSTO\x02\x00" + zlib.compress(b"bombs deals pairs\n" + numbers))
    assert (totals.pairs, totals.deals) == (256, 512)
    assert pairings.points_per_deal(totals) is None


def test_a_sum_that_one_chunk_lacks_is_unknown_in_the_total_and_stays_so(monkeypatch):
    rows = deal_rows(600)
    old = Totals.from_rows(rows[:200]).to_bytes()
    monkeypatch.setattr("tichu_sim.stats.totals.SUMS", ("margin*deal_halves", *reversed(SUMS)))
    new, whole = Totals.from_rows(rows[200:]), Totals.from_rows(rows)
    both = Totals.from_bytes(old) + new
    assert both == new + Totals.from_bytes(old) == Totals.from_bytes(both.to_bytes()) != whole
    assert [both[name] for name in SUMS] == [whole[name] for name in SUMS]
    statistic = none_if_unknown(lambda totals: totals["margin*deal_halves"])
    assert statistic(Totals.empty() + new) > 0
    assert statistic(both) is statistic(Totals.from_bytes(both.to_bytes())) is None


def test_damaged_totals_are_noticed():
    stored = Totals.from_rows(deal_rows(600)).to_bytes()
    flipped = stored[:900] + bytes([stored[900] ^ 4]) + stored[901:]
    too_short = stored[:6] + zlib.compress(bytes(80))
    for damaged in (b"", b"PAR1 something else", stored[:5], stored[:-1], flipped, too_short):
        with pytest.raises(InputError, match="totals"):
            Totals.from_bytes(damaged)


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        Totals.from_bytes(b"TSTO\x03\x00")
