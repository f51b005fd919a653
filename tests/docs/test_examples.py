"""The examples of the pages that have no test of their own, and the links between all pages."""

import doctest
import math
import re
import shutil
import tomllib
from pathlib import Path

import pytest

import tichu_sim as ts
from manual import PAGES, ROOT, examples

TESTED_ELSEWHERE = {"analysis", "calls", "environments", "rules", "strategies", "tutorial"}
SCRIPTS = [page for page in PAGES if examples(page) and page.stem not in TESTED_ELSEWHERE]


def in_readme(names, printed):
    [row] = names["results"].pairings.itertuples()
    assert (row.a, row.b) == ("heuristic", "greedy") and "points_per_deal_low" in printed
    assert row.points_per_deal_low < 105.3 < row.points_per_deal_high  # the ladder's figure


def in_cards(names, printed):
    assert printed.split()[0] in ("Mahjong", "Phoenix") and len(printed.split()) == 7
    assert ts.parse_cards(printed) == names["hand"]


def in_compare(names, printed):
    gains = names["found"].decisions.set_index("kind")
    assert gains["points_high"].min() < 0 or gains["points_low"].max() > 0
    assert all(kind in printed for kind in gains.index)


def in_logs(names, printed):
    assert names["deals"].status.tolist() == ["ok"] * 3 and "Empty DataFrame" in printed


def in_odds(names, printed):
    odds = names["odds"]
    assert odds.summary["bomb"] == 294_663_199_638
    assert odds.tables["high_cards"].hands.sum() == math.comb(56, 14)


def in_questions(names, printed):
    assert len(names["hands"]) == 4 * 1000
    assert names["bombs"] == (ts.records(names["results"]).moves.kind == "bomb").sum() > 0
    made = [float(share) for share in re.findall(r"^\d +([\d.]+)$", printed, re.MULTILINE)]
    assert len(made) >= 3 and all(0 <= share <= 1 for share in made)


def in_runs(names, printed):
    assert 0.5 < float(printed) < 1  # a Grand Tichu of caller's is mostly made against random
    assert Path("ratings.png").read_bytes().startswith(b"\x89PNG")


def in_tournaments(names, printed):
    [row] = names["results"].pairings.itertuples()
    assert (row.a, row.b) == ("caller", "greedy") and "points_per_deal_high" in printed
    assert (
        -10 < row.points_per_deal_low < row.points_per_deal_high < 10
    )  # they differ in calls only


def in_viewer(names, printed):
    deal = names["deal"]
    assert printed.strip() == deal.text.strip() and "heuristic" in printed
    assert len(deal.events) > 20 and deal.html.lower().startswith("<!doctype html>")


@pytest.mark.parametrize("page", SCRIPTS, ids=lambda page: page.name)
def test_the_scripts_give_what_their_page_promises(page, reader, capsys):
    names = {}
    for example in examples(page):
        exec(example, names)
    globals()[f"in_{page.stem.lower()}"](names, capsys.readouterr().out)


def test_the_session_on_the_rules_page_gives_what_it_shows():
    [session] = examples("docs/rules.md")
    parsed = doctest.DocTestParser().get_doctest(session, {}, "rules.md", None, 0)
    failed, tried = doctest.DocTestRunner().run(parsed)
    assert tried and not failed


@pytest.mark.parametrize("page", ["docs/tournaments.md", "docs/neural.md"])
def test_the_example_configs_play(page, tmp_path, no_figures):
    [text] = examples(page, "toml")
    (config := tmp_path / "cup.toml").write_text(text)
    shutil.copy(ROOT / "strategies/tichu_strategies/neural/weights.npz", tmp_path / "mine.npz")
    results = ts.tournament(config, deals=2, workers=0, out=tmp_path / "run")
    assert results.strategies["status"].tolist() == ["ok"] * len(tomllib.loads(text)["strategies"])


def test_the_example_strategies_play(tmp_path):
    bots = []
    for number, example in enumerate(examples("docs/strategies.md")):
        bots.append(tmp_path / f"bot_{number}.py")
        bots[-1].write_text(example)
    results = ts.tournament(strategies=bots, deals=40, workers=0, out=tmp_path / "run")
    assert results.strategies["status"].tolist() == ["ok"] * 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
