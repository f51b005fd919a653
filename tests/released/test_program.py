"""A program that uses every released argument and flag runs, and gets the same answers."""

import json
import shlex
from dataclasses import replace

import pytest

from released import program
from released.asking import command, plain
from released.comparing import assert_as_released
from released.program import PARTS, STEPS
from released.project import SURFACE, recorded
from released.surface import parser_of

RELEASED = json.loads(SURFACE.read_bytes())
COMMANDS = [name for name in RELEASED["commands"] if name]


def check(question, answer):
    assert_as_released(f"program/{question}", recorded("program")[question], answer)


@pytest.mark.parametrize("name", STEPS)
def test_a_call(project, blank_pictures, name):
    check(f"{name}, called", program.by_call(STEPS[name]))


@pytest.mark.parametrize("name", STEPS)
def test_a_command(project, blank_pictures, name):
    check(f"{name}, as a command", program.by_command(STEPS[name]))


@pytest.mark.parametrize("name", [name for name in STEPS if name.startswith(("analyze", "review"))])
def test_advice_in_the_released_way(project, blank_pictures, name):
    step = STEPS[name]
    keywords = {"strategy": "heuristic", "uniform": True, "alone": True} | step.keywords
    keywords |= {"single_deals": True, "least_cost": 5} if name == "review" else {}
    answer = program.by_call(replace(step, keywords=keywords))
    assert_as_released(f"uniform/{name}", recorded("program")[f"{name}, called"], answer)


@pytest.mark.parametrize("name", PARTS)
def test_what_has_no_command(project, name):
    check(name, plain(PARTS[name]()))


@pytest.mark.parametrize(
    "line",
    [one.line for one in STEPS.values() if one.line.endswith("--out made")]
    + [STEPS[name].line for name in ("resume", "extend", "replay")],
    ids=lambda line: line.split()[0],
)
def test_workers_and_an_address_are_parsed(line):
    name, *words = shlex.split(f"{line} --workers 2 --address auto")
    _, unknown = parser_of(name).parse_known_args(words)
    assert not unknown


@pytest.mark.parametrize("flag", ["-h", "--help", "--version"])
def test_the_programs_own_flags(flag):
    status, output = command(flag)
    assert status == 0
    assert "tichu-sim" in output


@pytest.mark.parametrize("name", COMMANDS)
def test_the_steps_leave_out_no_argument_and_no_flag(name):
    steps = [one for one in STEPS.values() if one.name == name]
    released = RELEASED["signatures"][name]
    keywords = {key for key, one in released.items() if one["kind"] != "var_positional"}
    assert keywords <= {key for one in steps for key in one.keywords}
    passed = {word for one in steps for word in shlex.split(one.line)}
    assert set(RELEASED["commands"][name]["flags"]) - passed <= {
        *("-h", "--help", "--json", "--address")  # passed by the tests themselves
    }
