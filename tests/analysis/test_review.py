import json
import zipfile
from dataclasses import asdict

import numpy as np
import pytest

import tichu_sim as ts
from reference.logs import random_log
from running import write_bot
from tichu_sim.cli.main import main
from tichu_sim.studies.playouts.choices import Choice
from tichu_sim.studies.playouts.comparing import BY_POINTS, Mean, lead_of_best, narrow
from tichu_sim.studies.review.summary import Judged, decided

QUICK = {"strategy": "caller", "alone": True, "deals": 200, "workers": 0, "progress": False}


@pytest.fixture
def log(tmp_path):
    (tmp_path / "game.tch").write_text(random_log(1) + random_log(2), encoding="utf-8")
    return tmp_path / "game.tch"


def stored_row(cost):
    place = dict.fromkeys(("move", "seat", "decision", "hand", "on", "played", "alternative"), 0)
    return place | {"cost": cost and asdict(cost)}


def verdict_on(opinions, comparisons=1):
    deal = {"deal": 1, "names": ["Anna"]}
    return decided(Judged(deal, opinions), [comparisons] * len(opinions), least_cost=5)


def test_a_hopeless_grand_tichu_is_a_mistake(tmp_path):
    body = "def grand(view):\n    return view.hand < 1 << 48 and not view.hand & (DRAGON | PHOENIX)"
    bot = write_bot(tmp_path, "rash", body, "grand=grand")
    options = {"workers": 0, "progress": False}
    run = ts.tournament(strategies=[bot, "greedy"], deals=60, out="run", **options)
    ts.export(run.folder, "rash.tch", progress=False)
    deal = int(run.deals.query("call_0 == 'grand'")["deal"].iloc[0]) + 1
    review = ts.review(
        "rash.tch", deal=deal, player="RASH_0", **QUICK | {"deals": 1000, "single_deals": True}
    )
    worst = review.mistakes.set_index("decision").loc["grand"]
    assert (worst["played"], worst["alternative"]) == ("call Grand Tichu", "no Grand Tichu")
    assert worst["cost_low"] > 50
    assert set(review.decisions["player"]) == {"rash_0"}
    assert "rash_0 called Grand Tichu" in (review.folder / "report.html").read_text()


def test_noise_is_not_taken_for_a_mistake():
    rng = np.random.default_rng(0)

    def noise(name, choices, count):
        return rng.normal(0, 150, (count, len(choices), 3)).astype(np.int16)

    def judged():
        others = [Choice(number) for number in range(1, 9)]
        lead, *_ = narrow(noise, BY_POINTS, Choice(0), others, keep=1, playouts=400).values()
        cost = Mean.of(np.diff(BY_POINTS.of(noise("", "ab", 100))).ravel())
        return stored_row(cost if lead > 0 else None)

    blamed = 0
    for rows in ([judged() for _ in range(60)] for _ in range(40)):
        comparisons = sum(row["cost"] is not None for row in rows)
        assert comparisons > 30  # the selection alone is fooled
        blamed += any(verdict_on([row], comparisons)["mistake"] for row in rows)
    assert blamed <= 3


def test_among_equal_choices_the_luckiest_is_rarely_called_best():
    rng = np.random.default_rng(1)
    clear = 0
    for sample in rng.normal(0, 100, (400, 3, 200)):
        *others, best = sorted(sample, key=np.mean)
        clear += all(lead_of_best(best - other, 3, BY_POINTS).low > 0 for other in others)
    assert clear <= 20


def test_selection_and_confirmation_share_no_layouts(log, monkeypatch):
    from tichu_sim.studies.playouts.sampling import Sampler

    sample, firsts = Sampler.sample, []

    def spy(self, name, choices, count):
        firsts.append((name, sample(self, name, choices[-1:], 16)[:, 0, 0].tobytes()))
        return sample(self, name, choices, count)

    monkeypatch.setattr(Sampler, "sample", spy)
    decisions = ts.review(log, deal=1, player="Anna", **QUICK).decisions
    names = [name for name, _ in firsts]
    assert names.count("confirmation") >= decisions["cost"].count() > 0
    opening = [outcomes for name, outcomes in dict.fromkeys(firsts) if name][:4]
    assert len(set(opening)) == 4


def test_a_damaged_review_resumes_to_the_same_result_without_the_log(log, capsys):
    whole = ts.review(log, out="run", **QUICK)
    log.unlink()
    first, *_, last = sorted(whole.folder.glob("chunks/*/*.json"))
    first.unlink()
    assert not ts.load("run").summary["complete"]
    last.write_text("[]")
    assert main(["resume", "run", "--workers", "0", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == whole.summary
    assert main(["report", "run"]) == 0
    printed, summary = capsys.readouterr().out, whole.summary
    assert max(map(len, printed.splitlines())) <= 80
    counts = f"In {summary['comparisons']} of the {len(summary['decisions'])} decisions an"
    assert counts in " ".join(printed.split())


def test_an_illegal_deal_is_left_out_and_named(log):
    text = random_log(2)
    lines = text.splitlines(keepends=True)
    play = max(n for n, line in enumerate(lines) if line.startswith("(") and ": " in line)
    log.write_text(random_log(1) + "".join(lines[:play] + lines[play:][:1] + lines[play:]), "utf-8")
    review = ts.review(log, player="Anna", **QUICK)
    summary = review.summary
    assert [one["deal"] for one in summary["skipped"]] == [2]
    assert {row["deal"] for row in summary["decisions"]} == {1}
    assert main(["report", str(review.folder)]) == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [({"player": "Ana"}, "Did you mean 'Anna'"), ({"deal": 3}, "from 1 to 2")],
)
def test_bad_input_leaves_nothing_behind(log, tmp_path, options, complaint):
    with pytest.raises(ts.InputError, match=complaint):
        ts.review(log, out="run", **QUICK, **options)
    assert not (tmp_path / "run").exists()


def test_a_log_in_an_archive_is_named_as_for_show(log, tmp_path):
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("other.tch", random_log(5))
        archive.write(log, "game.tch")
    asked = {"deal": 1, "player": "Anna", **QUICK}
    packed = ts.review(tmp_path / "logs.zip" / "game.tch", **asked)
    assert packed.summary["decisions"] == ts.review(log, **asked).summary["decisions"]


def test_two_seats_with_one_name_are_kept_apart(tmp_path):
    (tmp_path / "twins.tch").write_text(random_log(1).replace("Jörg", "Anna"), encoding="utf-8")

    def players(wanted):
        review = ts.review(tmp_path / "twins.tch", player=wanted, **QUICK)
        return [player["name"] for player in review.summary["players"]]

    assert players(None) == ["Anna (seat 0)", "Anna (seat 1)", "c.d-3", "Dora!"]
    assert players("anna") == ["Anna (seat 0)", "Anna (seat 1)"]
    assert players("Anna (seat 1)") == ["Anna (seat 1)"]
