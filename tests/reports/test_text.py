import csv
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings, strategies as st
from matplotlib.text import Text

from tichu_sim.reports.csv_files import csv_bytes
from tichu_sim.reports.display import Column, Table, against_zero, percent, plus_minus
from tichu_sim.reports.style import plot_labels
from tichu_sim.reports.terminal import Printer
from tichu_sim.stats.estimates import proportion
from tichu_sim.text import file_stem, printable, short_labels


def estimate(value, low, high):
    return {"value": value, "low": low, "high": high}


def read_back(tmp_path, value):
    (tmp_path / "table.csv").write_bytes(csv_bytes([{"name": value}]))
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
    assert plus_minus(column, percent=True) == ["55.1 ±0.5", "0 (0 to 0.1)", "-", "90.0 ±2.0"]
    assert plus_minus([estimate(-0.01, -8, 8)], signed=True) == ["+0 ±9"]


def test_a_rate_at_its_limit_is_given_its_one_bound():
    assert percent(estimate(1, 0.78169, 1)) == "100% (at least 78.1%)"
    assert percent(estimate(0, 0, 0.00001)) == "0% (at most 0.1%)"
    assert percent(estimate(0.5, 0.49, 0.51)) == "50.0% ±1.0"


@pytest.mark.parametrize(
    ("parts", "style", "shown"),
    [
        ((1, 0.8843, 1), {"percent": True}, "100 (88 to 100)"),
        ((0, 0, 0.1157), {"percent": True}, "0 (0 to 12)"),
        ((0.0798, 0.024, 0.2345), {"percent": True}, "8 (2 to 24)"),
        ((0.9996, 0.9994, 0.9998), {"percent": True}, "99.960 ±0.020"),
        ((1, 0, 1), {"percent": True}, "100 (too few)"),
        ((0.5, 3e-16, 1 - 3e-16), {"percent": True}, "50 (too few)"),
        ((0.02, -0.03, 0.07), {"percent": True}, "2 ±5"),
        ((0.24, -1, 1), {"percent": True, "signed": True}, "+24 (too few)"),
        ((0.6, -0.1, 1), {"percent": True, "signed": True}, "+60 (-10 to +100)"),
        ((1, 1, 1.308), {}, "1 (1 to 1.4)"),
    ],
)
def test_a_range_takes_the_place_of_a_plus_minus_that_would_mislead(parts, style, shown):
    assert plus_minus([estimate(*parts)], **style) == [shown]


def test_a_range_reads_well_in_a_sentence():
    assert percent(estimate(0.0798, 0.024, 0.2345)) == "8% (2 to 24%)"


@pytest.mark.parametrize("trials", [1, 2, 5, 20, 300, 10_000, 10**7])
def test_a_printed_rate_holds_its_interval_and_stays_within_0_and_100(trials):
    counts = {min(count, trials) for count in (0, 1, 2, 3, 7, 30, trials // 2)}
    rates = [proportion(n, trials).to_json() for count in counts for n in (count, trials - count)]
    for rate, cell in zip(rates, plus_minus(rates, percent=True), strict=True):
        value, *rest = map(Decimal, re.findall(r"[\d.]+", cell))
        low, high = (value - rest[0], value + rest[0]) if "±" in cell else rest or (0, 100)
        assert 0 <= low <= value <= high <= 100, cell
        rounding = 10.0 ** value.as_tuple().exponent / 2 if "±" in cell else 1e-9
        assert low <= 100 * rate["low"] + rounding and 100 * rate["high"] - rounding <= high, cell


def test_a_wide_table_loses_no_digit_in_the_terminal(capsys):
    figures = [Column(f"option {at}", [f"-{at}23 ±456"]) for at in range(1, 9)]
    Printer().table(Table("Wide", [Column("by", ["a long value"], is_text=True), *figures]))
    printed = capsys.readouterr().out
    assert all(column.cells[0] in printed for column in figures)


def test_a_header_with_a_semicolon_starts_no_new_cell():
    assert csv_bytes([{"a;=1+1": 2}]).startswith(b'"a;=1+1"')


@given(st.floats(0.01, 500), st.floats(0.002, 30))
def test_an_interval_that_is_clear_of_zero_is_shown_so(reach, margin):
    value = reach + margin
    shown = against_zero({"value": value, "low": margin, "high": value + reach})
    assert Decimal(shown.split(" ±")[0]) > Decimal(shown.split(" ±")[1])
