import csv
import io
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from rich.cells import cell_len

from made_up_rows import deal_rows, round_robin
from tichu_sim.reports import files
from tichu_sim.reports.page import Facts, Link
from tichu_sim.reports.style import png
from tichu_sim.reports.terminal import print_page
from tichu_sim.stats.sequential import decide
from tichu_sim.stats.totals import Totals
from tichu_sim.studies.tournament.figures import draw as tournament_figures
from tichu_sim.studies.tournament.page import findings, page as page_of
from tichu_sim.studies.tournament.summary import summarize

pytestmark = pytest.mark.filterwarnings("error")

ODD_NAMES = [
    "<script>x</script>",
    "$\\nonsense{$",
    "[red]:smile:",
    "=1+1",
    "地主\x1b[2J",
    "long" * 30,
]
FAULT = {
    "reason": "it raised <b>",
    "deal": 17,
    "command": "tichu-sim check " + "x/" * 50 + "bad.py",
}


def odd_summary(games=False):
    strengths = {name: 30 * place for place, name in enumerate(ODD_NAMES)}
    return summarize([*ODD_NAMES, "bad"], round_robin(strengths, 200, games=games), {"bad": FAULT})


def played(edge=0, deals=2000):
    return Totals.from_rows(deal_rows(deals, edge))


def printed(summary, encoding="utf-8"):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    print_page(page_of(summary, "Cup"), file)
    file.seek(0)
    return file.read()


def write_report(folder, summary, about, links=()):
    page = page_of(summary, about.get("title", "Cup"), links)
    files.write_report(folder, summary, replace(page, blocks=[*page.blocks, Facts(about)]))
    return folder / files.REPORT


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    summary = odd_summary()
    links = [[Link(ODD_NAMES[0], "deals/one #1.html"), Link("deal", "javascript:alert(1)")]]
    about = {"title": "<i>Cup</i>", "seed": 12345, "rules": {"wish": True}}
    return write_report(tmp_path_factory.mktemp("run"), summary, about, links=links)


def test_the_page_is_self_contained(report):
    page = Page(report)
    assert page.tags.count("img") == len(list(report.parent.glob("figures/*.png"))) == 4
    outside = [address for address in page.addresses if not address.startswith("data:")]
    assert outside == ["deals/one%20%231.html", "javascript%3Aalert%281%29"]


def test_text_stays_text_on_the_page(report):
    page = Page(report)
    assert not {"script", "i", "b"} & set(page.tags)
    for text in (*ODD_NAMES[:4], "地主\\x1b[2J", "<i>Cup</i>", FAULT["reason"], FAULT["command"]):
        assert text in page.text


def test_the_page_answers_the_readers_questions(report):
    text = Page(report).text
    for phrase in (
        "the mean rating is 0",
        "Deals needed",
        "saved",
        "deal 17",
        "12345",
        "wish = true",
    ):
        assert phrase in text


def test_the_csv_files_hold_the_summarys_numbers(report):
    with (report.parent / "tables/pairings.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row, pairing in zip(rows, odd_summary()["pairings"], strict=True):
        written = [float(row[f"points_per_deal{end}"]) for end in ("", "_low", "_high")]
        assert written == list(pairing["points_per_deal"].values())
        assert row["game_win_rate"] == ""
    assert "'=1+1" in {row["a"] for row in rows}


def test_a_report_written_again_keeps_nothing_stale(tmp_path):
    pairings = {("a", "b"): played()}
    write_report(tmp_path, summarize("ab", pairings), {})
    page = write_report(tmp_path, summarize("ab", pairings, {"b": FAULT}), {})
    assert {path.name for path in tmp_path.rglob("*.*")} == {
        "report.html",
        "strategies.csv",
        "summary.json",
    }
    assert "No pairing has results" in Page(page).text


@pytest.mark.parametrize(
    ("names", "pairings", "phrase"),
    [
        ("aa", {("a", "a"): played()}, "against others for a rating: a"),
        ("ab", {("a", "b"): played(50, 2)}, "a and b cannot be told apart"),
        ("abc", {("a", "b"): played(), ("a", "c"): Totals.empty()}, "for a rating: c"),
        ("abcd", {("a", "b"): played(9), ("c", "d"): played(9)}, "only within each: a, b; c, d"),
        (
            "abc",
            {("a", "b"): played(40), ("b", "c"): played(40), ("a", "c"): played(-40)},
            "a beats b beats c beats a",
        ),
    ],
)
def test_unusual_runs_are_reported_for_what_they_are(tmp_path, names, pairings, phrase):
    summary = summarize(names, pairings)
    assert phrase in Page(write_report(tmp_path, summary, {})).text
    assert phrase in " ".join(printed(summary).split())


def test_the_neighbours_that_cannot_be_told_apart_are_named():
    summary = summarize("abc", round_robin({"a": 0, "b": 0, "c": 50}))
    assert re.search(
        r"c is rated highest.*told apart: (a and b|b and a) \(", " ".join(findings(summary))
    )


@pytest.mark.parametrize(("edge", "is_said"), [(0, True), (30, False)])
def test_a_lead_that_comes_only_from_other_pairings_is_pointed_out(edge, is_said):
    pairings = {("a", "b"): played(edge), ("a", "c"): played(150), ("b", "c"): played(100)}
    said = " ".join(findings(summarize("abc", pairings)))
    assert (
        "above b by all their results, but their own pairing does not settle" in said
    ) == is_said


def test_a_match_is_told_from_the_winners_side():
    totals = played(-40)
    text = printed(summarize("ab", {("a", "b"): totals}, decision=decide(totals)))
    assert "95% always-valid interval" in text
    assert f"b is better than a: b scores {-totals['margin'] / 2000:+.0f} ±" in text


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252"])
@pytest.mark.parametrize("games", [False, True])
def test_the_terminal_gets_plain_text_within_80_columns(encoding, games):
    lines = printed(odd_summary(games), encoding).splitlines()
    assert lines.pop() == f"  {FAULT['command']}"
    assert max(map(cell_len, lines)) <= 80
    text = "\n".join(lines)
    assert "[red]:smile:" in text and "\x1b" not in text and "…" not in text


def test_the_matrix_shows_the_row_against_the_column():
    totals = played(-40)
    axes = tournament_figures(summarize("ab", {("a", "b"): totals}))["head_to_head"].axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["b", "a"]
    assert axes.collections[0].get_array()[0, 1] == pytest.approx(-totals["margin"] / 2000)


def test_the_error_bars_are_the_intervals():
    summary = summarize("ab", {("a", "b"): played(40)})
    (bars,) = tournament_figures(summary)["points_per_deal"].axes[0].collections
    points = summary["pairings"][0]["points_per_deal"]
    assert bars.get_segments()[0][:, 0] == pytest.approx([points["low"], points["high"]])


def test_twenty_strategies_fit_their_figures():
    strengths = {name: 9 * at for at, name in enumerate(ODD_NAMES + list("abcdefghijklmn"))}
    for figure in tournament_figures(summarize(strengths, round_robin(strengths, 60))).values():
        png(figure)
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert drawn.x0 >= 0 and drawn.y0 >= 0 and drawn.x1 <= width and drawn.y1 <= height


def test_workers_and_reports_import_only_what_they_need():
    script = """
import sys
import tichu_sim.stats.totals
assert not {"scipy", "matplotlib", "numba"} & set(sys.modules)
import tichu_sim.studies.tournament.summary, tichu_sim.studies.tournament.page
import tichu_sim.reports.terminal
assert not {"scipy.stats", "matplotlib.pyplot", "pandas", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
