"""House rules and their presets."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, TypeAlias

from tichu_sim.errors import InputError, did_you_mean, instead_of

MAX_TARGET_SCORE = 1_000_000

# Every option but the target score, with the official value first.
CHOICES: dict[str, tuple[Any, Any]] = {
    "phoenix_lead": (1.5, 0.5),
    "full_house": ("triple", "both"),
    "tichu_success": ("first_out", "before_partner"),
    "dragon_gift": ("won_by", "contains"),
    "mahjong_points": (0, 1),
    "wish": (True, False),
    "double_win": (True, False),
}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A rule set. The defaults are the official rules; docs/rules.md explains each option."""

    target_score: int = 1000
    phoenix_lead: float = 1.5
    full_house: Literal["triple", "both"] = "triple"
    tichu_success: Literal["first_out", "before_partner"] = "first_out"
    dragon_gift: Literal["won_by", "contains"] = "won_by"
    mahjong_points: int = 0
    wish: bool = True
    double_win: bool = True

    def __post_init__(self) -> None:
        target = self.target_score
        if type(target) is not int or not 1 <= target <= MAX_TARGET_SCORE:
            raise InputError(
                f"target_score must be a whole number from 1 to {MAX_TARGET_SCORE:,}, "
                f"{instead_of(target)}"
            )
        for option, allowed in CHOICES.items():
            value = getattr(self, option)
            folded = value.strip().casefold() if isinstance(value, str) else value
            if folded not in allowed:
                given = f"not {value!r}." if isinstance(allowed[0], str) else instead_of(value)
                raise InputError(f"{option} must be {allowed[0]!r} or {allowed[1]!r}, {given}")
            object.__setattr__(self, option, allowed[allowed.index(folded)])


PRESETS = {
    "official": Rules(),
    "czech": Rules(phoenix_lead=0.5),
    "greek": Rules(full_house="both", tichu_success="before_partner", dragon_gift="contains"),
}

RulesLike: TypeAlias = str | Rules | Mapping[str, Any]


def resolve_rules(rules: RulesLike) -> Rules:
    """Rules from a preset's name, or from options with an optional `preset` to start from."""
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, Mapping):
        options = {str(option).casefold(): value for option, value in rules.items()}
        preset = resolve_rules(str(options.pop("preset", "official")))
        known = [field.name for field in fields(Rules)]
        for option in options:
            if option not in known:
                hint = did_you_mean(option, ["preset", *known])
                raise InputError(f"unknown house rule {option!r}. {hint}")
        return replace(preset, **options)
    name = str(rules).strip().casefold()
    if name not in PRESETS:
        raise InputError(f"unknown rules {rules!r}. {did_you_mean(name, PRESETS)}")
    return PRESETS[name]


def changed_rules(rules: Rules) -> dict[str, Any]:
    """The options that are not the official ones."""
    return {
        option: value for option, value in vars(rules).items() if value != vars(Rules())[option]
    }


def described_rules(rules: Rules) -> str | dict[str, Any]:
    """A preset's name, or else every option."""
    return next((name for name, preset in PRESETS.items() if preset == rules), dict(vars(rules)))
