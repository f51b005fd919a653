"""The settings of a sweep: docs/analysis.md describes each key."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any

from tichu_sim.engine.rules import CHOICES, Rules
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.runs import config as configs
from tichu_sim.runs.counts import parse_count
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.folder import PathArgument
from tichu_sim.runs.round_robin_settings import MAX_GAMES
from tichu_sim.workers.pool import DEFAULT_TIME_LIMIT

DEFAULT_DEALS = 100_000
MAX_VALUES = 100

_WORDS = {"true": True, "false": False}


class SweepSettings(configs.Table):
    RIVALS = ({"deals", "games"}, {"param", "rule"})

    format: configs.Count = configs.FORMAT
    param: str | None = None
    rule: str | None = None
    values: tuple[Any, ...] = ()
    strategy: Entry = Entry(source="heuristic")
    opponent: Entry | None = None
    deals: configs.EvenCount | None = None
    games: Annotated[configs.EvenCount, configs.whole_number(1, MAX_GAMES)] | None = None
    seed: configs.Seed = 0
    rules: configs.HouseRules = Rules()
    time_limit: configs.Seconds = DEFAULT_TIME_LIMIT

    @property
    def unit(self) -> str:
        return "deals" if self.games is None else "games"

    @property
    def count(self) -> int:
        return self.games or self.deals or DEFAULT_DEALS

    @property
    def teams(self) -> tuple[Entry, Entry]:
        return self.strategy, self.opponent or self.strategy


def settle(config: PathArgument | None, options: Mapping[str, Any]) -> SweepSettings:
    settings = configs.read_settings(SweepSettings, config, options)
    try:
        return _checked(settings)
    except InputError as error:
        raise InputError(f"{config}: {error}" if config else str(error)) from None


def _checked(settings: SweepSettings) -> SweepSettings:
    if settings.deals and settings.games:
        raise InputError("give deals or games, not both.")
    if bool(settings.param) == bool(settings.rule):
        raise InputError("give either a param of the strategy or a house rule to sweep.")
    if len(settings.values) > MAX_VALUES:
        raise InputError(f"values: more than the limit of {MAX_VALUES}.")
    rule = settings.rule and settings.rule.strip().casefold().replace("-", "_")
    known = [field.name for field in fields(Rules)]
    if rule and rule not in known:
        raise InputError(f"unknown house rule {settings.rule!r}. {did_you_mean(rule, known)}")
    if rule == "target_score" and not settings.games:
        raise InputError("target_score has no bearing on single deals: give a number of games.")
    given = settings.values or CHOICES.get(rule or "", ())
    if not given:
        raise InputError(f"values: give those to try for {rule or settings.param}.")
    values = [_rule_value(rule, value) if rule else _number(value) for value in given]
    return settings.model_copy(update={"rule": rule, "values": tuple(values)})


def _number(given: Any) -> float:
    try:
        number = float(_WORDS.get(given.casefold(), given) if isinstance(given, str) else given)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"values: {given!r:.40} is not a number.")
    return number


def _rule_value(rule: str, given: Any) -> Any:
    if rule == "target_score":
        given = parse_count(given)
    elif not isinstance(CHOICES[rule][0], str):
        given = _number(given)
    return getattr(Rules(**{rule: given}), rule)
