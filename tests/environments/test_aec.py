"""The PettingZoo environment as its users meet it."""

import copy
import pickle
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import tichu_sim as ts

HAND = ts.BatchEnv.observation_fields["hand"]


def hand_of(env, seat):
    return sum(
        1 << int(bit) for bit in env.observe(f"player_{seat}")["observation"][HAND].nonzero()[0]
    )


def everything(env):
    return env.agent_selection, [env.observe(agent) for agent in env.agents]


# PettingZoo's advice on dict observations and empty masks exempts its own games by name.
@pytest.mark.filterwarnings(
    "error",
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
    "ignore:Action mask numpy array is all zeros",
    "ignore:reset ignores the option 'options'",
)
@pytest.mark.parametrize("opponents", [None, {0: "greedy", 3: "random"}])
def test_pettingzoos_own_tests_pass(opponents):
    api_test(ts.aec_env(opponents=opponents), num_cycles=300)
    seed_test(lambda: ts.aec_env(opponents=opponents))
    render_test(lambda render_mode: ts.aec_env(opponents=opponents, render_mode=render_mode))


def test_a_reset_without_a_seed_begins_the_next_deal():
    env, other = ts.aec_env(), ts.aec_env()
    env.reset(seed=5)
    env.reset()
    env.reset()
    other.reset(seed=5, options={"deal": 2})
    np.testing.assert_equal(everything(env), everything(other))
    other.reset(seed=6, options={"deal": 2})
    assert hand_of(env, 0) != hand_of(other, 0)


def test_unseeded_environments_differ():
    envs = ts.aec_env(), ts.aec_env()
    for env in envs:
        env.reset()
    assert hand_of(envs[0], 0) != hand_of(envs[1], 0)


def test_chosen_cards_come_first_and_the_rest_follows_the_seed():
    env, dragon, rests = ts.aec_env(), ts.DRAGON, []
    for seed in (1, 1, 2):
        env.reset(seed=seed, options={"hands": ["A A A A", None, dragon, ""]})
        assert hand_of(env, 0) & ts.cards_of_rank(14) == ts.cards_of_rank(14)
        assert hand_of(env, 2) & dragon
        for _ in range(4):
            env.step(env.action_names.index("no grand"))
        rests.append([hand_of(env, seat) for seat in range(4)])
        assert sum(rests[-1]) == 2**56 - 1
        assert [hand.bit_count() for hand in rests[-1]] == [14] * 4
    assert rests[0] == rests[1] != rests[2]


def pickled_read_only(env):
    """As Ray hands an object to a worker."""
    buffers = []
    data = pickle.dumps(env, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


@pytest.mark.parametrize(
    ("clone", "opponent"),
    [
        (copy.deepcopy, "random"),
        (copy.deepcopy, ts.policy_strategy("even", lambda observation, mask: mask)),
        (pickled_read_only, "random"),
    ],
)
def test_a_copy_goes_on_by_itself(clone, opponent, any_action):
    env = ts.aec_env(opponents={1: opponent})
    env.reset(seed=3)
    for _ in range(20):
        env.step(any_action(env.last()[0]["action_mask"]))
    twin, actions = clone(env), []
    while not env.terminations["player_0"]:
        actions.append(any_action(env.last()[0]["action_mask"]))
        env.step(actions[-1])
    for action in actions:
        twin.step(action)
    assert twin.infos == env.infos
    env.reset()
    twin.reset()
    np.testing.assert_equal(everything(twin), everything(env))


def test_the_mode_human_prints_each_step(capsys):
    env = ts.aec_env(render_mode="human")
    env.reset(seed=0, options={"hands": ["2r 3r 4r 5r 6r 7r 8r 9r", None, None, None]})
    assert "holds 2r 3r 4r 5r 6r 7r 8r 9r\nTo decide: grand" in capsys.readouterr().out
    env.step(env.action_names.index("grand"))
    assert "has called Grand Tichu" in capsys.readouterr().out


@pytest.mark.parametrize("action", [76, -1, 303, 2**70, 56.0, "grand", None, True, [56]])
def test_a_bad_action_changes_nothing(action):
    env = ts.aec_env()
    env.reset(seed=0)
    before = everything(env)
    with pytest.raises(ts.InputError, match=r"player_0: .* allows 56 \(no grand\), 57 \(grand\)"):
        env.step(action)
    np.testing.assert_equal(everything(env), before)
    env.step(np.uint8(56))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": {"hands": "5r 6r"}}, "an entry for each seat"),
        ({"options": {"hands": ["5r", "6r"]}}, "an entry for each seat"),
        ({"options": {"hands": ["5r", "5r", "", ""]}}, "hands: the card '5r' is there twice"),
        ({"options": {"hands": ["5x", "", "", ""]}}, "hands: unknown card '5x'"),
        ({"options": {"hands": [0, 2**15 - 1, 0, 0]}}, r"hands\[1\]: .* at most 14 cards"),
        ({"options": {"hands": [-1, 0, 0, 0]}}, "no set of cards"),
        ({"seed": 9, "options": {"deal": -1}}, "deal: -1 is outside"),
        ({"options": ["hands"]}, "options must be a dict"),
        ({"seed": -1}, "seed: -1 is outside"),
    ],
)
def test_a_bad_reset_keeps_the_deal_and_the_seed(arguments, message):
    env, other = ts.aec_env(), ts.aec_env()
    env.reset(seed=0)
    other.reset(seed=0)
    with pytest.raises(ts.InputError, match=message):
        env.reset(**arguments)
    for _ in range(3):
        np.testing.assert_equal(everything(env), everything(other))
        env.reset()
        other.reset()


def test_a_misspelt_option_is_pointed_out():
    with pytest.warns(UserWarning, match="Did you mean 'hands'"):
        ts.aec_env().reset(options={"hand": ["5r", "", "", ""]})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponents": "greedy"}, "strategies by seat"),
        ({"opponents": {4: "greedy"}}, "an opponent's seat"),
        ({"opponents": {1: None}}, r"opponents\[1\]: must be a name, a path"),
        ({"opponents": {1: lambda observation, mask: 0}}, "with policy_strategy"),
        ({"opponents": {1: "gredy"}}, "Did you mean 'greedy'"),
        ({"opponents": {1: {"source": "greedy", "partner": "random"}}}, "has a partner"),
        ({"opponents": dict.fromkeys(range(4), "greedy")}, "Leave at least one"),
        ({"rules": "greeek"}, "Did you mean 'greek'"),
        ({"render_mode": "rgb_array"}, "render_mode is"),
    ],
)
def test_bad_settings_are_refused(arguments, message):
    with pytest.raises(ts.InputError, match=message):
        ts.aec_env(**arguments)


def test_calls_out_of_order_say_what_to_do(questions):
    env = ts.aec_env()
    for call in (lambda: env.step(56), env.agent_iter, env.render, env.last):
        with pytest.raises(RuntimeError, match=r"no deal yet: call reset\(\)"):
            call()
    env.reset(seed=0)
    with pytest.raises(ts.InputError, match="unknown agent 'north'"):
        env.observe("north")
    list(questions(env))
    with pytest.raises(ts.InputError, match="the action is None"):
        env.step(76)
    for _ in range(4):
        env.step(None)
    with pytest.raises(RuntimeError, match=r"over: call reset\(\)"):
        env.step(None)


def test_a_failing_opponent_is_named_and_a_reset_recovers():
    env = ts.aec_env(opponents={1: ts.Strategy("clumsy", grand=lambda view: 1 / 0)})
    env.reset(seed=0)
    with pytest.raises(ts.InputError, match=r"clumsy in seat 1, deal 0: grand raised ZeroDivision"):
        env.step(56)
    with pytest.raises(RuntimeError, match="cut short"):
        env.step(56)
    env.reset(seed=0)
    assert env.last()[0]["action_mask"].any()


def test_without_pettingzoo_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ModuleNotFoundError, match=r"\[env\]"):
        ts.aec_env()


@pytest.mark.parametrize("truncates_all", [False, True])
def test_truncated_agents_step_with_none_and_leave(truncates_all):
    env = ts.aec_env()
    env.reset(seed=1)
    for agent in env.agents if truncates_all else [env.agent_selection]:
        env.truncations[agent] = True
    with pytest.raises(ts.InputError, match="the action is None"):
        env.step(0)
    left = []
    for agent in env.agent_iter():
        assert env.last()[1:4] == (0, False, True)
        env.step(None)
        left.append(agent)
    assert sorted(left) == env.possible_agents and not env.agents
    env.reset()
    assert not any(env.truncations.values())
