"""How the foot of a report names the rules and the strategies that were played."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tichu_sim.engine.rules import PRESETS, Rules

if TYPE_CHECKING:
    from tichu_sim.runs.entries import Entry


def described_rules(rules: Rules) -> str | dict[str, Any]:
    return next((name for name, preset in PRESETS.items() if preset == rules), asdict(rules))


def changed_rules(rules: Rules) -> dict[str, Any]:
    """The options that are not the official ones."""
    official = asdict(Rules())
    return {option: value for option, value in asdict(rules).items() if value != official[option]}


def described_entry(entry: "Entry") -> str:
    """Reports get published, so this names files without their folders."""
    details = [f"{name} = {value}" for name, value in entry.params.items()]
    if entry.weights is not None:
        details.append(f"weights: {Path(entry.weights).name}")
    for role, part in (("player", entry.player), ("partner", entry.partner)):
        if part is not None:
            details.append(f"{role}: {described_entry(part)}")
    return Path(entry.source).name + (f" ({', '.join(details)})" if details else "")
