"""Boil a Numba compile error down to the user's line and a hint."""

import ast
import linecache
import re
import symtable
import traceback
from collections.abc import Iterator
from pathlib import Path

from numba.core.dispatcher import Dispatcher
from numba.core.ir import Loc

from tichu_sim.engine.facts import Event, Play, RuleFacts
from tichu_sim.engine.view.seat_view import View
from tichu_sim.errors import did_you_mean
from tichu_sim.plugins.libraries import OUR_CODE
from tichu_sim.plugins.strategy import Params

_NOISE = re.compile(r"Failed in |During:|File \"|\^|<source|raised from|Pass ")
_LONGEST_CAUSE = 200

_CARDS = "Cards are the bits of one int:"
_LOOP = "`for index, option in enumerate(view.plays)`"
_CONSTANT_DATA = "Global data must be a number, a tuple or a NumPy array."

# The first pattern that Numba's message matches gives the hint; \1 is the pattern's group.
_HINTS = {
    r"(unknown word .*)": r"\1",
    r"name '(\w+)' is not defined": r"Define or import '\1'.",
    r"global name '(format_cards|parse_cards|legal_plays)'": (
        r"\1 cannot run in compiled code. Call it outside the hook, or remove @njit."
    ),
    r"global name '(\w+)'.*'function'": r"Put @njit on '\1' too.",
    r"Untyped global name|type, assigned to variable '\w+' in globals": _CONSTANT_DATA,
    r"STORE_GLOBAL|setitem\(readonly": "Globals are constants here; keep notes in view.memory.",
    r"IMPORT_NAME": "Move the import to the top of the file.",
    r"format spec in f-strings|FORMAT_WITH_SPEC": (
        "Give print plain values, as in print('rank', option.rank)."
    ),
    r"len\(int64\)": f"{_CARDS} count them with count_cards(cards).",
    r"contains\(int64": f"{_CARDS} test with &, as in `view.hand & DRAGON`.",
    r"getiter with parameters \(int64\)|getitem\(int64,": (
        f"{_CARDS} take them one by one with `card = lowest_card(cards); cards ^= card`."
    ),
    r"Cannot cast Play\(.* to int64": "Pass the play's cards, as in count_cards(option.cards).",
    r"getitem\(View\.params, (?:Literal\[str\]|unicode)|'\w+' of type View\.params": (
        "With P = Params(risk=0.5), read a parameter as view.params[P.risk]."
    ),
    r"getitem\(View\.\w+, slice": (
        "A view's sequences cannot be sliced in compiled code; loop over a range of indices."
    ),
    r"getitem\(.*, float64\)|(?:and_|or_|shift)\(.*float64|range.*\(float64": (
        "A rank or a parameter is a float: wrap it in int() here."
    ),
    r"[gs]etitem\((?:array\(int64, 1d, C\)|View\.memory), (?:Literal\[str\]|unicode)": (
        "An array, view.memory too, is indexed by number."
    ),
    r"setitem\(View\.memory, .*float64": "view.memory holds ints: wrap the value in int().",
    r"bool\(View\.\w+\)": "Ask for its length with len().",
    r"'choice' of type Module|choice\(View": (
        "Choose at random with view.random_below(len(view.plays)), which also repeats."
    ),
    r"of type View\.\w+|function that may escape|yield in a closure": (
        f"Write this as a loop, such as {_LOOP}."
    ),
    r"Invalid use of (?:int64|float64|bool|UniTuple|Play|View\.).* with parameters": (
        "This is a value, not a function: leave out the parentheses."
    ),
    r"imprecise type: list": "Numba cannot tell what the list holds: use an array.",
    r"Can't unify|Cannot unify": "A variable, and what a function returns, must keep one type.",
    r"setattr|setitem\((?:View|UniTuple)|lowering View\.\w+ =": (
        "A view is read-only; keep notes in view.memory."
    ),
    r"Cannot bind|missing a required|too many arguments": "Check the number of arguments.",
}
_GENERAL_HINT = (
    "Compiled code can use numbers, tuples, NumPy arrays and other @njit functions. "
    "Remove @njit to run the hook as plain Python."
)
_FIELDS = {
    "View": [name for name in dir(View) if not name.startswith("_")],
    **{kind.__name__: list(kind._fields) for kind in (Play, Event, RuleFacts)},
}


def explain_compile_error(error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    text = re.sub(r"View_[0-9a-f]{8}", "View", text)
    cause = _cause(text) or type(error).__name__
    return "\n".join([cause, *_users_line(error, text), f"Hint: {_hint(error, text)}"])


def _cause(text: str) -> str:
    lines = (line.strip() for line in text.splitlines())
    cause = next((line for line in lines if line and not _NOISE.match(line)), "")
    if cause.startswith("No implementation of function") and (call := re.search(r">>> (.*)", text)):
        cause = f"Numba cannot do {call[1]}"
    cause = re.split(r" Raised from |: %\"| as globals are", cause)[0]
    cause = re.sub(r"\b(Play|Event|RuleFacts)\([\w, ]*\)", r"\1", cause)
    return re.sub(r"Module\(<module ('[\w.]+').*>\)", r"module \1", cause)[:_LONGEST_CAUSE]


def _users_line(error: Exception, text: str) -> list[str]:
    for filename, number in _places(error, text):
        path = Path(filename).absolute()
        is_users = OUR_CODE not in path.resolve().parents and "numba" not in path.parts
        linecache.checkcache(str(path))  # the file may have been edited since it last failed
        if is_users and (source := linecache.getline(str(path), int(number)).strip()):
            return [f"  {path.name}, line {number}:", f"    {source}"]
    return []


def _places(error: Exception, text: str) -> Iterator[tuple[str, int | str]]:
    """Where the message points; then, as some name no place, where the compiler was at work."""
    yield from re.findall(r'File "([^"]+)", line (\d+)', text)
    yield from re.findall(r"Raised from (.+) \((\d+)\)", text)
    undefined = re.search(r"name '(\w+)' is not defined", text)
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        for value in reversed(list(frame.f_locals.values())):
            if undefined and isinstance(value, Dispatcher):
                yield from _uses_of(undefined[1], value.py_func.__code__.co_filename)
            elif isinstance(place := getattr(value, "__dict__", {}).get("loc"), Loc) and place.line:
                yield place.filename, place.line


def _uses_of(name: str, filename: str) -> list[tuple[str, int]]:
    """The lines that use a name in functions that never give it a value."""
    try:
        module = symtable.symtable(source := Path(filename).read_text("utf-8"), filename, "exec")
    except (OSError, ValueError, SyntaxError):
        return []
    lacking = {
        scope.get_lineno()
        for scope in module.get_children()
        if name in scope.get_identifiers() and scope.lookup(name).is_global()
    }
    return sorted(
        (filename, node.lineno)
        for function in ast.parse(source).body
        if function.lineno in lacking
        for node in ast.walk(function)
        if isinstance(node, ast.Name) and node.id == name
    )


def _hint(error: Exception, text: str) -> str:
    if isinstance(error, AttributeError) and isinstance(error.obj, Params):
        return f"No such parameter. {did_you_mean(error.name or '', error.obj.__declared__)}"
    if found := re.search(r"Unknown attribute '(\w+)' of type Module\(Params\((.*?)\)", text):
        return f"No such parameter. {did_you_mean(found[1], filter(None, found[2].split(', ')))}"
    found = re.search(r"Unknown attribute '(\w+)' of type (\w+)\b(?!\.)", text)
    if found and found[2] in _FIELDS:
        lack = f"A view has no {found[1]!r}. " if found[2] == "View" else ""
        return lack + did_you_mean(found[1], _FIELDS[found[2]])
    for pattern, hint in _HINTS.items():
        if found := re.search(pattern, text):
            return found.expand(hint)
    return _GENERAL_HINT
