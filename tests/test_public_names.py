"""A public name or parameter stays supported for ever, so adding one is a decision.

public_names.txt is the list. After such a decision, `python tests/test_public_names.py` prints it.
"""

import ast
import inspect
import re
from pathlib import Path

import pytest

import tichu_sim as ts

HERE = Path(__file__).parent
NAMES = sorted(ts.__all__)


def unwrapped(name):
    return getattr(value := getattr(ts, name), "py_func", value)


def described(name):
    """A function with its parameters, a class with its attributes, or just a name."""
    value = unwrapped(name)
    if inspect.isclass(value):
        own = (vars(one) for one in value.__mro__ if one.__module__.startswith("tichu_sim"))
        members = {member for one in own for member in (*one, *one.get("__annotations__", ()))}
        members |= set(getattr(value, "_fields", ()))
        return f"class {name}: {' '.join(sorted(one for one in members if one[0] != '_'))}".strip()
    if callable(value):
        parameters = inspect.signature(value).parameters.values()
        words = [one.name + "=" * (one.default is not one.empty) for one in parameters]
        return f"{name}({', '.join(words)})"
    return name


def test_the_public_names_and_their_parameters():
    listed = (HERE / "public_names.txt").read_text("utf-8").splitlines()
    assert [described(name) for name in NAMES] == listed


def test_editors_are_told_of_the_same_names():
    stub = ast.parse(Path(ts.__file__).with_suffix(".pyi").read_text("utf-8"))
    imports = (one for one in stub.body if isinstance(one, ast.ImportFrom))
    assert sorted(alias.asname or "" for one in imports for alias in one.names) == NAMES


@pytest.mark.parametrize("name", [name for name in NAMES if name != "__version__"])
def test_each_is_documented_as_code(name):
    """A word such as "play" in a sentence is no mention of `ts.play`."""
    manual = "\n".join(page.read_text("utf-8") for page in HERE.parent.glob("docs/*.md"))
    assert re.search(rf"\bts\.{name}\b|`{name}[.`]|\b{name}\(|: {name}\)", manual)
    if callable(value := unwrapped(name)):
        assert (value.__doc__ or "").strip() and not value.__doc__.startswith(f"{name}(")


if __name__ == "__main__":
    print(*map(described, NAMES), sep="\n")
