"""What the director of a cup needs: standings by games won, and a cup that outlives an entrant."""

import json
from pathlib import Path

import numpy as np
import pytest

import tichu_sim as ts
from made_up_rows import game_rows, round_robin
from running import play, write_bot
from tichu_sim.cli.main import main
from tichu_sim.reports.style import png
from tichu_sim.stats.standings import Standings
from tichu_sim.stats.totals import Totals
from tichu_sim.studies.tournament.figures import head_to_head_figure
from tichu_sim.studies.tournament.page import findings
from tichu_sim.studies.tournament.ranking import ranked
from tichu_sim.studies.tournament.summary import summarize
from tichu_sim.studies.tournament.tables import ranking_table

pytestmark = pytest.mark.usefixtures("no_figures")


def games(edge, points=0, count=400, seed=0):
    """Team a wins games by its `edge`, and then gets `points` a deal that win it none."""
    rows = game_rows(count, edge, seed=seed)
    rows["score"][:, 0] += points
    return Totals.from_rows(rows)


def test_games_won_rank_a_cup_and_points_rate_it():
    pairings = {("a", "b"): games(-30, 90), ("a", "c"): games(40, 90), ("b", "c"): games(60)}
    summary = summarize("abc", pairings)
    assert [(one["name"], one["place"], one["rank"]) for one in ranked(summary)] == [
        ("b", 1, 2),
        ("a", 2, 1),
        ("c", 3, 3),
    ]
    assert [row[:2] for row in ranking_table(summary).rows] == [("1", "b"), ("2", "a"), ("3", "c")]
    said = " ".join(findings(summary))
    assert "b is first, with" in said and "By points per deal, a is rated highest." in said


def test_the_counts_are_those_of_the_rows():
    results = play("cup", ["random", "greedy", "caller"], games=40, rules="target_score=500")
    ends = results.deals[results.deals.game_end != "none"]
    for one in results.strategies.itertuples():
        as_a, as_b = (ends[ends[team] == one.name].game_end for team in "ab")
        assert one.games_won == (as_a == "a").sum() + (as_b == "b").sum()
        assert one.games_lost == (as_a == "b").sum() + (as_b == "a").sum()
    assert results.strategies.sort_values("place").games_won.is_monotonic_decreasing


def test_a_capped_game_is_neither_won_nor_lost():
    totals = games(20)
    a, b = summarize("ab", {("a", "b"): totals})["strategies"]
    assert (a["games_won"], a["games_lost"]) == (b["games_lost"], b["games_won"])
    assert a["games_won"] + a["games_lost"] == 400 - totals["capped"] < 400


def test_in_a_gauntlet_whoever_beats_the_first_is_above_it():
    edges = {"b": -10, "c": 200, "d": 200}
    summary = summarize("abcd", {("a", b): games(edge) for b, edge in edges.items()})
    a, b, *_ = summary["strategies"]
    assert a["game_win_rate"]["value"] > b["game_win_rate"]["value"] > 0.5
    assert [one["place"] for one in summary["strategies"]] == [2, 1, 3, 3]


def test_the_gap_between_equals_is_called_clear_one_time_in_twenty():
    def gap_in(cup):
        edges = {("a", "b"): 0, ("a", "c"): 25, ("b", "c"): 25}
        pairings = {two: games(edges[two], 0, 200, 3 * cup + at) for at, two in enumerate(edges)}
        return Standings("abc", pairings).difference("a", "b")

    gaps = [gap_in(cup) for cup in range(300)]
    truth = np.mean([gap.value for gap in gaps])
    assert 0.91 < np.mean([gap.covers(truth) for gap in gaps]) < 0.985


@pytest.mark.parametrize(("count", "in_games"), [(30, False), (45, True)])
def test_a_large_cup_stays_readable(count, in_games):
    strengths = {f"entrant-{at}": 9 * at for at in range(count)}
    summary = summarize(strengths, round_robin(strengths, 20, games=in_games))
    assert max(map(len, findings(summary))) < 3 * 80 and len(findings(summary)) < 12
    figure = head_to_head_figure(summary)
    png(figure)
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 30 * 29
    assert all(box.count_overlaps(boxes) == 1 for box in boxes[::7])


BROKEN = {
    "typo.py": "SyntaxError",
    "needy.py": "no_such_library",
    "absent.py": "no such strategy file",
    "heuristc": "Did you mean 'heuristic'",
    "torn.toml": "torn.toml",
    '{source = "heuristic", name = "odd", params = {nonsense = 1}}': "nonsense",
}


def test_entrants_that_cannot_be_loaded_are_named_and_the_rest_play(tmp_path, capsys):
    write_bot(tmp_path, "typo", "def play(view) return 0")
    write_bot(tmp_path, "needy", "import no_such_library")
    Path("torn.toml").write_text("[params")
    command = ["tournament", "--deals=200", "--workers=0", "--strategies", "greedy", *BROKEN]
    assert main([*command, "heuristic"]) == 2
    assert main([*command, "heuristic", "--skip-unloadable", "--out=cup", "--json"]) == 1
    summary = json.loads(capsys.readouterr().out)
    reasons = {one["name"]: one["fault"]["reason"] for one in summary["strategies"] if one["fault"]}
    names = ("typo", "needy", "absent", "heuristc", "torn", "odd")
    assert reasons.keys() == set(names)
    for name, cause in zip(names, BROKEN.values(), strict=True):
        assert reasons[name].startswith("could not be loaded: ") and cause in reasons[name]
        assert f"{name} was disqualified" in Path("cup/report.html").read_text()
    assert summary["pairings"] == play("clean", ["greedy", "heuristic"]).summary["pairings"]
    assert ts.resume("cup", workers=0).summary == ts.load("cup").summary
    assert ts.extend("cup", deals=400, add=["random"], workers=0).summary["deals"] == 1200


def test_the_flag_and_the_entrants_may_each_be_in_the_config():
    Path("flag.toml").write_text("Skip-Unloadable = true")
    Path("field.toml").write_text("Strategies = ['random', 'greedy', 'gone/random.py']")
    small = {"deals": 2, "workers": 0}
    for results in (
        ts.tournament("flag.toml", strategies=["random", "greedy", "gone/random.py"], **small),
        ts.tournament("field.toml", skip_unloadable=True, **small),
    ):
        assert [(one["name"], one["status"]) for one in results.summary["strategies"]] == [
            ("random", "ok"),
            ("greedy", "ok"),
            ("random-2", "disqualified"),
        ]


def test_a_cup_that_an_entrant_stops_names_the_flag(capsys):
    Path("torn.py").write_text("strategy = (")
    assert main(["tournament", "--workers=0", "--strategies", "random", "greedy", "torn.py"]) == 2
    assert "add --skip-unloadable" in capsys.readouterr().err


def test_no_cup_is_played_that_leaving_out_would_make_pointless():
    with pytest.raises(ts.InputError, match=r"at least two .* gone is left out: no such"):
        play("cup", ["random", "gone.py"], skip_unloadable=True)
    with pytest.raises(ts.InputError, match=r"strategies\[0\]: no such"):
        play("cup", ["gone.py", "random", "greedy"], skip_unloadable=True, gauntlet=True)
