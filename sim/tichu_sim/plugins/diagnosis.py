"""Boil a Numba compile error down to the user's line and a hint."""

import linecache
import re
from pathlib import Path

from tichu_sim.engine.view import View
from tichu_sim.errors import did_you_mean

_OUR_CODE = Path(__file__).parents[1]
_GENERAL_HINT = (
    "Compiled code can use numbers, tuples, NumPy arrays and other @njit functions. "
    "Remove @njit to run the hook as plain Python."
)
_NOISE = re.compile(r"Failed in |During:|File \"|\^|<source|raised from|Pass ")


def explain_compile_error(error: Exception) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    text = re.sub(r"View_[0-9a-f]{8}", "View", text)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    cause = next((line for line in lines if not _NOISE.match(line)), type(error).__name__)
    if cause.startswith("No implementation of function") and (call := re.search(r">>> (.*)", text)):
        cause = f"Numba cannot do {call[1]}"
    return "\n".join([cause[:300], *_users_line(text), f"Hint: {_hint(text)}"])


def _users_line(text: str) -> list[str]:
    for filename, number in re.findall(r'File "([^"]+)", line (\d+)', text):
        path = Path(filename).absolute()
        if _OUR_CODE not in path.resolve().parents and "numba" not in path.parts:
            source = linecache.getline(str(path), int(number)).strip()
            return [f"  {path.name}, line {number}:", f"    {source}"]
    return []


def _hint(text: str) -> str:
    if found := re.search(r"Unknown attribute '(\w+)' of type View\b(?!\.)", text):
        facts = [name for name in dir(View) if not name.startswith("_")]
        return f"A view has no {found[1]!r}. {did_you_mean(found[1], facts)}"
    if found := re.search(r"Unknown attribute '(\w+)' of type (?:Play|Event)\b", text):
        return did_you_mean(found[1], ["cards", "kind", "rank", "length"])
    if found := re.search(r"Unknown attribute '(\w+)' of type Module\(Params\((.*?)\)", text):
        return f"No such parameter. {did_you_mean(found[1], filter(None, found[2].split(', ')))}"
    if found := re.search(r"unknown word .*", text):
        return found[0]
    if found := re.search(r"name '(\w+)' is not defined", text):
        return f"Define or import {found[1]!r}."
    if found := re.search(r"Untyped global name '(\w+)'", text):
        return f"Put @njit on {found[1]!r} if it is a function; data must be a tuple or array."
    if "Can't unify return type" in text or "Cannot unify" in text:
        return "A variable, and what a function returns, must keep one type."
    if re.search(r"setattr|setitem\((View|UniTuple)|Cannot resolve setattr", text):
        return "A view is read-only; keep notes in view.memory."
    if re.search(r"getitem\(View\.\w+, slice", text):
        return "A view's sequences cannot be sliced in compiled code; loop over a range of indices."
    return _GENERAL_HINT
