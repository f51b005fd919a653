"""Policies as strategies, and the examples and tables of docs/environments.md."""

import re
from pathlib import Path

import numpy as np
import pytest

import tichu_sim as ts
from seats import lineup
from tichu_sim.plugins.faults import StrategyFault

PAGE = (Path(__file__).parents[2] / "docs/environments.md").read_text("utf-8")
NAMES = ts.BatchEnv.action_names


def play(policy, deals=1):
    return lineup(ts.policy_strategy("learner", policy), "greedy").play_deals(0, deals)


def test_the_examples_run_and_the_policy_finishes_a_tournament(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.S):
        if file := re.match(r"# (\w+\.py)\n", example):
            Path(file[1]).write_text(example)
        else:
            exec(example, names)
    assert names["results"].strategies["status"].tolist() == ["ok", "ok"]


def test_the_tables_give_the_true_numbers():
    fields = re.findall(r"^\| `(\w+)` \| (\d+):(\d+) \|", PAGE, re.M)
    spans = {name: slice(int(start), int(stop)) for name, start, stop in fields}
    assert spans == dict(ts.BatchEnv.observation_fields)
    covered = []
    for first, last, names in re.findall(r"^\| (\d+) to (\d+) \| (.*?) \|", PAGE, re.M):
        named = re.findall(r"`(.*?)`", names)
        assert (named[0], named[-1]) == (NAMES[int(first)], NAMES[int(last)])
        covered += range(int(first), int(last) + 1)
    assert covered == list(range(len(NAMES)))


def test_weights_are_drawn_from_in_proportion_and_repeatably():
    weights = np.ones(len(NAMES))
    weights[NAMES.index("grand")], weights[NAMES.index("tichu")] = 3, 0
    rows = play(lambda observation, mask: weights, 100)
    calls = rows["call"][:, ::2]
    assert set(calls.flat) == {0, 2}
    assert 0.65 < (calls == 2).mean() < 0.85
    assert (play(lambda observation, mask: weights, 5) == rows[:5]).all()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (76, r"action 76 \(pass\) is not legal now"),
        (None, "a whole number from 0 to 302, not None"),
        (np.ones(5), r"the shape \(303,\), not \(5,\)"),
        (np.zeros(303), "not all 0"),
        (np.full(303, -1.0), "not negative"),
        (np.full(303, np.nan), "must be finite"),
    ],
)
def test_a_bad_answer_is_the_strategys_fault(answer, message):
    with pytest.raises(StrategyFault, match=message):
        play(lambda observation, mask: answer)


def test_a_policy_must_be_a_function():
    with pytest.raises(ts.InputError, match="a policy is a function"):
        ts.policy_strategy("learner", np.ones(303))
