"""Stored runs outlive a new statistic, and another order of the old ones."""

import shutil
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play
from tichu_sim.stats import pooled, totals

RELEASED = Path(__file__).parents[1] / "fixtures/format-1"

pytestmark = pytest.mark.usefixtures("no_figures")


def add_a_statistic(monkeypatch):
    """The share of hands that make a call of either kind."""
    team_counts = totals._team_counts

    def with_calls_made(rows, team):
        yield from team_counts(rows, team)
        yield "made", rows["made"][:, team::2].sum(axis=1)

    monkeypatch.setattr(totals, "SUMS", ("a_made", "b_made", *reversed(totals.SUMS)))
    monkeypatch.setattr(totals, "_team_counts", with_calls_made)
    monkeypatch.setitem(pooled.RATES, "made_rate", ("made", "hands"))


def without_the_new_rate(summary):
    assert {one.pop("made_rate") for one in summary["strategies"]} == {None}
    return summary


@pytest.mark.parametrize("kind", ["tournament", "match"])
def test_a_released_run_has_no_estimate_of_a_new_statistic_and_keeps_the_others(
    kind, tmp_path, monkeypatch
):
    run = shutil.copytree(RELEASED / kind, tmp_path / kind)
    before = ts.load(run).summary
    add_a_statistic(monkeypatch)
    assert without_the_new_rate(ts.load(run).summary) == before


def test_a_run_is_extended_across_a_new_statistic(tmp_path, monkeypatch):
    play(tmp_path / "old", deals=200)
    whole = play(tmp_path / "whole", deals=400).summary
    add_a_statistic(monkeypatch)
    extended = ts.extend(tmp_path / "old", deals=400, workers=0, progress=False)
    assert without_the_new_rate(extended.summary) == whole
    assert play(tmp_path / "new").summary["strategies"][0]["made_rate"]["value"] > 0
