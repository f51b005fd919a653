"""Two opinions, the game's score, luck and skill, and the pages that show them."""

import html
import json
import re
from pathlib import Path

import pytest

import tichu_sim as ts
from reference.logs import random_log
from running import play, write_bot
from tichu_sim.studies.review.reading import read_deals
from tichu_sim.studies.review.settings import ReviewSettings

SHARED_LOG = Path(__file__).parents[3] / "shared" / "bsw-logs" / "game_01.tch"
QUICK = {"deals": 100, "workers": 0, "progress": False}

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    text = (random_log(1) + random_log(2)).replace("Anna", "<b>Anna")
    (folder / "game.tch").write_text(text, encoding="utf-8")
    options = QUICK | {"strategy": "heuristic", "second": "caller", "deals": 400}
    return ts.review(folder / "game.tch", out=folder / "run", **options)


def test_a_mistake_is_what_both_strategies_find_and_the_rest_is_disputed(review):
    def alone(strategy):
        options = QUICK | {"strategy": strategy, "alone": True, "deals": 400}
        return ts.review(review.folder.parent / "game.tch", **options).decisions["mistake"]

    first, second, decisions = alone("heuristic"), alone("caller"), review.decisions
    assert decisions["mistake"].equals(first & second) and decisions["mistake"].any()
    assert decisions["disputed"].equals(first ^ second)
    assert (first & ~second).any() and (second & ~first).any()


def test_mistakes_are_ranked_as_in_the_findings_with_calls_by_the_game(review):
    mistakes = review.mistakes
    costs = (1000 * mistakes["game_cost"]).fillna(mistakes["cost"])
    assert costs.is_monotonic_decreasing and not mistakes["cost"].is_monotonic_decreasing


@pytest.mark.skipif(not SHARED_LOG.exists(), reason="the BrettspielWelt logs are not here")
def test_disputed_verdicts_on_a_real_deal_are_shown_as_such():
    review = ts.review(SHARED_LOG, deal=3, **QUICK | {"deals": 300})
    disputed = review.decisions["disputed"].sum()
    assert disputed and len(review.mistakes) and review.summary["scores"][0]["before"] == [220, 80]
    assert f"Disputed: {disputed} decision" in (review.folder / "report.html").read_text("utf-8")


def test_every_verdict_shows_its_position_and_links_to_its_move(review):
    page = (review.folder / "report.html").read_text("utf-8")
    assert re.search(r'</h1>\s*<ul class="findings">', page) and "b blue" in page
    assert "<b>Anna" not in page and page.count('id="card-Dragon"') == 1
    flagged = [row for row in review.summary["decisions"] if row["mistake"] or row["disputed"]]
    assert page.count("See it at the table") == len(flagged)
    for row in flagged:
        path = f"deals/deal-{row['deal']}.html"
        link = f'href="{path}#move={row["move"]}&amp;seat={row["seat"]}"'
        cards = [one for one in page.split('<section class="card">') if link in one]
        assert any(f'aria-label="{row["hand"]}"' in one for one in cards) or not row["hand"]
        viewer = (review.folder / path).read_text("utf-8")
        [data] = re.findall(r'type="application/json"[^>]*>(.*?)</script>', viewer, re.DOTALL)
        note = json.loads(html.unescape(data))["notes"][str(row["move"])]
        labels = [one["label"].rpartition(": ")[2] for one in note["choices"]]
        better = (row if row["mistake"] or not row["second"]["mistake"] else row["second"])[
            "alternative"
        ]
        assert row["played"] in labels and better in labels


def test_the_score_is_followed_until_a_game_ends_or_a_result_is_missing():
    run = play("run", ["caller", "greedy"], games=2)
    ts.export(run.folder, "games.tch", progress=False)

    def scores(source, **options):
        deals = read_deals(ReviewSettings(log=source, **options))["deals"]
        return [deal["record"]["game_score"] for deal in deals]

    played = scores("run", limit=len(run.deals))
    assert scores("games.tch") == played and played.count((0, 0)) == 2
    assert scores("run") == played[: played.index((0, 0), 1)]
    assert scores("games.tch", deal=3) == [played[2]]
    assert set(scores("games.tch", single_deals=True)) == {None}
    first = random_log(1)
    Path("cut.tch").write_text("".join(first.splitlines(True)[:30]) + random_log(2), "utf-8")
    assert scores("cut.tch")[-1] is None


def test_a_call_is_judged_by_the_chance_to_win_the_game():
    # With the game all but won, a Grand Tichu that gains points still loses games.
    body = "def grand(view):\n    return bool(view.hand & DRAGON and view.hand & PHOENIX)"
    bot = write_bot(Path(), "bold", body, "grand=grand")
    run = play("run", [bot, "greedy"], deals=300)
    ts.export(run.folder, "all.tch", progress=False)
    deals = re.split(r"(?=^-+Gr\.Tichukarten)", Path("all.tch").read_text("utf-8"), flags=re.M)[1:]
    lead = re.sub(r"Ergebnis:.*", "Ergebnis: 990 - 700", deals[0])
    rows = []
    for number in run.deals.query("call_0 == 'grand'")["deal"][:2]:
        Path("two.tch").write_text(lead + deals[number], encoding="utf-8")
        options = QUICK | {"strategy": "greedy", "alone": True, "deals": 600}
        summary = ts.review("two.tch", deal=2, player="bold_0", **options).summary
        assert all(not r["game_cost"] for r in summary["decisions"] if r["decision"] == "play")
        rows += [row for row in summary["decisions"] if row["decision"] == "grand"]
    assert any(
        row["mistake"] and row["cost"]["value"] < 0 < row["game_cost"]["low"] for row in rows
    )


def test_a_strategy_has_no_skill_beside_itself_and_random_play_is_not_bad_luck():
    run = play("run", ["greedy", "random"], deals=8)
    summary = ts.review("run", strategy="greedy", alone=True, limit=8, **QUICK).summary
    ours, theirs = summary["teams"]
    margin = int((run.deals["score_a"] - run.deals["score_b"]).sum())
    assert [one["deal"] for one in summary["scores"]] == list(range(8))
    assert (ours["points"], theirs["points"]) == (margin, -margin)
    assert set(ours["skill"].values()) == {0} and theirs["skill"]["high"] < -margin / 2
    assert ours["luck"]["value"] == pytest.approx(margin + theirs["skill"]["value"])
    by_deal = sum(one["luck"]["value"] for one in summary["scores"])
    assert by_deal == pytest.approx(ours["luck"]["value"]) == -theirs["luck"]["value"]


def test_a_run_is_reviewed_by_its_pairing_and_its_own_numbers():
    play("run", ["caller", "greedy", "random"], deals=2)
    options = QUICK | {"strategy": "greedy", "alone": True, "deal": 0}
    with pytest.raises(ts.InputError, match="Choose one with --pairing"):
        ts.review("run", **options)
    summary = ts.review("run", pairing=("random", "caller"), player="random", **options).summary
    assert [one["name"] for one in summary["players"]] == ["random (seat 1)", "random (seat 3)"]
    assert summary["teams"] == [] and {row["deal"] for row in summary["decisions"]} == {0}


def test_a_second_strategy_that_fails_is_the_one_blamed():
    Path("game.tch").write_text(random_log(1), encoding="utf-8")
    bot = write_bot(Path(), "wild", "def play(view):\n    return 500")
    fault = ts.review("game.tch", strategy="greedy", second=bot, **QUICK).summary["fault"]
    assert "wild failed in deal 1" in fault["reason"] and "--second" in fault["command"]
