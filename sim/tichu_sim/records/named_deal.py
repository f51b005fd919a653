"""A deal to be shown, with what is known about it beyond its cards."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from tichu_sim.engine.position import DealRecord, RawEvent
from tichu_sim.engine.rules import PRESETS, Rules, changed_rules
from tichu_sim.text import printable, shorten

_LONGEST_NAME = 16


@dataclass(frozen=True)
class NamedDeal:
    title: str
    record: DealRecord
    names: tuple[str, ...]  # by seat
    status: str = "ok"  # of a logged deal, as `replay` gives it
    problem: str = ""  # a sentence that gives no hidden card away
    reason: str = ""  # the particulars, which may

    def who(self, seat: int) -> str:
        """A short label. It holds the seat's number, because partners often share a name."""
        name = shorten(printable(self.names[seat]), _LONGEST_NAME)
        return f"{name} ({seat})" if name else f"Seat {seat}"

    def team(self, team: int) -> str:
        one, other = (shorten(printable(name), _LONGEST_NAME) for name in self.names[team::2])
        if not one or not other:
            return f"Seats {team} and {team + 2}"
        return f"{one} ({team}, {team + 2})" if one == other else f"{one} and {other}"

    @property
    def setting(self) -> str:
        """The rules, and the game's score if there is a game."""
        rules, score = self.record.rules, self.record.game_score
        game = f" The game stands at {score[0]} to {score[1]}." if score else ""
        for name, preset in PRESETS.items():
            if rules == preset:
                return f"{name.capitalize()} rules.{game}"
        changed = (f"{key} = {str(value).lower()}" for key, value in changed_rules(rules).items())
        return f"House rules: {', '.join(changed)}.{game}"


def record_to_json(record: DealRecord) -> dict[str, Any]:
    return vars(record) | {"rules": asdict(record.rules)}


def record_from_json(stored: Mapping[str, Any]) -> DealRecord:
    tuples: dict[str, Any] = {
        key: tuple(part) if isinstance(part, list) else part for key, part in stored.items()
    }
    tuples["rules"], tuples["gifts"] = Rules(**stored["rules"]), tuple(map(tuple, stored["gifts"]))
    tuples["events"] = tuple(RawEvent(*event) for event in stored["events"])
    return DealRecord(**tuples)
