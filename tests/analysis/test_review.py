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
from tichu_sim.studies.playouts.comparing import BY_POINTS, Mean, narrow, rivals_of
from tichu_sim.studies.review.findings import summarize
from tichu_sim.studies.review.settings import ReviewSettings

QUICK = {"strategy": "caller", "deals": 200, "workers": 0, "progress": False}


@pytest.fixture
def log(tmp_path):
    (tmp_path / "game.tch").write_text(random_log(1) + random_log(2), encoding="utf-8")
    return tmp_path / "game.tch"


def test_a_hopeless_grand_tichu_is_a_mistake(tmp_path):
    body = "def grand(view):\n    return view.hand < 1 << 48 and not view.hand & (DRAGON | PHOENIX)"
    bot = write_bot(tmp_path, "rash", body, "grand=grand")
    options = {"workers": 0, "progress": False}
    run = ts.tournament(strategies=[bot, "greedy"], deals=60, out="run", **options)
    ts.export(run.folder, "rash.tch", progress=False)
    deal = int(run.deals.query("call_0 == 'grand'")["deal"].iloc[0]) + 1
    review = ts.review("rash.tch", deal=deal, player="RASH_0", **QUICK | {"deals": 1000})
    worst = review.mistakes.set_index("decision").loc["grand"]
    assert (worst["played"], worst["alternative"]) == ("call Grand Tichu", "no Grand Tichu")
    assert worst["cost_low"] > 50
    assert set(review.decisions["player"]) == {"rash_0"}
    assert "call Grand Tichu" in (review.folder / "report.html").read_text()


def test_noise_is_not_taken_for_a_mistake():
    rng = np.random.default_rng(0)

    def noise(name, choices, count):
        return rng.normal(0, 150, (count, len(choices), 3)).astype(np.int16)

    def judged():
        others = [Choice(number) for number in range(1, 9)]
        [(_, lead)] = narrow(noise, BY_POINTS, Choice(0), others, keep=1, playouts=400).items()
        cost = Mean.of(np.diff(BY_POINTS.of(noise("", "ab", 100))).ravel())
        return {"player": "p", "seat": 0, "cost": asdict(cost) if lead > 0 else None}

    games = [
        summarize([judged() for _ in range(60)], ReviewSettings(), {}, "", []) for _ in range(40)
    ]
    assert min(game["comparisons"] for game in games) > 30  # the selection alone is fooled
    assert sum(game["players"][0]["mistakes"] > 0 for game in games) <= 3


def test_among_equal_choices_the_luckiest_is_rarely_called_best():
    rng = np.random.default_rng(1)
    samples = (rng.normal(0, 100, (200, 3)) for _ in range(400))
    clear = sum(not rivals_of(int(one.mean(axis=0).argmax()), one, BY_POINTS) for one in samples)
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
    assert names.count("confirmation") == decisions["cost"].count() > 0
    opening = [outcomes for name, outcomes in firsts if name][:4]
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
