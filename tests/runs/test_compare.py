"""`compare` against tournaments, and on bots whose flaws are known."""

import json
import re
import shlex
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play, write_bot
from small_programs import write_program
from tichu_sim.cli.main import main
from tichu_sim.studies.compare.lines import KINDS

HERE = {"workers": 0, "progress": False}
ZERO = {"value": 0, "low": 0, "high": 0}


@pytest.fixture(autouse=True)
def no_figure(monkeypatch):
    monkeypatch.setattr("tichu_sim.studies.compare.page._draw", lambda summary: {})


def variant(name, hooks, body="", of="heuristic"):
    """A built-in, which the hooks know as `own`, with some of its hooks replaced."""
    Path(f"{name}.py").write_text(
        f"from dataclasses import replace\nfrom tichu_strategies.{of} import strategy as own\n"
        f"{body}\nstrategy = replace(own, name={name!r}, {hooks})\n"
    )
    return f"{name}.py"


def rows_of(summary):
    return {row["kind"]: row for row in summary["decisions"]}


def margin_of(a, b, deals):
    [pairing] = play(None, [a, b], deals=deals).summary["pairings"]
    return pairing["points_per_deal"]["value"]


BY_PLACE = """
from numba import njit
usual = own.play
@njit
def play(view): return usual(view) if (view.trick == 0) != {leads} else len(view.plays) - 1
"""
# Without a hook, a strategy never calls, wishes or bombs out of turn, and plays and passes low.
SPOILED = {
    "grand": ("grand=lambda view: view.hand % 7 == 0", "", 1000),
    "tichu": ("tichu=None", "", 2000),
    "exchange": ("exchange=None", "", 4000),
    "lead": ("play=play", BY_PLACE.format(leads=True), 1000),
    "follow": ("play=play", BY_PLACE.format(leads=False), 1000),
    "bomb": ("bomb=lambda view: len(view.plays) - 1", "", 4000),
    "wish": ("wish=None", "", 3000),
    "gift": ("gift=lambda view: 4 - own.gift(view)", "", 3000),
}


@pytest.mark.parametrize("flaw", SPOILED)
def test_the_one_flawed_hook_is_named_and_no_other(flaw):
    hooks, body, deals = SPOILED[flaw]
    summary = ts.compare(variant("flawed", hooks, body), "heuristic", deals=deals, **HERE).summary
    assert summary["points_per_deal"]["high"] < 0
    for kind, row in rows_of(summary).items():
        if kind == flaw:
            assert row["points"]["low"] > 0 and row["differ"]["low"] > 0 and row["examples"]
        else:
            assert (row["points"], row["differ"]["value"], row["examples"]) == (ZERO, 0, [])


@pytest.mark.usefixtures("no_figures")
def test_every_figure_is_that_of_a_tournament_of_the_mixture():
    summary = ts.compare("greedy", "heuristic", opponent="caller", deals=400, **HERE).summary
    a, b = (margin_of(name, "caller", 400) for name in ("greedy", "heuristic"))
    assert summary["points_per_deal"]["value"] == pytest.approx(a - b)
    body = "from tichu_strategies.greedy import strategy as greedy"
    hooks = [f"{hook}=greedy.{hook}" for hook in ("grand", "tichu", "play", "bomb", "wish", "gift")]
    alone = margin_of(variant("alone", ", ".join(hooks), body), "caller", 400)
    all_but = margin_of(variant("all_but", "exchange=greedy.exchange", body), "caller", 400)
    row = rows_of(summary)["exchange"]
    assert row["points"]["value"] == pytest.approx(alone - a)
    assert row["points_last"]["value"] == pytest.approx(b - all_but)
    added = sum(one["points"]["value"] for one in summary["decisions"])
    assert added + summary["only_together"]["value"] == pytest.approx(b - a)


def test_kinds_that_pay_only_together_are_explained(capsys):
    # Bold calls are worth having only with good play.
    weak = variant("weak", "tichu=None, grand=None, play=None")
    assert main(["compare", weak, "heuristic", "--deals=3000", "--workers=0", "--out=run"]) == 0
    said, summary = " ".join(capsys.readouterr().out.split()), ts.load("run").summary
    tichu = rows_of(summary)["tichu"]
    assert tichu["dependence"]["low"] > 0 and summary["only_together"]["low"] > 0
    assert "some changes pay only together" in said and "depends on who makes the other" in said


def test_a_strategy_that_draws_lots_does_not_differ_from_itself():
    results = ts.compare("random", "random", deals=200, **HERE)
    assert list(results.decisions.kind) == list(KINDS) and not results.decisions.differ.any()
    assert results.decisions.differ_high.min() > 0 and results.summary["b"] == "random-2"


def test_each_keeps_its_own_memory_and_is_asked_everything():
    counter = """
    def note(view, mark):
        assert view.memory[0] in (0, mark), "another's memory"
        view.memory[0] = mark
    def exchange(view):
        note(view, MARK)
        return tuple(1 << bit for bit in range(56) if view.hand >> bit & 1)[MARK : MARK + 3]
    def play(view):
        assert view.memory[0] == MARK, "it missed the exchange"
        return min(MARK, len(view.plays) - 1)
    """
    hooks = "exchange=exchange, play=play"
    a, b = (write_bot(Path(), f"bot{n}", counter.replace("MARK", str(n)), hooks) for n in (1, 2))
    summary = ts.compare(a, b, opponent="random", deals=20, **HERE).summary
    assert summary["complete"] and rows_of(summary)["exchange"]["differ"]["value"] == 1


# One way to play, kept in three ways: each choice depends on how often the seat has been asked.
IN_MEMORY = """
def play(view):
    view.memory[0] += 1
    return view.memory[0] % len(view.plays)
"""
ON_SELF = """
class Bot:
    base, asked = "caller", 0
    def play(self, view):
        self.asked += 1
        return self.asked % len(view.plays)
strategy = Bot
"""
IN_NOTES = "reply['notes'] = asked = (q['notes'] or 0) + 1; reply['answer'] = asked % len(legal)"


@pytest.mark.parametrize("roles", [["a"], ["b", "opponent"]], ids=["a", "b and opponent"])
def test_a_class_and_a_program_keep_their_notes_in_every_line(roles):
    Path("on_self.py").write_text(ON_SELF)
    bots = [
        variant("in_memory", "play=play", IN_MEMORY, of="caller"),
        "on_self.py",
        write_program("in_notes", IN_NOTES, hooks=["play"]) | {"base": "caller"},
    ]
    plain = {"a": "heuristic", "b": "heuristic", "opponent": "greedy"}
    expected, *found = (
        rows_of(ts.compare(**plain | dict.fromkeys(roles, bot), deals=8, **HERE).summary)
        for bot in bots
    )
    assert found == [expected] * 2 and expected["follow"]["examples"]


def test_a_bot_differs_from_its_base_only_in_its_own_hook():
    bot = write_bot(Path(), "bot", "def wish(view): return 9", "wish=wish, base='heuristic'")
    rows = rows_of(ts.compare(bot, "heuristic", deals=100, **HERE).summary)
    assert [kind for kind, row in rows.items() if row["differ"]["value"]] == ["wish"]
    by_hand = variant("by_hand", "wish=lambda view: 9")
    assert rows == rows_of(ts.compare(by_hand, "heuristic", deals=100, **HERE).summary)


@pytest.mark.parametrize("role", ["a", "b", "opponent"])
@pytest.mark.parametrize(
    ("flaw", "reason"),
    [
        ({"before": "sys.exit('no book')"}, "exited with status 1 while it was being loaded"),
        ({"deed": "print('no book', file=sys.stderr); reply['answer'] = 99"}, "answer: 99"),
    ],
    ids=["at the start", "in play"],
)
def test_a_bad_program_is_blamed_with_its_last_words(role, flaw, reason):
    entries = {"a": "greedy", "b": "caller", "opponent": "random"}
    entries[role] = write_program("bad", hooks=["play"], **flaw)
    fault = ts.compare(**entries, deals=4, **HERE).summary["fault"]
    assert fault["name"] == "bad" and reason in fault["reason"] and "no book" in fault["reason"]


def test_the_examples_are_the_costliest_whatever_the_chunks(monkeypatch):
    flawed = variant("flawed", "tichu=None")
    whole = ts.compare(flawed, "heuristic", deals=300, out="whole", **HERE).summary
    monkeypatch.setattr("tichu_sim.workers.schedule._GROWTH", 1)
    assert ts.compare(flawed, "heuristic", deals=300, **HERE).summary == whole
    usual, mended = (
        play(None, [one, "heuristic"], deals=300).deals for one in (flawed, "heuristic")
    )
    gains = (mended.score_a - mended.score_b) - (usual.score_a - usual.score_b)
    examples = rows_of(whole)["tichu"]["examples"]
    assert {one["deal"]: one["gain"] for one in examples} == gains.nlargest(3).to_dict()
    links = re.findall(r'href="(examples/[^"#]*)', Path("whole/report.html").read_text())
    assert len(links) == 6
    for link, example in zip(links[::2], examples, strict=True):
        assert f"Deal {example['deal']}, with flawed deciding" in Path("whole", link).read_text()


@pytest.mark.parametrize("deed", ["return 99", "while True: time.sleep(0.01)"])
@pytest.mark.parametrize("role", ["a", "b", "opponent"])
def test_the_right_one_of_three_is_blamed(role, deed, capsys):
    body = f"""
    P = Params(bad=Param(0, 0, 1))
    def wish(view):
        if view.params[P.bad]:
            {deed}
    """
    bot = write_bot(Path(), "bot", body, "wish=wish, params=P")
    entries = {
        name: {"source": bot, "name": name, "params": {"bad": int(name == role)}}
        for name in ("a", "b", "opponent")
    }
    fault = ts.compare(**entries, deals=20, time_limit=0.5, **HERE).summary["fault"]
    assert (fault["name"], fault["hook"]) == (role, "wish")
    assert fault["seat"] in ((1, 3) if role == "opponent" else (0, 2))
    assert main([*shlex.split(fault["command"])[1:], "--workers=0", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["fault"]["reason"] == fault["reason"]
