"""What a run takes over from its teacher, and whom the learner meets."""

import numpy as np
import pytest

import tichu_sim as ts
from running import play, write_bot
from seats import lineup, player
from tichu_sim.plugins.players import PlayerSpec, build_player
from tichu_sim.studies.train.jobs import Side
from tichu_sim.workers.pool import Pool

SETTINGS = """
step = 20
imitation = 40
deals = 60
match = 4
learning_rate = [1e-3, 1e-4]
earlier = 0
opponents = []
"""


def train(out, text=SETTINGS, **options):
    (config := out.with_suffix(".toml")).write_text(text)
    return ts.train(config, out=out, workers=0, progress=False, **options)


def state_of(training):
    with np.load(training.folder / "checkpoint.npz") as stored:
        return {name: stored[name] for name in stored if name.startswith(("policy.", "critic."))}


def are_equal(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[k], other[k]) for k in one)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return train(tmp_path_factory.mktemp("first") / "run", teacher="neural", rounds=1)


def test_a_run_from_a_checkpoint_learns_what_an_unbroken_one_does(tmp_path, monkeypatch):
    checkpoint, run = tmp_path / "half.npz", Pool.run

    def keep_the_first_round(pool, series, **options):
        if options["label"].startswith("Round 2") and not checkpoint.exists():
            checkpoint.write_bytes((tmp_path / "whole" / "checkpoint.npz").read_bytes())
        return run(pool, series, **options)

    monkeypatch.setattr(Pool, "run", keep_the_first_round)
    whole = train(tmp_path / "whole", teacher="neural", rounds=2)
    rest = train(tmp_path / "rest", teacher=checkpoint, rounds=1)
    assert rest.progress["deals"].tolist() == [0, 60]
    assert are_equal(state_of(rest), state_of(whole))


def test_trained_weights_bring_their_critic_and_optimiser_along(first, tmp_path):
    before, after = state_of(first), state_of(train(tmp_path / "a", teacher=first.file, rounds=0))
    kept = [name for name in before if name.startswith("critic.") or ":" in name]
    assert "policy.trunk:average" in kept and all((before[k] == after[k]).all() for k in kept)


def test_a_checkpoint_plays(first, tmp_path):
    checkpoint = first.folder / "checkpoint.npz"
    for at, entry in enumerate([checkpoint, {"source": "neural", "weights": checkpoint}]):
        [pairing] = play(tmp_path / str(at), [entry, "random"]).summary["pairings"]
        assert pairing["points_per_deal"]["low"] > 200


def test_a_teacher_with_borrowed_weights_and_hooks_of_its_own_is_imitated(tmp_path):
    (bot := tmp_path / "rash.py").write_text(
        "from dataclasses import replace\nfrom tichu_strategies import neural\n"
        "strategy = replace(neural.strategy, name='rash', grand=lambda view: True)"
    )
    pupil = train(tmp_path / "run", teacher=bot, imitation=4000, rounds=0).file
    rows = lineup(build_player(PlayerSpec("neural", weights=str(pupil)))).play_deals(0, 100)
    assert (rows["call"] == 2).mean() > 0.9


def test_the_learner_meets_its_partners_and_the_score(tmp_path):
    bot = write_bot(
        tmp_path,
        "spy",
        f"""
        def grand(view):
            with open({str(tmp_path / "seen")!r}, "a") as file:
                print(view.in_game, view.score != (0, 0), file=file)
            return False
        """,
        "grand=grand",
    )
    text = f'{SETTINGS}in_games = 0.5\npartners = [{{ source = "{bot.name}", share = 1 }}]'
    train(tmp_path / "run", text, teacher="greedy", rounds=1)
    seen = (tmp_path / "seen").read_text().splitlines()
    assert len(seen) == 60  # one seat of the four
    assert {"False False", "True True"} <= set(seen) and "False True" not in seen


def test_a_failing_partner_is_named(tmp_path):
    bot = write_bot(tmp_path, "broken", "def play(view): return 1 // 0")
    text = f'{SETTINGS}partners = [{{ source = "{bot.name}", share = 1 }}]'
    fault = train(tmp_path / "run", text, teacher="greedy", rounds=1).summary["fault"]
    assert fault["source"] == str(bot) and "ZeroDivisionError" in fault["reason"]


def test_a_varied_bot_has_other_parameters_for_each_seed():
    usual = player("heuristic")
    one, again, other = (Side(vary=0.1, seed=seed).seated(usual).params for seed in (1, 1, 2))
    assert one == again != other and one["single_cost"] != usual.params["single_cost"]
    assert one["grand_bias"] == usual.params["grand_bias"]  # it has no range


def test_a_varied_bot_varies_its_base(tmp_path):
    bot = write_bot(tmp_path, "bot", "", "base='heuristic'")
    mine, its = (Side(vary=0.3, seed=1).seated(player(one)) for one in (bot, "heuristic"))
    varied, expected, usual = (lineup(one).play_deals(0, 20) for one in (mine, its, bot))
    assert np.array_equal(varied, expected) and not np.array_equal(varied, usual)
