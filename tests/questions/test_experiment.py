import html
import re
from pathlib import Path

import pytest

import tichu_sim as ts
from running import play, write_bot
from tichu_sim.engine.rules import Rules
from tichu_sim.plugins.seating import Player
from tichu_sim.runs.settings import read_settings
from tichu_sim.studies.breakdowns import Sums
from tichu_sim.studies.experiment.forks import ExperimentJob
from tichu_sim.studies.experiment.settings import ExperimentSettings
from tichu_sim.studies.experiment.summary import summarize

ZERO = {"value": 0, "low": 0, "high": 0}
BASE = "def play(view): return len(view.plays) - 1\n"
# For each kind of decision: when, the option, and the same habit as a hook.
HABITS = {
    "grand": (
        "me.hand.has('Dragon')",
        "choice.call",
        "def grand(view): return bool(view.hand & DRAGON)",
    ),
    "tichu": (
        "table.exchanged and me.hand.count('A') > 1",
        "choice.call == 'tichu'",
        "def tichu(view): return view.exchanged and (view.hand >> 52).bit_count() > 1",
    ),
    "wish": (
        "True",
        "choice.wish == me.gave_next.rank",
        "def wish(view): return rank_of(view.gave[1])",
    ),
    "gift": ("True", "choice.gift == previous", "def gift(view): return 3"),
    "bomb": (
        "table.points >= 10",
        "choice.kind == 'bomb'",
        "def bomb(view): return 1 if card_points(view.trick) >= 10 else 0",
    ),
    "play": (
        "table.owner == partner",
        "choice.kind != 'single'",
        "def play(view):\n"
        "    fit = [i for i, one in enumerate(view.plays) if one.kind != 'single']\n"
        "    return fit[-1] if fit and view.top.cards and view.owner == 2 else len(view.plays) - 1",
    ),
    "exchange": (
        "me.hand.has('Dog')",
        "choice.to_partner.has('Dog')",
        "def exchange(view):\n"
        "    low = lowest_card(view.hand & ~15)\n"
        "    second = lowest_card(view.hand & ~15 ^ low)\n"
        "    return low, 1 if view.hand & 1 else highest_card(view.hand), second",
    ),
}


def experiment(**options):
    return ts.experiment(**{"strategy": "caller", "workers": 0, "progress": False, **options})


@pytest.mark.parametrize("at", HABITS)
def test_a_habit_gains_exactly_what_it_gains_as_a_bot(at, no_figures):
    when, option, hook = HABITS[at]
    base = write_bot(Path(), "base", BASE)
    imports = "from tichu_sim import card_points, highest_card, lowest_card, rank_of\n"
    bot = write_bot(
        Path(), "bot", f"{imports}{BASE}{hook}", "play=play" + f", {at}={at}" * (at != "play")
    )
    [pairing] = play("cup", [bot, base], deals=600, seed=2).summary["pairings"]
    asked = {"at": at, "when": when, "option": {"habit": option}, "always": True}
    [found] = experiment(**asked, strategy=base, deals=300, seed=2).summary["options"]
    assert found["points"]["value"] == pytest.approx(pairing["points_per_deal"]["value"])
    assert found["points"]["value"] != 0 < found["changed"]["value"]


@pytest.mark.parametrize("always", [False, True])
@pytest.mark.parametrize("at", HABITS)
def test_an_option_that_changes_nothing_gains_exactly_0(at, always):
    options = {"anything": "True", "nothing": "False"}
    summary = experiment(at=at, option=options, always=always, strategy="random", deals=100).summary
    anything, nothing = summary["options"]
    assert anything["points"] == nothing["points"] == ZERO
    assert anything["changed"]["value"] == nothing["changed"]["value"] == 0
    assert (anything["unfit"], nothing["unfit"]) == (0, summary["decisions"]) != (0, 0)


def test_forks_share_their_chance():
    """Random players ignore a call, so only its stake can differ between the forks."""
    found = experiment(at="grand", option="call=choice.call", strategy="random", deals=200).summary
    assert found["decisions"] == 800 and found["options"][0]["points"]["value"] == -100


def test_intervals_cover_the_truth_19_times_in_20():
    """A seat that nobody heeds is first once in four: a forced Grand Tichu loses 100 points."""
    asked = {"at": "grand", "when": "me.seat < 2", "option": {"call": "choice.call"}}
    settings, players = (
        read_settings(ExperimentSettings, None, asked),
        [Player(ts.Strategy("x"))] * 4,
    )
    hits = 0
    for seed in range(1000):
        job = ExperimentJob(
            (), Rules(), seed, None, settings.question(), "grand", False, False, "x"
        )
        sums = Sums.from_bytes(job.run(players, None, 0, 150))
        points = summarize(sums, settings, "x", {})["options"][0]["points"]
        hits += points["low"] <= -100 <= points["high"]
    print(hits)
    assert 930 <= hits <= 970


def test_more_comparisons_widen_each_interval():
    def reach(**more):
        asked = {
            "at": "grand",
            "when": "me.seat == 0",
            "option": {"call": "choice.call"},
            "deals": 300,
        }
        [points, *_] = (
            one["points"] for one in experiment(**asked | more).summary["rows"][0]["options"]
        )
        return points["high"] - points["value"]

    assert reach(option={"call": "choice.call", "same": "True"}) > 1.1 * reach()
    parts = reach(when="me.seat < 3", by="me.seat")
    assert parts > 1.2 * reach()


def test_an_exchange_changes_the_fewest_gifts():
    options = {
        "one": "choice.to_next.rank >= 10",
        "swap": "choice.to_next.rank > choice.to_previous.rank",
    }
    bot = write_bot(Path(), "base", BASE)
    results = experiment(at="exchange", option=options, strategy=bot, deals=20, out="run")
    sums = Sums.joined(
        Sums.from_bytes(path.read_bytes()) for path in Path("run").glob("chunks/*/*")
    )
    assert len(results.summary["examples"]) == 4
    for note in sums.notes:
        usual, tried = (note[line]["gifts"][note["seat"]] for line in ("usual", "tried"))
        assert sum(a != b for a, b in zip(usual, tried, strict=True)) == 1


def test_an_example_of_a_wish_names_the_move_of_its_mahjong():
    cup = play("cup", ["caller", "caller"], deals=400, seed=0)
    moves = ts.records(cup).moves
    with_mahjong = moves[moves["cards"].cards.has("Mahjong")].set_index("deal")
    results = experiment(at="wish", option={"ace": "choice.wish == 14"}, deals=200, seed=0)
    assert len(results.summary["examples"]) == 2
    for example in results.summary["examples"]:
        move = with_mahjong.loc[example["deal"]]
        assert (example["seat"], example["move"]) == (move["seat"], move["move"])


def test_the_report_names_the_best_and_links_examples():
    options = {"call": "choice.call", "decline": "not choice.call"}
    by = ["me.hand.count('A Dragon Phoenix') >= 4", "partner.dealt.has('Dog')"]
    results = experiment(at="grand", option=options, by=by, deals=4000, out="run")
    page = html.unescape(Path("run/report.html").read_text("utf-8"))
    assert re.search(
        r'"call" loses [\d.]+ ±[\d.]+ points each time against caller\'s own choice', page
    )
    assert "Where not (me.hand.count('A Dragon Phoenix') >= 4) and" in page and "<img" in page
    assert (
        results.summary["hidden"] == by[1:]
        and f"{by[1]} looks at cards that the seat cannot see" in page
    )
    links = re.findall(r'href="(examples/[^"#]+)#step=0"', page)
    assert len(links) == 8 and all(Path("run", link).is_file() for link in links)
    assert len(results.rows) == 8 and results.rows["decisions"].sum() == 2 * 16_000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"when": "partner.hand.has('Dog')"}, "when: the seat that decides cannot know this"),
        ({"option": {"x": "next.dealt.size"}}, "option x: the seat that decides cannot know this"),
        ({"when": "next.gave_partner.rank > 3"}, "cannot know this"),
        ({"when": "table.owner.hand.bombs"}, "cannot know this"),
        ({"at": "grand", "when": "me.dealt.has('A')"}, "cannot know this"),
        ({"at": "exchange", "by": "me.held.plays"}, "settled only later"),
        ({"by": "me.made"}, "by: this is settled only later"),
        ({"when": "choice.kind == 'pass'"}, "only in an experiment's option"),
        ({"option": {"x": "choice.wish == 3"}}, "Choose from: kind, rank, cards"),
        ({"option": ["choice.rank == 3"]}, "is no name"),
        ({"option": {}}, "give 1 to 8"),
        ({"once": True, "always": True}, "Leave out once or always"),
        ({"at": None}, "name the decision"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused(options, words):
    with pytest.raises(ts.InputError, match=words):
        experiment(**{"at": "play", "option": {"x": "True"}} | options)
    assert not list(Path().iterdir())


def test_a_seat_knows_the_gifts_that_it_gave_and_got():
    when = "next.got_previous == me.gave_next and partner.gave_partner == me.got_partner"
    known, every = (
        experiment(at="wish", when=w, option="x=True", deals=20) for w in (when, "True")
    )
    assert known.summary["decisions"] == every.summary["decisions"] > 0


def test_a_habit_counts_in_the_row_of_the_first_decision():
    asked = {"at": "tichu", "option": "never=not choice.call", "always": True, "deals": 300}
    summary = experiment(**asked, by="table.exchanged").summary
    [row] = summary["rows"]
    assert row["by"] == [False] and row["options"] == summary["options"]
    assert row["options"][0]["points"]["value"] != 0


def test_once_takes_the_first_decision_of_each_seat():
    asked = {"at": "play", "option": "x=choice.kind == 'pass'", "deals": 50}
    every, first = (experiment(**asked, once=once) for once in (False, True))
    assert every.summary["decisions"] > every.summary["hands"] == first.summary["decisions"] == 200
    assert "With --once" in every._repr_html_() and "With --once" not in first._repr_html_()


def test_points_if_changed_leave_out_the_decisions_that_stood():
    [found] = experiment(at="play", option="x=choice.cards.has('Dragon')", deals=100).summary[
        "options"
    ]
    diluted = found["points_if_changed"]["value"] * found["changed"]["value"]
    assert diluted == pytest.approx(found["points"]["value"]) != 0 and found["unfit"]


def test_gifts_are_missing_until_the_exchange_is_over():
    asked = {"at": "tichu", "option": "x=True", "by": "table.exchanged", "deals": 20}
    for when in ("me.got_partner.rank < 99", "me.held.size", "me.gave_next != me.hand"):
        assert [row["by"] for row in experiment(**asked, when=when).summary["rows"]] == [[True]]


def test_the_played_cards_are_those_in_no_hand():
    left = " + ".join(f"{seat}.cards_left" for seat in ("me", "next", "partner", "previous"))
    by = [f"table.played.size + {left}", "table.played.has(table.cards)"]
    rows = experiment(at="play", option="x=True", by=by, deals=10).summary["rows"]
    assert [row["by"] for row in rows] == [[56, True]]


def test_the_report_says_for_which_hands_an_option_is_best():
    options = {"call": "choice.call", "decline": "not choice.call"}
    by = "me.hand.has('Dragon Phoenix A')"
    results = experiment(
        at="grand", when=by, option=options, by="me.hand.size", strategy="greedy", deals="40k"
    )
    assert "is clearly the best option where me.hand.size is 8." in results._repr_html_()
