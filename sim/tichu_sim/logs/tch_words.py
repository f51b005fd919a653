"""The vocabulary of BrettspielWelt's `.tch` logs, shared by the reader and the writer."""

import json
import re
import tomllib
from functools import lru_cache

from tichu_sim.engine.rules import CHOICES, Rules, resolve_rules
from tichu_sim.errors import InputError

RANK_WORDS = dict(enumerate([*map(str, range(2, 11)), *"BDKA"], start=2))
# The log's word for each card in our notation.
CARD_WORDS = {
    "Dog": "Hu",
    "Mahjong": "Ma",
    "Phoenix": "Ph",
    "Dragon": "Dr",
    **{
        f"{ours}{suit}": f"{suit.upper()}{theirs}"
        for ours, theirs in zip("23456789TJQKA", RANK_WORDS.values(), strict=True)
        for suit in "rgbs"
    },
}

# The server knows no house rules. This line is ours, and stands above each deal that needs it.
RULES_LINE = re.compile(r"house rules \(tichu-sim format (\d{1,9})\):(.*)", re.IGNORECASE)
RULES_LINE_FORMAT = 1

BLANKS = " \t\r\n\f\0\x1a\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}"
SEATS = {f"({seat})": seat for seat in range(4)}  # as a line starts

# The lines that give a log its shape. The first four each open a section of a deal.
FIRST_EIGHT, HANDS, PLAY, EXCHANGE, RESULT, STATED_RULES, NO_LANDMARK = range(7)
HEADINGS = (FIRST_EIGHT, HANDS, PLAY)

# Searched for, not matched: where a cut log was joined to the next, a stump comes before it.
_HEADING = re.compile(r"(?i)---\s*(?:(gr\.?\s*tichukarten)|(startkarten)|(rundenverlauf))\s*-*$")
_EXCHANGE = re.compile(r"(?i)schupfen\s*:?")
_RESULT = re.compile(r"(?i)ergebnis\s*:\s*([-+]?[0-9]{1,9})\s*-\s*([-+]?[0-9]{1,9})")
# Word processors turn the dashes of a result into these.
_DASHES = str.maketrans("\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}", "---")


@lru_cache(maxsize=1024)
def landmark(text: str) -> int:
    """Which of the landmarks a line is, without its outer blanks."""
    if "---" in text and (heading := _HEADING.search(text)):
        return HEADINGS[(heading.lastindex or 1) - 1]
    if RULES_LINE.fullmatch(text):
        return STATED_RULES
    if _EXCHANGE.fullmatch(text):
        return EXCHANGE
    return RESULT if score_in(text) else NO_LANDMARK


def score_in(text: str) -> tuple[int, int] | None:
    result = _RESULT.fullmatch(text if text.isascii() else text.translate(_DASHES))
    return (int(result[1]), int(result[2])) if result else None


def is_pass(text: str) -> bool:
    return text[-6:].lower().endswith(("passt", "passt."))


def rules_line(rules: Rules) -> str | None:
    """The line that states the rules, or None if a deal is played as under the official ones."""
    changed = [
        f"{option} = {json.dumps(getattr(rules, option))}"
        for option, (official, _) in CHOICES.items()
        if getattr(rules, option) != official
    ]
    if not changed:
        return None
    return f"House rules (tichu-sim format {RULES_LINE_FORMAT}): {', '.join(changed)}"


@lru_cache(maxsize=64)
def read_rules_line(version: int, stated: str) -> Rules:
    if version > RULES_LINE_FORMAT:
        raise InputError("a newer tichu-sim wrote these house rules. Upgrade to read them.")
    try:
        options = tomllib.loads(f"rules = {{{stated.lower()}}}")["rules"]
    except (ValueError, RecursionError) as error:
        raise InputError("house rules must be written `option = value, ...`.") from error
    return resolve_rules(options)
