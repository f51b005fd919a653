"""The examples of the pages that have no test of their own, and the links between all pages."""

import doctest
import re
import shutil
import tomllib

import pytest

import tichu_sim as ts
from manual import PAGES, ROOT, examples

TESTED_ELSEWHERE = {"analysis", "calls", "environments", "rules", "strategies", "tutorial"}
SCRIPTS = [page for page in PAGES if examples(page) and page.stem not in TESTED_ELSEWHERE]


@pytest.mark.parametrize("page", SCRIPTS, ids=lambda page: page.name)
def test_the_scripts_run(page, reader):
    names = {}
    for example in examples(page):
        exec(example, names)
    assert names["ts"] is ts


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
