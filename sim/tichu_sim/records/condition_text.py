"""A condition as it was typed: its syntax tree, and errors that point into it."""

import ast
import re
import warnings

from tichu_sim.errors import InputError
from tichu_sim.text import printable

MAX_LENGTH = 1000

# What a word processor, a chat or a second line makes of quotes, spaces and minus signs.
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u201e\xa0\n\r\t\u2212", '\'\'"""    -')
_QUOTED_OR_HASH = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(#)""")
_SLIPS = {
    "&&": "Write `and`.",
    "||": "Write `or`.",
    "!": "Write `not`, or `!=`.",
    "=": "Compare with `==`.",
}


class ConditionText:
    def __init__(self, text: str) -> None:
        self._text = text.translate(_TYPOGRAPHY).strip()

    def tree(self) -> ast.expr:
        text = self._text
        if len(text) > MAX_LENGTH:
            raise InputError(f"it is longer than the limit of {MAX_LENGTH:,} characters.")
        if not text:
            raise self._pointing("it is empty.", 0, 1)
        # The lines are joined, so a comment would swallow those after it.
        for found in _QUOTED_OR_HASH.finditer(text):
            if found[1]:
                raise self._pointing("a condition cannot hold a comment.", *found.span())
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text, mode="eval").body
        except SyntaxError as error:
            start = min((error.offset or len(text) + 1) - 1, len(text))
            rest = text[start - (text[start - 1 : start + 1] in _SLIPS) :]
            hint = next((one for slip, one in _SLIPS.items() if rest.startswith(slip)), "")
            problem = f"{error.msg.partition('.')[0]}. {hint}"
            raise self._pointing(problem, start, start + 1) from None
        except (ValueError, RecursionError, MemoryError):
            raise self._pointing("this cannot be read.", 0, len(text)) from None

    def error(self, node: ast.expr, problem: str, last: str = "") -> InputError:
        """It marks the node, or only the word `last` with which the node ends."""
        encoded = self._text.encode()  # a node counts bytes
        start, stop = (len(encoded[:at].decode()) for at in (node.col_offset, node.end_col_offset))
        return self._pointing(problem, stop - len(last) if last else start, stop)

    def _pointing(self, problem: str, start: int, stop: int) -> InputError:
        before, marked = printable(self._text[:start]), printable(self._text[start:stop])
        marks = " " * len(before) + "^" * max(len(marked), 1)
        return InputError(f"{problem.strip()}\n  {printable(self._text)}\n  {marks}")
