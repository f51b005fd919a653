"""The vocabulary of BrettspielWelt's `.tch` logs, shared by the reader and the writer."""

import json
import re
import tomllib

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


def read_rules_line(match: re.Match[str]) -> Rules:
    if int(match[1]) > RULES_LINE_FORMAT:
        raise InputError("a newer tichu-sim wrote these house rules. Upgrade to read them.")
    try:
        options = tomllib.loads(f"rules = {{{match[2].lower()}}}")["rules"]
    except (ValueError, RecursionError) as error:
        raise InputError("house rules must be written `option = value, ...`.") from error
    return resolve_rules(options)
