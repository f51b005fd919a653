"""The error that bad input raises, and the wording that its messages share."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave cannot be used. The message says where, what, and what to do."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or all of them if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(by_folded.values())}." if by_folded else "There are none."


def instead_of(value: object) -> str:
    """The end of a message that asks for a number or a truth value, and was given this."""
    if isinstance(value, str) and re.fullmatch(r"(?i)\s*(true|false|[+-]?\d+(\.\d+)?)\s*", value):
        return f"not the text {value!r:.60}. Write it without the quotes."
    return f"not {value!r:.60}."
