"""The examples of the pages that have no test of their own, and the links between all pages."""

import re
from pathlib import Path

import pytest

import tichu_sim as ts

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", ROOT / "results/README.md", *ROOT.glob("docs/*.md")])


def examples(page):
    found = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    assert found
    return found


@pytest.mark.parametrize("page", ["README.md", "docs/tournaments.md", "docs/runs.md"])
def test_the_tournament_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for example in examples(page):
        exec(example, {})
    assert re.search(r"\d\.\d", capsys.readouterr().out)
    assert list(tmp_path.glob("results/*/report.html"))


def test_the_example_strategies_play(tmp_path):
    bots = []
    for number, example in enumerate(examples("docs/strategies.md")):
        bots.append(tmp_path / f"bot_{number}.py")
        bots[-1].write_text(example)
    results = ts.tournament(strategies=bots, deals=40, workers=0, out=tmp_path / "run")
    assert results.strategies["status"].tolist() == ["ok", "ok"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
