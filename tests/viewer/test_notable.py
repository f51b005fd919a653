"""A report links to its notable deals where it safely can, and is written in any case."""

import re
import shutil
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play, write_bot

# Behaves, until it gets a hand that it has held before.
SECOND_TIME = """
seen = set()
def grand(view):
    global is_again
    is_again = view.hand in seen
    seen.add(view.hand)
    return False
def play(view):
    if is_again:
        {then}
    return len(view.plays) - 1
"""


def linked(run="cup"):
    links = re.findall(r'href="(notable/[^"]+)"', Path(run, "report.html").read_text())
    assert all(Path(run, link).is_file() for link in links)
    return links


def play_with_second_thoughts(folder, then, **options):
    bot = write_bot(folder, "moody", SECOND_TIME.format(then=then), "play=play, grand=grand")
    return play("cup", (bot, "random"), deals=40, **options)


@pytest.mark.parametrize("size", [{"deals": 200}, {"games": 4}, {"totals_only": True}], ids=str)
def test_both_seatings_of_each_notable_deal_have_a_page(size):
    notable = play("cup", **size).summary["notable"]
    deals = [(swing[key], swing) for swing in notable for key in ("deal", "twin")]
    assert len(deals) == 10
    for link, (deal, swing) in zip(linked(), deals, strict=True):
        page = Path("cup", link).read_text()
        a, b = map(int, re.search(r"The deal ends (-?\d+) to (-?\d+)", page).groups())
        assert f"<h1>Deal {deal}: caller against random</h1>" in page
        assert a - b == swing["margins"][deal == swing["twin"]]
        assert f'-deal-{swing["deal"] + swing["twin"] - deal}.html">The other seating' in page


def test_replayed_deals_are_not_counted_as_played(capsys):
    play("cup", deals=200, progress=True)
    assert "Played 200 deals" in capsys.readouterr().err


def test_a_longer_run_keeps_only_its_own_notable_pages_and_the_users():
    play("cup", deals=10)
    before = linked()
    Path("cup/notable/mine.html").touch()
    ts.extend("cup", deals=2000, workers=0, progress=False)
    assert len(linked()) == 10 and set(before) - set(linked())
    pages = {f"notable/{path.name}" for path in Path("cup/notable").iterdir()}
    assert pages == {*linked(), "notable/mine.html"}


def test_report_elsewhere_links_the_pages_and_runs_no_strategy(tmp_path):
    bot = write_bot(tmp_path, "first", "def play(view):\n    return 0")
    play("cup", (bot, "random"), deals=40)
    shutil.copytree("cup", "copy")
    bot.write_text("open('was-run', 'w')")
    ts.report("copy")
    assert linked("copy") == linked() != []
    shutil.rmtree("copy/notable")
    ts.report("copy")
    assert linked("copy") == []
    assert not Path("was-run").exists()


def test_resume_restores_missing_pages():
    play("cup")
    before = linked()
    shutil.rmtree("cup/notable")
    ts.resume("cup", workers=0, progress=False)
    assert linked() == before != []


def test_a_disqualified_strategy_leaves_the_others_their_pages(tmp_path):
    bot = write_bot(tmp_path, "broken", "def play(view):\n    return -1")
    play("cup", (bot, "caller", "random"))
    assert [link[:13] for link in linked()] == ["notable/01-02"] * 10
    with pytest.raises(ts.InputError, match="disqualified"):
        ts.show("cup", 0, pairing=("broken", "caller"))


@pytest.mark.parametrize(
    ("then", "options", "complaint"),
    [
        ("return 0", {}, "does not go as it did"),
        ("return 0", {"totals_only": True}, "does not go as it did"),
        ("raise KeyError('again')", {}, "KeyError"),
        ("while True: time.sleep(0.01)", {"time_limit": 1}, "cannot be played again"),
    ],
    ids=["differs", "differs without rows", "raises", "hangs"],
)
def test_an_unrepeatable_bot_costs_only_the_links(tmp_path, capsys, then, options, complaint):
    results = play_with_second_thoughts(tmp_path, then, **options)
    assert [one["status"] for one in results.summary["strategies"]] == ["ok", "ok"]
    assert linked() == []
    out, err = capsys.readouterr()
    assert out == "" and err.count(complaint) == 1


def test_show_refuses_a_deal_that_goes_another_way(tmp_path):
    moody = "def play(view):\n    return 0 if Path('later').exists() else len(view.plays) - 1"
    play("cup", (write_bot(tmp_path, "moody", moody), "random"), deals=40)
    Path("later").touch()
    with pytest.raises(ts.InputError, match="does not go as it did"):
        ts.show("cup", 3)


def test_a_slow_bot_is_not_asked_for_a_second_deal(tmp_path, monkeypatch):
    monkeypatch.setattr("tichu_sim.studies.tournament.notable.SECONDS_OF_PLAY", 0.01)
    note = "time.sleep(0.02); Path('asked').touch()"
    play_with_second_thoughts(tmp_path, note)
    assert Path("asked").exists()
    assert linked() == []


def test_a_folder_that_cannot_be_made_costs_only_the_links(capsys):
    play("cup")
    shutil.rmtree("cup/notable")
    Path("cup/notable").touch()
    ts.resume("cup", workers=0, progress=False)
    assert linked() == []
    assert "lacks pages" in capsys.readouterr().err
