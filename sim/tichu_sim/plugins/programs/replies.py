"""What a program's lines mean. Each function gives a value of the right kind, or a ProgramError."""

import json
from typing import Any

from tichu_sim.engine.notation import CARD_BY_NAME
from tichu_sim.errors import did_you_mean
from tichu_sim.plugins.faults import ProgramError
from tichu_sim.plugins.programs.lines import VERSION, parse_line
from tichu_sim.plugins.strategy import HOOKS
from tichu_sim.text import printable, shorten

_EXPECTED = {
    "grand": "true or false",
    "exchange": 'a list of three different cards from "legal"',
    "tichu": "true or false",
    "play": 'one of the numbers in "legal"',
    "bomb": 'one of the numbers in "legal"',
    "wish": 'one of the numbers in "legal"',
    "gift": "1 or 3",
}


def hooks_in(line: bytes) -> frozenset[str] | None:
    """Those that a program offers in its greeting. None if it only says that it is compiling."""
    reply = _object_in(line)
    if "protocol" not in reply:
        if reply.get("compiling") is True:
            return None
        raise ProgramError(f'greeted with {_quoted(line)}, not {{"protocol": {VERSION}}}')
    if isinstance(version := reply["protocol"], bool) or version != VERSION:
        raise ProgramError(f"named protocol {_shown(version)} in place of {VERSION}")
    if not isinstance(hooks := reply.get("hooks", list(HOOKS)), list):
        raise ProgramError(f"offered the hooks {_shown(hooks)}, which is no list")
    for hook in hooks:
        if hook not in HOOKS:
            hint = did_you_mean(str(hook)[:20], HOOKS).removesuffix(".")
            raise ProgramError(f"offered an unknown hook, {_shown(hook)}. {hint}")
    return frozenset(hooks)


def answer_in(line: bytes, number: int, hook: str) -> tuple[Any, bytes | None]:
    """The answer to question `number` as a Python hook would give it, and any notes as JSON.

    Whether it is among the choices is for the engine to say.
    """
    reply = _object_in(line)
    if "answer" not in reply:
        raise ProgramError(f'wrote {_quoted(line)}, which has no "answer"')
    if isinstance(given := reply.get("id"), bool) or given != number:
        raise ProgramError(
            'gave an answer without the "id" of its question. Each question takes one line, '
            "which repeats that"
        )
    if (answer := _typed(reply["answer"], hook)) is None:
        raise illegal(hook, reply["answer"])
    if "notes" not in reply:
        return answer, None
    return answer, json.dumps(reply["notes"], separators=(",", ":")).encode()


def illegal(hook: str, answer: Any) -> ProgramError:
    return ProgramError(f"gave an illegal answer: {_shown(answer)}, not {_EXPECTED[hook]}")


def _typed(answer: Any, hook: str) -> Any:
    if hook in ("grand", "tichu"):
        return answer if isinstance(answer, bool) else None
    if hook == "exchange":
        names = answer if isinstance(answer, list) else ()
        cards = [CARD_BY_NAME.get(name) if isinstance(name, str) else None for name in names]
        return cards if len(cards) == len(set(cards) - {None}) == 3 else None
    # Some languages have only floats.
    return int(answer) if type(answer) in (int, float) and answer % 1 == 0 else None


def _object_in(line: bytes) -> dict[str, Any]:
    try:
        reply = parse_line(line)
    except ValueError as error:
        raise ProgramError(
            f"wrote {_quoted(line)}, which {error}. Print anything but answers to standard error"
        ) from None
    if (error_text := reply.get("error")) is not None:
        text = error_text if isinstance(error_text, str) else json.dumps(error_text)
        raise ProgramError(f"gave up: {shorten(printable(text), 300)}")
    return reply


def _quoted(line: bytes) -> str:
    return f"'{shorten(printable(line.decode(errors='replace')), 80)}'"


def _shown(value: Any) -> str:
    return shorten(printable(json.dumps(value)), 80)
