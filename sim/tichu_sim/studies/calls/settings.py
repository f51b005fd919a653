"""The settings of a call study: docs/calls.md describes each key."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator

from tichu_sim.errors import InputError
from tichu_sim.runs import config
from tichu_sim.runs.entries import Entry, Name
from tichu_sim.runs.folder import PathArgument
from tichu_sim.runs.settings import PoolSettings

Moment: TypeAlias = Literal["eight_cards", "before_exchange", "first_turn"]

DEFAULT_DEALS = 200_000


def _word(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    return given.strip().casefold().replace("-", "_").replace(" ", "_")


class CallSettings(PoolSettings):
    title: Name | None = None
    call: Annotated[Literal["grand", "tichu"], BeforeValidator(_word)] | None = None
    when: Annotated[Literal["before_exchange", "first_turn"], BeforeValidator(_word)] | None = None
    later_tichu: bool | None = None
    strategy: Entry = Entry(source="heuristic")
    deals: config.Count = DEFAULT_DEALS

    @property
    def moment(self) -> Moment:
        if self.call == "tichu":
            return self.when or "first_turn"
        return self.when or "eight_cards"

    @property
    def is_grand(self) -> bool:
        return self.moment == "eight_cards"

    @property
    def hand_size(self) -> int:
        return 8 if self.is_grand else 14

    @property
    def stake(self) -> int:
        return 200 if self.is_grand else 100

    @property
    def may_call_later(self) -> bool:
        """Before the play, declining only puts the question off; at the first turn it is final."""
        return self.moment != "first_turn" if self.later_tichu is None else self.later_tichu


def settle(path: PathArgument | None, options: Mapping[str, Any]) -> CallSettings:
    """Complete settings from a config and the options that override it."""
    settings = CallSettings.read(path, options)
    changes: dict[str, Any] = {}
    if settings.call == "grand" and settings.when is not None:
        # An option that overrides one of the two keys makes the config's other key moot.
        if (options.get("call") is None) == (options.get("when") is None):
            where = f"{path}: " if options.get("call") is None else ""
            raise InputError(
                f"{where}when is for Tichu only: Grand Tichu is always called on eight cards."
            )
        changes["when" if options.get("when") is None else "call"] = None
    if settings.strategy.partner is not None:
        raise InputError("strategy: in a call study all four seats play it, so it has no partner.")
    return settings.model_copy(update=changes)
