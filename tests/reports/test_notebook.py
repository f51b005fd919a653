import shutil
from html import unescape

import pytest
from IPython.core.formatters import DisplayFormatter

import tichu_sim as ts
from manual import RELEASED_KINDS, ROOT
from tichu_sim.cli.main import main


def displayed(value):
    """What a kernel sends for the last line of a cell."""
    return DisplayFormatter().format(value)[0]


@pytest.mark.parametrize("kind", RELEASED_KINDS)
def test_a_notebook_shows_what_the_command_prints(kind, tmp_path, capsys, no_figures):
    run = shutil.copytree(ROOT / "tests/fixtures/format-1" / kind, tmp_path / "run")
    shown = displayed(ts.load(run))
    assert main(["report", str(run)]) == 0
    text = shown["text/plain"]
    assert "±" in text and capsys.readouterr().out.startswith(text)
    assert " ".join(text.split()[:3]) in unescape(shown["text/html"])
    assert ("<table" in shown["text/html"]) == ("─" in text)


def test_the_odds_are_shown_as_tables_too():
    assert displayed(ts.odds(8))["text/html"].count("<table") == 6
