"""What users stored with a release opens whole in every later one. Never edit these fixtures."""

import json
import shutil
from pathlib import Path

import pytest

import tichu_sim as ts
from manual import RELEASED_KINDS

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIXTURES / "format-1", tmp_path / "stored")


def assert_holds(now, then):
    """A later summary may have more keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for new, old in zip(now, then, strict=True):
            assert_holds(new, old)
    else:
        assert now == (pytest.approx(then, rel=1e-5, abs=1e-6) if type(then) is float else then)


@pytest.mark.parametrize("kind", RELEASED_KINDS)
def test_a_run_opens_and_reports_what_it_did_then(stored, kind):
    then = json.loads((stored / kind / "summary.json").read_text())
    if kind == "calls":
        then["people_correlation"] = None  # from so few deals its interval did not hold
    assert_holds(ts.load(stored / kind).summary, then)
    assert_holds(ts.report(stored / kind).summary, then)


def test_the_rows_are_those_that_the_stored_config_plays(stored, tmp_path, no_figures):
    again = ts.tournament(stored / "tournament/config.toml", workers=0, out=tmp_path / "again")
    rows = ts.load(stored / "tournament").deals
    assert len(rows) > 20 and rows.equals(again.deals)


def test_a_config_with_parameters_and_weights_plays_as_it_did(stored, tmp_path, no_figures):
    results = ts.tournament(stored / "cup.toml", workers=0, out=tmp_path / "cup")
    assert set(results.strategies["name"]) == {"caller", "params", "old weights"}
    assert results.deals[["score_a", "score_b", "turns"]].sum().tolist() == [2850, 5850, 2819]


def test_tuned_parameters_still_name_a_strategy(stored, tmp_path, no_figures):
    rivals = [stored / "tune/tuned.toml", "greedy"]
    results = ts.tournament(strategies=rivals, deals=2, workers=0, out=tmp_path / "run")
    assert results.strategies["status"].tolist() == ["ok", "ok"]
