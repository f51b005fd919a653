import csv
import re

import pytest
from hypothesis import given, settings, strategies as st
from matplotlib.text import Text

from tichu_sim.reports.csv_files import write_csv
from tichu_sim.reports.display import percent, plus_minus
from tichu_sim.reports.style import plot_labels
from tichu_sim.text import file_stem, printable, short_labels


def estimate(value, low, high):
    return {"value": value, "low": low, "high": high}


def read_back(tmp_path, value):
    write_csv(tmp_path / "table.csv", [{"name": value}])
    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    return row["name"]


@pytest.mark.parametrize(
    "name", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "  =1", "007", "1e5", "1-2", "TRUE"]
)
def test_a_spreadsheet_is_told_what_is_text(tmp_path, name):
    assert read_back(tmp_path, name) == f"'{name}"


@pytest.mark.parametrize("value", ["greedy", 'say "a,b"', "Žofie", "2fast", -1.5])
def test_harmless_values_are_left_alone(tmp_path, value):
    assert read_back(tmp_path, value) == str(value)


def test_whatever_would_act_is_spelled_out():
    assert printable("é\x1b[2J\r\n\u202e\udcff") == r"é\x1b[2J\r\n\u202e\udcff"


def test_names_that_shorten_alike_stay_distinct():
    names = ["search-wide-v1", "search-deep-v1", "search-deep-v2", "greedy"]
    assert short_labels(names, 10) == ["searc…e-v1", "searc…p-v1", "searc…p-v2", "greedy"]
    assert short_labels(names, 8) == ["sear…-v1 (1)", "sear…-v1 (2)", "sear…-v2", "greedy"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("$\\a^{", max_size=24))
def test_matplotlib_draws_a_name_as_it_is(name):
    (label,) = plot_labels([name])
    assert Text()._preprocess_math(label) == (name, False)


def test_file_names_are_safe_and_distinct():
    names = [
        "greedy",
        "Greedy",
        "../greedy",
        "con",
        "",
        ".",
        "a/b",
        "a\\b",
        "地主",
        "x" * 300,
        "x" * 301,
    ]
    stems = [file_stem(name) for name in names]
    assert stems[0] == "greedy" and "con" not in stems and len(set(stems)) == len(names)
    assert all(re.fullmatch(r"[a-z][a-z0-9_-]{0,50}", stem) for stem in stems)


def test_a_shown_interval_takes_its_longer_side_rounded_up():
    column = [
        estimate(0.5512, 0.547, 0.5553),
        estimate(0, 0, 1e-6),
        None,
        estimate(0.9, 0.88, 0.91),
    ]
    assert plus_minus(column, percent=True) == ["55.1 ±0.5", "0.0 ±0.1", "-", "90.0 ±2.0"]
    assert plus_minus([estimate(-0.01, -8, 8)], signed=True) == ["+0 ±9"]


def test_a_rate_at_its_limit_is_given_its_one_bound():
    assert percent(estimate(1, 0.78169, 1)) == "100% (at least 78.1%)"
    assert percent(estimate(0, 0, 0.00001)) == "0% (at most 0.1%)"
    assert percent(estimate(0.5, 0.49, 0.51)) == "50.0% ±1.0"
