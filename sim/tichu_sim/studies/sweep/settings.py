"""The settings of a sweep: docs/sweep.md describes each key."""

import math
from collections.abc import Set
from dataclasses import fields, replace
from typing import Any, Self

from tichu_sim.engine.rules import CHOICES, Rules
from tichu_sim.errors import InputError, did_you_mean
from tichu_sim.runs.counts import parse_count
from tichu_sim.runs.entries import Entry
from tichu_sim.runs.round_robin_settings import Contest, Deals, Games
from tichu_sim.runs.settings import option

MAX_VALUES = 100
_WORDS = {"true": True, "false": False}


class SweepSettings(Contest):
    """Plot the effect of one parameter of a strategy, or of one house rule.

    Every value plays the same cards, and is compared with the value that the
    strategy or the rules have anyway.

    Examples:
      tichu-sim sweep --param tichu_needs --values 0.4 0.5 0.7 0.8
      tichu-sim sweep --rule double_win
      tichu-sim sweep configs/sweep-tichu-needs.toml
    """

    KIND = "sweep"
    RIVALS = (*Contest.RIVALS, ("param", "rule"))
    DEFAULT_DEALS = 100_000

    param: str | None = option(None, "a parameter of the strategy", "NAME")
    rule: str | None = option(None, "a house rule, such as wish", "NAME")
    values: tuple[Any, ...] = option((), "those to try (default for a rule: both)", "X", nargs="+")
    strategy: Entry = option(Entry(source="heuristic"), "the one to study", "A")
    opponent: Entry | None = option(None, "default: the strategy as it stands", "B")
    deals: Deals = option(None, "deals for each value, as 50000, 50k or 1e6", "N")
    games: Games = option(None, "whole games for each value", "N")

    def at(self, value: Any) -> Self:
        """With one of the values. A partner that is named apart keeps its own parameters."""
        opponent = self.opponent or self.strategy
        if self.rule:
            return replace(self, rules=replace(self.rules, **{self.rule: value}), opponent=opponent)
        name, params = str(self.param), self.strategy.params
        others = {key: params[key] for key in params if key.casefold() != name.casefold()}
        strategy = replace(self.strategy, params=others | {name: value})
        return replace(self, strategy=strategy, opponent=opponent)

    @property
    def teams(self) -> tuple[Entry, Entry]:
        return self.strategy, self.opponent or self.strategy

    def settled(self, chosen: Set[str], written: Set[str]) -> Self:
        if not self.param and not self.rule:
            raise InputError("give either a param of the strategy or a house rule to sweep.")
        if len(self.values) > MAX_VALUES:
            raise InputError(f"values: more than the limit of {MAX_VALUES}.")
        rule = self.rule and self.rule.strip().casefold().replace("-", "_")
        known = [field.name for field in fields(Rules)]
        if rule and rule not in known:
            raise InputError(f"unknown house rule {self.rule!r}. {did_you_mean(rule, known)}")
        if rule == "target_score" and not self.games:
            raise InputError("target_score has no bearing on single deals: give a number of games.")
        if not (given := self.values or CHOICES.get(rule or "", ())):
            raise InputError(f"values: give those to try for {rule or self.param}.")
        values = [_rule_value(rule, value) if rule else _number(value) for value in given]
        return replace(self, rule=rule, values=tuple(values))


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
