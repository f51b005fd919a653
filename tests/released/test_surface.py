"""Every released name, parameter, attribute and flag is still offered."""

import json

import pytest

import tichu_sim as ts
from released import surface
from released.comparing import assert_as_released
from released.project import SURFACE

RELEASED = json.loads(SURFACE.read_bytes())


def assert_takes_released_calls(place, released, function):
    now = surface.parameters(function)
    assert_as_released(place, released, now)
    for name in now.keys() - released.keys():
        is_optional = now[name]["default"] is not None or now[name]["kind"].startswith("var_")
        assert is_optional, f"{place}: the new parameter {name} needs a default"


def test_the_names():
    assert set(RELEASED["names"]) <= set(ts.__all__)
    assert [name for name in RELEASED["names"] if not hasattr(ts, name)] == []


def test_neural_can_be_imported():
    from tichu_strategies.neural import strategy

    assert isinstance(strategy, ts.Strategy)


def test_bad_input_is_still_a_value_error():
    with pytest.raises(ts.InputError) as raised:
        ts.parse_cards("no such card")
    assert isinstance(raised.value, ValueError)


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_signature(name):
    released = RELEASED["signatures"][name]
    assert_takes_released_calls(f"signatures/{name}", released, getattr(ts, name))


def test_the_objects_that_a_program_gets(project):
    samples = surface.samples()
    for kind, attributes in RELEASED["attributes"].items():
        for name, parameters in attributes.items():
            value = getattr(samples[kind], name)
            if parameters is not None:
                assert_takes_released_calls(f"attributes/{kind}/{name}", parameters, value)


@pytest.mark.parametrize(
    ("run", "name"),
    [
        ("tournament-deals", "Results"),
        ("match", "Results"),
        ("calls", "CallResults"),
        ("analyze-grand", "Analysis"),
        ("review", "Review"),
        ("sweep", "Sweep"),
    ],
)
def test_a_run_loads_as_its_public_class(project, run, name):
    results = ts.load(f"runs/{run}")
    assert isinstance(results, getattr(ts, name))
    assert results.folder.resolve() == project / "runs" / run


@pytest.mark.parametrize("name", [name for name in RELEASED["commands"] if name])
def test_a_commands_arguments(name):
    released, now = RELEASED["commands"][name], surface.arguments(name)
    added = now["positional"][len(released["positional"]) :]
    added += [one for flag, one in now["flags"].items() if flag not in released["flags"]]
    assert not any(one["required"] for one in added)
    assert len(now["positional"]) >= len(released["positional"])
    assert set(released["flags"]) <= set(now["flags"])
    pairs = dict(enumerate(zip(released["positional"], now["positional"], strict=False)))
    pairs |= {flag: (one, now["flags"][flag]) for flag, one in released["flags"].items()}
    for place, (old, new) in pairs.items():
        assert new["nargs"] == old["nargs"], place
        assert new["required"] <= old["required"], place
        if new["choices"] and old["choices"]:
            assert set(old["choices"]) <= set(new["choices"]), place
