"""The rule as a player uses it: for every count, at a score, and on one hand."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import tichu_sim as ts
from tichu_sim.cli.main import main
from tichu_sim.plugins import versions
from tichu_sim.studies.calls import advice, tables, wording


def estimate(value, reach):
    return {"value": value, "low": value - reach, "high": value + reach}


@pytest.fixture(scope="module")
def tichu(study):
    return study("heuristic", 6000, call="tichu", score=(300, 700))


def test_the_newest_neural_plays_by_default_and_a_stored_study_keeps_its_player(study, monkeypatch):
    whole = study(None, 20, out="run")
    newest = len(versions.BUILT_INS["neural"])
    assert whole.summary["strategy"] == "neural"
    assert f"neural@{newest}" in Path("run/report.html").read_text()
    deals = whole.deals
    later = (*versions.BUILT_INS["neural"], *versions.BUILT_INS["random"])
    monkeypatch.setitem(versions.BUILT_INS, "neural", later)
    for chunk in Path("run/chunks/forks").iterdir():
        chunk.unlink()
    assert ts.resume("run", workers=0, progress=False).deals.equals(deals)


@settings(derandomize=True, database=None, deadline=None)
@given(st.dictionaries(st.integers(-20, 30), st.integers(1, 900)), st.integers(-5, 15))
def test_every_count_is_in_one_range_and_none_spans_the_threshold(hands, threshold):
    ranges = advice.count_ranges(np.array([*hands]), np.array([*hands.values()]), threshold)
    for count in range(-50, 60):
        [(lowest, _)] = (one for one in ranges if np.clip(count, *one) == count)
        assert (lowest is not None and lowest >= threshold) == (count >= threshold)


def test_the_table_holds_all_hands_and_agrees_with_the_rule(tichu):
    summary, table = tichu.summary, tables.counts_table(tichu.summary)
    free = tichu.deals.query("fresh and not partner_called")
    assert sum(one["hands"] for one in summary["count_ranges"]) == len(free)
    assert sum(one["share"]["value"] for one in summary["count_ranges"]) == pytest.approx(1)
    assert table.rows[0][0].endswith("or less") and table.rows[-1][0].endswith("or more")
    calling = [row[0] for row in table.rows if row[1].startswith("call")]
    assert int(calling[0].split()[0]) == summary["rule"]["threshold"]
    assert calling == [row[0] for row in table.rows[-len(calling) :]]


def test_a_lowest_count_that_is_too_close_to_tell_is_named_beside_the_rule(tichu):
    gains = [(None, 2, -40), (3, 3, 5), (4, 4, -30), (5, None, 40)]
    ranges = [
        {"lowest": low, "highest": high, "calls": low is not None, "gain": estimate(gain, 9)}
        for low, high, gain in gains
    ]
    summary = tichu.summary | {"count_ranges": ranges}
    said = [row[1] for row in tables.counts_table(summary).rows]
    assert said == ["don't", "call (close)", "call (doubtful)", "call"]
    assert wording.close_call(summary).startswith("A count of 3 to 4 is on the edge")
    assert wording.close_call(summary | {"count_ranges": [ranges[0], ranges[3]]}) is None


def test_the_worked_hand_can_be_counted_again_from_its_cards(tichu):
    worked, rule = tichu.summary["worked_hand"], tichu.summary["rule"]
    cards = worked["hand"].split()
    [lone] = (part["cards"].split() for part in worked["sorted"] if part["kind"] == "lone cards")
    holds = {name.lower(): name in cards for name in ("Dragon", "Phoenix", "Dog", "Mahjong")}
    holds |= {
        "aces": sum(card[0] == "A" for card in cards),
        "kings": sum(card[0] == "K" for card in cards),
        "plays": sum(part["plays"] for part in worked["sorted"]),
        "low_singles": sum(card[0] in "23456789TJ" for card in lone),
    }
    count = sum(points * holds.get(name, 0) for name, points in rule["points"].items())
    assert count == worked["count"] >= rule["threshold"]
    assert sorted(" ".join(part["cards"] for part in worked["sorted"]).split()) == sorted(cards)
    assert f"That makes {count}, so call." in (tichu.folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("needed", "counts"),
    [
        (estimate(0.55, 0.01), (6, 6, 6)),
        (estimate(0.55, 0.08), (6, 5, 7)),
        ({"value": 1, "low": 0.75, "high": 1}, (None, 8, None)),
        ({"value": 0, "low": 0, "high": 0.25}, (3, 0, 3)),
        (None, (None, None, None)),
    ],
)
def test_the_count_to_call_from_is_the_first_with_the_chance_needed(needed, counts):
    by_count = [
        {"count": count, "share": estimate(0.1, 0), "success": estimate(count / 10, 0.01)}
        for count in range(1, 9)
    ]
    lucky = {"count": 0, "share": estimate(0.001, 0), "success": estimate(0.9, 0.01)}
    assert tuple(advice.call_from([lucky, *by_count], needed).values()) == counts


def test_a_score_gets_the_count_of_its_cell_and_a_trailing_team_calls_on_less(tichu):
    cells = {(one["own"], one["other"]): one for one in tichu.summary["game_scores"]}
    assert tichu.summary["at_score"] == cells[300, 700]
    assert cells[100, 700]["call_from"] < cells[700, 100]["call_from"]
    assert ts.load(tichu.folder).summary == tichu.summary


@pytest.mark.parametrize(
    ("deals", "says"), [(6000, "call on a count of"), (50, "these deals do not")]
)
def test_the_command_answers_at_any_score(capsys, monkeypatch, deals, says):
    monkeypatch.setattr("tichu_sim.studies.calls.figures.call_figures", lambda summary: {})
    flags = f"--strategy heuristic --score -35 215 --deals {deals} --workers 0 --out run"
    assert main(["calls", *flags.split()]) == 0
    answer = f"When you have -35 and they have 215, {says}"
    assert answer in " ".join(capsys.readouterr().out.split())
    asked = json.loads(Path("run/summary.json").read_text())["at_score"]
    assert (asked["own"], asked["other"], asked["call_from"] is None) == (-35, 215, deals == 50)
