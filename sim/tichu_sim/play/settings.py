"""The settings of a table: docs/play.md describes each option."""

from typing import Annotated

from annotated_types import Len

from tichu_sim.runs.entries import LoneEntry
from tichu_sim.runs.schema import ONE_OR_MORE, Seed, whole_number
from tichu_sim.runs.settings import SEVERAL, SWITCH, Settings, option

DEFAULT_PORT = 8456  # a fixed one lets an open tab find a server that was started again
OPTIONS = ("against", "partner", "seed", "rules", "port", "no_browser", "time_limit")

# The strongest on the ladder. It answers well within a second.
_BOT = LoneEntry(source="expert")


class PlaySettings(Settings):
    KIND = "play"
    TAKES_CONFIG = False
    NOT_STORED = ("workers", "address", "port", "no_browser", "time_limit")

    against: Annotated[tuple[LoneEntry, ...], Len(1, 2), ONE_OR_MORE] = option(
        (_BOT,), "both opponents, or right and left (default: expert)", "A", **SEVERAL
    )
    partner: LoneEntry | None = option(None, "your partner (default: expert)", "A")
    seed: Seed | None = option(  # type: ignore[assignment]
        None, "decides the cards (default: a new one each time)", "S"
    )
    port: Annotated[int, whole_number(0, 65535)] | None = option(
        None, f"0 takes any free one (default: {DEFAULT_PORT}, if it is free)", "P"
    )
    no_browser: bool = option(False, "only print the address", **SWITCH)

    @property
    def bots(self) -> tuple[LoneEntry, LoneEntry, LoneEntry]:
        """Those of seats 1, 2 and 3."""
        return self.against[0], self.partner or _BOT, self.against[-1]
